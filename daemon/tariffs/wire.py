"""JSON from outside, checked before anything relies on it."""

import json
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from daemon.domain.errors import NightwattError

MAX_REPLY_MIB = 8
MAX_NUMBER = 1e9


class Wire(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


def as_utc(moment: datetime) -> datetime:
    if not 1970 < moment.year < 2200:
        raise ValueError(f"the year {moment.year} is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("true and false are not numbers")
    return value


Instant = Annotated[datetime, AfterValidator(as_utc)]
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
Number = Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER), BeforeValidator(_not_boolean)]


def unfenced(text: str) -> str:
    """Without the code fence that comes along when text is copied from a chat or a README."""
    text = text.strip()
    return text.partition("\n")[2].removesuffix("```").strip() if text.startswith("```") else text


def is_json(text: str) -> bool:
    return text.startswith(("{", "[", "//", "/*"))


def has_key(document: object, key: str, *, rows_have: str | None = None) -> bool:
    """Whether an object has `key`; with `rows_have`, holding a list that is empty or starts with such a row."""
    if not isinstance(document, dict) or key not in document:
        return False
    rows = document[key]
    return rows_have is None or (isinstance(rows, list) and (not rows or has_key(rows[0], rows_have)))


def load_json(text: str, source: str) -> object:
    try:
        return json.loads(unfenced(text))
    except json.JSONDecodeError as error:
        raise NightwattError(f"{source} is not valid JSON: {error.msg} in line {error.lineno}.") from None
    except ValueError, RecursionError:
        raise NightwattError(f"{source} is nested too deeply, or has a number that is too long.") from None


def validate[Model: BaseModel](model: type[Model], document: object, source: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = excerpt(".".join(map(str, first["loc"])) or "the top")
        raise NightwattError(f"Unexpected data from {source} at {place}: {first['msg']}.") from None


def excerpt(value: object) -> str:
    """Text from outside, made short and printable. Of an error object, its message."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("message") or value.get("code") or "no reason given"
    text = str(value)[:120] if isinstance(value, str | int | float) else "unreadable"
    return "".join(letter if letter.isprintable() else " " for letter in text).strip().rstrip(".")
