"""A tariff whose prices arrive day by day."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Literal

from daemon.domain.prices import MAX_PRICE, Price, Slot
from daemon.tariffs.estimate import DEFAULT_LEVEL, HISTORY, estimate_prices
from daemon.tariffs.schedule import PRICE_DIGITS, Schedule
from daemon.tariffs.series import gaps, overlay, within
from daemon.tariffs.timeline import Timeline
from daemon.tariffs.window import day_span

_GUESSING = "No prices are known yet, so nights are assumed to be cheapest."


class DynamicTariff(Timeline):
    kind: Literal["dynamic"] = "dynamic"

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule.zone, reach_days=3)
        self._schedule = schedule
        self._prices: list[Price] = []
        self.source_problem: str | None = None  # what keeps prices from arriving; the updater's to set

    @property
    def problem(self) -> str | None:
        if self._prices:
            return self.source_problem
        return f"{self.source_problem} {_GUESSING}" if self.source_problem else _GUESSING

    @property
    def published(self) -> Sequence[Price]:
        """The source's own prices, oldest first."""
        return self._prices

    def learn(self, prices: Iterable[Price]) -> list[Price]:
        """Take in source prices, before tax. Times that they leave out keep theirs. Returns the new or changed ones."""
        usable = (price for price in prices if price.start < price.end and abs(price.price) <= MAX_PRICE)
        changed = overlay(self._prices, usable)
        if changed:
            self._forget()
        return changed

    def drop_before(self, moment: datetime) -> None:
        """Free old prices, but never those that estimates rest on."""
        if self._prices:
            oldest = min(moment, self._prices[-1].end - HISTORY)
            self._prices = [price for price in self._prices if price.end > oldest]
            self._forget()

    def _work_out(self, day: date) -> list[Slot]:
        config = self._schedule.config
        level = DEFAULT_LEVEL if config.price is None else config.price
        span = day_span(day, self._zone)
        estimates = [
            price
            for gap in gaps(self._prices, *span)
            for price in estimate_prices(self._prices, *gap, self._zone, level=level)
        ]
        slots = [
            Slot(start, end, self._schedule.billed(price, fee), False, estimated, self._export_price(price))
            for stretch, _, fee in self._schedule.stretches(day)
            for series, estimated in ((self._prices, False), (estimates, True))
            for start, end, price in within(series, *stretch)
        ]
        return mark_cheapest_third(sorted(slots, key=lambda slot: slot.start))

    def _export_price(self, source_price: float) -> float:
        config = self._schedule.config
        return round(config.export_price + source_price * config.export_spot_percent / 100, PRICE_DIGITS)


def mark_cheapest_third(day: Sequence[Slot]) -> list[Slot]:
    """Equal prices share their fate: they are off-peak if they are the lowest, or lie mostly in the cheapest third."""
    time_at: dict[float, timedelta] = defaultdict(timedelta)
    for slot in day:
        time_at[slot.price] += slot.end - slot.start
    third = sum(time_at.values(), timedelta()) / 3
    cheap = {min(time_at)} if len(time_at) > 1 else set()
    cheaper_time = timedelta()
    for price in sorted(time_at):
        if cheaper_time + time_at[price] / 2 <= third:
            cheap.add(price)
        cheaper_time += time_at[price]
    return [replace(slot, off_peak=True) if slot.price in cheap else slot for slot in day]
