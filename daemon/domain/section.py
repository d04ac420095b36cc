"""The base of every table in the configuration file, and the value types that people type in several ways."""

from datetime import time
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

from daemon.domain.times import format_days, parse_days, parse_time_of_day, parse_zone


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


def _plain_percent(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a percentage is a number, such as 80")
    number = value.strip().removesuffix("%").strip() if isinstance(value, str) else value
    if isinstance(number, float) and 0 < number < 1:
        raise ValueError(f"{number} looks like a fraction; write {number * 100:g} for {number:.0%}")
    return number


_TEXT = WithJsonSchema({"type": "string"})

Percent = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False), BeforeValidator(_plain_percent)]
Zone = Annotated[ZoneInfo, PlainValidator(parse_zone), PlainSerializer(str), _TEXT]
Days = Annotated[frozenset[int], PlainValidator(parse_days), PlainSerializer(format_days), _TEXT]
TimeOfDay = Annotated[time, PlainValidator(parse_time_of_day), PlainSerializer(lambda at: f"{at:%H:%M}"), _TEXT]
