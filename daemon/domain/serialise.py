"""Results as JSON values, with times in the home's zone."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

_PLAIN = frozenset({type(None), str, bool, int})


def jsonable(value: object, zone: ZoneInfo) -> Any:
    kind: type = type(value)
    if (names := _field_names(kind)) is not None:
        items = ((name, getattr(value, name)) for name in names)
        return {name: item if type(item) in _PLAIN else jsonable(item, zone) for name, item in items}
    match value:
        case None | str() | int():
            return value
        case float():
            return round(value, 6) if value - value == 0 else None
        case datetime():
            return (value.astimezone(zone) if value.tzinfo else value).isoformat(timespec="seconds")
        case Mapping():
            return {str(key): jsonable(item, zone) for key, item in value.items()}
        case list() | tuple():
            return [jsonable(item, zone) for item in value]
        case BaseModel():
            return jsonable(value.model_dump(), zone)
    return to_jsonable_python(value)


@lru_cache(maxsize=256)
def _field_names(kind: type) -> tuple[str, ...] | None:
    if is_dataclass(kind):
        return tuple(field.name for field in fields(kind))
    return getattr(kind, "_fields", None) if issubclass(kind, tuple) else None
