"""What the user has asked for. Time ends a wish without deleting it, so that a wrong clock loses nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from daemon.control.views import Mode
from daemon.domain.times import next_time_of_day


class Owner(NamedTuple):
    """Goals and limits belong to a car or, where none is known, to a charger. Modes and orders belong to a charger."""

    kind: Literal["car", "charger"]
    name: str


@dataclass(frozen=True, slots=True)
class Mark:
    """A point in a stay."""

    began: datetime
    kwh: float


@dataclass(frozen=True, slots=True)
class Level:
    percent: float | None = None
    energy_kwh: float | None = None  # per stay, and in the stay of `mark` from there on
    mark: Mark | None = None

    def __str__(self) -> str:
        return f"{self.energy_kwh:g} kWh" if self.percent is None else f"{self.percent:g} %"


@dataclass(frozen=True, slots=True)
class Reading:
    percent: float
    at: datetime
    mark: Mark | None  # None outside a stay


@dataclass(frozen=True, slots=True)
class Order:
    kind: Literal["start", "stop"]
    until: datetime
    level: Level | None = None
    only_off_peak: bool = False


@dataclass(frozen=True, slots=True)
class Repeat:
    at: time
    days: frozenset[int]


@dataclass(frozen=True, slots=True)
class Goal:
    id: int
    level: Level
    by: datetime  # the first time that it is due and not skipped
    repeat: Repeat | None = None

    def due_after(self, moment: datetime, zone: ZoneInfo) -> datetime | None:
        if self.by > moment:
            return self.by
        return next_time_of_day(self.repeat.at, moment, zone, self.repeat.days) if self.repeat else None


@dataclass(frozen=True, slots=True)
class Temporary:
    value: bool | float | None
    until: datetime


@dataclass(frozen=True, slots=True)
class Wish:
    goals: tuple[Goal, ...] = ()
    last_goal_id: int = 0  # ids are never used twice, since an approval may name one
    limits: dict[str, bool | float | None] = field(default_factory=dict)  # None lifts a configured limit
    temporary: dict[str, Temporary] = field(default_factory=dict)
    suspended_until: datetime | None = None
    battery: Reading | None = None  # as the driver reported it
    mode: Mode | None = None
    # These end with the stay.
    order: Order | None = None
    stop_at: Order | None = None  # a stop that waits for its level
    car: str | None = None
    missed: Level | None = None  # of a goal whose time has passed
    met: bool = False  # a goal was met by its time

    def goals_due(self, now: datetime, zone: ZoneInfo) -> list[tuple[datetime, Goal]]:
        after = max(now, self.suspended_until or now)
        return [(by, goal) for goal in self.goals if (by := goal.due_after(after, zone))]

    def limits_at(self, now: datetime) -> Mapping[str, bool | float | None]:
        if not self.temporary:
            return self.limits
        return self.limits | {name: limit.value for name, limit in self.temporary.items() if limit.until > now}


NO_WISH = Wish()
Wishes = Mapping[Owner, Wish]


def in_force(order: Order | None, now: datetime) -> Order | None:
    return order if order and order.until > now else None
