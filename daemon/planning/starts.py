"""Fewer starts: move a car's energy wherever that costs less than the starts that it saves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from daemon.planning.greedy import Energy
from daemon.planning.problem import Lane, Problem
from daemon.planning.timeline import EPSILON


def with_fewer_starts(problem: Problem, energies: Sequence[Energy]) -> list[Energy]:
    """Each car in turn, in the room that the others leave. Nothing moves past a checkpoint, so all stay met."""
    rooms_kw = [list(limit.room_kw) for limit in problem.limits]

    def book(car: int, energy: Energy, sign: int) -> None:
        low_kw = problem.lanes[car].car.min_kw
        for limit, room_kw in zip(problem.limits, rooms_kw, strict=True):
            for cell, kwh in energy.items():
                room_kw[cell] -= sign * limit.weights[car] * max(low_kw, kwh / problem.cells[cell].hours)

    for car, energy in enumerate(energies):
        book(car, energy, 1)
    calmer = []
    for car, energy in enumerate(energies):
        book(car, energy, -1)
        calmer.append(_Search(problem, problem.lanes[car], car, energy, rooms_kw).best())
        book(car, calmer[-1], 1)
    return calmer


@dataclass(slots=True)
class _Search:
    problem: Problem
    lane: Lane
    car: int
    energy: Energy
    rooms_kw: list[list[float]]
    most_bill: float = inf

    def best(self) -> Energy:
        energy = self.energy
        if self._starts(energy) > (0 if self.lane.car.charging else 1):
            size = abs(sum(self.problem.cells[cell].slot.price * kwh for cell, kwh in energy.items()))
            self.most_bill = self._bill(energy) + self.problem.start_budget * (size + 1e-6)
            room = self._room_kwh()
            for first, last in pairwise([0, *(point.cells for point in self.lane.checkpoints)]):
                energy = self._improve(energy, range(first, last), room)
        self.most_bill = inf
        return self._without_idle_runs(energy)

    def _room_kwh(self) -> list[float]:
        """By cell."""
        free, least_kw = self.lane.top_kw, self.lane.car.min_kw - 1e-9
        for limit, rooms in zip(self.problem.limits, self.rooms_kw, strict=True):
            if weight := limit.weights[self.car]:
                free = [
                    kw if kw * weight <= room + 1e-9 else room / weight for kw, room in zip(free, rooms, strict=False)
                ]
        kwh = [kw * cell.hours if kw >= least_kw else 0.0 for kw, cell in zip(free, self.problem.cells, strict=False)]
        for cell in self.lane.sun:
            kwh[cell] = 0.0
        for cell, has_kwh in self.energy.items():
            kwh[cell] = max(kwh[cell], has_kwh)
        return kwh

    def _starts(self, energy: Energy) -> int:
        cells, low_kw = self.problem.cells, self.lane.car.min_kw
        starts, reached = 0, self.problem.now if self.lane.car.charging else -1.0
        for index in sorted(energy):
            cell = cells[index]
            running = reached == cell.start
            starts += not running
            # Too little for the whole cell can join the run before it or the one after it, but not both.
            reached = -1.0 if running and energy[index] < low_kw * cell.hours - EPSILON else cell.end
        return starts

    def _bill(self, energy: Energy) -> float:
        price = self.lane.price
        return sum(price[cell] * kwh for cell, kwh in energy.items())

    def _cost(self, energy: Energy) -> float:
        bill = self._bill(energy)
        return inf if bill > self.most_bill else bill + self.problem.start_cost * self._starts(energy)

    def _improve(self, energy: Energy, span: range, room: list[float]) -> Energy:
        if not any(cell in span for cell in energy):
            return energy
        cost, gain = self._cost(energy), self.problem.start_cost * 1e-3
        block = self._one_block(energy, span, room)
        while True:
            before = cost
            for move in self._moves(energy, span, room):
                if move is not None and (moved_cost := self._cost(move)) < cost - gain:
                    energy, cost = move, moved_cost
            if cost == before:
                return block if block is not None and self._cost(block) < cost - gain else energy

    def _moves(self, energy: Energy, span: range, room: list[float]) -> Iterator[Energy | None]:
        runs = _runs([cell for cell in sorted(energy) if cell in span and cell not in self.lane.sun])
        for run in runs:
            rest = {cell: kwh for cell, kwh in energy.items() if cell not in run}
            yield self._grow(rest, sum(energy[cell] for cell in run), span, room)
        ends = [span.start, *(edge for run in runs for edge in (run.start, run.stop))]
        gaps = [range(start, stop) for start, stop in zip(ends[::2], ends[1::2], strict=False)]
        if not self._touches(energy, span.start):
            gaps = gaps[1:]
        low_kw, cells = self.lane.car.min_kw, self.problem.cells
        gaps += [range(c, c + 1) for run in runs for c in run[:-1] if energy[c] < low_kw * cells[c].hours - EPSILON]
        price = self.lane.price
        dearest = max(map(price.__getitem__, energy))
        for gap in gaps:
            if gap and min(room[gap.start : gap.stop]) > EPSILON:
                bridges = [{cell: room[cell] for cell in gap}]
                if low_kw:
                    bridges.append({cell: min(room[cell], low_kw * cells[cell].hours) for cell in gap})
                for bridge in bridges:
                    # It costs at least this much more than the energy that it replaces, and saves a start or two.
                    if sum((price[cell] - dearest) * kwh for cell, kwh in bridge.items()) < 2 * self.problem.start_cost:
                        yield self._bridge(energy, bridge, span)

    def _touches(self, energy: Energy, cell: int) -> bool:
        return cell - 1 in energy if cell else self.lane.car.charging

    def _grow(self, energy: Energy, kwh: float, span: range, room: list[float]) -> Energy | None:
        """Add energy in and next to the runs that there are, cheapest first."""
        near = {cell + step for cell in energy for step in (-1, 0, 1)} | ({0} if self.lane.car.charging else set())
        edges = {cell for cell in near if cell in span and room[cell] - energy.get(cell, 0.0) > EPSILON}
        while kwh > EPSILON:
            if not edges:
                return None
            _, cell = min((self.lane.price[cell], cell) for cell in edges)
            added = min(kwh, room[cell] - energy.get(cell, 0.0))
            energy[cell] = energy.get(cell, 0.0) + added
            kwh -= added
            edges.remove(cell)
            edges.update(n for n in (cell - 1, cell + 1) if n in span and n not in energy and room[n] > EPSILON)
        return energy

    def _bridge(self, energy: Energy, bridge: Energy, span: range) -> Energy | None:
        """Close a gap with energy from the ends of runs, dearest first."""
        bridge = {cell: amount for cell, amount in bridge.items() if amount > energy.get(cell, 0.0)}
        kwh = sum(amount - energy.get(cell, 0.0) for cell, amount in bridge.items())
        energy = energy | bridge

        def is_end(cell: int) -> bool:
            movable = cell in energy and cell in span and cell not in self.lane.sun
            return movable and not (cell + 1 in energy and self._touches(energy, cell))

        ends = set(filter(is_end, energy))
        while kwh > EPSILON:
            if not ends:
                return None
            _, cell = max((self.lane.price[cell], cell) for cell in ends)
            if energy[cell] > kwh + EPSILON:
                energy[cell] -= kwh
                break
            kwh -= energy.pop(cell)
            ends.remove(cell)
            ends.update(filter(is_end, (cell - 1, cell + 1)))
        return energy

    def _one_block(self, energy: Energy, span: range, room: list[float]) -> Energy | None:
        """The cheapest single run, which small moves may not reach."""
        kept = {cell: kwh for cell, kwh in energy.items() if cell not in span or cell in self.lane.sun}
        kwh = sum(energy.values()) - sum(kept.values())
        room = [0.0 if cell in kept else amount for cell, amount in enumerate(room)] if self.lane.sun else room
        blocks = (self._cheapest_window(order, kwh, room) for order in (span, span[::-1]))
        return min((kept | block for block in blocks if block), key=self._cost, default=None)

    def _cheapest_window(self, order: range, kwh: float, room: list[float]) -> Energy:
        price, window, best = self.lane.price, list[int](), (inf, 0, 0, 0.0)
        tail, held, cost = 0, 0.0, 0.0
        for cell in order:
            window.append(cell)
            if room[cell] <= EPSILON:
                tail, held, cost = len(window), 0.0, 0.0
                continue
            held, cost = held + room[cell], cost + room[cell] * price[cell]
            while tail < len(window) and held >= kwh - EPSILON:
                if (total := cost - (held - kwh) * price[cell]) < best[0] - 1e-9:
                    best = total, tail, len(window), held - kwh
                held, cost = held - room[window[tail]], cost - room[window[tail]] * price[window[tail]]
                tail += 1
        _, tail, head, excess = best
        block = {cell: room[cell] for cell in window[tail:head]}
        if block:
            block[window[head - 1]] -= max(0.0, excess)
        return {cell: amount for cell, amount in block.items() if amount > EPSILON}

    def _without_idle_runs(self, energy: Energy) -> Energy:
        """Drop the runs that no checkpoint needs, and whose bargain is smaller than a start."""
        for run in _runs(sorted(energy)) if self.lane.tiers else ():
            rest = {cell: kwh for cell, kwh in energy.items() if cell not in run}
            sums = [
                (point, sum(kwh for cell, kwh in rest.items() if cell < point.cells)) for point in self.lane.checkpoints
            ]
            if all(kwh >= point.kwh - EPSILON for point, kwh in sums) and not any(c in self.lane.sun for c in run):
                lost = self._worth(sum(energy.values())) - self._worth(sum(rest.values()))
                if self._cost(rest) + lost < self._cost(energy):
                    energy = rest
        return energy

    def _worth(self, kwh: float) -> float:
        levels = [0.0, *(min(kwh, tier.up_to_kwh) for tier in self.lane.tiers)]
        return sum(
            tier.worth * (high - low) for tier, (low, high) in zip(self.lane.tiers, pairwise(levels), strict=True)
        )


def _runs(cells: Sequence[int]) -> list[range]:
    runs: list[range] = []
    for cell in cells:
        start = runs.pop().start if runs and runs[-1].stop == cell else cell
        runs.append(range(start, cell + 1))
    return runs
