"""The reflex to every event, for the whole site: pure and instant."""

import math
from datetime import datetime

from daemon.control.loads import read_meters
from daemon.control.rules import is_set_to, want_of
from daemon.control.sharing import share
from daemon.control.snapshot import Alarm, Grant, Memory, Seat, Snapshot, Sun, Trace, Want
from daemon.control.solar import with_surplus
from daemon.control.wiring import has_limit
from devices.contracts import SetPoint

HOUR_S = 3600.0
MOST_SWITCHES = 6
PAUSE_S = 120.0  # after a stop for safety, so that an oven's thermostat does not switch the car with it
_AUTOMATIC = frozenset({"reserve", "plan", "off_peak", "solar", "preheating", "standby"})
_UNCOUNTED = frozenset(
    {"waiting", "fault", "yielded", "unplugged", "start_order", "stop_order", "mode_off", "mode_now"}
)
_NO_SUN = Sun()


def decide(snapshot: Snapshot, memory: Memory, now: datetime) -> tuple[Memory, Alarm]:
    """The new memory holds each charger's set-point, with the rule that made it."""
    alarm, seats = Alarm(now, snapshot.time), snapshot.seats
    traces = {seat.wiring.name: _refreshed(memory.traces[seat.wiring.name], seat, snapshot.time, now) for seat in seats}
    memory = Memory(memory.started_at, traces, read_meters(snapshot, memory))
    wants = [want_of(seat, traces[seat.wiring.name], snapshot, now, alarm) for seat in seats]
    wants, suns = with_surplus(wants, snapshot, memory, now, alarm)
    wants = [_sparing(seat, want, traces[seat.wiring.name], alarm) for seat, want in zip(seats, wants, strict=True)]
    grants = share(wants, snapshot, memory, alarm)
    decided = {}
    for seat, want, grant in zip(seats, wants, grants, strict=True):
        name = seat.wiring.name
        decided[name] = _next_trace(seat, traces[name], want, grant, suns.get(name, _NO_SUN), snapshot)
        alarm.at(decided[name].changes_until)
    alarm.at(snapshot.slot.end)
    return Memory(memory.started_at, decided, memory.loads), alarm


def may_start_at(trace: Trace, most_switches: int = MOST_SWITCHES) -> float:
    """A start must leave room for its stop."""
    spare = most_switches - 2
    return trace.switches[-spare - 1] + HOUR_S if len(trace.switches) > spare else -math.inf


def _refreshed(trace: Trace, seat: Seat, time: float, now: datetime) -> Trace:
    state = seat.state
    if trace.switches and trace.switches[0] + HOUR_S <= time:
        trace = trace._replace(switches=tuple(at for at in trace.switches if at + HOUR_S > time))
    if state.confirmed != (trace.unconfirmed_since == math.inf):
        trace = trace._replace(unconfirmed_since=math.inf if state.confirmed else time)
    if state.outside_changes > trace.changes_excused:
        if trace.changes_until is None:
            return trace._replace(changes_until=seat.demand.departure)
        if now >= trace.changes_until:
            return trace._replace(changes_excused=state.outside_changes, changes_until=None)
    return trace


def _sparing(seat: Seat, want: Want, trace: Trace, alarm: Alarm) -> Want:
    """Spare the relays. The sun and preheating leave two switches for the plan."""
    if want.rule not in _AUTOMATIC or not _is_switch(trace.want, want) or not trace.switches:
        return want
    if seat.is_pressed and want.rule == "plan":  # an empty car is worse than a worn relay
        return want
    most_switches = MOST_SWITCHES - 2 if want.rule in ("solar", "preheating") else MOST_SWITCHES
    allowed_at = may_start_at(trace, most_switches - bool(trace.want.current_a))  # changing phases takes two
    if allowed_at == -math.inf:
        return want
    alarm.by(allowed_at)
    if not trace.want.current_a:
        return Want("resting")
    return want._replace(phases=trace.want.phases) if want.phases > trace.want.phases else Want("resting")


def _is_switch(before: Want, want: Want) -> bool:
    return bool(before.current_a) != bool(want.current_a) or (bool(want.current_a) and before.phases != want.phases)


def _next_trace(seat: Seat, trace: Trace, want: Want, grant: Grant, sun: Sun, snapshot: Snapshot) -> Trace:
    time, switches, current_a = snapshot.time, trace.switches, grant.current_a
    if _is_switch(trace.want, want) and want.rule not in _UNCOUNTED and trace.want.rule != "waiting":
        # Changing phases opens the relay and closes it again.
        switches += (time, time) if want.current_a and trace.want.current_a else (time,)
    is_raised = current_a > trace.current_a or (bool(current_a) and want.phases > trace.want.phases)
    is_paused = trace.current_a and want.current_a and not current_a and not trace.want.hands_off
    is_curbed = trace.set_point is None and (current_a < want.current_a or not want.hands_off)
    return Trace(
        want=want,
        current_a=current_a,
        limited_by=grant.limited_by,
        set_point=_set_point(seat, want, current_a, snapshot),
        price=snapshot.slot.price,
        planned_price=trace.planned_price if seat.is_replanning else snapshot.slot.price,
        raised_at=time if is_raised and not want.hands_off else trace.raised_at,
        lowered_at=time if current_a < trace.current_a or is_curbed else trace.lowered_at,
        paused_until=time + PAUSE_S if is_paused else trace.paused_until,
        unconfirmed_since=trace.unconfirmed_since,
        switches=switches,
        sun=sun,
        changes_excused=trace.changes_excused,
        changes_until=trace.changes_until,
        is_released=trace.is_released,
    )


def _set_point(seat: Seat, want: Want, current_a: float, snapshot: Snapshot) -> SetPoint | None:
    wiring = seat.wiring
    may_be_off = not (seat.state.enabled or seat.state.charging)  # safety must not be what starts it
    if want.hands_off and (current_a >= want.current_a or (current_a and may_be_off)):
        return None
    if want.rule == "yielded" and seat.state.confirmed and is_set_to(seat, current_a):
        return None  # or the owner's next change would be undone
    if current_a:
        return SetPoint(True, current_a, want.phases if wiring.abilities.switches_phases else None)
    # A charger that starts by itself should do so gently where a fuse is at stake.
    is_guarded = any(has_limit(snapshot.supply.circuits[name]) for name in wiring.circuits)
    return SetPoint(False, wiring.min_a if is_guarded else None)
