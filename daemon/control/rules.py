"""Who wins at one charger, before the supply is shared."""

from datetime import datetime

from daemon.control.snapshot import Alarm, Seat, Snapshot, Tier, Trace, Want
from daemon.control.views import Rule
from daemon.planning.model import Run

OUTSIDE_CHANGES = 3
FINISHING_S = 180.0
WORTH_STARTING_KWH = 0.1


def want_of(seat: Seat, trace: Trace, snapshot: Snapshot, now: datetime, alarm: Alarm) -> Want:
    state, demand = seat.state, seat.demand
    if not seat.is_read:
        return as_found(seat, "waiting")
    if state.fault:
        return Want("fault")
    if has_yielded(seat, trace):
        return _as_the_owner_left_it(seat, trace)
    if seat.plugged is False:
        return Want("unplugged")
    if order := demand.order:
        alarm.at(order.until)
        return _full(seat, "start_order", Tier.ORDERED) if order.kind == "start" else Want("stop_order")
    if demand.mode == "off":
        return Want("mode_off")
    if demand.mode == "now":
        return _full(seat, "mode_now", Tier.ORDERED)
    if demand.reserve_kwh:
        return _full(seat, "reserve", Tier.ORDERED)
    if demand.off_peak_kwh and snapshot.is_cheap and demand.allows(snapshot.slot):
        return _full(seat, "off_peak", Tier.NEEDED if demand.need_kwh else Tier.WELCOME)
    if planned := _by_plan(seat, trace, snapshot, now, alarm):
        return planned
    if demand.car and demand.car.state.preheating and demand.allows(snapshot.slot):
        # More would charge the battery too.
        return Want("preheating", seat.wiring.min_a, seat.wiring.min_a, seat.phases)
    if demand.is_stalled and demand.allows(snapshot.slot):
        return Want("standby", seat.wiring.min_a, seat.wiring.min_a, seat.phases, Tier.IDLE)
    return Want(_why_not(seat, snapshot, now))


def has_yielded(seat: Seat, trace: Trace) -> bool:
    changes = seat.state.outside_changes - trace.changes_excused
    return trace.is_released or seat.state.manual_override or changes >= OUTSIDE_CHANGES


def as_found(seat: Seat, rule: Rule) -> Want:
    state, wiring = seat.state, seat.wiring
    is_on = seat.plugged is not False and (state.charging or state.enabled is not False) and state.reachable is not None
    found_a = state.current_limit_a or wiring.max_a
    current_a = max(found_a, wiring.at_least(found_a)) if is_on else 0.0
    phases = 1 if state.phases == 1 else wiring.phases
    return Want(rule, current_a, current_a, phases, Tier.ORDERED, hands_off=True)


def is_set_to(seat: Seat, current_a: float) -> bool:
    return abs(as_found(seat, "yielded").current_a - current_a) < 0.05


def _as_the_owner_left_it(seat: Seat, trace: Trace) -> Want:
    """A cut for safety is not the owner's wish, and is undone when there is room again."""
    before = trace.want
    was_cut = before.rule == "yielded" and before.current_a and (trace.set_point or trace.current_a < before.current_a)
    is_untouched = (trace.set_point and not seat.state.confirmed) or is_set_to(seat, trace.current_a)
    if was_cut and is_untouched and seat.plugged is not False:
        set_a = seat.state.current_limit_a
        if seat.state.confirmed and not trace.current_a and set_a and set_a > seat.wiring.min_a:
            before = before._replace(current_a=min(set_a, before.current_a), most_a=min(set_a, before.most_a))
        return before._replace(hands_off=False)
    return as_found(seat, "yielded")


def run_at(seat: Seat, now: datetime) -> Run | None:
    """The run under way, or else the next."""
    return next((run for run in seat.runs if run.end > now), None)


def bought_kw(run: Run) -> float:
    return round(run.kw - run.solar_kw, 3) if run.kw - run.solar_kw > 0.05 else 0.0


def waits_for_sun(seat: Seat, run: Run) -> bool:
    """It buys only what the expected sun lacks to the least current, so it is no bargain under clouds."""
    return run.solar_kw > 0 and run.kw <= seat.kw(seat.wiring.min_a, seat.phases) + 0.01 and not seat.is_pressed


def _full(seat: Seat, rule: Rule, tier: Tier) -> Want:
    return Want(rule, seat.wiring.max_a, seat.wiring.max_a, seat.phases, tier)


def _by_plan(seat: Seat, trace: Trace, snapshot: Snapshot, now: datetime, alarm: Alarm) -> Want | None:
    demand, is_running = seat.demand, trace.want.rule == "plan"
    if not (demand.need_kwh or demand.fills):
        return None
    if seat.is_replanning:
        if trace.want.rule == "waiting":
            return as_found(seat, "waiting")
        # Nothing starts on an outdated plan, and nothing stops for the moment that the new one takes.
        was_on = trace.want.current_a and trace.want.rule in ("plan", "off_peak", "reserve", "standby")
        return trace.want._replace(rule="plan") if was_on and demand.allows(snapshot.slot) else None
    run = run_at(seat, now)
    if run:
        alarm.at(run.start)
        alarm.at(run.end)
    if seat.is_short and demand.need_kwh and demand.allows(snapshot.slot):
        # The plan may have expected more of the house than it takes. Whatever is really free helps.
        planned_kw = bought_kw(run) if run and run.start <= now else 0.0
        current_a = seat.wiring.at_least(seat.amps(planned_kw, seat.phases))
        return Want("plan", current_a, seat.wiring.max_a, seat.phases, Tier.NEEDED if planned_kw else Tier.WELCOME)
    if run and run.start <= now and bought_kw(run) and not waits_for_sun(seat, run):
        if not (trace.want.current_a or demand.fills or demand.need_kwh > WORTH_STARTING_KWH):
            return None
        current_a = seat.wiring.at_least(seat.amps(bought_kw(run), seat.phases))
        most_a = seat.wiring.max_a if bought_kw(run) >= seat.max_kw - 0.05 else current_a
        return Want("plan", current_a, most_a, seat.phases, Tier.NEEDED if demand.need_kwh else Tier.WELCOME)
    is_nearly_done = 0 < demand.need_kwh * 3600 <= FINISHING_S * (seat.state.power_kw or 0.0)
    return trace.want if is_running and is_nearly_done and snapshot.slot.price <= trace.planned_price else None


def _why_not(seat: Seat, snapshot: Snapshot, now: datetime) -> Rule:
    demand = seat.demand
    will_buy = any(run.end > now and bought_kw(run) and not waits_for_sun(seat, run) for run in seat.runs)
    if will_buy and (demand.need_kwh or demand.fills):
        return "plan_later"
    is_waiting = demand.need_kwh > WORTH_STARTING_KWH or (demand.off_peak_kwh and snapshot.is_cheap)
    if is_waiting and not demand.allows(snapshot.slot):
        return "price_cap"
    if demand.room_kwh and (demand.mode == "solar" or snapshot.supply.has_solar):
        return "no_surplus"
    return "held" if is_waiting or demand.off_peak_kwh else "done"
