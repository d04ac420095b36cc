"""What each circuit carries besides the chargers, from its meter."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.control.draw import DRAWING_KW
from daemon.control.rules import as_found
from daemon.control.snapshot import Load, Memory, Seat, Snapshot, Supply, Trace
from daemon.control.wiring import LINES, MAIN, OVERSHOOT
from devices.contracts import MeterState

FRESH_S = 30.0  # an older reading lets no current rise
LOST_S = 60.0
REMEMBERED_S = 1800.0  # a lost meter's last load; for longer, it could leave a car empty
ROUND_S = 30.0  # a load counts for one to two rounds after it has gone, so that current comes back slowly
FOLLOWING_S = 20.0  # for a charger to report a rise that the meter already shows
LONGEST_POLL_S = 100.0  # that is waited for on top
SLOWEST_REPORT_S = 300.0  # the same, for the power of a charger that says that it is charging
OBEYING_S = 10.0  # for a car to follow a fall
STARTING_S = 5.0  # for the chargers to be read, so that a restart does not take their draw for the house's
LEAST_A = 1.0  # on a terminal that is in use
KW = 3  # the place of the power among a load's figures
NO_LOAD = (0.0, 0.0, 0.0, 0.0)
Amps = tuple[float, float, float]


class _Draw(NamedTuple):
    seat: Seat
    currents_a: Amps
    kw: float


def is_live(load: Load | None, time: float, age_s: float) -> bool:
    return load is not None and time < load.read_at + age_s


def read_meters(snapshot: Snapshot, memory: Memory) -> Mapping[str, Load]:
    loads = memory.loads
    for name, circuit in snapshot.supply.circuits.items():
        if circuit.meter is not None:
            meter, last = snapshot.meters[circuit.meter], loads.get(name)
            is_new = meter.read_at is not None and (last is None or meter.read_at != last.read_at)
            has_figures = meter.power_kw is not None or meter.currents_a
            if is_new and has_figures and (load := _load_of(name, meter, last, snapshot, memory)):
                loads = {**loads, name: load}
    return loads


def shows_overload(name: str, meter: MeterState, supply: Supply) -> bool:
    limit_kw = supply.circuits[name].limit_kw or math.inf
    return any(_over_a(name, meter, supply)) or _total_kw(meter, supply.voltage) > limit_kw


def other_loads(supply: Supply, loads: Mapping[str, Load], time: float, *, wary: bool) -> dict[str, tuple[float, ...]]:
    """For every circuit. One that has no live meter carries what is below it, and what is remembered or assumed.

    The `wary` figures are for letting a current rise; the others, for making one fall.
    """
    others: dict[str, tuple[float, ...]] = {}

    def figures_of(name: str) -> tuple[float, ...]:
        below = [figures_of(child) for child, circuit in supply.circuits.items() if circuit.parent == name]
        load, candidates = loads.get(name), list[tuple[float, ...]]()
        if load and is_live(load, time, REMEMBERED_S):
            candidates += load.this_round, load.last_round, load.at_worst if wary else load.this_round
        if not is_live(load, time, LOST_S):
            house_kw = supply.house_kw if name == MAIN else 0.0
            candidates.append((*[house_kw * 1000 / supply.voltage / supply.phases] * 3, house_kw))
            candidates.append(tuple(sum(max(0.0, each) for each in line) for line in zip(NO_LOAD, *below, strict=True)))
        others[name] = tuple(map(max, *candidates, strict=True))
        return others[name]

    figures_of(MAIN)
    return others


def drawn_a(seat: Seat, trace: Trace) -> Amps:
    """On the charger's own terminals, by its reports as far as they go."""
    state = seat.state
    if state.currents_a:
        first, second, third, *_ = *state.currents_a, 0.0, 0.0
        return first, second, third
    given_a, phases = given(seat, trace)
    phases = min(seat.car_phases, phases)
    if state.power_kw is not None:
        if seat.may_use_one_phase and seat.wiring.fits_one_phase(state.power_kw, seat.wiring.max_a):
            phases = 1
        return _spread(seat.wiring.amps(state.power_kw, phases), phases)
    return _spread(0.0 if False in (state.charging, state.enabled, seat.plugged) else given_a, phases)


