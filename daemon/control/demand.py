"""What the wishes for a charger and its car come to in kWh from the wall, as of now."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from daemon.control.cars import Battery, KnownCar
from daemon.control.config import ChargerConfig, Preferences, SiteConfig
from daemon.control.habits import Habits
from daemon.control.stay import Stay
from daemon.control.views import LimitsView, Mode
from daemon.control.wishes import NO_WISH, Goal, Level, Order, Owner, Wish, Wishes, in_force
from daemon.domain.prices import Slot
from daemon.domain.times import next_time_of_day

HORIZON = timedelta(days=7)  # a goal further off than this must not keep the car empty meanwhile
DAY = timedelta(days=1)
LONGEST_UNKNOWN = timedelta(hours=36)  # two nights
EVERYDAY_SPARE_PERCENT = 20.0
NOTHING_KWH = 0.005
_CONFIGURABLE = tuple(Preferences.model_fields)


class Due(NamedTuple):
    by: datetime
    kwh: float  # still missing
    goal: Goal | None = None  # None for the driver's usual need


class Demand(NamedTuple):
    car: KnownCar | None
    habits: Habits
    battery: Battery | None
    limits: LimitsView
    mode: Mode
    order: Order | None
    order_kwh: float  # until a start order has reached its level
    reserve_kwh: float
    dues: tuple[Due, ...]  # soonest first
    need_kwh: float  # the largest of them
    departure: datetime
    room_kwh: float  # up to the fill level or the car's limit; infinite while that cannot be told
    full_kwh: float  # a guess at what the car would take if left to itself
    stop_kwh: float  # until a stop that waits for its level
    fills: bool  # the plan may go beyond the need where that is cheap
    off_peak_kwh: float  # to offer whenever it is off-peak, whatever the plan
    is_stalled: bool = False  # it is taken for full, but by the count it is short of a goal

    @property
    def has_goal(self) -> bool:
        return bool(self.dues) and self.dues[0].goal is not None

    def allows(self, slot: Slot) -> bool:
        cap = self.limits.max_price
        return (cap is None or slot.price <= cap) and (slot.off_peak or not self.limits.off_peak_only)


@dataclass(frozen=True, slots=True)
class Situation:
    """A charger with one car in mind."""

    site: SiteConfig
    has_solar: bool
    on_windows: bool
    charger: str
    stay: Stay | None
    car: KnownCar | None
    habits: Habits
    senses_plug: bool = True
    may_overcount: bool = False

    def demand(self, wishes: Wishes, now: datetime, *, trust_clock: bool = True) -> Demand:
        car, config = self.car, self.site.chargers[self.charger]
        here = wishes.get(Owner("charger", self.charger), NO_WISH)
        own = wishes.get(Owner("car", car.name), NO_WISH) if car else NO_WISH
        battery = car.battery(self.stay, own.battery, now) if car else None
        limits, mode = _limits(config, here, car, own, now), here.mode or config.mode
        zone, order, stop_at = self.site.home.timezone, in_force(here.order, now), in_force(here.stop_at, now)
        departure = next_time_of_day((car and car.config.departure) or self.site.home.departure, now, zone)
        room_kwh = self._kwh_to_proven(limits.fill_percent or 100.0, battery)
        goals = [*here.goals_due(now, zone), *own.goals_due(now, zone)] if trust_clock else []
        dues = [Due(by, self._need_kwh(goal.level, battery), goal) for by, goal in goals if by < now + HORIZON]
        dues.sort(key=lambda due: due.by)
        is_pausing = self._is_done and any(self.missing_kwh(due.goal.level, battery) for due in dues if due.goal)
        has_default = mode == "smart" and not (dues or here.met or here.missed)
        on_windows_alone = self.on_windows and not self.has_solar
        off_peak_kwh = self.missing_kwh(here.missed, battery) if here.missed else 0.0
        if has_default and on_windows_alone:
            off_peak_kwh = room_kwh
        elif is_pausing or self._needs_proof(dues, battery) or (has_default and self._may_need_more(battery)):
            off_peak_kwh = math.inf
        elif mode == "smart" and dues and dues[0].by > departure + DAY / 2 and not _repeats(dues):
            off_peak_kwh = max(off_peak_kwh, min(room_kwh, self._everyday_kwh(battery)))
        # Under a peak fee, off-peak charging gets only what is paid for already, so the need must be planned too.
        if has_default and (not on_windows_alone or self.site.tariff.peak_fee):
            dues = [Due(departure, 0.0 if self._is_done else _rounded(min(room_kwh, self._usual_left_kwh)))]
        need_kwh = max((due.kwh for due in dues), default=0.0)
        full_kwh = self._kwh_to(100.0, battery) if battery else max(need_kwh, self.habits.usual_kwh)
        fills = limits.fill_below_price is not None or (
            mode == "smart"
            and not self.has_solar
            and (not self.on_windows if has_default else limits.fill_percent is not None and room_kwh < math.inf)
        )
        return Demand(
            car=car,
            habits=self.habits,
            battery=battery,
            limits=limits,
            mode=mode,
            order=order,
            order_kwh=self._order_kwh(order.level, battery) if order and order.level else math.inf,
            reserve_kwh=self._reserve_kwh(limits.min_percent, battery),
            dues=tuple(dues),
            need_kwh=need_kwh,
            departure=dues[0].by if dues else departure,
            room_kwh=room_kwh,
            full_kwh=0.0 if self._is_done else full_kwh,
            stop_kwh=self._kwh_to_proven(stop_at.level.percent, battery) if stop_at and stop_at.level else math.inf,
            fills=fills and room_kwh > 0 and not self._is_done,
            off_peak_kwh=off_peak_kwh,
            is_stalled=is_pausing and not need_kwh,
        )

    def missing_kwh(self, level: Level, battery: Battery | None) -> float:
        if level.percent is None:
            return min(self._energy_left_kwh(level), self._kwh_to_proven(100.0, battery))
        if battery is None:
            return _rounded(self._usual_left_kwh)
        missing_kwh = self._kwh_to(level.percent, battery)
        if missing_kwh or battery.proven or battery.guessed or self.stay is None:
            return missing_kwh
        return _rounded(self._usual_left_kwh)  # an old reading cannot mean done

    def _energy_left_kwh(self, level: Level) -> float:
        return _rounded((level.energy_kwh or 0.0) - (self.stay.kwh_since(level.mark) if self.stay else 0.0))

    def _order_kwh(self, level: Level, battery: Battery | None) -> float:
        """It is for the car to say that it is full, not for an estimate."""
        return self._energy_left_kwh(level) if level.percent is None else self.missing_kwh(level, battery)

    def _need_kwh(self, level: Level, battery: Battery | None) -> float:
        # A car that has stopped by itself is full, unless its battery says otherwise or it may have driven off unseen.
        if self._is_done and self.senses_plug and not (battery and battery.proven):
            return 0.0
        return self.missing_kwh(level, battery)

    def _may_need_more(self, battery: Battery | None) -> bool:
        """A need that is learned from what was bought cannot rise, unless the car is let fill now and then."""
        if self._is_done:
            return self._usual_left_kwh > 0
        since = self.habits.traits.unknown_since
        is_overdue = self.stay is not None and since is not None and self.stay.began > since + LONGEST_UNKNOWN
        return is_overdue and self.has_solar and not (battery and battery.proven)

    def _needs_proof(self, dues: list[Due], battery: Battery | None) -> bool:
        """A car that reports will do so once it charges. For another, the estimate comes first."""
        if self._is_done or self.stay is None:
            return False
        if battery and battery.proven:
            is_owed = any(due.goal and not due.kwh and self._energy_left_kwh(due.goal.level) for due in dues)
            return is_owed and not battery.exact  # only an estimate says that it is full
        if self.may_overcount:
            return any(due.goal and not due.kwh for due in dues)
        in_percent = any(due.goal and due.goal.level.percent is not None for due in dues)
        return in_percent and (bool(self.car and self.car.device) or not any(due.kwh for due in dues))

    def _everyday_kwh(self, battery: Battery | None) -> float:
        """A trip on Saturday must not leave the car empty for the days before it."""
        if self.car is None or battery is None or not battery.proven:
            return 0.0
        return self._kwh_to(self.habits.usual_kwh / self.car.kwh_per_percent + EVERYDAY_SPARE_PERCENT, battery)

    def _reserve_kwh(self, min_percent: float | None, battery: Battery | None) -> float:
        if min_percent is None or battery is None or battery.shown is None:
            return 0.0
        return self._kwh_to(min_percent, battery._replace(percent=battery.shown))

    def _kwh_to(self, percent: float, battery: Battery) -> float:
        assert self.car is not None
        return _rounded((min(percent, self.car.limit_percent) - battery.percent) * self.car.kwh_per_percent)

    def _kwh_to_proven(self, percent: float | None, battery: Battery | None) -> float:
        if percent is None or battery is None or not battery.proven:
            return math.inf
        return self._kwh_to(percent, battery)

    @property
    def _usual_left_kwh(self) -> float:
        return self.habits.usual_kwh - (self.stay.kwh if self.stay else 0.0)

    @property
    def _is_done(self) -> bool:
        return self.stay is not None and self.stay.intake.done


def urgency(demand: Demand, now: datetime) -> tuple[bool, float]:
    """Higher for the needier car."""
    rates = (due.kwh / (due.by - now).total_seconds() for due in demand.dues)
    return demand.has_goal and demand.need_kwh > 0, max(rates, default=0.0) + demand.reserve_kwh


def _repeats(dues: list[Due]) -> bool:
    return any(due.goal and due.goal.repeat for due in dues)


def _rounded(kwh: float) -> float:
    return kwh if kwh > NOTHING_KWH else 0.0


def _limits(config: ChargerConfig, here: Wish, car: KnownCar | None, own: Wish, now: datetime) -> LimitsView:
    values = _configured(config) | (_configured(car.config) if car else {})
    return _as_view({**values, **here.limits_at(now), **own.limits_at(now)})


def _configured(preferences: Preferences) -> dict[str, float | None]:
    return {name: value for name in _CONFIGURABLE if (value := getattr(preferences, name)) is not None}


def _as_view(values: Mapping[str, float | None]) -> LimitsView:
    return LimitsView(
        values.get("min_percent"),
        values.get("fill_percent"),
        values.get("max_price"),
        values.get("fill_below_price"),
        bool(values.get("off_peak_only")),
    )
