"""One car's time on one charger."""

from dataclasses import dataclass, field
from datetime import datetime

from daemon.control.draw import Intake
from daemon.control.wishes import Level, Mark, Reading

MOST_LATE_COUNTS = 5


@dataclass(frozen=True, slots=True)
class Awaited:
    by: datetime
    level: Level


@dataclass(frozen=True, slots=True)
class LateCount:
    """Energy that flowed unseen, and showed only when the charger's counter was heard again."""

    since: datetime
    until: datetime
    after_kwh: float  # of the stay
    kwh: float
    most_kw: float

    def most_kwh_before(self, at: datetime, stay_kwh: float) -> float:
        """Of a moment at which the stay's count stood at `stay_kwh`."""
        if stay_kwh > self.after_kwh + self.kwh / 2:
            return 0.0
        if self.until < self.since:  # the clock has fallen behind meanwhile
            return self.kwh if at <= self.until else 0.0
        return min(self.kwh, self.most_kw * max(0.0, (at - self.since).total_seconds()) / 3600)


@dataclass(slots=True)
class Stay:
    began: datetime
    seen: datetime  # when the charger last vouched for it
    kwh: float = 0.0
    cost: float = 0.0
    solar_kwh: float = 0.0
    car: str | None = None  # once that is certain
    readings: dict[str, Reading] = field(default_factory=dict)  # the latest in this stay, of each possible car
    first_readings: dict[str, Reading] = field(default_factory=dict)
    intake: Intake = field(default_factory=Intake)
    awaited: Awaited | None = None  # the next goal
    ends: datetime | None = None  # where no plug tells: the next departure
    idle_at: datetime | None = None  # when the charger last vouched that nothing flows
    late_counts: list[LateCount] = field(default_factory=list)

    @property
    def mark(self) -> Mark:
        return Mark(self.began, self.kwh)

    def book(self, kwh: float, price: float, solar_share: float) -> None:
        self.kwh = max(0.0, self.kwh + kwh)
        self.cost += kwh * price
        self.solar_kwh += kwh * solar_share

    def kwh_since(self, mark: Mark | None) -> float:
        return self.kwh - mark.kwh if mark and mark.began == self.began else self.kwh

    def kwh_after(self, reading: Reading) -> float:
        """A reading from a gap in the count may already show that gap's energy, which must not count twice."""
        kwh = self.kwh_since(reading.mark)
        return kwh - sum(late.most_kwh_before(reading.at, self.kwh - kwh) for late in self.late_counts)

    def note_late_count(self, counted_at: datetime, now: datetime, kwh: float, most_kw: float) -> None:
        """Once it has been booked."""
        since = max(counted_at, self.idle_at or self.began)
        self.late_counts = [*self.late_counts, LateCount(since, now, self.kwh - kwh, kwh, most_kw)][-MOST_LATE_COUNTS:]
