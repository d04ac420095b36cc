"""A plan's variables and comparisons. A value that has been filled in is never read again as part of the plan."""

import json
import operator
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from daemon.agent.routines.config import Condition
from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest

_PATH = r"\$([A-Za-z_]\w*(?:\.\w+)*)"
_WHOLE = re.compile(_PATH)
_EMBEDDED = re.compile(rf"\{{\{{\s*{_PATH}\s*\}}\}}")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
LONGEST_TEXT = 20_000


def is_reference(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text))


def references(value: object) -> Iterator[str]:
    """The paths, such as `car.battery_percent`, that filling in this value reads."""
    match value:
        case str():
            yield from [value[1:]] if is_reference(value) else _EMBEDDED.findall(value)
        case dict():
            yield from references(list(value.values()))
        case list() | tuple():
            for item in value:
                yield from references(item)


def fill(value: Any, variables: Mapping[str, Any]) -> Any:
    match value:
        case str() if is_reference(value):
            found = _look_up(value[1:], variables)
            if found is None:  # passed on, it would mean "the default" or "remove the limit"
                raise NightwattError(f"{value} is unknown.")
            return found
        case str():
            return fill_text(value, variables)
        case dict():
            return {key: fill(item, variables) for key, item in value.items()}
        case list():
            return [fill(item, variables) for item in value]
    return value


def fill_text(text: str, variables: Mapping[str, Any]) -> str:
    template = f"{{{{{text}}}}}" if is_reference(text) else text
    filled = _EMBEDDED.sub(lambda match: spoken(_look_up(match[1], variables)), template)
    if len(filled) > LONGEST_TEXT:
        raise NightwattError(f"A text has grown beyond {LONGEST_TEXT} characters.", code="too_large")
    return filled


def spoken(value: object) -> str:
    match value:
        case None:
            return "unknown"
        case str():
            return value
        case float():
            return f"{value:.10g}"
        case {"message": str(message)}:
            return message
    return json.dumps(value, ensure_ascii=False)


def holds(condition: Condition, variables: Mapping[str, Any]) -> bool:
    """What cannot be decided is an error, so that neither branch runs on a guess."""
    first, comparison, second = condition
    if comparison == "is":
        value = _look_up(first[1:], variables) if isinstance(first, str) and is_reference(first) else first
        return (value is not None) == (second == "known")
    left, right = (_comparable(fill(operand, variables)) for operand in (first, second))
    if type(left) is type(right):
        if comparison not in _ORDERINGS:
            return bool(left == right) == (comparison == "==")
        if isinstance(left, float | datetime):
            return bool(_ORDERINGS[comparison](left, right))
    raise NightwattError(f"{first} and {second} cannot be compared with {comparison}.")


def _comparable(value: object) -> Any:
    if isinstance(value, str):
        if re.fullmatch(r"-?\d+(\.\d+)?", value):
            return float(value)
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(value)).tzinfo:
                return moment
        return {"true": True, "false": False}.get(value.casefold(), value.casefold())
    return float(value) if type(value) is int else value


def _look_up(path: str, variables: Mapping[str, Any]) -> Any:
    name, *fields = path.split(".")
    if name not in variables:
        raise NightwattError(f"Nothing has been saved as ${name}.")
    value = variables[name]
    for field in fields:
        if value is None:
            break
        if isinstance(value, list) and field.isdecimal():
            value = value[int(field)] if int(field) < len(value) else None
        elif isinstance(value, dict) and field in value:
            value = value[field]
        else:
            raise no_field(path, field, list(value) if isinstance(value, dict) else [])
    return value


def no_field(path: str, field: str, known: list[str]) -> NightwattError:
    hint = f"; the nearest is {nearest(field, known)}" if known else ""
    return NightwattError(f"${path}: there is no field {field}{hint}.")
