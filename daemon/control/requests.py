"""The live state, frozen into what the planner is asked."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from daemon.control.decide import may_start_at
from daemon.control.outlook import forced_runs, free_from, summed
from daemon.control.site import Site
from daemon.control.snapshot import Seat
from daemon.control.wiring import LINES, MAIN
from daemon.domain.prices import Slot
from daemon.planning.model import (
    CarRequest,
    Need,
    PeakFee,
    Plan,
    PlanRequest,
    PowerSpan,
    Run,
    SharedLimit,
    Spare,
    Taper,
)
from daemon.planning.planner import plan
from daemon.planning.worth import Tier, spare_tiers

LOOK_BACK = timedelta(days=7)
LOOK_AHEAD = timedelta(days=8)
BOTTOMLESS_KWH = 150.0


@dataclass(frozen=True, slots=True)
class Forecasts:
    sun: Callable[[], Sequence[tuple[datetime, datetime, float]]] = tuple
    weigh: Callable[[Sequence[Slot]], list[Slot]] | None = None  # adds what the grid's carbon is worth


@dataclass(frozen=True, slots=True)
class Question:
    request: PlanRequest
    fill_prices: dict[str, float]  # where the user has said what counts as cheap
    is_weighed: bool

    def answer(self) -> Plan:
        return plan(self.request, valuation=self._worth)

    def _worth(self, car: CarRequest, request: PlanRequest) -> list[Tier]:
        if car.spare and car.name in self.fill_prices:
            return [Tier(car.spare.room_kwh, self.fill_prices[car.name] + 1e-6)]
        return spare_tiers(car, request)


def has_work(seat: Seat) -> bool:
    demand = seat.demand
    return bool(demand.need_kwh or demand.fills) and demand.mode in ("smart", "solar") and seat.max_kw > 0


def question_for(
    site: Site, seats: Sequence[Seat], others: Sequence[Seat], forecasts: Forecasts, now: datetime
) -> Question:
    """`seats` are planned together. `others` are the chargers whose orders take supply from them."""
    config, tariff = site.config, site.tariff
    cars = [_car_request(site, seat, now) for seat in seats]
    end = max(due.by for seat in seats for due in seat.demand.dues or [Need(seat.demand.departure, 0)])
    fill_prices = {s.wiring.name: price for s in seats if (price := s.demand.limits.fill_below_price) is not None}
    is_judged = any(car.spare and car.name not in fill_prices for car in cars)
    prices = tariff.slots(now, end + LOOK_AHEAD if is_judged else end)
    # A price limit speaks of what is paid, so carbon must not move prices across it.
    weigh = None if fill_prices or any(car.max_price is not None for car in cars) else forecasts.weigh
    house = site.usual_load.spans(now, end, site.zone, config.home.house_kw)
    if taken := [span for seat in others for span in _taken_by(site, seat, now, end)]:
        house = list(summed([*house, *taken]))
    fee = config.tariff.peak_fee if config.tariff.peak_target_kw is None else 0.0
    request = PlanRequest(
        now=now,
        prices=weigh(prices) if weigh else prices,
        cars=cars,
        past_prices=tariff.slots(now - LOOK_BACK, now) if is_judged else (),
        house_kw=house,
        solar_kw=[PowerSpan(*span) for span in forecasts.sun()],
        shared_limits=list(_shared_limits(site, seats)),
        peak_fee=PeakFee(fee, site.peak_guard.paid_kw) if fee else None,
        start_cost=config.home.start_cost,
        margin_min=config.home.margin_min,
    )
    return Question(request, fill_prices, weigh is not None)


def _taken_by(site: Site, seat: Seat, now: datetime, end: datetime) -> Sequence[PowerSpan | Run]:
    if seat.state.reachable is False:
        return [PowerSpan(now, end, seat.wiring.kw(seat.wiring.max_a, seat.wiring.phases))]
    return [] if seat.plugged is False else forced_runs(seat, site.tariff, now)


def _car_request(site: Site, seat: Seat, now: datetime) -> CarRequest:
    demand, wiring, trace = seat.demand, seat.wiring, site.memory.traces[seat.wiring.name]
    forced = forced_runs(seat, site.tariff, now)
    forced_kwh = sum(run.kwh for run in forced)
    not_before = free_from(seat, forced, now)
    if not trace.want.current_a and (rest_s := may_start_at(trace) - site.clock.time()) > 0:
        not_before = max(not_before, now + timedelta(seconds=rest_s))
    needs = tuple(Need(due.by, max(0.0, min(due.kwh, demand.stop_kwh) - forced_kwh)) for due in demand.dues)
    spare = _spare(site, seat)
    return CarRequest(
        name=wiring.name,
        max_kw=seat.max_kw,
        needs=needs,
        min_kw=min(seat.max_kw, seat.kw(wiring.min_a, seat.phases)),
        spare=spare and replace(spare, room_kwh=min(spare.room_kwh, demand.stop_kwh) - forced_kwh),
        # A deadline that somebody set comes before a habit.
        priority=2 * wiring.priority + demand.has_goal,
        max_price=demand.limits.max_price,
        off_peak_only=demand.limits.off_peak_only or (not demand.has_goal and _has_cheap_hours(site, seat)),
        not_before=not_before if not_before > now else None,
        charging=bool(trace.want.current_a),
        taper=_taper(seat),
        warm_min=demand.car.config.warm_min if demand.car else 0.0,
    )


def _has_cheap_hours(site: Site, seat: Seat) -> bool:
    return site.tariff.kind == "windows" and seat.demand.limits.fill_below_price is None


def _spare(site: Site, seat: Seat) -> Spare | None:
    demand, stay = seat.demand, site.bays[seat.wiring.name].stay
    if not demand.fills:
        return None
    room_kwh, usual_kwh = demand.room_kwh, demand.habits.usual_kwh
    if room_kwh == math.inf:
        guess_kwh = 2 * usual_kwh - (stay.kwh if stay else 0.0)
        room_kwh = guess_kwh if demand.limits.fill_below_price is None else BOTTOMLESS_KWH
    band_kwh = max(room_kwh - demand.need_kwh, usual_kwh)
    goal = demand.dues[0].goal if demand.dues else None
    if demand.car and goal and goal.level.percent is not None:
        fill_percent = min(demand.limits.fill_percent or 100.0, demand.car.limit_percent)
        band_kwh = (fill_percent - goal.level.percent) * demand.car.kwh_per_percent
    return Spare(room_kwh, band_kwh, demand.departure, demand.habits.stays, site.zone)


def _taper(seat: Seat) -> Taper | None:
    car, battery, traits = seat.demand.car, seat.demand.battery, seat.demand.habits.traits
    if not (car and battery and traits.knee_percent and traits.tail_kw) or traits.tail_kw >= seat.max_kw:
        return None
    return Taper((traits.knee_percent - battery.percent) * car.kwh_per_percent, traits.tail_kw)


def _shared_limits(site: Site, seats: Sequence[Seat]) -> Iterator[SharedLimit]:
    supply, target_kw = site.supply, site.config.tariff.peak_target_kw
    phases = {seat.wiring.name: min(seat.phases, seat.car_phases) for seat in seats}

    def usable(limit_kw: float, weights: dict[str, float], house_weight: float, metered: bool) -> SharedLimit:
        """Currents come in steps, so the last fraction of one is lost."""
        step_kw = max(
            seat.kw(seat.wiring.abilities.current_step_a or 0.0, seat.phases) * weights.get(seat.wiring.name, 0.0)
            for seat in seats
        )
        if step_kw:
            room_kw = limit_kw - house_weight * supply.house_kw + 1e-6
            limit_kw -= step_kw / 2 if metered else room_kw % step_kw - 1e-6
        return SharedLimit(limit_kw + 1e-9, weights, house_weight)

    for name, circuit in supply.circuits.items():
        wirings = [seat.wiring for seat in seats if name in seat.wiring.circuits]
        house_weight, metered = float(name == MAIN), name == MAIN and circuit.meter is not None
        if wirings and circuit.limit_kw is not None:
            yield usable(circuit.limit_kw, {wiring.name: 1.0 for wiring in wirings}, house_weight, metered)
        if circuit.fuse_a is not None:
            users = {tuple(w.name for w in wirings if line in w.lines(phases[w.name])) for line in LINES}
            for names in sorted(filter(None, users)):
                weights = {charger: 1 / phases[charger] for charger in names}
                yield usable(circuit.fuse_a * supply.voltage / 1000, weights, house_weight / supply.phases, metered)
    if site.signal.limit_kw is not None:
        yield usable(site.signal.limit_kw, dict.fromkeys(phases, 1.0), 0.0, False)
    if target_kw is not None:
        yield usable(target_kw, dict.fromkeys(phases, 1.0), 1.0, supply.circuits[MAIN].meter is not None)
