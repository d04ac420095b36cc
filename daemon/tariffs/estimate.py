"""Prices that are not published yet, estimated from those that are."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from operator import attrgetter, mul
from statistics import fmean
from zoneinfo import ZoneInfo

from daemon.domain.prices import Price
from daemon.tariffs.series import within
from daemon.tariffs.window import DAY

HISTORY = timedelta(days=28)
DEFAULT_LEVEL = 0.2
_HOUR = timedelta(hours=1)
_AGE_WEIGHT = 0.93  # per day of age
_UNLIKE_DAY_WEIGHT = 0.05  # of a weekday for a weekend day, and the reverse
_OTHER_WEEKEND_DAY_WEIGHT = 0.5
_DAY_CARRY = 0.5  # the share of the last day's surprise that is still there a day later
_HOUR_CARRY = 0.9  # the same for the last hour's, an hour later
# A household's day, as shares of its mean: for when there is no history at all.
_USUAL_DAY = (
    0.76, 0.72, 0.70, 0.69, 0.71, 0.78, 0.90, 1.14, 1.18, 1.10, 1.02, 1.00,
    0.99, 0.98, 1.00, 1.04, 1.16, 1.32, 1.38, 1.32, 1.20, 1.08, 0.95, 0.86,
)  # fmt: skip


def estimate_prices(
    history: Sequence[Price], start: datetime, end: datetime, zone: ZoneInfo, *, level: float = DEFAULT_LEVEL
) -> list[Price]:
    """Hourly estimates that cover the range, from the last four weeks of `history` before `start`.

    `history` is sorted and has no overlaps. With none before `start`, nights are cheapest and the mean is `level`.
    """
    hours = list(_hours(start, end, zone))
    count = bisect_left(history, start, key=attrgetter("start"))
    if not count:
        return [Price(left, right, round(level * _USUAL_DAY[local.hour], 5)) for left, right, local in hours]
    known_until = min(start, history[count - 1].end)
    model = _Model(within(history, known_until - HISTORY, known_until), zone)
    return [
        Price(left, right, round(model.expect(local, (left - known_until) / _HOUR), 5)) for left, right, local in hours
    ]


def _hours(start: datetime, end: datetime, zone: ZoneInfo) -> Iterator[tuple[datetime, datetime, datetime]]:
    """Cut a range at the local clock's full hours. Gives each part's start, end and local start."""
    left = start.astimezone(UTC)
    while left < end:
        local = left.astimezone(zone)
        right = min(end, left + timedelta(0, 3600 - local.minute * 60 - local.second, -local.microsecond))
        yield left, right, local
        left = right


def _hourly_means(prices: Sequence[Price], zone: ZoneInfo) -> dict[tuple[date, int], float]:
    """By local day and hour, oldest first."""
    parts: dict[tuple[date, int], list[float]] = {}
    for start, end, price in prices:
        for local in [start.astimezone(zone)] if end - start <= _HOUR else [at for *_, at in _hours(start, end, zone)]:
            parts.setdefault((local.date(), local.hour), []).append(price)
    return {key: sum(values) / len(values) for key, values in parts.items()}


class _Model:
    """The usual shape of such a day, plus what is left of the way in which the latest prices differed from it."""

    def __init__(self, prices: Sequence[Price], zone: ZoneInfo) -> None:
        means = _hourly_means(prices, zone)
        latest = list(means.items())[-24:]
        newest = latest[-1][0][0]
        self._mean = fmean(means.values())
        self._ages = {day: (newest - day) // DAY for day, _ in means}
        self._by_hour: list[dict[date, float]] = [{} for _ in range(24)]
        for (day, hour), price in means.items():
            self._by_hour[hour][day] = price
        self._shapes: dict[int, list[float]] = {}
        self._surprises = {hour: price - self._shape(day)[hour] for (day, hour), price in latest}
        self._mean_surprise = fmean(self._surprises.values())
        self._last_surprise = self._surprises[latest[-1][0][1]]

    def expect(self, local: datetime, hours_ahead: float) -> float:
        surprise = (self._mean_surprise + self._surprises.get(local.hour, self._mean_surprise)) / 2
        from_last_day: float = surprise * _DAY_CARRY ** (1 + hours_ahead // 24)
        nearness: float = _HOUR_CARRY ** (1 + hours_ahead)
        return self._shape(local.date())[local.hour] + nearness * self._last_surprise + (1 - nearness) * from_last_day

    def _shape(self, day: date) -> list[float]:
        kind = _kind_of(day)
        if kind not in self._shapes:
            weights = {other: _AGE_WEIGHT**age * _likeness(kind, _kind_of(other)) for other, age in self._ages.items()}
            self._shapes[kind] = [self._typical(hour, weights) for hour in range(24)]
        return self._shapes[kind]

    def _typical(self, hour: int, weight_by_day: dict[date, float]) -> float:
        prices = self._by_hour[hour]
        if not prices:
            return self._mean + abs(self._mean) * (_USUAL_DAY[hour] - 1)
        weights = [weight_by_day[day] for day in prices]
        total: float = sum(map(mul, weights, prices.values(), strict=True))
        return total / sum(weights)


def _kind_of(day: date) -> int:
    """0 for a weekday, 1 for Saturday, 2 for Sunday."""
    return max(0, day.weekday() - 4)


def _likeness(kind: int, other: int) -> float:
    if kind == other:
        return 1.0
    return _OTHER_WEEKEND_DAY_WEIGHT if kind and other else _UNLIKE_DAY_WEIGHT
