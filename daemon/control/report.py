"""The live state as views for people."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from daemon.control.concerns import concerns_of, short_kwh
from daemon.control.goals import GoalEdits
from daemon.control.names import bay_of
from daemon.control.outlook import expected_runs
from daemon.control.reasons import reason_for
from daemon.control.site import Site
from daemon.control.snapshot import Seat, Trace
from daemon.control.views import CarView, ChargerStatus, GoalView, OrderView, PlannedSlot, PlanView
from daemon.control.wishes import Goal, Order, Owner
from daemon.domain.times import format_days
from daemon.planning.model import Run


def status_of(site: Site, charger: str) -> ChargerStatus:
    now, bay, seat, trace = site.clock.now(), site.bays[charger], site.seats[charger], site.memory.traces[charger]
    state, demand, slot, stay = bay.device.state, seat.demand, site.tariff.at(now), bay.stay
    runs = expected_runs(seat, site.tariff, now)
    reason, order, battery = reason_for(site, seat, trace, runs, now), demand.order, demand.battery
    warnings = tuple(concern.message for concern in concerns_of(site, seat, trace, runs))
    percent = None if battery is None or battery.shown is None else round(battery.shown, 1)
    level = (
        "" if percent is None else f" The battery is at {'' if battery and battery.exact else 'about '}{percent:.0f} %."
    )
    due = demand.dues[0] if demand.dues else None
    return ChargerStatus(
        charger=charger,
        car=demand.car.name if demand.car else None,
        reachable=state.reachable,
        plugged=seat.plugged,
        charging=state.charging,
        confirmed=state.confirmed,
        observing=site.observing,
        power_kw=state.power_kw,
        current_a=trace.current_a,
        fault=state.fault,
        mode=demand.mode,
        rule=trace.rule,
        reason=reason,
        order=OrderView(order.kind, order.until, *_amounts(order)) if order else None,
        battery_percent=percent,
        battery_estimated=percent is not None and not (battery and battery.exact),
        goal=goal_view(site, _owner_of(site, seat, due.goal), due.goal, due.by) if due and due.goal else None,
        limits=demand.limits,
        next_start=next_start(trace, runs, now),
        price=slot.price,
        off_peak=slot.off_peak,
        stay_kwh=stay.kwh if stay else 0.0,
        stay_cost=stay.cost if stay else 0.0,
        total_kwh=bay.odometer.total_kwh,
        total_cost=bay.odometer.total_cost,
        warnings=warnings,
        message=" ".join((f"{_activity(site, seat, trace)} {reason}{level}", *warnings)),
    )


def next_start(trace: Trace, runs: Sequence[Run], now: datetime) -> datetime | None:
    """While it runs, the start after this one."""
    reached = now if trace.current_a else None
    for run in runs:
        if reached is None or run.start > reached:
            return run.start if trace.want.rule not in ("yielded", "fault") else None
        reached = run.end
    return None


def plan_of(site: Site, charger: str, provisional: bool) -> PlanView:
    now, seat = site.clock.now(), site.seats[charger]
    demand, runs = seat.demand, expected_runs(seat, site.tariff, now)
    slots, kwh = [], 0.0
    for run in runs:
        kwh += run.kwh
        percent = None
        if demand.car and demand.battery and demand.battery.shown is not None:
            percent = min(demand.car.limit_percent, demand.battery.percent + kwh / demand.car.kwh_per_percent)
        slots.append(PlannedSlot(run.start, run.end, run.kw, run.price, run.solar_kw, percent))
    cost = sum(run.kwh * run.price for run in runs)
    provisional = provisional and bool(seat.runs)
    trace = site.memory.traces[charger]
    warnings = [concern.message for concern in concerns_of(site, seat, trace, runs)]
    message = (
        describe_plan(site, seat, runs, provisional) or f"Nothing is planned. {reason_for(site, seat, trace, (), now)}"
    )
    short = max((short_kwh(due, runs) for due in demand.dues if due.goal), default=0.0)
    car = demand.car.name if demand.car else None
    return PlanView(charger, car, tuple(slots), kwh, cost, round(short, 2), provisional, " ".join((message, *warnings)))


def describe_plan(site: Site, seat: Seat, runs: Sequence[Run], provisional: bool) -> str | None:
    if not runs:
        return None
    kwh, cost = sum(run.kwh for run in runs), sum(run.kwh * run.price for run in runs)
    start = "now" if runs[0].start <= site.clock.now() else site.when(runs[0].start)
    amount = f"about {kwh:.0f} kWh for {site.money(round(cost, 2))}"
    caveat = " That is provisional until prices are published." * provisional
    if not (seat.demand.dues or seat.demand.room_kwh < float("inf") or seat.demand.order):
        return f"I plan to charge from {start}, for as long as the car takes it."
    return f"I plan to charge from {start} to {site.when(runs[-1].end)}: {amount}.{caveat}"


def goal_view(site: Site, owner: Owner, goal: Goal, by: datetime) -> GoalView:
    suspended_until = site.wishes[owner].suspended_until
    note = ", suspended" * bool(suspended_until and by <= suspended_until)
    return GoalView(
        id=goal.id,
        car=owner.name if owner.kind == "car" else None,
        charger=owner.name if owner.kind == "charger" else None,
        percent=goal.level.percent,
        energy_kwh=goal.level.energy_kwh,
        by=by,
        repeat=format_days(goal.repeat.days) if goal.repeat else None,
        message=f"{GoalEdits(site).describe(owner, goal, by)}{note}.",
    )


def car_view(site: Site, name: str) -> CarView:
    car, owner = site.cars[name], Owner("car", name)
    charger = bay_of(site, owner)
    stay = site.bays[charger].stay if charger else None
    percent = car.battery(stay, site.wishes[owner].battery, site.clock.now()).shown
    view = CarView(name, None, car.config.capacity_kwh, car.config.kwh_per_100km, percent, car.state.limit_percent)
    return replace(view, charger=charger) if stay else view


def _amounts(order: Order) -> tuple[float | None, float | None]:
    return (order.level.percent, order.level.energy_kwh) if order.level else (None, None)


def _owner_of(site: Site, seat: Seat, goal: Goal) -> Owner:
    here, car = Owner("charger", seat.wiring.name), seat.demand.car
    return here if car is None or goal in site.wishes[here].goals else Owner("car", car.name)


def _activity(site: Site, seat: Seat, trace: Trace) -> str:
    bay = site.bays[seat.wiring.name]
    state = bay.device.state
    if not state.reachable:
        return "The charger has not reported yet." if state.reachable is None else "The charger cannot be reached."
    power = f" at {state.power_kw:.1f} kW" if state.power_kw else ""
    if site.observing:
        doing = {True: f"Charging{power}. ", False: "Not charging. ", None: ""}[state.charging]
        return f"{doing}I am only observing, and would {'let it charge' if trace.current_a else 'hold it off'}."
    if state.charging:
        return f"Charging{power}." if trace.current_a else f"Still charging{power}, though told to stop."
    if not trace.current_a:
        return "Not charging."
    if not state.confirmed:
        return "The charger has been told to start, and has not confirmed it."
    if state.charging is None:
        return "Power is on offer."
    return (
        "Power is on offer, but none is taken."
        if seat.plugged is None
        else "Power is on offer, but the car takes none."
    )
