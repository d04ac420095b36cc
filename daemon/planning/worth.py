"""What a kWh above the need is worth: the price that it would otherwise cost at a later stay.

A dynamic programme runs backwards over the days after the car leaves. For each day it replays what this driver did on
like days in the past, at the prices expected for that day, and averages what one kWh more would have cost.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import chain
from statistics import median
from typing import NamedTuple

from daemon.domain.prices import Slot
from daemon.planning.model import CarRequest, PlanRequest, Spare

DAYS_AHEAD = 6
USUAL_HOURS = 5  # of charging a night at most, until the driver is known; more would make a slow plug buy at peak
LEVELS = 6  # steps between the needed level and the fill level
LIKE_DAYS = 20  # past days that stand in for each coming one
OTHER_WEEKDAY_WEIGHT = 0.4  # of a Tuesday that stands in for a Wednesday
FEW_DAYS = 3  # with fewer like days than this, a driver who plugs in every night makes up the rest
WINDOW_PRICES = 8  # no more distinct prices than this is a tariff of windows
_OUTLOOK_HOURS = 24 * (DAYS_AHEAD + 2)
_WEEK_HOURS = 168


class Tier(NamedTuple):
    """Energy up to `up_to_kwh`, counted from now, is bought wherever it costs less than `worth`."""

    up_to_kwh: float
    worth: float


Valuation = Callable[[CarRequest, PlanRequest], list[Tier]]


class _Visit(NamedTuple):
    """A stay, in hours from the car's coming departure."""

    start: float
    end: float
    kwh: float


def spare_tiers(car: CarRequest, request: PlanRequest) -> list[Tier]:
    """Dearest first: the emptier the battery, the more a kWh is worth."""
    if (spare := car.spare) is None or spare.room_kwh <= 0 or spare.band_kwh <= 0:
        return []
    slots = [*request.past_prices, *request.prices]
    prices = _hourly_outlook(slots, spare.until.timestamp())
    if not prices:
        return []
    step_kwh = spare.band_kwh / LEVELS
    lowest, *higher = sorted({round(price, 9) for price in prices})
    if higher:
        worths = _expected_worths(prices, _Habits(spare, request.now.timestamp(), car.max_kw), step_kwh, car.max_kw)
        if len(higher) < WINDOW_PRICES:  # later stays offer no better than the cheapest window, so use it now
            worths = [max(worth, (lowest + higher[0]) / 2) for worth in worths]
    else:
        worths = [max(0.0, lowest)] * LEVELS
    tiers = [Tier(spare.room_kwh - level * step_kwh, worth - 1e-8) for level, worth in enumerate(worths)]
    return [tier for tier in reversed(tiers) if tier.up_to_kwh > 0]


def _hourly_outlook(slots: Sequence[Slot], origin: float) -> list[float]:
    """Mean prices by hour from `origin`. An hour without one repeats the week before, or else an earlier day."""
    if not slots:
        return []
    reaches = slots[-1].end.timestamp() >= origin + 3600 * _OUTLOOK_HOURS
    known = _hourly_means(slots, origin, 0 if reaches else -_WEEK_HOURS)
    dearest = max(known.values(), default=None)
    if dearest is None:
        return []
    for hour in range(_OUTLOOK_HOURS):
        if hour not in known:
            earlier = (known.get(hour - back) for back in chain([_WEEK_HOURS], range(24, _WEEK_HOURS, 24)))
            known[hour] = next((price for price in earlier if price is not None), dearest)
    return [known[hour] for hour in range(_OUTLOOK_HOURS)]


