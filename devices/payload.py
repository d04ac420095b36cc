"""Turns what devices publish into readings. They are loose about form, so this is too; never about meaning."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Final

from pydantic_core import from_json

from devices.profile import Quantity, Source, Value

MAX_PAYLOAD_BYTES = 64 * 1024
MAX_TEXT_CHARS = 80
ABSENT: Final = object()
Steps = Sequence[tuple[str, int | None]]

_YES, _NO = ("1", "true", "yes", "on", "online"), ("0", "false", "no", "off", "offline")
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


class PayloadError(ValueError):
    """The reason never quotes the payload, which may be private."""


def decode(payload: bytes) -> Any:
    """JSON where it is JSON, otherwise the bare text."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise PayloadError(f"it is larger than {MAX_PAYLOAD_BYTES // 1024} KiB")
    try:
        return from_json(payload)
    except ValueError:
        pass
    try:
        text = payload.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise PayloadError("it is not UTF-8 text") from None
    if text.startswith(("{", "[")):
        raise PayloadError("it is not valid JSON")
    return text


def steps(path: str) -> Steps:
    """Prepare a path such as `ENERGY.Power` or `currents.0` for `pick`."""
    keys = path.split(".") if path else ()
    return tuple((key, int(key) if key.isdecimal() and len(key) < 6 else None) for key in keys)


def pick(document: Any, path: Steps) -> Any:
    for key, index in path:
        if type(document) is dict and key in document:
            document = document[key]
        elif type(document) is list and index is not None and index < len(document):
            document = document[index]
        elif index != 0 or isinstance(document, dict | list):  # a lone value stands for a list of one
            return None if document is None or document == "" else ABSENT
    return document


def word(raw: object) -> str:
    if isinstance(raw, (str, int)):
        return str(raw).strip()
    if isinstance(raw, list) and not any(isinstance(item, dict | list) for item in raw):
        return ", ".join(map(word, raw))
    if isinstance(raw, dict | list):
        raise PayloadError("it holds several values; give the path of one")
    return str(int(raw) if isinstance(raw, float) and raw.is_integer() else raw).strip()


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:MAX_TEXT_CHARS]))


def number(raw: object) -> float:
    try:
        value = float(raw) if isinstance(raw, (int, float, str)) and type(raw) is not bool else math.nan
    except ValueError, OverflowError:
        value = math.nan
    if not math.isfinite(value):
        raise PayloadError("it is not a finite number")
    return value


def interpreter(source: Source, quantity: Quantity) -> Callable[[Any], Value]:
    """The settings are looked up once here, since the result runs for every message."""
    table, otherwise, above = source.map, source.otherwise, source.above
    form, low, high, factor = (
        quantity.form,
        quantity.low,
        quantity.high,
        dict(quantity.units)[source.unit] * source.scale,
    )

    def interpret(raw: Any) -> Value:
        if raw is None or raw == "":
            return "" if form == "text" else None
        if table is not None and (raw := table.get(word(raw).lower(), otherwise)) is None:
            return None
        if above is not None:
            raw = number(raw) > above
        if form == "number":
            value = number(raw) if factor == 1 else round(number(raw) * factor, 6)
            if not low <= value <= high:
                raise PayloadError("it is out of range; check the unit")
            return value
        if form == "text":
            return printable(word(raw))
        if (flag := _FLAGS.get(word(raw).lower())) is None:
            raise PayloadError("it is neither a yes nor a no")
        return flag

    return interpret


class Probe:
    """Takes one reading out of a decoded message."""

    __slots__ = ("_absent", "_conditions", "_interpret", "_path", "is_number", "name", "origin", "topic")

    def __init__(self, name: str, source: Source, quantity: Quantity) -> None:
        self.name, self.topic, self.origin = name, source.topic, (source.topic, source.path)
        self.is_number = quantity.form == "number"
        self._path, self._absent = steps(source.path), source.absent
        self._conditions = [(steps(path), expected.lower()) for path, expected in source.only_if.items()]
        self._interpret = interpreter(source, quantity)

    def read(self, document: Any) -> Any:
        """A `Value`, or `ABSENT` if the message does not speak of it."""
        for path, expected in self._conditions:
            if isinstance(found := pick(document, path), dict | list) or word(found).lower() != expected:
                return ABSENT
        if (raw := pick(document, self._path)) is not ABSENT:
            return self._interpret(raw)
        if self.name == "online" and isinstance(document, str):
            return self._interpret(document)  # older bridges send the bare word
        return self._interpret(self._absent) if self._absent is not None and isinstance(document, dict) else ABSENT
