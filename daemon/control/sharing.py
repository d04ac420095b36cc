"""Sharing the supply: no fuse or limit is ever promised more than it has."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from daemon.control.loads import FRESH_S, KW, LOST_S, REMEMBERED_S, drawn_a, given, is_live, other_loads, phases_seen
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
    outranks_peak: bool = False
    current_a: float = 0.0

    @property
    def bounds(self) -> Weights:
        """Those that hold it back. It takes from the peak target even where it need not keep to it."""
        return [each for each in self.weights if each[0] != PEAK] if self.outranks_peak else self.weights

    @property
    def rank(self) -> tuple[object, ...]:
        tier = Tier.IDLE if self.seat.is_idle else self.want.tier
        deadline = self.seat.demand.departure.timestamp() if tier == Tier.NEEDED else 0.0
        return tier == Tier.IDLE, -self.seat.wiring.priority, tier, deadline


def share(wants: Sequence[Want], snapshot: Snapshot, memory: Memory, alarm: Alarm) -> list[Grant]:
    rooms = _rooms(snapshot, memory, wary=False)
    if not rooms:
        return [Grant(want.most_a) for want in wants]
    claims = [
        _claim(seat, want, rooms, snapshot, memory, alarm) for seat, want in zip(snapshot.seats, wants, strict=True)
    ]
    left, obedient, out_of_reach = dict(rooms), [], []
    for claim in claims:
        if _is_out_of_reach(claim, snapshot.time, alarm):
            out_of_reach.append(claim)
            _take(left, _widest(claim.seat, rooms), _most_a(claim.seat))
        else:
            obedient.append(claim)
    # What the others are told must fit as well, for the moment at which they obey again.
    ranked = [*_share_by_rank(obedient, left), *_share_by_rank(out_of_reach, dict(rooms))]
    if rising := [claim for claim in ranked if claim.current_a > _before_a(claim.seat, claim.want, claim.trace)]:
        _wait_for_others_to_fall(claims, rising, _rooms(snapshot, memory, wary=True), memory, snapshot.time)
    return [Grant(c.current_a, c.limited_by if c.current_a < c.want.current_a else None) for c in claims]


def name_of(bound: Bound) -> str:
    if bound[1] < 0:
        return "the grid operator's limit" if bound == SIGNAL else "the month's peak target"
    if bound[0] == MAIN:
        return "the grid limit" if bound[1] == KW else "the main fuse"
    return f"the {'limit' if bound[1] == KW else 'fuse'} of {bound[0]}"


def _rooms(snapshot: Snapshot, memory: Memory, *, wary: bool) -> Rooms:
    rooms: Rooms = {} if snapshot.signal_kw is None else {SIGNAL: snapshot.signal_kw}
    limited = {name: circuit for name, circuit in snapshot.supply.circuits.items() if has_limit(circuit)}
    if not limited and snapshot.peak_kw is None:
        return rooms
    others = other_loads(snapshot.supply, memory.loads, snapshot.time, wary=wary)
    for name, circuit in limited.items():
        # Export makes no room under a fuse: a cloud would take it away faster than a car can follow.
        if circuit.fuse_a is not None:
            rooms |= {(name, line): circuit.fuse_a - max(0.0, others[name][line]) for line in LINES}
        if circuit.limit_kw is not None:
            rooms[name, KW] = circuit.limit_kw - max(0.0, others[name][KW])
    if snapshot.peak_kw is not None:
        rooms[PEAK] = snapshot.peak_kw - others[MAIN][KW]
    return rooms


def _weights(seat: Seat, phases: int, car_phases: int, rooms: Rooms) -> Weights:
    """A line that carries current counts, whatever has been learned of the car or told to the charger."""
    wiring, seen = seat.wiring, phases_seen(seat)
    phases = min(phases, max(car_phases, seen))
    kw, lines = wiring.kw(1.0, phases), wiring.lines(max(phases, seen))
    weights = [(SIGNAL, kw), (PEAK, kw)]
    for circuit in wiring.circuits:
        weights += [((circuit, line), 1.0) for line in lines]
        weights.append(((circuit, KW), kw))
    return [weight for weight in weights if weight[0] in rooms]


def _widest(seat: Seat, rooms: Rooms) -> Weights:
    return _weights(seat, seat.wiring.phases, 3, rooms)


def _most_a(seat: Seat) -> float:
    return max(seat.wiring.max_a, seat.state.current_limit_a or 0.0)


def _claim(seat: Seat, want: Want, rooms: Rooms, snapshot: Snapshot, memory: Memory, alarm: Alarm) -> _Claim:
    wiring, time, trace = seat.wiring, snapshot.time, memory.traces[seat.wiring.name]
    if not want.current_a:
        return _Claim(seat, want, trace, [], 0.0, None)
    weights = _weights(seat, want.phases, seat.car_phases, rooms)
    if time < trace.paused_until:
        alarm.by(trace.paused_until)
        return _Claim(seat, want, trace, weights, 0.0, trace.limited_by or "the supply")
    cap_a, limited_by = wiring.max_a, None
    for name in wiring.circuits:
        circuit, load = snapshot.supply.circuits[name], memory.loads.get(name)
        if circuit.meter is not None and has_limit(circuit):
            lost_at = (load.read_at if load else memory.started_at) + LOST_S
            alarm.by(lost_at)
            alarm.by(lost_at - LOST_S + REMEMBERED_S)
            if not is_live(load, time, FRESH_S):
                held_a = _before_a(seat, want, trace) if time < lost_at else 0.0
                cap_a, limited_by = min(cap_a, max(wiring.safe_a, held_a)), f"the silent meter {circuit.meter}"
            if load and time < lost_at and any(load.unplaced_a):
                # Nobody knows whose cut would relieve the line, so each gives up all that is too much.
                over_a = max(
                    (load.unplaced_a[line] for (of, line), _ in weights if of == name and line != KW), default=0
                )
                if over_a and (rest_a := load.counted_a.get(wiring.name, 0.0) - over_a) < cap_a:
                    cap_a, limited_by = rest_a, name_of((name, 0))
    outranks_peak = (want.tier == Tier.ORDERED or seat.is_pressed) and not snapshot.peak_is_firm
    return _Claim(seat, want, trace, weights, cap_a, limited_by, outranks_peak)


def _before_a(seat: Seat, want: Want, trace: Trace) -> float:
    """What the charger has already, in the same phases."""
    if want.hands_off:
        return want.current_a
    if trace.want.hands_off:  # an unread setting was counted at its worst, which is no reason to command that
        state = seat.state
        is_read = state.enabled and (state.current_limit_a or not seat.wiring.abilities.current_step_a)
        trace = trace._replace(current_a=min(trace.current_a, state.current_limit_a or math.inf) if is_read else 0.0)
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
    for bound, weight in claim.bounds:
        if (fits_a := has_a + rooms[bound] / weight) < most_a - 1e-9:
            most_a, claim.limited_by = fits_a, name_of(bound)
    return claim.seat.wiring.at_most(most_a)


def _raise(claim: _Claim, left: Rooms, wanted_a: float) -> None:
    current_a = max(claim.current_a, _fitting(claim, left, wanted_a, claim.current_a))
    if current_a > claim.current_a:
        _take(left, claim.weights, current_a - claim.current_a)
        claim.current_a = current_a


def _share_by_rank(claims: Sequence[_Claim], left: Rooms) -> list[_Claim]:
    ranked = sorted((c for c in claims if c.want.current_a), key=lambda c: (c.rank, not c.trace.current_a))
    for _, equals in groupby(ranked, key=lambda claim: claim.rank):
        _share_equally(list(equals), left)
    for claim in ranked:
        if claim.want.current_a < claim.want.most_a and claim.current_a < claim.want.most_a:
            _raise(claim, left, claim.want.most_a)
    return ranked


def _share_equally(claims: Sequence[_Claim], left: Rooms) -> None:
    for claim in claims:
        _raise(claim, left, claim.seat.wiring.min_a)
    running = sorted((claim for claim in claims if claim.current_a), key=lambda c: min(c.cap_a, c.want.current_a))
    rivals: dict[Bound, float] = defaultdict(float)
    for claim in running:
        for bound, weight in claim.weights:
            rivals[bound] += weight
    for claim in running:
        fair_a = min((left[bound] / rivals[bound] for bound, _ in claim.bounds), default=math.inf)
        _raise(claim, left, min(claim.want.current_a, claim.current_a + fair_a))
        _take(rivals, claim.weights, 1.0)
    for claim in running:
        if claim.current_a < claim.want.current_a:
            _raise(claim, left, claim.want.current_a)


def _wait_for_others_to_fall(
    claims: Sequence[_Claim], rising: Sequence[_Claim], rooms: Rooms, memory: Memory, time: float
) -> None:
    """Current goes to one charger only once another has been seen to give it up."""
    free, occupied = dict(rooms), {}
    counts = [load.counted_a for load in memory.loads.values() if is_live(load, time, LOST_S)]
    for claim in claims:
        occupied[claim.seat.wiring.name] = weights, current_a = _occupied(claim, rooms, counts)
        _take(free, weights, current_a)
    for claim in rising:
        weights, held_a = occupied[claim.seat.wiring.name]
        _take(free, weights, -held_a)
        claim.current_a = max(_before_a(claim.seat, claim.want, claim.trace), _fitting(claim, free, claim.current_a))
        taken = {bound: weight * held_a for bound, weight in weights}
        for bound, weight in claim.weights:
            taken[bound] = max(taken.get(bound, 0.0), weight * claim.current_a)
        _take(free, list(taken.items()), 1.0)


def _occupied(claim: _Claim, rooms: Rooms, counts: Sequence[Mapping[str, float]]) -> tuple[Weights, float]:
    seat, trace, wiring = claim.seat, claim.trace, claim.seat.wiring
    if not (seat.state.reachable and seat.state.confirmed):
        return _widest(seat, rooms), _most_a(seat)
    given_a, phases = given(seat, trace)
    counted = (counted_a.get(wiring.name, 0.0) for counted_a in counts)
    # Cars overshoot their offer by a little, which would keep a step of the supply unused for good.
    seen_a = max([*drawn_a(seat, trace), *counted])
    current_a = seen_a if seen_a > given_a + 0.5 else given_a
    return (_weights(seat, phases, seat.car_phases, rooms) if current_a else []), current_a
