"""From energy by cell to power by instant, joined up across cells wherever that is possible."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.planning.greedy import Energy
from daemon.planning.packing import Job, Packing, Piece, alone, holds, pack, trim
from daemon.planning.problem import Problem
from daemon.planning.timeline import Block, Cell


class Layout(NamedTuple):
    blocks: list[list[Block]]  # by car, in order
    packings: dict[int, Packing]  # by cell
    overfull: list[int]  # the cells whose energy did not fit


def users_by_cell(energies: Sequence[Energy]) -> dict[int, list[int]]:
    users: dict[int, list[int]] = {}
    for car, energy in enumerate(energies):
        for cell in energy:
            users.setdefault(cell, []).append(car)
    return users


class Arranger:
    """A repair changes few cells, so it remembers how it packed each."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._weights = [tuple(limit.weights[car] for limit in problem.limits) for car in range(len(problem.lanes))]
        self._packed: dict[tuple[int, tuple[Job, ...]], tuple[Packing, bool]] = {}

    def lay_out(self, energies: Sequence[Energy], proven: Mapping[int, Packing]) -> Layout:
        """`proven` holds arrangements for cells that are hard to fill."""
        problem, layout = self._problem, Layout([[] for _ in energies], {}, [])
        for index, cars in sorted(users_by_cell(energies).items()):
            cell = problem.cells[index]
            running = {car: _is_running(problem, car, layout.blocks[car], cell.start) for car in cars}
            cars.sort(key=running.__getitem__, reverse=True)
            jobs = tuple(self._job(car, index, energies[car], running[car], len(cars)) for car in cars)
            packing, fits = self._pack(index, jobs)
            if not fits and not holds(packing := trim(proven.get(index, packing), jobs), jobs):
                layout.overfull.append(index)
            layout.packings[index] = packing
            for car, pieces in packing.items():
                _extend(layout.blocks[car], index, cell, pieces)
        return layout

    def _pack(self, index: int, jobs: tuple[Job, ...]) -> tuple[Packing, bool]:
        hours = self._problem.cells[index].hours
        if len(jobs) == 1:
            return alone(jobs[0], hours), True
        if (known := self._packed.get((index, jobs))) is None:
            packing = pack(jobs, hours, [limit.room_kw[index] for limit in self._problem.limits])
            known = self._packed[index, jobs] = packing, holds(packing, jobs)
        return known

    def _job(self, car: int, index: int, energy: Energy, running: bool, users: int) -> Job:
        lane, hours = self._problem.lanes[car], self._problem.cells[index].hours
        high_kw, goes_on = lane.top_kw[index], index + 1 in energy
        low_kw, kwh = min(lane.car.min_kw, high_kw), min(round(energy[index], 12), high_kw * hours)
        wish_kw = high_kw
        if (running and goes_on) or (index in lane.sun and users > 1):
            wish_kw = max(low_kw, kwh / hours)
        elif index in lane.sun:
            wish_kw = max(lane.sun[index].kw, kwh / hours)
        return Job(car, kwh, low_kw, high_kw, self._weights[car], wish_kw, late=goes_on and not running)


def _extend(blocks: list[Block], index: int, cell: Cell, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        start, end = _moment(cell, piece.start), _moment(cell, piece.end)
        if blocks and blocks[-1].cell == index and (blocks[-1].end, blocks[-1].kw) == (start, piece.kw):
            start = blocks.pop().start
        if start < end:
            blocks.append(Block(index, start, end, piece.kw))


def _moment(cell: Cell, hours: float) -> float:
    """To the millisecond, so that rounding errors leave no gaps."""
    moment = round(cell.start + 3600 * hours, 3)
    return cell.end if moment > cell.end - 2e-3 else cell.start if moment < cell.start + 2e-3 else moment


def _is_running(problem: Problem, car: int, blocks: Sequence[Block], moment: float) -> bool:
    if blocks:
        return blocks[-1].end == moment
    return problem.lanes[car].car.charging and moment == problem.now
