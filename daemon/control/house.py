"""The rest of the house, as the grid meter shows it: its usual load, and the month's peak."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.planning.model import PowerSpan
from daemon.tariffs.config import TariffConfig

HOUR = timedelta(hours=1)
LEARNING_RATE = 0.2
LEAST_REMAINING_S = 60.0


@dataclass(slots=True)
class UsualLoad:
    """Mean kW by the hour of a working day (0 to 23) and of a weekend day (24 to 47)."""

    means_kw: dict[int, float] = field(default_factory=dict)
    hour: int = -1
    sum_kw: float = 0.0
    count: int = 0

    def sample(self, power_kw: float, now: datetime, zone: ZoneInfo) -> None:
        if (hour := _hour_of(now, zone)) != self.hour:
            if self.count:
                mean_kw = self.sum_kw / self.count
                usual_kw = self.means_kw.get(self.hour, mean_kw)
                self.means_kw[self.hour] = usual_kw + LEARNING_RATE * (mean_kw - usual_kw)
            self.hour, self.sum_kw, self.count = hour, 0.0, 0
        self.sum_kw += max(0.0, power_kw)
        self.count += 1

    def spans(self, start: datetime, end: datetime, zone: ZoneInfo, assumed_kw: float) -> list[PowerSpan]:
        if not self.means_kw:
            return [PowerSpan(start, end, self.sum_kw / self.count if self.count else assumed_kw)]
        least_kw, spans = min(self.means_kw.values()), []
        at = start.replace(minute=0, second=0, microsecond=0)
        while at < end:
            hour = _hour_of(at, zone)
            spans.append(
                PowerSpan(at, at + HOUR, self.means_kw.get(hour, self.means_kw.get((hour + 24) % 48, least_kw)))
            )
            at += HOUR
        return spans


def _hour_of(moment: datetime, zone: ZoneInfo) -> int:
    local = moment.astimezone(zone)
    return local.hour + 24 * (local.weekday() > 4)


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
