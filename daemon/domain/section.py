"""The base of every table in the configuration file, and the value types that people type in several ways."""

import re
from collections.abc import Callable
from datetime import time
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    WrapValidator,
    field_validator,
)

from daemon.domain.prices import MAX_PRICE
from daemon.domain.times import format_days, parse_days, parse_home_zone, parse_time_of_day, parse_zone

_NO_NUMBER = "should be a number, not true or false"


class Typed(BaseModel):
    """Values that a person or a model has typed."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _booleans_are_no_numbers(cls, value: object, validate: Callable[[object], object]) -> object:
        if type(checked := validate(value)) in (int, float) and isinstance(value, bool):
            raise ValueError(_NO_NUMBER)
        return checked


class Section(Typed):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


def _plain_number(value: object) -> object:
    """With a decimal comma too, unless that could mark thousands."""
    if isinstance(value, bool):  # in a table or list of numbers, which `Typed` does not look into
        raise ValueError(_NO_NUMBER)
    if isinstance(value, str) and re.fullmatch(r"\s*-?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))\s*", value):
        return value.replace(",", ".")
    return value


def _plain_percent(value: object, validate: Callable[[object], float]) -> float:
    bare = value.strip().removesuffix("%") if isinstance(value, str) else value
    number = validate(_plain_number(bare))
    if 0 < number < 1 and "%" not in str(value):
        raise ValueError(f"{number} looks like a fraction; write {number * 100:g} for {number:.0%}")
    return number


_TEXT = WithJsonSchema({"type": "string"})

Percent = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False), WrapValidator(_plain_percent)]
Amount = Annotated[float, Field(ge=-MAX_PRICE, le=MAX_PRICE), BeforeValidator(_plain_number)]
Zone = Annotated[ZoneInfo, PlainValidator(parse_zone), PlainSerializer(str), _TEXT]
HomeZone = Annotated[ZoneInfo, PlainValidator(parse_home_zone), PlainSerializer(str), _TEXT]
Days = Annotated[frozenset[int], PlainValidator(parse_days), PlainSerializer(format_days), _TEXT]
TimeOfDay = Annotated[time, PlainValidator(parse_time_of_day), PlainSerializer(lambda at: f"{at:%H:%M}"), _TEXT]
