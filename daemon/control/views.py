"""What control tells the outside. Each `message` is a short, speakable and true account of the rest."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Mode = Literal["off", "now", "smart", "solar"]
Rule = Literal[
    "waiting",  # for the charger's first report
    "fault",
    "limit",  # the fuse, the grid limit or a lost meter
    "yielded",  # to someone else's change at the charger
    "unplugged",
    "start_order",
    "stop_order",
    "mode_off",
    "mode_now",
    "reserve",
    "plan",
    "plan_later",
    "off_peak",
    "solar",
    "no_surplus",
    "preheating",
    "standby",
    "done",
    "price_cap",
    "held",
    "resting",  # it has switched too often in the last hour
]


@dataclass(frozen=True, slots=True)
class OrderView:
    kind: Literal["start", "stop"]
    until: datetime
    percent: float | None
    energy_kwh: float | None


@dataclass(frozen=True, slots=True)
class GoalView:
    id: int
    car: str | None  # a goal belongs to a car or, where none is known, to a charger
    charger: str | None
    percent: float | None
    energy_kwh: float | None
    by: datetime  # when it is next due
    repeat: str | None
    message: str


@dataclass(frozen=True, slots=True)
class LimitsView:
    min_percent: float | None
    fill_percent: float | None
    max_price: float | None
    fill_below_price: float | None
    off_peak_only: bool


@dataclass(frozen=True, slots=True)
class ChargerStatus:
    charger: str
    car: str | None
    reachable: bool | None
    plugged: bool | None
    charging: bool | None  # as the device reports it
    confirmed: bool  # the device agrees with what it was last told
    observing: bool  # it is told nothing; the rule and the reason say what would be done
    power_kw: float | None
    current_a: float | None  # on offer
    fault: str | None
    mode: Mode
    rule: Rule
    reason: str
    order: OrderView | None
    battery_percent: float | None
    battery_estimated: bool  # it rests on metered energy or on a reading from before this stay
    goal: GoalView | None  # the next one due
    limits: LimitsView
    next_start: datetime | None
    price: float
    off_peak: bool
    stay_kwh: float
    stay_cost: float
    total_kwh: float  # all that nightwatt has metered here; it never falls
    total_cost: float
    warnings: tuple[str, ...]
    message: str


@dataclass(frozen=True, slots=True)
class Outcome:
    """The answer to anything that changes charging."""

    message: str
    changed: bool  # False: nothing was stored, as after start(only_if_off_peak) at peak
    saved: bool  # False: it stands, but will not survive a restart
    until: datetime | None = None  # when the order ends
    next_start: datetime | None = None
    goal: GoalView | None = None  # the goal that was set, skipped or cleared
    warnings: tuple[str, ...] = ()  # a goal that is endangered, needs peak power or cannot be met
    replaced: tuple[GoalView, ...] = ()  # the goals that gave way to a new one, as they were


@dataclass(frozen=True, slots=True)
class PlannedSlot:
    start: datetime
    end: datetime
    kw: float
    price: float
    solar_kw: float
    battery_percent: float | None  # projected for `end`


@dataclass(frozen=True, slots=True)
class PlanView:
    charger: str
    car: str | None
    slots: tuple[PlannedSlot, ...]
    energy_kwh: float
    cost: float
    short_kwh: float
    provisional: bool
    message: str


@dataclass(frozen=True, slots=True)
class Decision:
    at: datetime
    charger: str
    enabled: bool
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class Explanation:
    charger: str
    rule: Rule
    reason: str
    next_start: datetime | None
    warnings: tuple[str, ...]
    decisions: tuple[Decision, ...]  # the latest, newest first
    message: str


@dataclass(frozen=True, slots=True)
class CarView:
    car: str
    charger: str | None
    capacity_kwh: float
    kwh_per_100km: float
    battery_percent: float | None
    limit_percent: float | None


@dataclass(frozen=True, slots=True)
class DeviceHealth:
    name: str
    kind: Literal["charger", "car", "meter", "prices", "store", "clock"]
    ok: bool
    message: str
