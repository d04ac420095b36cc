"""Parameters that a JSON Schema describes, for functions that have no Python signature."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

lazy from jsonschema import Draft202012Validator
lazy from jsonschema.exceptions import best_match

from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest


@dataclass(frozen=True, slots=True)
class SchemaParameters:
    schema: dict[str, Any]

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        known = self.schema["properties"]
        if unknown := next((str(name) for name in arguments if name not in known), None):
            hint = f" (the nearest valid one is {nearest(unknown, known)!r})" if known else ""
            raise bad_arguments(f"unknown argument {unknown[:60]!r}{hint}")
        given = {name: value for name, value in arguments.items() if value is not None}
        if error := best_match(Draft202012Validator(self.schema).iter_errors(given)):
            place = ".".join(map(str, error.absolute_path))
            raise bad_arguments(f"{place[:100]}{': ' * bool(place)}{error.message[-200:]}")
        return given


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def bad_arguments(problem: str) -> NightwattError:
    return NightwattError(f"Bad arguments: {problem}.", code="invalid_arguments")
