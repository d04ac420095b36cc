"""One car's time on one charger."""

from dataclasses import dataclass, field
from datetime import datetime

from daemon.control.draw import Intake
from daemon.control.wishes import Level, Mark, Reading


@dataclass(frozen=True, slots=True)
class Awaited:
    by: datetime
    level: Level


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

    @property
    def mark(self) -> Mark:
        return Mark(self.began, self.kwh)

    def book(self, kwh: float, price: float, solar_share: float) -> None:
        self.kwh = max(0.0, self.kwh + kwh)
        self.cost += kwh * price
        self.solar_kwh += kwh * solar_share

    def kwh_since(self, mark: Mark | None) -> float:
        return self.kwh - mark.kwh if mark and mark.began == self.began else self.kwh
