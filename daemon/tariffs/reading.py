"""What every reader of prices is told, and how its rows become a clean series."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise
from math import isclose
from statistics import median_low
from typing import NamedTuple
from zoneinfo import ZoneInfo

from daemon.domain.errors import NightwattError
from daemon.domain.prices import MAX_PRICE, Price
from daemon.tariffs.schedule import PRICE_DIGITS
from daemon.tariffs.stamps import as_instant
from daemon.tariffs.units import OR_STATE_CURRENCY, Unit, read_currency, read_unit, require_plausible
from daemon.tariffs.wire import excerpt

_HOUR = timedelta(hours=1)
_SECOND = timedelta(seconds=1)
_COULD_BE_CENTS = 1.5  # usual in kroner, too much in euros


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """How to read a source. The optional fields are for what the source itself leaves open."""

    source: str  # its name in messages
    zone: ZoneInfo  # of times that have no offset
    currency: str | None = None  # the one to prefer
    area: str | None = None
    unit: str | None = None
    list_path: str | None = None
    start_key: str | None = None
    end_key: str | None = None
    price_key: str | None = None
    open_end: datetime | None = None  # until when a price with no end date is taken to hold
    on_note: Callable[[str], object] | None = None  # without it, a choice between areas is refused

    def choose_area(self, areas: Collection[str]) -> str:
        """The area that was asked for, or else the only one."""
        listed = ", ".join(excerpt(area) for area in list(areas)[:20])
        if self.area:
            wanted = self.area.casefold()
            found = [area for area in areas if wanted in (area.casefold(), area.casefold().removeprefix("bzn|"))]
            if not found:
                raise NightwattError(f"{self.source} has no prices for the area {self.area}; it has {listed}.")
            return found[0]
        first = next(iter(areas))
        if len(areas) > 1:
            if self.on_note is None:
                raise NightwattError(f"{self.source} has prices for several areas; give the area, one of {listed}.")
            self.on_note(f"These prices are for {excerpt(first)}. --area chooses among {listed}.")
        return first

    def stated_unit(self, labels: Collection[str]) -> Unit:
        """For a format that always names its unit."""
        if unknown := [label for label in labels if read_unit(label) is None]:
            raise NightwattError(f"{self.source} has the unknown unit {excerpt(unknown[0])!r}.")
        return self._unit(labels)

    def settle_unit(self, labels: Sequence[str], values: Iterable[float | None]) -> Unit:
        """For a format that may not: without a unit it is per kWh, and what then looks like cents is refused."""
        unit = self._unit(labels)
        if not self.unit or unit.currency or self.currency:
            scaled = [value * unit.factor for value in values if value is not None]
            remedy = f"give the unit of {self.source}, such as EUR/MWh or ct/kWh"
            if self.currency and not unit.currency:
                remedy += f", {OR_STATE_CURRENCY}"
            require_plausible(scaled, unit.currency or self.currency, remedy=remedy)
            is_assumed = not (self.unit or unit.currency or any(map(read_unit, labels)))
            if is_assumed and self.on_note and scaled and median_low(scaled) > _COULD_BE_CENTS:
                self.on_note(f"{self.source} names no unit, so it is read per kWh, not in cents. --unit sets another.")
        return unit

    def _unit(self, labels: Collection[str]) -> Unit:
        if self.unit and read_unit(self.unit) is None:
            raise NightwattError(f"{self.unit!r} is not a unit; write it like EUR/kWh, EUR/MWh or ct/kWh.")
        named = [(label, unit) for label in [self.unit or "", *labels] if (unit := read_unit(label))]
        for (label, unit), (other_label, other) in pairwise(named):
            if not isclose(unit.factor, other.factor):
                both = f"{excerpt(label)!r} and {excerpt(other_label)!r}"
                raise NightwattError(f"{self.source}: the units {both} disagree.")
        currency = next(filter(None, map(read_currency, [*labels, self.unit or ""])), None)
        return Unit(named[0][1].factor if named else 1, currency)


class Quote(NamedTuple):
    """A row of a source. It may lack its end or its price."""

    start: datetime
    end: datetime | None
    value: float | None


class PriceList(NamedTuple):
    prices: list[Price]  # per kWh, oldest first, without overlaps
    currency: str | None = None


def end_instant(start: datetime, end: datetime, zone: tzinfo) -> datetime | None:
    """The end of a row that starts at the instant `start`. None for the wrong ones seen at clock changes."""
    if end.tzinfo:
        return as_instant(end, zone)
    local = start.astimezone(zone)
    candidates = [as_instant(end, zone, fold=fold) for fold in (0, 1)]
    if (on_the_wall := end - local.replace(tzinfo=None)) <= _HOUR:
        candidates.append(start + on_the_wall)
    clocks_change = local.utcoffset() != (start + _HOUR).astimezone(zone).utcoffset()
    return min((moment for moment in candidates if moment > start), default=None if clocks_change else candidates[0])


def price_list(quotes: Iterable[Quote], unit: Unit, reading: Reading) -> PriceList:
    """Sort, drop repeats, and give each row an end. Rows that contradict each other are refused."""

    def refuse(quote: Quote, complaint: str) -> NightwattError:
        when = f"{quote.start.astimezone(reading.zone):%Y-%m-%d %H:%M}"
        return NightwattError(f"{reading.source}: the price for {when} {complaint}.")

    by_start: dict[datetime, Quote] = {}
    for quote in map(_on_the_minute, quotes):
        known = by_start.setdefault(quote.start, quote)
        if known.value is None:
            by_start[quote.start] = quote
        elif quote.value not in (None, known.value):
            raise refuse(quote, "is given twice, with different values; keep one series, or give its area")
    rows = [by_start[start] for start in sorted(by_start)]
    prices: list[Price] = []
    for row, length in zip(rows, _lengths([row.start for row in rows]), strict=True):
        if row.value is None:
            continue
        if (end := row.end or (row.start + length if length else None)) is None:
            raise refuse(row, "has no end, and there is no other row to tell how long it lasts")
        if end <= row.start:
            raise refuse(row, "ends before it starts")
        if prices and row.start < prices[-1].end:
            raise refuse(row, "overlaps the one before it")
        if abs(price := round(row.value * unit.factor, PRICE_DIGITS) + 0.0) > MAX_PRICE:
            raise refuse(row, "is too large")
        prices.append(Price(row.start, end, price))
    return PriceList(prices, unit.currency)


def _on_the_minute(quote: Quote) -> Quote:
    """Some sources start a second late, or end a second early."""
    start, end, value = quote
    if start.second != 1 and (end is None or end.second != 59):
        return quote
    return Quote(start - _SECOND * (start.second == 1), end and end + _SECOND * (end.second == 59), value)


def _lengths(starts: Sequence[datetime]) -> Sequence[timedelta | None]:
    """A row lasts until the next one, unless rows are plainly missing from a series of hours or less."""
    steps = [later - start for start, later in pairwise(starts)]
    if not steps:
        return [None] * len(starts)
    usual = median_low(steps)
    lengths: list[timedelta] = []
    for step, after in zip(steps, [*steps[1:], None], strict=True):
        before = lengths[-1] if lengths else None
        has_gap = usual <= _HOUR and (step > _HOUR or (before is not None and before == after and before < step))
        lengths.append(min(step, before or usual) if has_gap else step)
    return [*lengths, lengths[-1]]
