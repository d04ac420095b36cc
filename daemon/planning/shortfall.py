"""Who goes short when not everything fits: the lowest priority first, and equals by the same share of their need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from daemon.planning.solver import Entries, Solver
from daemon.planning.timeline import EPSILON

PRIORITY_STEP, PRIORITY_RANGE = 8.0, 1e5
PIECES, ROUNDS = 12, 4
MANY_DEADLINES = 40  # beyond this one round must do, and shares are equal to within a tenth
KWH_COST = 10.0  # of a kWh that is short, plus its share; so that fairness never wastes energy


class Deadline(NamedTuple):
    column: int  # the shortfall that is allowed
    entries: Entries
    kwh: float
    priority: int


class Shortfalls:
    """A shortfall costs more the larger its share. The pieces of that curve close in on the answer round by round."""

    def __init__(self, solver: Solver, deadlines: Sequence[Deadline]) -> None:
        self._solver = solver
        self._allowed = [deadline.column for deadline in deadlines]
        self._pieces = [solver.column(0.0, 0.0, deadline.entries) for deadline in deadlines for _ in range(PIECES)]
        self._needs = np.array([[deadline.kwh] for deadline in deadlines])
        levels, ranks = np.unique([deadline.priority for deadline in deadlines], return_inverse=True)
        self._ranks = ranks[:, None]
        self._weights = min(PRIORITY_STEP, PRIORITY_RANGE ** (1 / len(levels))) ** self._ranks

    def allow_the_least(self, optimise: Callable[[], None]) -> None:
        solver, needs = self._solver, self._needs
        solver.set_upper(self._allowed, 0.0)
        shares, reach = np.full_like(needs, 0.5), 0.5
        for _ in range(ROUNDS if len(needs) <= MANY_DEADLINES else 1):
            edges = np.clip(shares + np.linspace(-reach, reach, PIECES - 1), 0, 1)
            edges = np.hstack([np.zeros_like(needs), edges, np.ones_like(needs)])
            costs = np.zeros(len(solver.costs))
            costs[self._pieces] = (self._weights * (KWH_COST + (edges[:, 1:] + edges[:, :-1]) / 2)).ravel()
            solver.set_costs(costs)
            solver.set_upper(self._pieces, (np.diff(edges) * needs).ravel())
            optimise()
            short_kwh = solver.values()[self._pieces].reshape(-1, PIECES).sum(axis=1)
            shares, reach = short_kwh[:, None] / needs, reach / 5
            if short_kwh.max() < EPSILON:
                break
        solver.set_upper(self._pieces, 0.0)
        solver.set_upper(self._allowed, np.where(short_kwh > 0, short_kwh + EPSILON, 0.0))
        solver.set_costs(solver.costs)

    def allow_more(self, kwh_cost: float) -> None:
        """Let shortfalls grow, at a price that no saving repays. That is far quicker than sharing them out anew."""
        steps = np.arange(PIECES)
        costs = np.array(self._solver.costs)
        costs[self._pieces] = (kwh_cost * (1 + self._ranks + steps / PIECES)).ravel()
        self._solver.set_costs(costs)
        self._solver.set_upper(self._pieces, (self._needs * 0.01 * 1.5**steps).ravel())
