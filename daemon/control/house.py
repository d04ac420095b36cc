"""The rest of the house, as the grid meter shows it: its usual load, and the month's peak."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from daemon.control.outlook import summed
from daemon.control.rules import bought_kw
from daemon.control.snapshot import Seat
from daemon.planning.model import Plan, PowerSpan
from daemon.tariffs.config import TariffConfig

HOUR = timedelta(hours=1)
LEARNING_RATE = 0.2
LEAST_SAMPLES = 20  # fewer say little about an hour
LEAST_REMAINING_S = 60.0
HOUSE_NOISE_KW = 0.3  # so that a fridge does not cost a planned charge a whole step of current


@dataclass(slots=True)
class UsualLoad:
    """Mean kW by the hour of a working day (0 to 23) and of a weekend day (24 to 47)."""

    means_kw: dict[int, float] = field(default_factory=dict)
    hour: int = -1
    sum_kw: float = 0.0
    count: int = 0

    def sample(self, power_kw: float, now: datetime, zone: ZoneInfo) -> None:
        if (hour := _hour_of(now, zone)) != self.hour:
            if self.count >= LEAST_SAMPLES:
                mean_kw = self.sum_kw / self.count
                usual_kw = self.means_kw.get(self.hour, mean_kw)
                self.means_kw[self.hour] = usual_kw + LEARNING_RATE * (mean_kw - usual_kw)
            self.hour, self.sum_kw, self.count = hour, 0.0, 0
        self.sum_kw += max(0.0, power_kw)
        self.count += 1

    def spans(self, start: datetime, end: datetime, zone: ZoneInfo, assumed_kw: float) -> list[PowerSpan]:
        present_kw = self.sum_kw / self.count if self.count else assumed_kw
        if not self.means_kw:
            return [PowerSpan(start, end, present_kw)]
        unknown_kw, spans = median([present_kw, *self.means_kw.values()]), []
        local = start.astimezone(zone)
        at = start - timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
        while at < end:
            hour = _hour_of(at, zone)
            usual_kw = self.means_kw.get(hour, self.means_kw.get((hour + 24) % 48, unknown_kw))
            spans.append(PowerSpan(at, at + HOUR, usual_kw))
            at += HOUR
        return spans


def _hour_of(moment: datetime, zone: ZoneInfo) -> int:
    local = moment.astimezone(zone)
    return local.hour + 24 * (local.weekday() > 4)


def planned_peak_kw(
    plan: Plan, seats: Mapping[str, Seat], house: Sequence[PowerSpan], paid_kw: float, before_kw: float
) -> float:
    """The import to allow the plan, at currents that the chargers can be set to."""
    runs = [(seats[car.name], run) for car in plan.cars for run in car.runs if bought_kw(run)]
    if _highest_kw([PowerSpan(run.start, run.end, bought_kw(run)) for _, run in runs], house) <= paid_kw + 0.01:
        return min(before_kw, paid_kw + HOUSE_NOISE_KW)  # rounding up again would raise the peak with every plan
    offers = [
        PowerSpan(run.start, run.end, seat.kw(current_a, seat.phases))
        for seat, run in runs
        for current_a in [seat.wiring.at_least(seat.amps(bought_kw(run), seat.phases))]
    ]
    return _highest_kw(offers, house) + HOUSE_NOISE_KW


def _highest_kw(charges: Sequence[PowerSpan], house: Sequence[PowerSpan]) -> float:
    starts = {span.start for span in summed([*(span._replace(kw=0) for span in house), *charges]) if span.kw}
    return max((span.kw for span in summed([*house, *charges]) if span.start in starts), default=0.0)


@dataclass(slots=True)
class MonthPeak:
    month: str = ""
    kw: float = 0.0


class PeakGuard:
    def __init__(self, config: TariffConfig, zone: ZoneInfo, peak: MonthPeak) -> None:
        self.peak = peak
        self._config, self._zone, self._interval_s = config, zone, 60 * config.peak_interval_min
        self._start_s = self._at_s = 0.0
        self._kws = self._import_kw = 0.0

    @property
    def paid_kw(self) -> float:
        return max(self.peak.kw, self._config.peak_floor_kw)

    def follow(self, import_kw: float, now: datetime) -> None:
        at_s = now.timestamp()
        if not self._start_s <= at_s < self._start_s + self._interval_s:
            start_s = at_s - (at_s + (now.astimezone(self._zone).utcoffset() or HOUR * 0).seconds) % self._interval_s
            is_next = abs(start_s - self._start_s - self._interval_s) < 1
            if is_next:
                mean_kw = (self._kws + self._import_kw * (start_s - self._at_s)) / self._interval_s
                self.peak.kw = max(self.peak.kw, mean_kw)
            if (month := f"{now.astimezone(self._zone):%Y-%m}") > self.peak.month:
                self.peak.month, self.peak.kw = month, 0.0
            self._start_s, self._at_s, self._kws = start_s, start_s if is_next else at_s, 0.0
        self._kws += self._import_kw * max(0.0, at_s - self._at_s)
        self._at_s, self._import_kw = at_s, max(0.0, import_kw)

    def allowed_kw(self, planned_kw: float) -> float:
        """The target, less what makes up for an excess so far in this interval."""
        target_kw = self._config.peak_target_kw or max(self.paid_kw, planned_kw)
        elapsed_s = self._at_s - self._start_s
        excess_kws = max(0.0, self._kws - target_kw * elapsed_s)
        return target_kw - excess_kws / max(LEAST_REMAINING_S, self._interval_s - elapsed_s)
