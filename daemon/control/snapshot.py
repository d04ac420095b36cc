"""What `decide` is told, what it remembers and what it answers. Times in seconds are monotonic."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from daemon.control.config import CircuitConfig, SolarConfig
from daemon.control.demand import Demand
from daemon.control.views import Rule
from daemon.control.wiring import Wiring
from daemon.domain.prices import Slot
from daemon.planning.model import Run
from devices.contracts import ChargerState, MeterState, SetPoint


class Seat(NamedTuple):
    """One charger, with the car on it."""

    wiring: Wiring
    state: ChargerState
    is_read: bool
    plugged: bool | None
    demand: Demand
    car_phases: int  # the most that it is known to use; the charger's until measured
    max_kw: float  # that the plan counts on
    phases: int  # to offer, unless the sun asks for fewer
    is_idle: bool  # it leaves what it is offered
    is_pressed: bool  # a goal leaves it little time to spare
    runs: Sequence[Run] = ()
    is_short: bool = False  # the plan does not expect to meet its goal
    is_replanning: bool = False
    may_use_one_phase: bool = False  # nothing has shown yet that it uses more

    def kw(self, current_a: float, phases: int) -> float:
        return self.wiring.kw(current_a, min(phases, self.car_phases))

    def amps(self, power_kw: float, phases: int) -> float:
        return self.wiring.amps(power_kw, min(phases, self.car_phases))


class Supply(NamedTuple):
    """What does not change about the house."""

    circuits: Mapping[str, CircuitConfig]
    voltage: float
    house_kw: float
    phases: int
    solar: SolarConfig
    has_solar: bool
    batteries: Sequence[str]
    inverters: Sequence[str]


class Snapshot(NamedTuple):
    supply: Supply
    seats: Sequence[Seat]
    meters: Mapping[str, MeterState]
    slot: Slot
    is_cheap: bool  # off-peak, or a flat tariff
    time: float
    signal_kw: float | None = None  # the grid operator's limit on all chargers
    peak_kw: float | None = None  # the import that keeps this interval under the month's target
    peak_is_firm: bool = False  # the user set it, so it binds orders and goals too
    night_price: float = math.inf  # of the cheapest hours of the coming day


class Tier(IntEnum):
    """Who goes first, among chargers of one priority."""

    ORDERED = 0
    NEEDED = 1
    WELCOME = 2
    SURPLUS = 3
    IDLE = 4


class Want(NamedTuple):
    rule: Rule
    current_a: float = 0.0
    most_a: float = 0.0  # welcome too, if nobody else needs it
    phases: int = 1
    tier: Tier = Tier.WELCOME
    hands_off: bool = False  # this is what the charger does by itself; only safety may change it


class Grant(NamedTuple):
    current_a: float
    limited_by: str | None = None


class Sun(NamedTuple):
    """Since when the surplus has called for another state than the present one."""

    phases: int = 0  # that it calls for; 0 is off
    present: int = 0
    since: float = math.inf
    adjusted_at: float = -math.inf


class Trace(NamedTuple):
    """The last decision for a charger, and what has led up to it."""

    want: Want = Want("waiting", hands_off=True)
    current_a: float = 0.0
    limited_by: str | None = None
    set_point: SetPoint | None = None
    price: float = 0.0
    planned_price: float = 0.0  # as of the last decision that had a plan to go by
    raised_at: float = -math.inf
    lowered_at: float = -math.inf
    paused_until: float = -math.inf  # after a stop for safety
    unconfirmed_since: float = math.inf
    switches: tuple[float, ...] = ()
    sun: Sun = Sun()
    changes_excused: int = 0  # of the charger's outside changes
    changes_until: datetime | None = None  # when they are forgotten
    is_released: bool = False

    @property
    def rule(self) -> Rule:
        return "limit" if self.want.current_a and not self.current_a else self.want.rule


class Load(NamedTuple):
    """What a metered circuit carries besides its chargers: amps on L1 to L3, then kW."""

    read_at: float
    latest_kw: float
    this_round: tuple[float, ...]  # the highest of each
    last_round: tuple[float, ...]
    round_ends: float
    counted_a: Mapping[str, float]  # what each charger was taken to draw
    latest: tuple[float, ...]
    at_worst: tuple[float, ...]  # in this reading, if no charger has followed its last rise yet
    unplaced_a: tuple[float, ...]  # the overload on each line, while a car draws on lines that are not known
    live_since: float  # with no gap in the readings


class Memory(NamedTuple):
    started_at: float
    traces: Mapping[str, Trace]
    loads: Mapping[str, Load]


class Alarm:
    """Collects the soonest moment at which a decision could change by itself."""

    def __init__(self, now: datetime, time: float) -> None:
        self._now, self._time = now, time
        self.wake_at: datetime | None = None
        self.again_at = math.inf

    def at(self, moment: datetime | None) -> None:
        if moment and moment > self._now and (self.wake_at is None or moment < self.wake_at):
            self.wake_at = moment

    def by(self, time: float) -> None:
        if self._time < time < self.again_at:
            self.again_at = time
