"""A linear programme that can grow between solves, and starts each from the last."""

from collections.abc import Sequence

import highspy
import numpy as np
from numpy.typing import ArrayLike, NDArray

Entries = list[tuple[int, float]]  # indexes with their coefficients
MOST_SECONDS = 20.0  # for all solves together


class Solver:
    """Minimises. Every column is at least zero."""

    def __init__(self) -> None:
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")  # it takes longer than the solve
        self._highs.setOptionValue("simplex_strategy", 0)  # primal after new columns or costs, else dual
        self._highs.setOptionValue("time_limit", MOST_SECONDS)
        self.costs: list[float] = []  # as the columns were made
        self._row_count = 0
        self._new_rows: list[tuple[float, float, Entries]] = []
        self._new_columns: list[tuple[float, Entries]] = []

    def row(self, lower: float, upper: float, entries: Entries | None = None) -> int:
        """`entries` may name only columns that have been through a solve."""
        self._new_rows.append((lower, upper, entries or []))
        self._row_count += 1
        return self._row_count - 1

    def column(self, cost: float, upper: float, entries: Entries) -> int:
        self.costs.append(cost)
        self._new_columns.append((upper, entries))
        return len(self.costs) - 1

    def set_upper(self, columns: Sequence[int], upper: float | NDArray[np.float64]) -> None:
        self._flush()
        zeros = np.zeros(len(columns))
        self._highs.changeColsBounds(len(columns), np.array(columns, dtype=np.int32), zeros, zeros + upper)

    def cap_row(self, row: int, upper: float) -> None:
        self._flush()
        self._highs.changeRowBounds(row, -highspy.kHighsInf, upper)

    def set_costs(self, costs: ArrayLike) -> None:
        self._flush()
        self._highs.changeColsCost(len(self.costs), np.arange(len(self.costs), dtype=np.int32), np.asarray(costs))

    def run(self) -> bool:
        self._flush()
        self._highs.run()
        if self._highs.getModelStatus() == highspy.HighsModelStatus.kUnknown:  # a warm start went astray
            self._highs.clearSolver()
            self._highs.run()
        return self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def values(self) -> NDArray[np.float64]:
        return np.asarray(self._highs.getSolution().col_value)

    def duals(self) -> list[float]:
        return list(self._highs.getSolution().row_dual)

    def _flush(self) -> None:
        if count := len(self._new_rows):
            lower, upper, entries = zip(*self._new_rows, strict=True)
            self._highs.addRows(count, np.array(lower), np.array(upper), *_sparse(entries))
        if count := len(self._new_columns):
            upper, entries = zip(*self._new_columns, strict=True)
            costs = np.array(self.costs[-count:])
            self._highs.addCols(count, costs, np.zeros(count), np.array(upper), *_sparse(entries))
        self._new_rows, self._new_columns = [], []


def _sparse(lines: Sequence[Entries]) -> tuple[int, NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
    starts = np.cumsum([0, *map(len, lines)], dtype=np.int32)
    indexes = np.array([index for line in lines for index, _ in line], dtype=np.int32)
    return len(indexes), starts[:-1], indexes, np.array([value for line in lines for _, value in line], dtype=float)
