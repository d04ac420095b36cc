"""One car's time on one charger."""

from dataclasses import dataclass, field
from datetime import datetime

from daemon.control.draw import Intake
from daemon.control.wishes import Level, Mark, Reading


@dataclass(frozen=True, slots=True)
class Awaited:
    by: datetime
    level: Level


@dataclass(frozen=True, slots=True)
class LateCount:
    """Energy that flowed unseen, and showed only when the charger's counter was heard again."""

    since: datetime
    until: datetime
    kwh: float
    most_kw: float

    def most_kwh_before(self, moment: datetime) -> float:
        hours = (moment - self.since).total_seconds() / 3600
        return min(self.kwh, self.most_kw * hours) if self.since < moment <= self.until else 0.0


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
        return self.kwh_since(reading.mark) - sum(late.most_kwh_before(reading.at) for late in self.late_counts)
