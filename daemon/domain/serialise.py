"""Results as JSON values, with times in the home's zone."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def jsonable(value: object, zone: ZoneInfo) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return round(value, 6) if value - value == 0 else None
        case datetime():
            return (value.astimezone(zone) if value.tzinfo else value).isoformat(timespec="seconds")
        case Mapping():
            return {str(key): jsonable(item, zone) for key, item in value.items()}
        case tuple() if hasattr(value, "_asdict"):
            return jsonable(value._asdict(), zone)
        case list() | tuple():
            return [jsonable(item, zone) for item in value]
        case BaseModel():
            return jsonable(value.model_dump(), zone)
    if is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name), zone) for field in fields(value)}
    return to_jsonable_python(value)
