"""A web service's operations as functions. Those that write need approval."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import aiohttp
from jsonschema import Draft202012Validator, SchemaError
from yarl import URL

from daemon.agent.extensions.config import OpenApiConfig
from daemon.agent.extensions.native import check_name
from daemon.agent.extensions.schema import SchemaParameters, bad_arguments, object_schema
from daemon.agent.extensions.spec import Operation, read_operations
from daemon.domain.errors import NightwattError
from daemon.domain.files import user_path
from daemon.kernel.calls import Call
from daemon.kernel.functions import Function

READING = ("GET", "HEAD")
SHORTEST_SECRET = 6  # a shorter value, such as units = "m", would be found in every reply
HIDDEN = "[hidden]"


def openapi_functions(name: str, config: OpenApiConfig, folder: Path) -> list[Function]:
    service = _Service(check_name(name), config)
    operations = read_operations(user_path(folder, config.spec), config.operations)
    return [service.function(operation) for operation in operations]


class _Service:
    def __init__(self, name: str, config: OpenApiConfig) -> None:
        self._name = name
        self._config = config
        self._headers = {key: value.get_secret_value().strip() for key, value in config.headers.items()}
        self._query = {key: value.get_secret_value() for key, value in config.query.items()}
        self._fixed = {key.lower() for key in (*self._headers, *self._query)}
        values = [*self._query.values(), *(value.rpartition(" ")[2] for value in self._headers.values())]
        forms = {form for value in values if len(value) >= SHORTEST_SECRET for form in (value, quote(value, safe=""))}
        self._secrets = sorted(forms, key=len, reverse=True)
        if not all(map(_fits_a_header, (*self._headers, *self._headers.values()))):
            raise NightwattError("Each of headers is one line of ASCII text.")

    def function(self, operation: Operation) -> Function:
        base = urlsplit(self._config.base_url or operation.server or "")
        if base.scheme not in ("http", "https") or not base.hostname or base.query or base.fragment:
            raise NightwattError("Set base_url to the service's address, such as https://example.org/v1.")
        offered = [
            each for each in operation.parameters if each.place == "path" or each.name.lower() not in self._fixed
        ]
        schema = object_schema(
            {each.name: each.schema for each in offered}, [each.name for each in offered if each.required]
        )
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as error:
            raise NightwattError(f"{operation.name} has an invalid schema: {error.message[:200]}.") from None
        writes = operation.method not in READING
        return Function(
            f"{self._name}.{operation.name}",
            operation.description,
            SchemaParameters(schema),
            partial(self._request, str(URL(base.geturl())).rstrip("/"), operation),
            acts=writes,
            risk=f"This changes something in the service {self._name}." if writes else None,
            timeout_s=self._config.timeout_s,
        )

    async def _request(self, base: str, operation: Operation, _: Call, arguments: dict[str, Any]) -> dict[str, Any]:
        path, query, headers = _placed(operation, arguments)
        search = urlencode([*query, *self._query.items()], quote_via=quote, safe=",")
        url = URL(f"{base}{path}{'?' * bool(search)}{search}", encoded=True)
        headers = {"Accept": "application/json", **headers, **self._headers}
        limit = self._config.max_reply_kib << 10
        try:
            # A redirect would take the secrets somewhere that the user did not name.
            async with aiohttp.request(
                operation.method, url, headers=headers, json=arguments.get("body"), allow_redirects=False
            ) as response:
                if not 200 <= response.status < 300:
                    raise NightwattError(f"{self._name} answered with status {response.status}.", code="unavailable")
                content = b""
                async for chunk in response.content.iter_any():
                    if len(content := content + chunk) > limit:
                        message = f"{self._name} took the request, but its reply is over {limit >> 10} KiB."
                        raise NightwattError(message, code="too_large")
        except aiohttp.ClientError as error:  # its text holds the address, with the secrets in it
            fault = "cannot be reached" if isinstance(error, aiohttp.ClientConnectorError) else "broke off its reply"
            raise NightwattError(f"{self._name} {fault}.", code="unavailable") from None
        try:
            body = self._hide(json.loads(content))
        except ValueError, RecursionError:
            body = self._hide(content.decode(errors="replace"))
        return {"status": response.status, "body": body, "message": f"{self._name} has accepted {operation.name}."}

    def _hide(self, value: Any) -> Any:
        """Services repeat what they were sent: a weather service, the coordinates."""
        match value:
            case dict():
                return {
                    self._hide(key): self._hide(item) for key, item in value.items() if key.lower() not in self._fixed
                }
            case list():
                return [self._hide(item) for item in value]
            case str():
                for secret in self._secrets:
                    value = value.replace(secret, HIDDEN)
                return value.encode(errors="replace").decode()
        return HIDDEN if str(value) in self._secrets else value


def _placed(operation: Operation, arguments: Mapping[str, Any]) -> tuple[str, list[tuple[str, str]], dict[str, str]]:
    segments, query, headers = {}, [], {}
    for parameter in operation.parameters:
        if parameter.name not in arguments or parameter.place == "body":
            continue
        name, value = parameter.name, arguments[parameter.name]
        items = [item if isinstance(item, str) else json.dumps(item) for item in _listed(value)]
        texts = [parameter.separator.join(items)] if parameter.separator else items
        if parameter.place == "query":
            query += [(name, text) for text in texts]
        elif parameter.place == "path":
            if not texts[0] or {".", ".."} & set(re.split(r"[/\\]", texts[0])):
                raise bad_arguments(f"{name} cannot be empty or lead to another path")
            segments[name] = quote(texts[0], safe=",")
        elif _fits_a_header(texts[0]):
            headers[name] = texts[0]
        else:
            raise bad_arguments(f"{name} should be one line of ASCII text")
    pieces = re.split(r"\{([^}]*)\}", operation.path)
    path = "".join(segments[piece] if n % 2 else quote(piece, safe="/:@%,=") for n, piece in enumerate(pieces))
    return path, query, headers


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()
