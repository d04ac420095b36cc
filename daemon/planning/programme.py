"""The linear programme for cars that compete for a supply. Importing this loads HiGHS and numpy."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from math import inf

import numpy as np

from daemon.domain.errors import NightwattError
from daemon.planning.easing import Eased
from daemon.planning.greedy import Energy, offers_of
from daemon.planning.model import PeakFee
from daemon.planning.packing import Packing, in_sequence
from daemon.planning.patterns import PatternCell
from daemon.planning.problem import NUDGE, Lane, Problem
from daemon.planning.shortfall import Deadline, Shortfalls
from daemon.planning.solver import Solver
from daemon.planning.timeline import EPSILON

SCALE = 1000.0  # the highest price, in the solver's units; its tolerances are absolute
WISH_COST = 4 * NUDGE * SCALE  # per kWh that is late for the margin
TIE_COST = 0.02  # the most that the preference for early hours adds to a price
COST_TOLERANCE, SHORTFALL_TOLERANCE = 1.0, 1e-3  # per kW; a pattern that gains less is not worth another round
MAX_ROUNDS = 30


class Programme:
    """Columns are kWh by car and cell. Each car has a row per checkpoint that carries its balance on to the next."""

    def __init__(self, problem: Problem, peak_fee: PeakFee | None = None) -> None:
        self._problem = problem
        self._unit = SCALE / problem.price_scale
        self._solver = Solver()
        self._deadlines: list[Deadline] = []
        self._shortfalls: Shortfalls | None = None
        self._owners: list[tuple[int, int]] = []  # car and cell of the leading columns
        self._uppers: list[float] = []  # of the same columns
        self._limit_rows_by_cell: list[dict[int, int]] = []
        self._exact: dict[int, PatternCell] = {}
        self._build(peak_fee)

    def solve(self) -> list[Energy]:
        if not self._solver.costs:
            return []
        if not self._solver.run() and self._deadlines:
            self._shortfalls = self._shortfalls or Shortfalls(self._solver, self._deadlines)
            self._shortfalls.allow_the_least(lambda: self._optimise(SHORTFALL_TOLERANCE))
        self._optimise(COST_TOLERANCE)
        values = self._solver.values()[: len(self._owners)]
        energies: list[Energy] = [{} for _ in self._problem.lanes]
        used = np.flatnonzero(values > 10 * EPSILON)
        for column, kwh in zip(used.tolist(), values[used].tolist(), strict=True):
            car, cell = self._owners[column]
            energies[car][cell] = energies[car].get(cell, 0.0) + kwh
        return energies

    def make_exact(self, cells: Collection[int]) -> None:
        """From now on, give these cells only energy that can flow at powers that the cars accept."""
        columns = self._columns_in([cell for cell in cells if cell not in self._exact])
        if not columns:
            raise NightwattError("The solver's plan does not fit under the limits.", code="planner_failed")
        for cell, by_car in columns.items():
            self._exact[cell] = PatternCell(self._solver, self._problem, cell, by_car)

    def tighten(self, eased: Mapping[int, Eased]) -> None:
        changed = []
        for cell, by_car in self._columns_in(eased).items():
            hours = self._problem.cells[cell].hours
            for car, top_kw in eased[cell].top_kw.items():
                left_kwh = top_kw * hours
                for column in reversed(by_car.get(car, ())):  # the sun's comes last, and is the one to keep
                    self._uppers[column] = min(self._uppers[column], left_kwh)
                    left_kwh -= self._uppers[column]
                    changed.append(column)
            for limit, room_kw in eased[cell].room_kw.items():
                if (row := self._limit_rows_by_cell[limit].get(cell)) is not None:
                    self._solver.cap_row(row, room_kw * hours)
        if self._shortfalls:
            self._shortfalls.allow_more(WISH_COST * max(len(lane.checkpoints) for lane in self._problem.lanes))
        changed.sort()
        self._solver.set_upper(changed, np.array([self._uppers[column] for column in changed]))

    def packings(self) -> dict[int, Packing]:
        """For the exact cells, an arrangement that holds the last solution."""
        values = self._solver.values().tolist() if self._exact else []
        return {cell: in_sequence(exact.used(values)) for cell, exact in self._exact.items()}

    def _columns_in(self, cells: Collection[int]) -> dict[int, dict[int, list[int]]]:
        """By cell and car."""
        columns: dict[int, dict[int, list[int]]] = {cell: {} for cell in cells}
        for column, (car, cell) in enumerate(self._owners):
            if cell in columns:
                columns[cell].setdefault(car, []).append(column)
        return columns

    def _optimise(self, tolerance: float) -> None:
        for rounds_left in reversed(range(MAX_ROUNDS)):
            if not self._solver.run():
                raise NightwattError("The solver found no plan.", code="planner_failed")
            duals = self._solver.duals() if self._exact else []
            if not rounds_left or not sum(exact.improve(duals, tolerance) for exact in self._exact.values()):
                return

    def _build(self, peak_fee: PeakFee | None) -> None:
        cells, lanes = self._problem.cells, self._problem.lanes
        shared = [self._limit_rows(limit.weights, limit.room_kw) for limit in self._problem.limits]
        self._limit_rows_by_cell = [rows for _, rows in shared]
        if peak_fee:
            rooms = [max(0.0, peak_fee.paid_kw - cell.house_kw + cell.solar_kw) for cell in cells]
            shared.append(self._limit_rows([1.0] * len(lanes), rooms))
        sunny = sorted({cell for lane in lanes for cell in lane.sun})
        sun_rows = {cell: self._solver.row(-inf, cells[cell].surplus_kw * cells[cell].hours) for cell in sunny}
        balances = [self._balance_rows(lane) for lane in lanes]
        # Distinct slopes in time make the cars take turns, each in one piece: whoever is charging goes first.
        turns = sorted(range(len(lanes)), key=lambda car: (not lanes[car].car.charging, len(lanes[car].top_kw), car))
        for turn, car in enumerate(turns):
            slope = TIE_COST * (len(lanes) - turn) / len(lanes) / max(1, len(cells))
            self._offer_columns(car, slope, balances[car], shared, sun_rows)
        for lane, rows in zip(lanes, balances, strict=True):
            self._balance_columns(lane, rows)
        if peak_fee:
            entries = [(row, -cells[cell].hours) for cell, row in shared[-1][1].items()]
            self._solver.column(peak_fee.price_per_kw * self._unit, inf, entries)

    def _limit_rows(self, weights: list[float], room_kw: list[float]) -> tuple[list[float], dict[int, int]]:
        demand_kw = np.zeros(len(room_kw))
        for lane, weight in zip(self._problem.lanes, weights, strict=True):
            demand_kw[: len(lane.top_kw)] += weight * np.asarray(lane.top_kw)
        tight, cells = np.flatnonzero(demand_kw > room_kw).tolist(), self._problem.cells
        return weights, {cell: self._solver.row(-inf, room_kw[cell] * cells[cell].hours) for cell in tight}

    def _balance_rows(self, lane: Lane) -> list[int]:
        levels = [0.0, *(point.kwh for point in lane.checkpoints)]
        return [self._solver.row(kwh - earlier, kwh - earlier) for earlier, kwh in pairwise(levels)]

    def _offer_columns(
        self,
        car: int,
        slope: float,
        balance_rows: list[int],
        shared: Sequence[tuple[list[float], dict[int, int]]],
        sun_rows: dict[int, int],
    ) -> None:
        lane = self._problem.lanes[car]
        balance: list[int] = []
        for point, row in zip(lane.checkpoints, balance_rows, strict=True):
            balance += [row] * (point.cells - len(balance))
        mine = [(weights[car], rows) for weights, rows in shared if weights[car]]
        for price, cell, kwh, sun_share in offers_of(lane, self._problem.cells):
            entries = [(balance[cell], 1.0)]
            for weight, rows in mine:
                if cell in rows:
                    entries.append((rows[cell], weight))
            if sun_share:
                entries.append((sun_rows[cell], sun_share))
            self._solver.column(price * self._unit + slope * cell, kwh, entries)
            self._owners.append((car, cell))
            self._uppers.append(kwh)

    def _balance_columns(self, lane: Lane, rows: list[int]) -> None:
        for point, row, following in zip(lane.checkpoints, rows, rows[1:], strict=False):
            behind = [(row, 1.0), (following, -1.0)]
            column = self._solver.column(0.0 if point.firm else WISH_COST, 0.0 if point.firm else inf, behind)
            self._solver.column(0.0, point.most_kwh - point.kwh, [(row, -1.0), (following, 1.0)])
            if point.firm:
                self._deadlines.append(Deadline(column, behind, point.kwh, lane.car.priority))
        level = lane.checkpoints[-1].kwh
        self._solver.column(max((tier.worth for tier in lane.tiers), default=0.0) * self._unit, inf, [(rows[-1], 1.0)])
        for tier in lane.tiers:
            if tier.up_to_kwh > level:
                self._solver.column(-tier.worth * self._unit, tier.up_to_kwh - level, [(rows[-1], -1.0)])
                level = tier.up_to_kwh
