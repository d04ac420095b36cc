"""Turns what devices publish into readings. They are loose about form, so this is too; never about meaning."""

import json
import math
from typing import Any, Final

from devices.profile import Quantity, Source, Value

MAX_PAYLOAD_BYTES = 64 * 1024
MAX_TEXT_CHARS = 80
ABSENT: Final = object()

_YES, _NO = ("1", "true", "yes", "on", "online"), ("0", "false", "no", "off", "offline")
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


class PayloadError(ValueError):
    """The reason never quotes the payload, which may be private."""


def decode(payload: bytes) -> Any:
    """JSON where it is JSON, otherwise the bare text."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise PayloadError(f"it is larger than {MAX_PAYLOAD_BYTES // 1024} KiB")
    try:
        text = payload.decode().strip()
    except UnicodeDecodeError:
        raise PayloadError("it is not UTF-8 text") from None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if text.startswith(("{", "[")):
            raise PayloadError("it is not valid JSON") from None
        return text


def pick(document: Any, path: str) -> Any:
    """Follow a path such as `ENERGY.Power` or `currents.0`."""
    for key in path.split(".") if path else ():
        if isinstance(document, dict) and key in document:
            document = document[key]
        elif isinstance(document, list) and key.isdecimal() and len(key) < 6 and int(key) < len(document):
            document = document[int(key)]
        elif key != "0" or isinstance(document, dict | list):  # a lone value stands for a list of one
            return None if document is None or document == "" else ABSENT
    return document


def word(raw: object) -> str:
    if isinstance(raw, list) and not any(isinstance(item, dict | list) for item in raw):
        return ", ".join(map(word, raw))
    if isinstance(raw, dict | list):
        raise PayloadError("it holds several values; give the path of one")
    return str(int(raw) if isinstance(raw, float) and raw.is_integer() else raw).strip()


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:MAX_TEXT_CHARS]))


def number(raw: object) -> float:
    try:
        value = float(raw) if isinstance(raw, int | float | str) and not isinstance(raw, bool) else math.nan
    except (ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise PayloadError("it is not a finite number")
    return value


def interpret(raw: Any, source: Source, quantity: Quantity) -> Value:
    if raw is None or raw == "":
        return "" if quantity.form == "text" else None
    if source.map is not None:
        raw = source.map.get(word(raw).lower(), source.otherwise)
        if raw is None:
            return None
    if source.above is not None:
        raw = number(raw) > source.above
    if quantity.form == "text":
        return printable(word(raw))
    if quantity.form == "flag":
        if (flag := _FLAGS.get(word(raw).lower())) is None:
            raise PayloadError("it is neither a yes nor a no")
        return flag
    value = round(number(raw) * source.scale * dict(quantity.units)[source.unit], 6)
    if not quantity.low <= value <= quantity.high:
        raise PayloadError("it is out of range; check the unit")
    return value
