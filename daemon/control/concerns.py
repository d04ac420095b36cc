"""What stands between a car and its goals."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from daemon.control.demand import Due
from daemon.control.reasons import due_in_words
from daemon.control.site import Site
from daemon.control.snapshot import Seat, Trace
from daemon.planning.model import Run
from daemon.planning.runs import kwh_by

SHORT_KWH = 0.5


class Concern(NamedTuple):
    cause: str
    message: str
    by: datetime
    blocks: bool = True  # worth telling unasked


def short_kwh(due: Due, runs: Sequence[Run]) -> float:
    return max(0.0, due.kwh - kwh_by(runs, due.by))


def concerns_of(site: Site, seat: Seat, trace: Trace, runs: Sequence[Run]) -> Iterator[Concern]:
    demand = seat.demand
    car, battery = demand.car, demand.battery
    for due in demand.dues:
        if due.goal is None:
            continue
        percent = due.goal.level.percent
        if car and percent is not None and percent > car.limit_percent:
            goal = due_in_words(site, due)
            message = f"The car's own limit is {car.limit_percent:g} %, so it cannot reach {goal}; raise it in the car."
            yield Concern("car_limit", message, due.by)
        if not due.kwh:
            continue
        if blocker := _blocker(seat, trace):
            yield Concern(blocker[0], f"{due_in_words(site, due)} is at risk: {blocker[1]}.", due.by)
        elif (short := short_kwh(due, runs)) > SHORT_KWH and not seat.is_replanning:
            cause, why = _why_short(site, seat, due)
            certainty = "may" if (battery and battery.guessed and percent is not None) or not seat.plugged else "will"
            message = f"{due_in_words(site, due)} {certainty} be missed by about {short:.0f} kWh: {why}."
            yield Concern(cause, message, due.by)
    if demand.has_goal and demand.need_kwh:
        by = demand.dues[0].by
        peak_kwh = sum(run.kwh for run in runs if not run.off_peak and not run.solar_kw and run.start < by)
        if peak_kwh > SHORT_KWH and site.tariff.kind == "windows" and not demand.order and demand.mode != "now":
            yield Concern("peak", f"The goal needs about {peak_kwh:.0f} kWh of peak power.", by, blocks=False)
        if seat.plugged is False:
            yield Concern("unplugged", "The car is not plugged in yet.", by, blocks=False)
        elif battery and battery.guessed and any(due.goal and due.goal.level.percent for due in demand.dues):
            question = "I have no battery reading from this stay; tell me the level for an exact plan."
            yield Concern("no_reading", question, by, blocks=False)


def _blocker(seat: Seat, trace: Trace) -> tuple[str, str] | None:
    if seat.state.reachable is False:
        return "unreachable", "the charger cannot be reached"
    if seat.state.fault:
        return "fault", "the charger reports a fault"
    if trace.want.rule == "yielded" and not trace.current_a:
        return "yielded", "the charger is off, and under someone else's control"
    return None


def _why_short(site: Site, seat: Seat, due: Due) -> tuple[str, str]:
    demand, limits = seat.demand, seat.demand.limits
    if demand.order and demand.order.kind == "stop":
        return "stop", f"you stopped charging until {site.when(demand.order.until)}"
    if demand.mode == "off":
        return "mode", "the mode is off"
    if demand.stop_kwh < due.kwh:
        return "stop_at", "you asked me to stop before that level"
    if seat.is_idle:
        return "idle", "no power is being taken"
    hours = (due.by - site.clock.now()).total_seconds() / 3600
    if seat.max_kw * hours >= due.kwh:
        if limits.max_price is not None:
            return "max_price", f"your price limit of {site.money(limits.max_price)} blocks it"
        if limits.off_peak_only:
            return "off_peak_only", "you allow off-peak only"
        return "supply", "the supply has too little to spare"
    return "time", f"there is too little time at {seat.max_kw:.1f} kW"