def given(seat: Seat, trace: Trace) -> tuple[float, int]:
    """The amps and phases on offer since the last decision."""
    if trace.set_point is None:
        found = as_found(seat, "waiting")
        return found.current_a, found.phases
    return trace.current_a, trace.want.phases if trace.current_a else seat.wiring.phases


def phases_seen(seat: Seat) -> int:
    """Up to the last terminal that carries current."""
    first, second, third, *_ = *(seat.state.currents_a or ()), 0.0, 0.0, 0.0
    return 3 if third > LEAST_A else 2 if second > LEAST_A else int(first > LEAST_A)


def _spread(current_a: float, phases: int) -> Amps:
    return current_a, current_a if phases > 1 else 0.0, current_a if phases > 2 else 0.0


def _without_guessing(seat: Seat, meter: MeterState, supply: Supply) -> Seat:
    """A car is on one phase only if another carries too little for a third of its power, with no sun to hide it."""
    if not seat.may_use_one_phase or seat.state.currents_a:
        return seat
    third_a = seat.wiring.amps(seat.state.power_kw or 0.0, 3)
    is_proven = not supply.has_solar and 0 <= min(meter.currents_a or [math.inf]) < third_a / OVERSHOOT
    return seat._replace(may_use_one_phase=is_proven)


def _reported(seat: Seat, trace: Trace) -> _Draw:
    currents_a, power_kw = drawn_a(seat, trace), seat.state.power_kw
    return _Draw(seat, currents_a, seat.wiring.kw(sum(currents_a), 1) if power_kw is None else power_kw)


def _governed(draw: _Draw, trace: Trace, time: float) -> _Draw:
    """More than the offer is an old report, or a draw that no set-point would take back. It counts as the house's."""
    if time < trace.lowered_at + OBEYING_S:
        return draw
    seat, (given_a, phases), (first, second, third) = draw.seat, given(draw.seat, trace), draw.currents_a
    given_kw = seat.wiring.kw(given_a, min(phases, max(seat.car_phases, phases_seen(seat))))
    return _Draw(seat, (min(first, given_a), min(second, given_a), min(third, given_a)), min(draw.kw, given_kw))


def _expected(
    draw: _Draw, trace: Trace, last: Load | None, figures: Sequence[float], by_phase: bool, time: float
) -> _Draw:
    """A rise that the charger has yet to report is the car's only as far as the meter shows one."""
    seat, current_a = draw.seat, trace.current_a
    is_unreported = seat.state.charging and draw.kw <= DRAWING_KW
    lag_s = SLOWEST_REPORT_S if is_unreported else min(seat.wiring.abilities.power_lag_s, LONGEST_POLL_S)
    if time >= trace.raised_at + FOLLOWING_S + lag_s:
        return draw
    risen = [now - before for now, before in zip(figures, last.latest, strict=True)] if last else []
    if last and not by_phase:
        current_a = min(current_a, seat.amps(draw.kw + max(0.0, risen[KW]), trace.want.phases))
        if time >= trace.raised_at + FOLLOWING_S:  # a total would not show the overload, if this were the house
            current_a = min(current_a, last.counted_a.get(seat.wiring.name, 0.0)) * (draw.kw <= DRAWING_KW)
            if current_a * OVERSHOOT < trace.current_a:  # less than the whole offer may be one phase, and an oven
                current_a = min(current_a, trace.current_a / min(trace.want.phases, seat.car_phases))
    elif last and seat.wiring.first_line is not None:
        lines = seat.wiring.lines(max(1, min(trace.want.phases, phases_seen(seat))))
        current_a = min(current_a, draw.currents_a[0] + max(0.0, min(risen[line] for line in lines)))
    first, second, third = map(
        max, _spread(current_a, min(trace.want.phases, seat.car_phases)), draw.currents_a, strict=True
    )
    return _Draw(seat, (first, second, third), max(draw.kw, seat.kw(current_a, trace.want.phases)))


