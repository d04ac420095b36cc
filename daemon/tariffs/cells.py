"""A column of numbers, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Sequence

from daemon.tariffs.wire import MAX_NUMBER, excerpt

_MISSING = frozenset({"", "-", "\u2013", "\u2014", "n/a", "n/e", "na", "null", "none"})
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[€£$]?) ?(?P<late_sign>-?)(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*)"
    r"(?P<exponent>[eE][-+]?\d{1,3})? ?(?P<after>(?:[^\W\d_]|[€£$¢])\D*)?"
)
_COULD_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_LONGEST_NUMBER = 60


class CellError(ValueError):
    """What is wrong with one value of a column."""

    def __init__(self, index: int, text: str, complaint: str) -> None:
        super().__init__(f"{excerpt(text)!r} {complaint}")
        self.index = index


def _match(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST_NUMBER:
        return None
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2013", "-"))


def is_number(text: str) -> bool:
    return _match(text) is not None


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def unit_beside(text: str) -> str:
    """`kWh` from `12.5 kWh`."""
    match = _match(text)
    return f"{match['before']}{match['after'] or ''}" if match else ""


def parse_numbers(texts: Sequence[str], *, unit: str = "", usual_mark: str = ".") -> list[float | None]:
    """The column's other values say whether `1,234` has a decimal mark. Failing that, `usual_mark` is one."""
    matches = {index: _match(text) for index, text in enumerate(texts) if not _PLAIN.fullmatch(text)}
    if not matches and usual_mark == "." and all(len(text) < 10 for text in texts):
        return list(map(float, texts))
    matches |= {index: _match(text) for index, text in enumerate(texts) if index not in matches}
    marks = {mark for match in matches.values() if match and (mark := _evident_mark(match["digits"]))}
    numbers: list[float | None] = []
    for index, text in enumerate(texts):
        try:
            numbers.append(None if is_missing(text) else _value(matches[index], unit, marks, usual_mark))
        except ValueError as error:
            raise CellError(index, text, str(error)) from None
    return numbers


def _evident_mark(digits: str) -> str | None:
    last = max(".,", key=digits.rfind)
    if last not in digits or _COULD_BE_THOUSANDS.fullmatch(digits):
        return None
    return last if digits.count(last) == 1 else ".,".replace(last, "")


def _value(match: re.Match[str] | None, unit: str, marks: set[str], usual_mark: str) -> float:
    if match is None or (match["sign"] and match["late_sign"]):
        raise ValueError("is not a number")
    if f"{match['before']}{match['after'] or ''}".casefold() not in ("", unit.casefold()):
        raise ValueError(f"is not a number of {unit}" if unit else "is not a plain number")
    digits = match["digits"]
    if not _COULD_BE_THOUSANDS.fullmatch(digits):
        mark = _evident_mark(digits) or "."
    elif len(marks) == 1:
        (mark,) = marks
    elif not marks and usual_mark in digits:
        mark = usual_mark
    else:
        raise ValueError("may have decimals or thousands; write it with a fourth decimal, or without the separator")
    whole, _, fraction = digits.partition(mark)
    if not re.fullmatch(r"\d*|[1-9]\d{0,2}(?:\D\d{3})+", whole) or not re.fullmatch(r"\d*", fraction):
        raise ValueError("is not a number")
    whole = re.sub(r"\D", "", whole)
    value = float(f"{match['sign'] or match['late_sign']}{whole}.{fraction}{match['exponent'] or ''}")
    if abs(value) > MAX_NUMBER:
        raise ValueError("is too large")
    return value
