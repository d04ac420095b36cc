"""A stretch of the day that recurs, as the configuration and the presets write it."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from daemon.domain.prices import Span
from daemon.domain.section import Amount, Days, Section, Zone
from daemon.domain.times import EVERY_DAY, RANGE_SEPARATOR, local_instant, parse_cyclic_set, parse_time_of_day
from daemon.tariffs.calendars import HOLIDAYS, Calendars

MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
EVERY_MONTH = frozenset(range(1, 13))
ALL_DAY = ((time(), time()),)
DAY = timedelta(days=1)
_MINUTE = timedelta(minutes=1)
_FULL_RANGE = re.compile(r"\d\d:\d\d\D+\d\d:\d\d")
_TWELVE_HOUR_FIGURE = re.compile(r"(?:[1-9]|1[0-2])(?:[:.]\d\d)?")

HourRanges = tuple[tuple[time, time], ...]


def _parse_hours(value: object) -> HourRanges:
    if isinstance(value, tuple):
        return value
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    if text.strip().lower() == "all day":
        return ALL_DAY
    return tuple(_parse_range(part.strip()) for part in re.split(r"[,;]|\band\b", text.lower()))


def _parse_range(text: str) -> tuple[time, time]:
    ends = RANGE_SEPARATOR.split(text)
    if len(ends) != 2:
        raise ValueError(f"{text!r} is not a range of hours; write it like '21:00-07:00'")
    start, end = map(parse_time_of_day, ends)
    # A figure such as 9 may lack its pm: beside an am or pm, or where the range would last over 12 hours.
    bare = [_TWELVE_HOUR_FIGURE.fullmatch(each) for each in ends]
    if (any(bare) and re.search(r"[ap]\.?m", text)) or (all(bare) and end < start and not _FULL_RANGE.fullmatch(text)):
        raise ValueError(f"{text!r} can be read in two ways; write am or pm at both ends, or write it like 21:00-07:00")
    if start == end != time():
        raise ValueError(f"{text!r} starts when it ends; write '00:00-24:00' for the whole day")
    return start, end


def _format_hours(ranges: HourRanges) -> str:
    return ", ".join(f"{start:%H:%M}-{end:%H:%M}" for start, end in ranges)


def _parse_months(value: object) -> frozenset[int]:
    def named(number: re.Match[str]) -> str:
        return MONTH_NAMES[int(number[0]) - 1] if int(number[0]) in EVERY_MONTH else number[0]

    text = ",".join(map(str, value)) if isinstance(value, list | frozenset) else str(value)
    indexes = parse_cyclic_set(re.sub(r"\d{1,4}", named, text), MONTH_NAMES, kind="month", example="jun-sep")
    return frozenset(index + 1 for index in indexes)


def _format_months(months: frozenset[int]) -> str:
    return ",".join(MONTH_NAMES[month - 1][:3] for month in sorted(months))


_TEXT = WithJsonSchema({"type": "string"})

Hours = Annotated[HourRanges, PlainValidator(_parse_hours), PlainSerializer(_format_hours), _TEXT]
Months = Annotated[frozenset[int], PlainValidator(_parse_months), PlainSerializer(_format_months), _TEXT]


class Recurrence(Section):
    name: str | None = None
    """A label of your choice."""
    hours: Hours = ALL_DAY
    """Such as `21:00-07:00`, or several with commas. The end is excluded."""
    days: Days = EVERY_DAY
    """The days on which it starts, such as `mon-fri`."""
    months: Months = EVERY_MONTH
    """The months in which it starts, such as `jun-sep`."""
    holidays: Literal["also", "except", "only"] | None = None
    """Whether it also starts on public holidays, never does, or does so only then."""
    dates: str | None = None
    """The name of a list in `[tariff.dates]`; it then starts on those dates alone."""
    timezone: Zone | None = None
    """The zone of its hours, where that is not the tariff's."""

    def spans_near(self, day: date, home: ZoneInfo, calendars: Calendars) -> Iterator[Span]:
        """Every occurrence that may touch a local day of `home`."""
        zone = self.timezone or home
        for offset in (-1, 0) if zone is home else range(-3, 3):
            first = day + DAY * offset
            if self._starts_on(first, calendars):
                for start, end in self.hours:
                    yield Span(_edge(first, start, zone), _edge(first if end > start else first + DAY, end, zone))

    def _starts_on(self, day: date, calendars: Calendars) -> bool:
        if day.month not in self.months or (self.dates and not calendars.holds(self.dates, day)):
            return False
        if self.holidays and calendars.holds(HOLIDAYS, day):
            return self.holidays == "also" or (self.holidays == "only" and day.weekday() in self.days)
        return self.holidays != "only" and day.weekday() in self.days


class FeeConfig(Recurrence):
    price: Amount
    """Added per kWh, before tax. A credit is negative."""


class WindowConfig(Recurrence):
    price: Amount
    """Per kWh."""
    off_peak: bool | None = None
    """Whether it is off-peak. By default the day's lowest price is."""

    @model_validator(mode="after")
    def _says_when(self) -> Self:
        if not self.model_fields_set & {"hours", "days", "months", "holidays", "dates"}:
            raise ValueError("a window needs hours, such as '21:00-07:00'; a preset's price is set by off_peak_price")
        return self


def day_span(day: date, zone: ZoneInfo) -> Span:
    return Span(local_instant(day, time(), zone), local_instant(day + DAY, time(), zone))


def _edge(day: date, at: time, zone: ZoneInfo) -> datetime:
    """The first instant at which the wall clock shows `at` or later: a skipped time is the clock change itself."""
    wall = datetime.combine(day, at)
    moment = local_instant(day, at, zone)
    while (moment - _MINUTE).astimezone(zone).replace(tzinfo=None) >= wall:
        moment -= _MINUTE
    return moment