def _less_chargers(meter: MeterState, draws: Sequence[_Draw], hidden_kw: float, voltage: float) -> tuple[float, ...]:
    other_kw = _total_kw(meter, voltage) - sum(draw.kw for draw in draws)
    if not meter.currents_a:  # the rest of the house may all be on one phase, and the inverter on another
        return *[(other_kw + hidden_kw) * 1000 / voltage] * 3, other_kw
    others_a = _lines_a(meter.currents_a)
    for seat, currents_a, _ in draws:
        if (first := seat.wiring.first_line) is None:  # it may be on any, and it is limited on all
            first, currents_a = 0, _spread(max(currents_a), 3)
        for terminal in LINES:
            others_a[(first + terminal) % 3] -= currents_a[terminal]
    return *others_a, other_kw


def _lines_a(currents_a: Sequence[float]) -> list[float]:
    return [*currents_a, *[max(currents_a)] * 2][:3]


def _over_a(name: str, meter: MeterState, supply: Supply) -> tuple[float, ...]:
    lines_a = _lines_a(meter.currents_a or [(meter.power_kw or 0.0) * 1000 / supply.voltage / supply.phases])
    return tuple(max(0.0, line_a - (supply.circuits[name].fuse_a or math.inf)) for line_a in lines_a)


def _total_kw(meter: MeterState, voltage: float) -> float:
    return sum(meter.currents_a or ()) * voltage / 1000 if meter.power_kw is None else meter.power_kw


def _load_of(name: str, meter: MeterState, last: Load | None, snapshot: Snapshot, memory: Memory) -> Load | None:
    assert meter.read_at is not None
    supply, time, traces = snapshot.supply, snapshot.time, memory.traces
    voltage, total_kw = supply.voltage, _total_kw(meter, supply.voltage)
    sources = (*supply.inverters, *supply.batteries) if name == MAIN else ()
    hidden_kw = sum(max(0.0, snapshot.meters[source].power_kw or 0.0) for source in sources)
    seats = [seat for seat in snapshot.seats if name in seat.wiring.circuits]
    if is_over := shows_overload(name, meter, supply):  # an overload gets no benefit of the doubt
        seats = [_without_guessing(seat, meter, supply) for seat in seats]
    reported = [_reported(seat, traces[seat.wiring.name]) for seat in seats if seat.state.reachable]
    draws = governed = [_governed(draw, traces[draw.seat.wiring.name], time) for draw in reported]
    at_worst = figures = _less_chargers(meter, draws, hidden_kw, voltage)

    if not is_over:
        if time < memory.started_at + STARTING_S and any(not s.is_read or s.state.reachable is None for s in seats):
            return None
        by_phase = bool(meter.currents_a)
        draws = [_expected(draw, traces[draw.seat.wiring.name], last, at_worst, by_phase, time) for draw in draws]
        figures = _less_chargers(meter, draws, hidden_kw, voltage)
    is_unplaced = len(meter.currents_a or ()) > 1 and any(
        seat.wiring.first_line is None and min(currents_a) <= LEAST_A < max(currents_a) for seat, currents_a, _ in draws
    )
    live_since = last.live_since if last and is_live(last, time, FRESH_S) else time
    if time < live_since + LOST_S:  # the first readings may be older than a start that was made without any
        shown = [d for d in governed if not time - LOST_S < traces[d.seat.wiring.name].raised_at <= live_since]
        at_worst = _less_chargers(meter, shown, hidden_kw, voltage)

    if last is None or time >= last.round_ends + ROUND_S:
        rounds = figures, figures, time + ROUND_S
    elif time >= last.round_ends:
        rounds = figures, last.this_round, time + ROUND_S
    else:
        rounds = tuple(map(max, last.this_round, figures, strict=True)), last.last_round, last.round_ends
    return Load(
        meter.read_at,
        total_kw - sum(draw.kw for draw in reported),
        *rounds,
        counted_a={draw.seat.wiring.name: max(draw.currents_a) for draw in draws},
        latest=figures,
        at_worst=at_worst,
        live_since=live_since,
        unplaced_a=_over_a(name, meter, supply) if is_unplaced else (0.0, 0.0, 0.0),
    )
