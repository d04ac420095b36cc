"""Reads the chosen operations from an OpenAPI 3 description."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

lazy import yaml

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.validation import nearest

METHODS = ("get", "head", "post", "put", "patch", "delete")
PLACES = ("path", "query", "header", "cookie")
MOST_SCHEMA_PARTS = 2000
_PLAIN = ("type", "enum", "const", "required", "pattern", "format", "default", "description", "multipleOf")
_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_IGNORED_HEADERS = ("accept", "content-type", "authorization", "host", "cookie", "content-length", "transfer-encoding")


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    place: str  # path, query, header or body
    required: bool
    schema: dict[str, Any]
    separator: str | None = None  # joins a list's entries; without one, the parameter is repeated


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    description: str
    method: str
    path: str
    server: str | None
    parameters: tuple[Parameter, ...]


def read_operations(path: Path, chosen: tuple[str, ...]) -> list[Operation]:
    document = _read(path)
    if not isinstance(document, dict) or not str(document.get("openapi")).startswith("3"):
        raise NightwattError(f"{path.name} is not an OpenAPI 3 description; it lacks a line like openapi: 3.0.3.")
    try:
        return [_Spec(document).operation(name) for name in chosen]
    except AttributeError, KeyError, TypeError, ValueError, RecursionError:
        raise NightwattError(f"{path.name} does not follow OpenAPI 3 in the operations that are chosen.") from None


def _read(path: Path) -> Any:
    text = read_user_file(path, max_mib=8)
    if path.suffix.lower() == ".json":
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise NightwattError(f"{path.name} is not valid JSON: {error}.") from None

    class Loader(yaml.SafeLoader):
        """OpenAPI is YAML 1.2, in which on, off, no, 07:30 and 2027-01-31 are text."""

    Loader.yaml_implicit_resolvers = {}
    for kind, pattern in {
        "null": r"~|null|Null|NULL|",
        "bool": r"true|True|TRUE|false|False|FALSE",
        "int": r"[-+]?(0|[1-9][0-9]*)",
        "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
        "merge": r"<<",
    }.items():
        Loader.add_implicit_resolver(f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{pattern})$"), None)
    try:
        return yaml.load(text, Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" in line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else ""
        raise NightwattError(f"{path.name} is not valid YAML{where}.") from None


class _Spec:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self._parts = 0

    def operation(self, wanted: str) -> Operation:
        found = {name: entry for names, entry in self._operations() for name in names}
        if (entry := found.get(re.sub(r"^\w+\s+(?=/)", lambda word: f"{word[0].strip().upper()} ", wanted))) is None:
            raise NightwattError(f"There is no operation {wanted!r}; the nearest is {nearest(wanted, found)!r}.")
        method, path, item, operation = entry
        listed = map(self._resolve, [*item.get("parameters", ()), *operation.get("parameters", ())])
        overridden = {(each["in"], each["name"]): each for each in listed}.values()
        parameters = [*filter(None, map(self._parameter, overridden)), *self._body(operation)]
        names = [parameter.name for parameter in parameters]
        if len(set(names)) < len(names):
            raise NightwattError(f"{wanted} has two parameters of one name.")
        if set(re.findall(r"\{([^}]*)\}", path)) != {each.name for each in parameters if each.place == "path"}:
            raise NightwattError(f"The path of {wanted} and its parameters do not agree.")
        name = re.sub(r"\W+", "_", operation.get("operationId") or f"{method}{path}", flags=re.ASCII).strip("_")
        description = _short(operation.get("summary") or operation.get("description") or f"{method.upper()} {path}")
        servers = operation.get("servers") or item.get("servers") or self._document.get("servers")
        return Operation(name, description, method.upper(), path, servers and _server(servers[0]), tuple(parameters))

    def _operations(self) -> Iterator[tuple[list[str], tuple[str, str, Any, Any]]]:
        for path, item in (self._document.get("paths") or {}).items():
            for method in METHODS if path.startswith("/") and isinstance(item, dict) else ():
                if isinstance(operation := item.get(method), dict):
                    names = [f"{method.upper()} {path}", operation.get("operationId")]
                    yield list(filter(None, names)), (method, path, item, operation)

    def _parameter(self, given: dict[str, Any]) -> Parameter | None:
        name, place, required = str(given["name"]), given["in"], given.get("required") is True
        if place not in PLACES:
            raise NightwattError(f'The parameter {name} needs "in" to be one of: {", ".join(PLACES)}.')
        if place == "header" and name.lower() in _IGNORED_HEADERS:
            return None
        schema = self._schema(given.get("schema", {}), ())
        style = given.get("style", "form" if place == "query" else "simple")
        separator = {"form": ",", "simple": ",", "spaceDelimited": " ", "pipeDelimited": "|"}.get(style)
        if place == "cookie" or not separator or schema.get("type") == "object":
            if required:
                raise NightwattError(f"The parameter {name} is a cookie, an object or in a style that is unsupported.")
            return None
        if given.get("description"):
            schema["description"] = _short(given["description"])
        repeated = place == "query" and given.get("explode", style == "form")
        return Parameter(name, place, required or place == "path", schema, None if repeated else separator)

    def _body(self, operation: dict[str, Any]) -> Iterator[Parameter]:
        if body := self._resolve(operation.get("requestBody", {})):
            kinds = [kind for name, kind in body["content"].items() if name.startswith("application/json")]
            if not kinds:
                raise NightwattError("Only a request body of application/json is supported.")
            schema = self._schema(kinds[0].get("schema", {}), ())
            yield Parameter("body", "body", body.get("required") is True, schema)

    def _schema(self, given: Any, trail: tuple[str, ...]) -> dict[str, Any]:
        """The part of a schema that a caller needs, as JSON Schema 2020-12 with no references left."""
        self._parts += 1
        if self._parts > MOST_SCHEMA_PARTS:
            raise NightwattError(f"An operation's schemas have over {MOST_SCHEMA_PARTS} parts.", code="too_large")
        if not isinstance(given, dict) or given.get("$ref") in trail:
            return {}
        trail, given = (*trail, given.get("$ref", "")), self._resolve(given)
        schema = {key: self._flat(given[key]) for key in (*_PLAIN, *_BOUNDS) if key in given}
        if "description" in schema:
            schema["description"] = _short(schema["description"])
        for bound in ("minimum", "maximum"):
            exclusive = given.get(key := f"exclusive{bound.title()}")  # a flag in 3.0, and a number in 3.1
            if exclusive is not None and exclusive is not False:
                schema[key] = schema.pop(bound) if exclusive is True else exclusive
        if given.get("nullable") is True and isinstance(schema.get("type"), str):
            schema["type"] = [schema["type"], "null"]
        if "properties" in given:
            parts = given["properties"].items()
            schema["properties"] = {str(name): self._schema(part, trail) for name, part in parts}
            for name, part in parts:  # a read-only property is required in replies alone
                if name in schema.get("required", ()) and isinstance(part, dict) and part.get("readOnly") is True:
                    schema["required"].remove(name)
        if "items" in given:
            schema["items"] = self._schema(given["items"], trail)
        if given.get("additionalProperties") is False:
            schema["additionalProperties"] = False
        for key in ("allOf", "anyOf", "oneOf"):
            if key in given:
                schema["allOf" if key == "allOf" else "anyOf"] = [self._schema(part, trail) for part in given[key]]
        return schema

    def _flat(self, value: Any) -> Any:
        """YAML's aliases can make a few lines stand for a billion values."""
        self._parts += 1
        if self._parts > 10 * MOST_SCHEMA_PARTS:
            raise NightwattError("An operation's schemas are too large.", code="too_large")
        if isinstance(value, dict):
            return {str(key): self._flat(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._flat(item) for item in value]
        return _whole(value) if isinstance(value, str) else json.loads(json.dumps(value, allow_nan=False))

    def _resolve(self, part: Any) -> Any:
        if "$ref" not in part:
            return part
        reference, target = part["$ref"], self._document
        if not reference.startswith("#/"):
            raise NightwattError(f"{reference[:100]} is outside the file; bundle the description into one file.")
        try:
            for key in reference[2:].split("/"):
                key = unquote(key).replace("~1", "/").replace("~0", "~")
                target = target[int(key) if isinstance(target, list) else key]
        except LookupError:
            raise NightwattError(f"{reference[:100]} points at nothing.") from None
        return self._resolve(target)


def _server(server: dict[str, Any]) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: str(server["variables"][name[1]]["default"]), server["url"])


def _short(text: str) -> str:
    return " ".join(_whole(text).split())[:200]


def _whole(text: str) -> str:
    """YAML leaves an escaped emoji as two halves, which no request to a model could carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
