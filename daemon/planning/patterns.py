"""The exact model of a cell in which minimum powers get in each other's way.

A pattern is a set of powers that can flow at once. The cell's time is shared among patterns, and a car takes no more
than they give it. There are too many to list, so the solver's dual prices say which one to add next.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from daemon.planning.packing import Pattern, free_kw, rooms_after
from daemon.planning.problem import Problem
from daemon.planning.solver import Solver

SEARCH_STEPS = 40


@dataclass(slots=True)
class _Car:
    number: int
    row: int
    low_kw: float
    high_kw: float
    weights: list[float]
    burden: float = field(init=False)

    def __post_init__(self) -> None:
        self.burden = sum(self.weights) or 1e-9


class PatternCell:
    def __init__(self, solver: Solver, problem: Problem, cell: int, columns_by_car: Mapping[int, list[int]]) -> None:
        self._solver = solver
        self._rooms_kw = [limit.room_kw[cell] for limit in problem.limits]
        self._time_row = solver.row(-inf, problem.cells[cell].hours)
        self._cars = {}
        for car, columns in columns_by_car.items():
            lane, row = problem.lanes[car], solver.row(-inf, 0.0, [(column, 1.0) for column in columns])
            weights = [limit.weights[car] for limit in problem.limits]
            self._cars[car] = _Car(car, row, min(lane.car.min_kw, lane.top_kw[cell]), lane.top_kw[cell], weights)
        self._patterns: dict[int, Pattern] = {}
        self._searched: list[float] = []
        self._seed()

    def used(self, values: Sequence[float]) -> list[tuple[float, Pattern]]:
        """Hours for each pattern."""
        return [(values[column], pattern) for column, pattern in self._patterns.items() if values[column] > 1e-9]

    def improve(self, duals: Sequence[float], tolerance: float) -> bool:
        """Add a pattern that gains more than `tolerance` for each kW, if one can be found."""
        prices = [-duals[self._time_row], *(-duals[car.row] for car in self._cars.values())]
        if prices == self._searched:
            return False
        self._searched = prices
        worth = dict(zip(self._cars, prices[1:], strict=True))
        wanted = [car for car in self._cars.values() if worth[car.number] > tolerance]
        wanted.sort(key=lambda car: -worth[car.number] / car.burden)
        enough = tolerance * min(self._rooms_kw)
        best, best_worth = None, prices[0] + enough
        branches: list[tuple[list[_Car], list[_Car]]] = [(wanted, [])]
        for _ in range(SEARCH_STEPS):
            if not branches:
                break
            cars, forced = branches.pop()
            powers = self._fill(cars, forced, skipping=False)
            if (total := sum(worth[car] * kw for car, kw in powers.items())) <= best_worth:
                continue
            starved = next((car for car in cars if 0 < powers.get(car.number, 0) < car.low_kw - 1e-9), None)
            if starved is None:
                best, best_worth = powers, total + enough
            else:
                branches += [([car for car in cars if car is not starved], forced), (cars, [*forced, starved])]
        return best is not None and self._add(best)

    def _seed(self) -> None:
        """Each car with its fill of the others, and each at its least beside them."""
        cars = list(self._cars.values())
        for first, car in enumerate(cars):
            turn = cars[first:] + cars[:first]
            self._add(self._fill(turn, [], skipping=True))
            self._add(self._fill([*turn[1:], car], [car], skipping=True))

    def _fill(self, cars: Sequence[_Car], forced: Sequence[_Car], *, skipping: bool) -> Pattern:
        """The forced cars' minimum, then all that is free in order. Empty if the forced ones do not fit."""
        powers, rooms_kw = {}, self._rooms_kw
        for car in forced:
            powers[car.number], rooms_kw = car.low_kw, rooms_after(rooms_kw, car.weights, car.low_kw)
        if min(rooms_kw) < -1e-9:
            return {}
        for car in cars:
            has_kw = powers.get(car.number, 0.0)
            more_kw = free_kw(rooms_kw, car.weights, car.high_kw - has_kw)
            if more_kw > 1e-9 and not (skipping and has_kw + more_kw < car.low_kw - 1e-9):
                powers[car.number], rooms_kw = has_kw + more_kw, rooms_after(rooms_kw, car.weights, more_kw)
        return {car: kw for car, kw in powers.items() if kw > 0}

    def _add(self, pattern: Pattern) -> bool:
        if not pattern or pattern in self._patterns.values():
            return False
        entries = [(self._time_row, 1.0), *((self._cars[car].row, -kw) for car, kw in pattern.items())]
        self._patterns[self._solver.column(0.0, inf, entries)] = pattern
        return True