def _hourly_means(slots: Sequence[Slot], origin: float, first_hour: int) -> dict[int, float]:
    """By the quarter hours' midpoints."""
    first = bisect_left(slots, origin + 3600 * first_hour, key=lambda slot: slot.end.timestamp())
    samples: dict[int, list[float]] = {}
    for slot in slots[first:]:
        start = max(4 * first_hour, round((slot.start.timestamp() - origin) / 900))
        if start >= 4 * _OUTLOOK_HOURS:
            break
        for quarter in range(start, min(4 * _OUTLOOK_HOURS, round((slot.end.timestamp() - origin) / 900))):
            samples.setdefault(quarter // 4, []).append(slot.price)
    return {hour: sum(prices) / len(prices) for hour, prices in samples.items()}


class _Habits:
    """A day runs from the time of the coming departure to the same time on the next."""

    def __init__(self, spare: Spare, now: float, max_kw: float) -> None:
        origin = spare.until.timestamp()
        self._visits = sorted(  # a wrong clock leaves them out of order
            _Visit((stay.plug_in.timestamp() - origin) / 3600, (stay.plug_out.timestamp() - origin) / 3600, stay.kwh)
            for stay in spare.stays[-10 * LIKE_DAYS :]
        )
        self._starts = [visit.start for visit in self._visits]
        self._last_whole_day = int((now - origin) // 86400) - 1
        self._usual_kwh = min(spare.band_kwh / 2, max_kw * USUAL_HOURS)
        local = spare.until.astimezone(spare.zone)
        self._kinds = [
            tuple(max(0, (local + timedelta(days=day, hours=hours)).weekday() - 4) for hours in (12, 24))
            for day in range(7)
        ]

    def like_days(self, day: int) -> Iterator[tuple[float, list[_Visit]]]:
        """Weights, and the stays of past days moved to `day`."""
        first_day = int(self._starts[0] // 24) if self._starts else self._last_whole_day + 1
        past = range(self._last_whole_day, max(first_day, self._last_whole_day - 7 * LIKE_DAYS) - 1, -1)
        alike = [other for other in past if self._kinds[other % 7] == self._kinds[day % 7]][:LIKE_DAYS]
        for other in alike:
            first, last = (bisect_left(self._starts, 24 * edge) for edge in (other, other + 1))
            shift = 24 * (day - other)
            visits = [_Visit(start + shift, end + shift, kwh) for start, end, kwh in self._visits[first:last]]
            yield 1.0 if (day - other) % 7 == 0 else OTHER_WEEKDAY_WEIGHT, visits
        if len(alike) < FEW_DAYS:
            yield (
                OTHER_WEEKDAY_WEIGHT * (FEW_DAYS - len(alike)),
                [_Visit(24 * day + 12, 24 * day + 24, self._usual_kwh)],
            )


def _expected_worths(prices: list[float], habits: _Habits, step_kwh: float, max_kw: float) -> list[float]:
    """By level, from the top of the band down."""
    nights = (min(prices[end - 12 : end]) for end in range(24, len(prices) + 1, 24))
    worths = [median(nights)] * LEVELS
    for day in reversed(range(DAYS_AHEAD)):
        sums, weights = [0.0] * LEVELS, 0.0
        for weight, visits in habits.like_days(day):
            before = worths
            for visit in reversed(visits):
                before = _worths_before(visit, before, prices, step_kwh, max_kw)
            sums = [total + weight * worth for total, worth in zip(sums, before, strict=True)]
            weights += weight
        worths = [total / weights for total in sums]
    return worths


def _worths_before(
    visit: _Visit, after: list[float], prices: list[float], step_kwh: float, max_kw: float
) -> list[float]:
    """A kWh that is missing on arrival is either bought in this stay or left missing, whichever costs less."""
    first = round(visit.start)
    hours = prices[first : max(first + 1, round(visit.end))]
    hour_kwh = max_kw * min(1.0, (visit.end - visit.start) / len(hours))
    offers = sorted([(price, hour_kwh) for price in hours] + [(worth, step_kwh) for worth in after])
    worths: list[float] = []
    missing_kwh = visit.kwh + step_kwh / 2
    for price, kwh in offers:
        missing_kwh -= kwh
        while missing_kwh < 0:
            worths.append(price)
            if len(worths) == LEVELS:
                return worths
            missing_kwh += step_kwh
    return worths + [offers[-1][0]] * (LEVELS - len(worths))
