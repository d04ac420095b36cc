"""Prices as they turned out, and as they looked at any moment before that."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from daemon.domain.prices import Price, Slot
from daemon.domain.times import local_instant, next_time_of_day
from daemon.tariffs.estimate import HISTORY, estimate_prices

LOOK_AHEAD = timedelta(days=10)
_START, _END = attrgetter("start"), attrgetter("end")


class View(NamedTuple):
    """All that is known of prices at one moment."""

    past: list[Slot]
    ahead: list[Slot]  # published, then estimated
    changes_at: datetime


def usual_publication(zone: ZoneInfo) -> time:
    return time(16) if zone.key in ("Europe/London", "GB") else time(14)


class Market:
    def __init__(self, slots: Sequence[Slot], zone: ZoneInfo, published_at: time | None) -> None:
        """The next local day's prices appear at `published_at`. None is a tariff that is known for ever."""
        self.slots, self.zone, self._published_at = slots, zone, published_at
        self.has_windows = published_at is None and any(slot.off_peak for slot in slots)
        self._prices = [Price(slot.start, slot.end, slot.price) for slot in slots]
        self._estimates: dict[datetime, list[Slot]] = {}
        seconds = [(slot.end - slot.start).total_seconds() for slot in slots]
        self.mean_price = sum(slot.price * each for slot, each in zip(slots, seconds, strict=True)) / sum(seconds)

    def between(self, start: datetime, end: datetime) -> list[Slot]:
        found = list(self.slots[bisect_right(self.slots, start, key=_END) : bisect_left(self.slots, end, key=_START)])
        if not found or start >= end:
            return []
        found[0] = replace(found[0], start=max(start, found[0].start))
        found[-1] = replace(found[-1], end=min(end, found[-1].end))
        return found

    def covers(self, start: datetime, end: datetime) -> bool:
        edges = [start, *(edge for slot in self.between(start, end) for edge in (slot.start, slot.end)), end]
        joined = all(a == b for a, b in list(pairwise(edges))[::2])
        return joined and self.slots[0].start <= start <= self.slots[-1].end

    def publication(self, now: datetime) -> tuple[datetime, datetime]:
        """Until when prices are known, and when more appear."""
        changes_at = next_time_of_day(self._published_at or time(0), now, self.zone)
        if self._published_at is None:
            return now + LOOK_AHEAD, changes_at
        midnight = local_instant(changes_at.astimezone(self.zone).date() + timedelta(days=1), time(0), self.zone)
        return min(midnight, self.slots[-1].end), changes_at

    def view(self, now: datetime) -> View:
        until, changes_at = self.publication(now)
        estimates = self._estimated_from(until) if self._published_at is not None else []
        return View(self.between(now - HISTORY, now), self.between(now, until) + estimates, changes_at)

    def _estimated_from(self, moment: datetime) -> list[Slot]:
        if moment not in self._estimates:
            published = self._prices[: bisect_left(self._prices, moment, key=_START)]
            prices = estimate_prices(published, moment, moment + LOOK_AHEAD, self.zone)
            self._estimates[moment] = [Slot(*price, estimated=True) for price in prices]
        return self._estimates[moment]
