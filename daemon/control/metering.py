"""Energy through a charger: by its power from moment to moment, corrected by its counter where it has one."""

from dataclasses import dataclass
from datetime import datetime

STALE_H = 24.0  # a count may be this old when it is read, or the clock this far behind after a power cut


@dataclass(slots=True)
class Odometer:
    total_kwh: float = 0.0  # never falls
    total_cost: float = 0.0
    counter_kwh: float | None = None  # the device's, when it last moved
    counter_at: datetime | None = None
    counted_kwh: float = 0.0  # the total as of then
    since_kwh: float = 0.0

    def advance(self, flowed_kwh: float, counter_kwh: float | None, now: datetime, max_kw: float) -> float:
        """Say how much has been added: less than nothing where the counter shows that too much had been."""
        before_kwh = self.best_kwh
        self.since_kwh += flowed_kwh
        if counter_kwh and counter_kwh != self.counter_kwh:  # some devices report zero while they boot
            self.counted_kwh += self._counted(counter_kwh, now, max_kw)
            self.counter_kwh, self.counter_at, self.since_kwh = counter_kwh, now, 0.0
        self.total_kwh = max(self.total_kwh, self.best_kwh)
        return self.best_kwh - before_kwh

    @property
    def best_kwh(self) -> float:
        return self.counted_kwh + self.since_kwh

    def _counted(self, counter_kwh: float, now: datetime, max_kw: float) -> float:
        if self.counter_kwh is None or self.counter_at is None:
            return self.since_kwh
        step_kwh = counter_kwh - self.counter_kwh
        hours = STALE_H + 1.5 * abs((now - self.counter_at).total_seconds()) / 3600
        return step_kwh if 0 <= step_kwh <= max_kw * hours else self.since_kwh
