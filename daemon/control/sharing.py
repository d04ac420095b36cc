"""Sharing the supply: no fuse or limit is ever promised more than it has."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from daemon.control.loads import FRESH_S, KW, LOST_S, drawn_a, is_live, other_loads
from daemon.control.snapshot import Alarm, Grant, Memory, Seat, Snapshot, Tier, Trace, Want
from daemon.control.wiring import LINES, MAIN, has_limit

CONFIRMING_S = 15.0  # after which a charger that has not confirmed takes supply away from others
SIGNAL, PEAK = ("signal", -1), ("peak", -1)
Bound = tuple[str, int]  # a circuit, and one of its lines or its power
Rooms = dict[Bound, float]
Weights = list[tuple[Bound, float]]  # what one amp of a charger takes of each bound


@dataclass(slots=True)
class _Claim:
    seat: Seat
    want: Want
    trace: Trace
    weights: Weights
    cap_a: float
    limited_by: str | None
    current_a: float = 0.0

    @property
    def rank(self) -> tuple[object, ...]:
        tier = Tier.IDLE if self.seat.is_idle else self.want.tier
        deadline = self.seat.demand.departure.timestamp() if tier == Tier.NEEDED else 0.0
        return tier == Tier.IDLE, -self.seat.wiring.priority, tier, deadline


def share(wants: Sequence[Want], snapshot: Snapshot, memory: Memory, alarm: Alarm) -> list[Grant]:
    rooms = _rooms(snapshot, memory)
    if not rooms:
        return [Grant(want.most_a) for want in wants]
    claims = [
        _claim(seat, want, rooms, snapshot, memory, alarm) for seat, want in zip(snapshot.seats, wants, strict=True)
    ]
    left, obedient = dict(rooms), []
    for claim in claims:
        if _is_out_of_reach(claim, snapshot.time, alarm):
            claim.current_a = _fitting(claim, rooms, claim.want.most_a)
            _take(left, _widest(claim.seat, rooms), claim.seat.wiring.max_a)
        elif claim.want.current_a:
            obedient.append(claim)
    obedient.sort(key=lambda claim: (claim.rank, not claim.trace.current_a))
    for _, equals in groupby(obedient, key=lambda claim: claim.rank):
        _share_equally(list(equals), left)
    for claim in obedient:
        if claim.current_a < claim.want.most_a:
            _raise(claim, left, claim.want.most_a)
    _wait_for_others_to_fall(claims, obedient, rooms, memory)
    return [Grant(c.current_a, c.limited_by if c.current_a < c.want.current_a else None) for c in claims]


def name_of(bound: Bound) -> str:
    if bound[1] < 0:
        return "the grid operator's limit" if bound == SIGNAL else "the month's peak target"
    if bound[0] == MAIN:
        return "the grid limit" if bound[1] == KW else "the main fuse"
    return f"the {'limit' if bound[1] == KW else 'fuse'} of {bound[0]}"


def _rooms(snapshot: Snapshot, memory: Memory) -> Rooms:
    rooms: Rooms = {} if snapshot.signal_kw is None else {SIGNAL: snapshot.signal_kw}
    limited = {name: circuit for name, circuit in snapshot.supply.circuits.items() if has_limit(circuit)}
    if not limited and snapshot.peak_kw is None:
        return rooms
    others = other_loads(snapshot.supply, memory.loads, snapshot.time)
    for name, circuit in limited.items():
        # Export makes no room under a fuse: a cloud would take it away faster than a car can follow.
        if circuit.fuse_a is not None:
            rooms |= {(name, line): circuit.fuse_a - max(0.0, others[name][line]) for line in LINES}
        if circuit.limit_kw is not None:
            rooms[name, KW] = circuit.limit_kw - max(0.0, others[name][KW])
    if snapshot.peak_kw is not None:
        rooms[PEAK] = snapshot.peak_kw - others[MAIN][KW]
    return rooms


def _weights(seat: Seat, phases: int, rooms: Rooms) -> Weights:
    wiring = seat.wiring
    kw, lines = wiring.kw(1.0, phases), wiring.lines(phases)
    weights = [((circuit, line), 1.0) for circuit in wiring.circuits for line in lines]
    weights += [(bound, kw) for bound in (*((circuit, KW) for circuit in wiring.circuits), SIGNAL, PEAK)]
    return [weight for weight in weights if weight[0] in rooms]


def _widest(seat: Seat, rooms: Rooms) -> Weights:
    return _weights(seat, seat.wiring.phases, rooms)


def _claim(seat: Seat, want: Want, rooms: Rooms, snapshot: Snapshot, memory: Memory, alarm: Alarm) -> _Claim:
    wiring, time, trace = seat.wiring, snapshot.time, memory.traces[seat.wiring.name]
    if not want.current_a:
        return _Claim(seat, want, trace, [], 0.0, None)
    weights = _weights(seat, min(want.phases, seat.car_phases), rooms)
    if (want.tier == Tier.ORDERED or seat.is_pressed) and not snapshot.peak_is_firm:
        weights = [weight for weight in weights if weight[0] != PEAK]
    if time < trace.paused_until:
        alarm.by(trace.paused_until)
        return _Claim(seat, want, trace, weights, 0.0, trace.limited_by or "the supply")
    cap_a, limited_by = wiring.max_a, None
    for name in wiring.circuits:
        circuit, load = snapshot.supply.circuits[name], memory.loads.get(name)
        if circuit.meter is not None and has_limit(circuit):
            lost_at = (load.read_at if load else memory.started_at) + LOST_S
            alarm.by(lost_at)
            if not is_live(load, time, FRESH_S):
                held_a = _before_a(want, trace) if time < lost_at else 0.0
                cap_a, limited_by = min(cap_a, max(wiring.safe_a, held_a)), f"the silent meter {circuit.meter}"
    return _Claim(seat, want, trace, weights, cap_a, limited_by)


def _before_a(want: Want, trace: Trace) -> float:
    """What the charger has already, in the same phases."""
    if want.hands_off:
        return want.current_a
    return trace.current_a if trace.want.phases >= want.phases else 0.0


def _is_out_of_reach(claim: _Claim, time: float, alarm: Alarm) -> bool:
    state, overdue_at = claim.seat.state, claim.trace.unconfirmed_since + CONFIRMING_S
    if state.reachable is False:
        return True
    if state.confirmed or claim.seat.plugged is False:
        return False
    alarm.by(overdue_at)
    return state.refusing or time >= overdue_at


def _take(rooms: Rooms, weights: Weights, current_a: float) -> None:
    for bound, weight in weights:
        rooms[bound] -= weight * current_a


def _fitting(claim: _Claim, rooms: Rooms, wanted_a: float, has_a: float = 0.0) -> float:
    """The highest setting up to `wanted_a`, given that `has_a` has been taken from the rooms."""
    most_a = min(wanted_a, claim.cap_a)
    for bound, weight in claim.weights:
        if (fits_a := has_a + rooms[bound] / weight) < most_a - 1e-9:
            most_a, claim.limited_by = fits_a, name_of(bound)
    return claim.seat.wiring.at_most(most_a)


def _raise(claim: _Claim, left: Rooms, wanted_a: float) -> None:
    current_a = max(claim.current_a, _fitting(claim, left, wanted_a, claim.current_a))
    _take(left, claim.weights, current_a - claim.current_a)
    claim.current_a = current_a


def _share_equally(claims: Sequence[_Claim], left: Rooms) -> None:
    for claim in claims:
        _raise(claim, left, claim.seat.wiring.min_a)
    running = sorted((claim for claim in claims if claim.current_a), key=lambda c: min(c.cap_a, c.want.current_a))
    rivals: dict[Bound, float] = defaultdict(float)
    for claim in running:
        for bound, weight in claim.weights:
            rivals[bound] += weight
    for claim in running:
        fair_a = min((left[bound] / rivals[bound] for bound, _ in claim.weights), default=math.inf)
        _raise(claim, left, min(claim.want.current_a, claim.current_a + fair_a))
        _take(rivals, claim.weights, 1.0)
    for claim in running:
        if claim.current_a < claim.want.current_a:
            _raise(claim, left, claim.want.current_a)


def _wait_for_others_to_fall(claims: Sequence[_Claim], ranked: Sequence[_Claim], rooms: Rooms, memory: Memory) -> None:
    """Current goes to one charger only once another has been seen to give it up."""
    rising = [claim for claim in ranked if claim.current_a > _before_a(claim.want, claim.trace)]
    if not rising:
        return
    free, occupied = dict(rooms), {}
    for claim in claims:
        occupied[claim.seat.wiring.name] = weights, current_a = _occupied(claim, rooms, memory)
        _take(free, weights, current_a)
    for claim in rising:
        weights, held_a = occupied[claim.seat.wiring.name]
        _take(free, weights, -held_a)
        claim.current_a = max(_before_a(claim.want, claim.trace), _fitting(claim, free, claim.current_a))
        taken = {bound: weight * held_a for bound, weight in weights}
        for bound, weight in claim.weights:
            taken[bound] = max(taken.get(bound, 0.0), weight * claim.current_a)
        _take(free, list(taken.items()), 1.0)


def _occupied(claim: _Claim, rooms: Rooms, memory: Memory) -> tuple[Weights, float]:
    seat, trace, wiring = claim.seat, claim.trace, claim.seat.wiring
    if not (seat.state.reachable and seat.state.confirmed):
        return _widest(seat, rooms), wiring.max_a
    given_a = claim.want.current_a if claim.want.hands_off else trace.current_a
    counted = (load.counted_a.get(wiring.name, 0.0) for load in memory.loads.values())
    # Cars overshoot their offer by a little, which would keep a step of the supply unused for good.
    seen_a = max([*drawn_a(seat, trace), *counted])
    current_a = seen_a if seen_a > given_a + 0.5 else given_a
    phases = claim.want.phases if claim.want.hands_off else trace.want.phases if given_a else wiring.phases
    return (_weights(seat, min(phases, seat.car_phases), rooms) if current_a else []), current_a
