"""The times in a table: a date may have its time of day in another column, and its zone anywhere."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from daemon.domain.errors import NightwattError
from daemon.domain.times import RANGE_SEPARATOR
from daemon.tariffs.cells import is_missing
from daemon.tariffs.stamps import as_instant, is_bare_date, is_clock, is_dated, parse_stamps, split_range
from daemon.tariffs.table import Table, plain_name
from daemon.tariffs.wire import excerpt
from daemon.tariffs.zones import ZONE_KEYS, find_zone, zone_name, zone_of_title, zone_of_value

_TIME_WORDS = "time|hour|uhrzeit|zeit|stunde|heure|hora|tijd|uur|tid"
_CLOCK_NAME = re.compile(
    rf"(?!.*(?:per|pro))\w*(?:{_TIME_WORDS})(?:ofday|beginning|starting|ending|local|utc)?"
    "|from|to|start|end|von|bis|anfang|ende"
)
_MIDNIGHT = re.compile(r"[T ]00:00(?::00)?$")
_TIGHT_RANGE = re.compile(r"(\d\d:\d\d)-(\d\d:\d\d)$")


class Times(NamedTuple):
    """The text of each row's time, and of its end where that is a range."""

    zone_name: str | None
    starts: list[str]
    ends: list[str]
    has_clock: bool


def clock_columns(table: Table) -> list[int]:
    """Those with times of day. `7` and `07.00` are known as such by the header alone."""
    evident = table.columns_with(lambda text: is_clock(RANGE_SEPARATOR.split(text)[0]))
    undated = set(table.columns_with(bool)) - set(table.columns_with(is_dated))
    return sorted(c for c in undated if c in evident or _CLOCK_NAME.fullmatch(plain_name(table.header[c][:100])))


def times_in(table: Table, column: int, clocks: Sequence[int]) -> Times:
    """Where the column holds dates alone, with the times of the one among `clocks` that belongs to it."""
    texts, zone = table.texts(column), zone_name(table.header[column])
    clock = _clock_beside(table, column, clocks)
    if clock is not None and all(is_bare_date(_MIDNIGHT.sub("", text)) for text in texts if is_dated(text)):
        times, ends = _ranges(table, clock)
        starts = [f"{_MIDNIGHT.sub('', day)} {at}" for day, at in zip(texts, times, strict=True)]
        return Times(zone_name(table.header[clock]) or zone, starts, ends, True)
    starts, ends = map(list, zip(*map(split_range, _with_spaced_ranges(texts)), strict=True))
    return Times(zone, starts, ends, not all(map(is_bare_date, starts)))


def clock_text(text: str) -> str:
    """`7`, `7.00` and `7 Uhr` as `7:00`."""
    text = re.sub(r"^(\d\d?)\.(\d\d)\b", r"\1:\2", re.sub(r"(?i) ?uhr$|\.0$", "", text))
    return f"{text}:00" if re.fullmatch(r"\d\d?", text) else text


def zone_of(table: Table, stamps: Sequence[datetime], *names: str | None) -> tzinfo | None:
    """The first of `names`, else that of a column of zones, else a title's."""
    column = table.find(*ZONE_KEYS)
    values = () if column is None else {text for text in table.texts(column) if not is_missing(text)}
    own = ([name] for name in names)
    return find_zone(table.source, stamps, *own, map(zone_of_value, values), map(zone_of_title, table.titles))


def instants(table: Table, columns: Sequence[int], home: tzinfo) -> list[list[datetime]]:
    """Each column in UTC. One that names no zone shares that of the others, or else the home's."""
    clocks, day_first = clock_columns(table), table.day_first(is_series=False)
    times = [times_in(table, column, clocks) for column in columns]
    found = []
    for column, own in zip(columns, times, strict=True):
        with table.naming_lines():
            stamps = parse_stamps(own.starts, day_first=day_first)
        if not own.has_clock:
            raise NightwattError(
                f"{table.source} has no time of day in {table.names([column])}; write it like 2027-01-31 07:00."
            )
        zone = zone_of(table, stamps, own.zone_name, *(other.zone_name for other in times)) or home
        found.append([as_instant(stamp, zone) for stamp in stamps])
    return found


def _clock_beside(table: Table, column: int, clocks: Sequence[int]) -> int | None:
    def stem(own: int) -> str:
        return re.sub(f"date|datum|{_TIME_WORDS}", "", plain_name(table.header[own]))

    namesakes = [clock for clock in clocks if stem(clock) and stem(clock) == stem(column)]
    next_to_it = [clock for clock in clocks if clock == column + 1 and stem(clock) in stem(column)]
    is_only_date = len(table.columns_with(is_dated)) == 1
    return next(iter(namesakes or next_to_it or (clocks if is_only_date else ())), None)


def _ranges(table: Table, column: int) -> tuple[list[str], list[str]]:
    texts = table.texts(column)
    if all(text.removesuffix(".0").isdecimal() for text in texts):
        _require_hours_from_zero(table, column)
    starts, ends = [], []
    for index, text in enumerate(texts):
        start, end, *_ = *map(clock_text, RANGE_SEPARATOR.split(text, maxsplit=1)), ""
        if not start[:1].isdecimal() or (end and start.lower().endswith("m") != end.lower().endswith("m")):
            raise table.error(index, f"{excerpt(text)!r} is not a clear time of day; write it like 07:00")
        starts.append(start)
        ends.append(end)
    return starts, ends


def _require_hours_from_zero(table: Table, column: int) -> None:
    """Markets number a day's hours from 1, and then 7 starts at 06:00."""
    hours = {text.removesuffix(".0").lstrip("0") for text in table.texts(column)}
    if "" not in hours or "24" in hours or table.find("minute") is not None:
        raise NightwattError(
            f"{table.source} does not show when the hours in {table.names([column])} start; "
            "number them from 0 to 23, or write them like 07:00."
        )


def _with_spaced_ranges(texts: list[str]) -> list[str]:
    """`2027-01-31 00:00-01:00` has an offset, unless the next row takes up where it ends."""
    match [found.groups() for text in texts[:2] if (found := _TIGHT_RANGE.search(text))]:
        case [(start, end), (next_start, next_end)] if end != next_end and (end == next_start or start == next_end):
            return [_TIGHT_RANGE.sub(r"\1 - \2", text) for text in texts]
    return texts
