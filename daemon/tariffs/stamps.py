"""A column of dates and times, as people, spreadsheets and price services write them."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from itertools import pairwise
from zoneinfo import ZoneInfo

from daemon.tariffs.cells import CellError
from daemon.tariffs.window import DAY, MONTH_NAMES

_OFFSET_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
# People also write these for summer time.
_WINTER_NAMES = {"wet": "Europe/Lisbon", "cet": "Europe/Brussels", "eet": "Europe/Helsinki"}
_TIME = (
    r"(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
_CLOCK = re.compile(r"\d{1,2}(?::\d\d(?::\d\d)?|(?= ?[ap]))(?: ?[ap]\.?m\.?)?", re.IGNORECASE | re.ASCII)
_STAMP = re.compile(
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-./ ]) ?(?P<b>\d{1,2}|[a-z]{3,9})[-./, ] ?(?P<c>\d{1,4})"
    rf"(?:[t, ]+{_TIME} ?\(?(?P<zone>[a-z]{{1,4}}|[-+]\d\d(?::?[0-5]\d)?)?\)?)?",
    re.ASCII,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):\d\d(?::\d\d)?(?:Z|[-+]\d\d:\d\d)?", re.ASCII)
_EPOCH = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?", re.ASCII)
_RANGE = re.compile(r" [-\u2013] ")
_LONGEST_STAMP = 100


def split_range(text: str) -> tuple[str, str]:
    """The two ends of `01.02.2025 00:00 - 01.02.2025 00:15`. Without a range, the second is empty."""
    first, *rest = _RANGE.split(text, maxsplit=1)
    return first, "".join(rest)


def _match(text: str) -> re.Match[str] | None:
    return _STAMP.fullmatch(" ".join(text.lower().split())) if len(text) <= _LONGEST_STAMP else None


def is_dated(text: str) -> bool:
    if _ISO.fullmatch(text) or _EPOCH.fullmatch(text):
        return True
    match = _match(split_range(text)[0])
    return match is not None and all(part.isdigit() or _month(part) for part in match.group("a", "b"))


def is_clock(text: str) -> bool:
    return _CLOCK.fullmatch(text) is not None


def is_bare_date(text: str) -> bool:
    match = _match(text)
    return match is not None and match["hour"] is None


def _month(word: str) -> int | None:
    return next((number for number, name in enumerate(MONTH_NAMES, 1) if name.startswith(word)), None)


def _is_two_way(match: re.Match[str]) -> bool:
    """Whether day and month can come in either order. With dots, the day is always first."""
    return match["a"].isdigit() and len(match["a"]) < 3 and match["b"].isdigit() and match["mark"] != "."


def evident_day_first(texts: Iterable[str], *, is_series: bool) -> bool | None:
    """A number above 12 settles it. So does a series with many rows a day that runs on in only one reading."""
    matches = (_match(part) for text in texts if not _ISO.fullmatch(text) for part in split_range(text))
    dates = [(int(m["a"]), int(m["b"]), int(m["c"])) for m in matches if m and _is_two_way(m)]
    distinct = dict.fromkeys(dates)
    for first, second, _ in distinct:
        if max(first, second) > 12:
            return first > 12
    if is_series and len(distinct) > 1 and len(dates) > 4 * len(distinct):
        if _runs_on([(year, month, day) for day, month, year in distinct]):
            return True
        if _runs_on([(year, month, day) for month, day, year in distinct]):
            return False
    return None


def _runs_on(dates: list[tuple[int, int, int]]) -> bool:
    return all(later == (year, month, day + 1) for (year, month, day), later in pairwise(sorted(dates)))


def parse_stamps(texts: Sequence[str], *, day_first: bool | None = None) -> list[datetime]:
    """Those without an offset stay naive."""
    stamps = []
    for index, text in enumerate(texts):
        try:
            stamps.append(_parse(text, day_first))
        except _UnclearError as error:
            raise CellError(index, text, str(error)) from None
        except ValueError, OverflowError:
            raise CellError(index, text, "is not a date and time; write it like 2027-01-31 07:00") from None
    return stamps


class _UnclearError(ValueError):
    pass


def _parse(text: str, day_first: bool | None) -> datetime:
    if _ISO.fullmatch(text):
        stamp = datetime.fromisoformat(text)
    elif epoch := _EPOCH.fullmatch(text):
        stamp = datetime.fromtimestamp(int(epoch[1]), UTC)
    elif match := _match(text):
        stamp = _with_zone(datetime.combine(_date(match, day_first), time()) + _time(match), match["zone"])
    else:
        raise ValueError
    if not 1970 < stamp.year < 2200:
        raise _UnclearError("has a year that is out of range")
    return stamp


def _date(match: re.Match[str], day_first: bool | None) -> date:
    first, second, last = match.group("a", "b", "c")
    if first.isdigit() and len(first) > 2:
        year, month, day = first, second, last
    elif len(last) == 2 and match["mark"] == "-" and second.isdigit():
        raise _UnclearError("does not show which number is the year; write dates like 2027-01-31")
    elif _is_two_way(match) and day_first is None and int(first) != int(second):
        raise _UnclearError("does not show which number is the day and which the month; write dates like 2027-01-31")
    elif not first.isdigit() or (_is_two_way(match) and not day_first):
        year, month, day = last, first, second
    else:
        year, month, day = last, second, first
    return date(int(year) + (2000 if len(year) == 2 else 0), _month(month) or int(month), int(day))


def _time(match: re.Match[str]) -> timedelta:
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    since_midnight = timedelta(hours=hour, minutes=minute, seconds=second)
    if minute > 59 or second > 59 or since_midnight > DAY:
        raise ValueError
    return since_midnight


def _with_zone(wall: datetime, name: str | None) -> datetime:
    if name is None:
        return wall
    if not name.isalpha():
        return datetime.fromisoformat(wall.isoformat() + name)
    if name not in _OFFSET_HOURS:
        raise _UnclearError("has an unknown zone; write an offset, such as -05:00")
    stamp = wall.replace(tzinfo=timezone(timedelta(hours=_OFFSET_HOURS[name])))
    if name in _WINTER_NAMES:
        zone = ZoneInfo(_WINTER_NAMES[name])
        if all(moment.astimezone(zone).dst() for moment in (stamp, stamp - timedelta(seconds=1))):
            raise _UnclearError("names winter time on a summer day; write an offset, such as +02:00")
    return stamp


def as_instant(stamp: datetime, zone: tzinfo, *, fold: int = 0) -> datetime:
    return (stamp if stamp.tzinfo else stamp.replace(tzinfo=zone, fold=fold)).astimezone(UTC)


def series_instants(stamps: Sequence[datetime], zone: tzinfo) -> list[datetime | None]:
    """The hour that autumn repeats is told apart by the order of the rows. A time that spring skips is None."""
    newest_first = bool(stamps) and as_instant(stamps[0], zone) > as_instant(stamps[-1], zone)
    instants: list[datetime | None] = []
    seen: set[datetime] = set()
    for stamp in reversed(stamps) if newest_first else stamps:
        first = as_instant(stamp, zone)
        second = first if stamp.tzinfo else as_instant(stamp, zone, fold=1)
        instants.append(None if second < first else second if first in seen else first)
        if first < second:
            seen.add(first)
    return instants[::-1] if newest_first else instants
