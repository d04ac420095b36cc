"""What every door reads and writes: JSON within stated limits, and one shape of reply."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import Any

from pydantic_core import from_json

from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest

MOST_DEPTH = 32


def parse_object(content: bytes, what: str) -> dict[str, Any]:
    try:
        document = from_json(content.removeprefix(BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise _too_deep(what) from None
        raise NightwattError(f"{what} is not valid JSON: {error}.", code="invalid_json") from None
    if not isinstance(document, dict):
        raise NightwattError(f"{what} must be a JSON object.", code="invalid_json")
    level: list[Any] = [document]
    for _ in range(MOST_DEPTH):
        inside = (item for parent in level for item in (parent.values() if isinstance(parent, dict) else parent))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return document
    raise _too_deep(what)


def _too_deep(what: str) -> NightwattError:
    return NightwattError(f"{what} is nested deeper than the limit of {MOST_DEPTH} levels.", code="too_large")


def refuse_unknown(keys: Iterable[str], known: tuple[str, ...]) -> None:
    """A misspelt key must not pass for one that was left out."""
    for key in keys:
        if key not in known:
            raise NightwattError(f"Unknown key {key[:60]!r}; the nearest valid one is {nearest(key, known)!r}.")


def success(result: object) -> dict[str, Any]:
    return {"ok": True, "result": result}


def failure(error: NightwattError) -> dict[str, Any]:
    return {"ok": False, "error": error.to_json()}


def dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
