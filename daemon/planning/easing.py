"""For a fleet too large to model exactly: ease a cell in which minimum powers get in each other's way.

What does not fit is a remainder below some car's minimum, beside cars at full power. So those are turned down a little,
which leaves room for the remainders to take turns. Where that does not help, as among plugs, the cell holds less.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.planning.greedy import Energy
from daemon.planning.packing import LOST_KWH, Packing, packed_kwh
from daemon.planning.problem import Lane, Problem

TURN_DOWNS = 2  # before a cell's room is cut
EXTRA_CUT = 0.25  # of a minimum power, more with each cut, so that they come to an end
PRESSED_SHARE = 0.75  # a car that needs more than this of all that it could take is never turned down


class Eased(NamedTuple):
    top_kw: dict[int, float]  # by car
    room_kw: dict[int, float]  # by limit


class Easing:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._tries: Counter[int] = Counter()
        self._flexible = [car for car, lane in enumerate(problem.lanes) if self._can_turn_down(lane)]

    def ease(self, cell: int, energies: Sequence[Energy], packing: Packing) -> Eased:
        lanes, hours = self._problem.lanes, self._problem.cells[cell].hours
        packed_kw = {car: packed_kwh(packing.get(car, ())) / hours for car, own in enumerate(energies) if cell in own}
        losers = [car for car, kw in packed_kw.items() if kw * hours < energies[car][cell] - LOST_KWH]
        low_kw = max(lanes[car].car.min_kw for car in losers)
        self._tries[cell] += 1
        if self._tries[cell] <= TURN_DOWNS and (top_kw := self._turned_down(cell, packed_kw, losers, low_kw)):
            return Eased(top_kw, {})
        self._tries[cell] = max(self._tries[cell], TURN_DOWNS + 1)
        extra_kw = EXTRA_CUT * low_kw * (self._tries[cell] - TURN_DOWNS - 1)
        loads_kw = self._loads_kw(packed_kw, losers)
        crowded = [n for n, kw in loads_kw.items() if kw + low_kw > self._problem.limits[n].room_kw[cell]]
        return Eased({}, {number: max(0.0, loads_kw[number] - extra_kw) for number in crowded or loads_kw})

    def _turned_down(
        self, cell: int, packed_kw: Mapping[int, float], losers: Sequence[int], low_kw: float
    ) -> dict[int, float]:
        lanes, limits = self._problem.lanes, self._problem.limits
        others_kw = {car: kw for car, kw in packed_kw.items() if car not in losers}
        lacking_kw = max(kw + low_kw - limits[n].room_kw[cell] for n, kw in self._loads_kw(others_kw, losers).items())
        slack_kw = sum(max(0.0, others_kw.get(car, 0.0) - lanes[car].car.min_kw) for car in self._flexible)
        if not 0 < lacking_kw <= slack_kw:
            return {}
        kept = 1 - lacking_kw / slack_kw
        powers_kw = {
            car: (lanes[car].car.min_kw, others_kw.get(car, lanes[car].top_kw[cell]))
            for car in self._flexible
            if cell < len(lanes[car].top_kw)
        }
        return {car: low + kept * (high - low) for car, (low, high) in powers_kw.items() if high > low}

    def _loads_kw(self, power_kw: Mapping[int, float], losers: Sequence[int]) -> dict[int, float]:
        """On each limit that a loser is under."""
        return {
            number: sum(limit.weights[car] * kw for car, kw in power_kw.items())
            for number, limit in enumerate(self._problem.limits)
            if any(limit.weights[car] for car in losers)
        }

    def _can_turn_down(self, lane: Lane) -> bool:
        most_kwh = [kw * cell.hours for kw, cell in zip(lane.top_kw, self._problem.cells, strict=False)]
        deadlines = (point for point in lane.checkpoints if point.firm)
        return all(point.kwh <= PRESSED_SHARE * sum(most_kwh[: point.cells]) for point in deadlines)
