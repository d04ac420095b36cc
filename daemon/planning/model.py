"""What the planner is asked and what it answers. Energy is from the wall. Importing this needs no solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from daemon.domain.prices import Slot

DEFAULT_MARGIN_MIN = 15.0


class Stay(NamedTuple):
    """A past stay at the charger, and the energy that the car had used since the one before."""

    plug_in: datetime
    plug_out: datetime
    kwh: float


class PowerSpan(NamedTuple):
    start: datetime
    end: datetime
    kw: float


@dataclass(frozen=True, slots=True)
class Need:
    """By `by`, the car has taken `energy_kwh`, counted from now. A car's needs overlap; they do not add up."""

    by: datetime
    energy_kwh: float


@dataclass(frozen=True, slots=True)
class Spare:
    """Room above the need, which is filled only where the price beats what later stays will offer."""

    room_kwh: float  # from now up to the fill level, the needs included
    band_kwh: float  # between the needed level and the fill level
    until: datetime  # when the car is expected to leave
    stays: Sequence[Stay] = ()  # oldest first
    zone: tzinfo = UTC  # the home's, to tell weekdays from weekends


@dataclass(frozen=True, slots=True)
class Taper:
    """Once `after_kwh` has gone in, counted from now, the car takes only `kw`."""

    after_kwh: float
    kw: float


@dataclass(frozen=True, slots=True)
class CarRequest:
    name: str
    max_kw: float
    needs: tuple[Need, ...]
    min_kw: float = 0.0  # equal to max_kw for a plug
    spare: Spare | None = None
    priority: int = 0  # when not everything fits, the higher one is served first
    max_price: float | None = None
    off_peak_only: bool = False
    not_before: datetime | None = None
    charging: bool = False  # carrying on is not a start
    taper: Taper | None = None
    warm_min: float = 0.0  # keep this many minutes of the need for just before its deadline


@dataclass(frozen=True, slots=True)
class SharedLimit:
    """A circuit or phase that some cars share. Each car's power counts times its weight."""

    limit_kw: float
    weights: dict[str, float]
    house_weight: float = 0.0  # the part of the house's load that counts too


@dataclass(frozen=True, slots=True)
class PeakFee:
    price_per_kw: float  # on the month's highest import
    paid_kw: float  # the peak that is already paid for


@dataclass(frozen=True, slots=True)
class PlanRequest:
    now: datetime
    prices: Sequence[Slot]  # in order, of any lengths; nothing is planned where there is no slot
    cars: Sequence[CarRequest]
    past_prices: Sequence[Slot] = ()  # up to four weeks before now, to judge what is cheap
    grid_limit_kw: float | None = None
    house_kw: float | Sequence[PowerSpan] = 0.0
    solar_kw: Sequence[PowerSpan] = ()  # forecast yield; what the house leaves costs the export price
    shared_limits: Sequence[SharedLimit] = ()
    peak_fee: PeakFee | None = None
    start_cost: float | None = None  # None: a small share of the price level
    margin_min: float = DEFAULT_MARGIN_MIN  # finish this early, unless the need then no longer fits


@dataclass(frozen=True, slots=True)
class Run:
    """Constant power at one price."""

    start: datetime
    end: datetime
    kw: float
    price: float
    off_peak: bool = False
    solar_kw: float = 0.0  # the part of `kw` that is expected from the sun and must not be bought
    taken_kw: float | None = None  # what a tapering car is expected to draw, where that is less than `kw`

    @property
    def kwh(self) -> float:
        drawn_kw = self.kw if self.taken_kw is None else self.taken_kw
        return drawn_kw * (self.end.timestamp() - self.start.timestamp()) / 3600


@dataclass(frozen=True, slots=True)
class CarPlan:
    name: str
    runs: tuple[Run, ...] = ()
    short_kwh: float = 0.0  # the largest shortfall at any deadline
    cost: float = 0.0
    provisional: bool = False  # it rests on estimated prices


@dataclass(frozen=True, slots=True)
class Plan:
    cars: tuple[CarPlan, ...]

    @property
    def cost(self) -> float:
        return sum(car.cost for car in self.cars)
