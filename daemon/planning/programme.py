"""The linear programme for cars that compete for a supply. Only this module loads HiGHS and numpy."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

import highspy
import numpy as np

from daemon.domain.errors import NightwattError
from daemon.planning.greedy import Energy, offers_of
from daemon.planning.model import PeakFee
from daemon.planning.problem import NUDGE, Lane, Problem
from daemon.planning.timeline import EPSILON

SCALE = 1000.0  # the highest price, in the solver's units; its tolerances are absolute
WISH_COST = 4 * NUDGE * SCALE  # per kWh that is late for the margin
TIE_COST = 0.02  # the most that the preference for early hours adds to a price
PRIORITY_STEP, PRIORITY_RANGE = 8.0, 1e5
FAIR_PIECES, FAIR_ROUNDS = 12, 4

Entries = list[tuple[int, float]]


class _Deadline(NamedTuple):
    column: int  # the shortfall
    entries: Entries
    kwh: float
    priority: int


class Programme:
    """Columns are kWh by car and cell. Each car has a row per checkpoint that carries its balance on to the next."""

    def __init__(self, problem: Problem, peak_fee: PeakFee | None = None) -> None:
        self._problem = problem
        self._unit = SCALE / problem.price_scale
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.silent()
        for option, value in (("presolve", "off"), ("threads", 1), ("time_limit", 60.0)):
            self._highs.setOptionValue(option, value)
        self._costs: list[float] = []
        self._new_rows: list[tuple[float, float]] = []
        self._new_columns: list[tuple[float, Entries]] = []
        self._row_count = 0
        self._deadlines: list[_Deadline] = []
        self._fair_columns: list[int] = []
        self._owners: list[tuple[int, int]] = []  # car and cell of the leading columns
        self._columns: dict[tuple[int, int], list[tuple[int, float]]] = {}  # with their kWh, cheapest first
        self._build(peak_fee)

    def solve(self) -> list[Energy]:
        if not self._run():
            self._share_shortfall()
            self._run_or_fail()
        values = np.asarray(self._highs.getSolution().col_value)[: len(self._owners)]
        energies: list[Energy] = [{} for _ in self._problem.lanes]
        used = np.flatnonzero(values > 10 * EPSILON)
        for column, kwh in zip(used.tolist(), values[used].tolist(), strict=True):
            car, cell = self._owners[column]
            energies[car][cell] = energies[car].get(cell, 0.0) + kwh
        return energies

    def hold_to(self, cell: int, kwh_by_car: dict[int, float]) -> None:
        """Let no car take more in this cell than is known to fit."""
        for car in range(len(self._problem.lanes)):
            left = kwh_by_car.get(car, 0.0)
            for column, kwh in self._columns.get((car, cell), ()):
                self._highs.changeColBounds(column, 0.0, min(kwh, left))
                left = max(0.0, left - kwh)

    def _build(self, peak_fee: PeakFee | None) -> None:
        cells, lanes = self._problem.cells, self._problem.lanes
        shared = [self._limit_rows(limit.weights, limit.room_kw) for limit in self._problem.limits]
        if peak_fee:
            rooms = [max(0.0, peak_fee.paid_kw - cell.house_kw + cell.solar_kw) for cell in cells]
            shared.append(self._limit_rows([1.0] * len(lanes), rooms))
        sunny = sorted({cell for lane in lanes for cell in lane.sun})
        sun_rows = {cell: self._row(-inf, cells[cell].surplus_kw * cells[cell].hours) for cell in sunny}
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
            self._column(peak_fee.price_per_kw * self._unit, inf, entries)
        self._flush()

    def _limit_rows(self, weights: list[float], room_kw: list[float]) -> tuple[list[float], dict[int, int]]:
        demand_kw = np.zeros(len(room_kw))
        for lane, weight in zip(self._problem.lanes, weights, strict=True):
            demand_kw[: len(lane.top_kw)] += weight * np.asarray(lane.top_kw)
        tight = np.flatnonzero(demand_kw > room_kw).tolist()
        return weights, {cell: self._row(-inf, room_kw[cell] * self._problem.cells[cell].hours) for cell in tight}

    def _balance_rows(self, lane: Lane) -> list[int]:
        levels = [0.0, *(point.kwh for point in lane.checkpoints)]
        return [self._row(kwh - earlier, kwh - earlier) for earlier, kwh in pairwise(levels)]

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
        for price, cell, kwh, sun_share in reversed(offers_of(lane, self._problem.cells)):
            entries = [(balance[cell], 1.0)]
            for weight, rows in mine:
                if cell in rows:
                    entries.append((rows[cell], weight))
            if sun_share:
                entries.append((sun_rows[cell], sun_share))
            column = self._column(price * self._unit + slope * cell, kwh, entries)
            self._owners.append((car, cell))
            self._columns.setdefault((car, cell), []).append((column, kwh))

    def _balance_columns(self, lane: Lane, rows: list[int]) -> None:
        for point, row, following in zip(lane.checkpoints, rows, rows[1:], strict=False):
            behind = [(row, 1.0), (following, -1.0)]
            column = self._column(0.0 if point.firm else WISH_COST, 0.0 if point.firm else inf, behind)
            self._column(0.0, point.most_kwh - point.kwh, [(row, -1.0), (following, 1.0)])
            if point.firm:
                self._deadlines.append(_Deadline(column, behind, point.kwh, lane.car.priority))
        level = lane.checkpoints[-1].kwh
        self._column(max((tier.worth for tier in lane.tiers), default=0.0) * self._unit, inf, [(rows[-1], 1.0)])
        for tier in lane.tiers:
            if tier.up_to_kwh > level:
                self._column(-tier.worth * self._unit, tier.up_to_kwh - level, [(rows[-1], -1.0)])
                level = tier.up_to_kwh

    def _share_shortfall(self) -> None:
        """Find the least shortfall, by priority and then by equal shares of the need, and allow just that.

        A shortfall costs more the larger its share. The pieces of that curve close in on the answer round by round.
        """
        if not self._fair_columns:
            self._fair_columns = [self._column(0, 0, d.entries) for d in self._deadlines for _ in range(FAIR_PIECES)]
            self._flush()
        pieces = np.array(self._fair_columns, dtype=np.int32)
        shortfalls = np.array([deadline.column for deadline in self._deadlines], dtype=np.int32)
        everything = np.arange(len(self._costs), dtype=np.int32)
        needs = np.array([[deadline.kwh] for deadline in self._deadlines])
        levels, ranks = np.unique([deadline.priority for deadline in self._deadlines], return_inverse=True)
        weights = min(PRIORITY_STEP, PRIORITY_RANGE ** (1 / len(levels))) ** ranks[:, None]
        self._bound(shortfalls, np.zeros(len(shortfalls)))
        shares, reach = np.full_like(needs, 0.5), 0.5
        for _ in range(FAIR_ROUNDS):
            edges = np.clip(shares + np.linspace(-reach, reach, FAIR_PIECES - 1), 0, 1)
            edges = np.hstack([np.zeros_like(needs), edges, np.ones_like(needs)])
            costs = np.zeros(len(everything))
            costs[pieces] = (weights * (10 + (edges[:, 1:] + edges[:, :-1]) / 2)).ravel()
            self._highs.changeColsCost(len(everything), everything, costs)
            self._bound(pieces, (np.diff(edges) * needs).ravel())
            self._run_or_fail()
            short = np.asarray(self._highs.getSolution().col_value)[pieces].reshape(-1, FAIR_PIECES).sum(axis=1)
            shares, reach = short[:, None] / needs, reach / 5
        self._bound(pieces, np.zeros(len(pieces)))
        self._bound(shortfalls, np.where(short > 0, short + EPSILON, 0.0))
        self._highs.changeColsCost(len(everything), everything, np.array(self._costs))

    def _bound(self, columns: np.ndarray, upper: np.ndarray) -> None:
        self._highs.changeColsBounds(len(columns), columns, np.zeros(len(columns)), upper)

    def _run(self) -> bool:
        self._highs.run()
        return bool(self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def _run_or_fail(self) -> None:
        if not self._run():
            status = self._highs.modelStatusToString(self._highs.getModelStatus())
            raise NightwattError(f"The solver found no plan ({status}).", code="planner_failed")

    def _row(self, lower: float, upper: float) -> int:
        self._new_rows.append((lower, upper))
        self._row_count += 1
        return self._row_count - 1

    def _column(self, cost: float, upper: float, entries: Entries) -> int:
        self._costs.append(cost)
        self._new_columns.append((upper, entries))
        return len(self._costs) - 1

    def _flush(self) -> None:
        if self._new_rows:
            lower, upper = np.array(self._new_rows).T
            none = np.zeros(0, dtype=np.int32)
            self._highs.addRows(len(lower), lower, upper, 0, none, none, np.zeros(0))
        if count := len(self._new_columns):
            uppers, entries = zip(*self._new_columns, strict=True)
            starts = np.cumsum([0, *map(len, entries)], dtype=np.int32)
            rows = np.array([row for column in entries for row, _ in column], dtype=np.int32)
            values = np.array([value for column in entries for _, value in column])
            costs = np.array(self._costs[-count:])
            self._highs.addCols(count, costs, np.zeros(count), np.array(uppers), len(rows), starts[:-1], rows, values)
        self._new_rows, self._new_columns = [], []
