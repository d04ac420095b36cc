"""What each circuit carries besides the chargers, from its meter."""

from collections.abc import Mapping

from daemon.control.snapshot import Load, Memory, Seat, Snapshot, Supply, Trace
from daemon.control.wiring import LINES, MAIN
from devices.contracts import MeterState

FRESH_S = 30.0  # an older reading lets no current rise
LOST_S = 60.0
ROUND_S = 30.0  # a load counts for one to two rounds after it has gone, so that current comes back slowly
FOLLOWING_S = 20.0  # for a charger to report a rise that the meter already shows
KW = 3  # the place of the power among a load's figures
NO_LOAD = (0.0, 0.0, 0.0, 0.0)


def is_live(load: Load | None, time: float, age_s: float) -> bool:
    return load is not None and time < load.read_at + age_s


def read_meters(snapshot: Snapshot, memory: Memory) -> Mapping[str, Load]:
    loads = memory.loads
    for name, circuit in snapshot.supply.circuits.items():
        if circuit.meter is not None:
            meter, last = snapshot.meters[circuit.meter], loads.get(name)
            is_new = meter.read_at is not None and (last is None or meter.read_at != last.read_at)
            if is_new and (meter.power_kw is not None or meter.currents_a):
                loads = {**loads, name: _load_of(name, meter, last, snapshot, memory.traces)}
    return loads


def other_loads(supply: Supply, loads: Mapping[str, Load], time: float) -> dict[str, tuple[float, ...]]:
    """For every circuit. One that has no live meter carries what is metered below it, and what is assumed."""
    metered = {
        name: tuple(map(max, load.this_round, load.last_round))
        for name, load in loads.items()
        if is_live(load, time, LOST_S)
    }
    others = dict.fromkeys(supply.circuits, NO_LOAD) | metered
    for name, figures in metered.items():
        while (parent := supply.circuits[name].parent) is not None and parent not in metered:
            others[parent], name = tuple(a + max(0.0, b) for a, b in zip(others[parent], figures, strict=True)), parent
    if MAIN not in metered:
        house_a = supply.house_kw * 1000 / supply.voltage / supply.phases
        others[MAIN] = tuple(map(max, others[MAIN], (house_a, house_a, house_a, supply.house_kw)))
    return others


def drawn_a(seat: Seat, trace: Trace) -> tuple[float, float, float]:
    """On the charger's own terminals, by its reports as far as they go."""
    state = seat.state
    if state.currents_a:
        first, second, third, *_ = *state.currents_a, 0.0, 0.0
        return first, second, third
    phases = min(seat.car_phases, trace.want.phases if trace.current_a else seat.wiring.phases)
    if state.power_kw is not None:
        return _spread(seat.wiring.amps(state.power_kw, phases), phases)
    return _spread(trace.current_a if state.charging else 0.0, phases)


def _spread(current_a: float, phases: int) -> tuple[float, float, float]:
    return current_a, current_a if phases > 1 else 0.0, current_a if phases > 2 else 0.0


def _load_of(name: str, meter: MeterState, last: Load | None, snapshot: Snapshot, traces: Mapping[str, Trace]) -> Load:
    assert meter.read_at is not None
    time, voltage = snapshot.time, snapshot.supply.voltage
    chargers, counted_a, measured_kw = [0.0, 0.0, 0.0, 0.0], {}, 0.0
    for seat in snapshot.seats:
        wiring, trace = seat.wiring, traces[seat.wiring.name]
        if name in wiring.circuits and seat.state.reachable:
            currents_a = drawn_a(seat, trace)
            power_kw = wiring.kw(sum(currents_a), 1) if seat.state.power_kw is None else seat.state.power_kw
            measured_kw += power_kw
            if time < trace.raised_at + FOLLOWING_S and trace.current_a > max(currents_a):
                currents_a = _spread(trace.current_a, min(trace.want.phases, seat.car_phases))
                power_kw = wiring.kw(sum(currents_a), 1)
            counted_a[wiring.name] = max(currents_a)
            chargers[KW] += power_kw
            for terminal in LINES:
                if wiring.first_line is None:  # it may be on any, and it is limited on all
                    chargers[terminal] += max(currents_a)
                else:
                    chargers[(wiring.first_line + terminal) % 3] += currents_a[terminal]
    total_kw = sum(meter.currents_a or ()) * voltage / 1000 if meter.power_kw is None else meter.power_kw
    if meter.currents_a:
        lines_a = (*meter.currents_a, *[max(meter.currents_a)] * 2)
        others_a = [lines_a[line] - chargers[line] for line in LINES]
    else:  # the rest of the house may all be on one phase
        others_a = [(total_kw - chargers[KW]) * 1000 / voltage] * 3
    figures, latest_kw = (*others_a, total_kw - chargers[KW]), total_kw - measured_kw
    if last is None or time >= last.round_ends + ROUND_S:
        return Load(meter.read_at, latest_kw, figures, figures, time + ROUND_S, counted_a)
    if time >= last.round_ends:
        return Load(meter.read_at, latest_kw, figures, last.this_round, time + ROUND_S, counted_a)
    highest = tuple(map(max, last.this_round, figures))
    return Load(meter.read_at, latest_kw, highest, last.last_round, last.round_ends, counted_a)
