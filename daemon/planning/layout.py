"""From energy by cell to power by instant, joined up across cells wherever that is possible."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.planning.greedy import Energy
from daemon.planning.packing import Job, Packing, alone, holds, pack, trim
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


def lay_out(problem: Problem, energies: Sequence[Energy], proven: Mapping[int, Packing]) -> Layout:
    """`proven` holds arrangements for cells that are hard to fill."""
    layout = Layout([[] for _ in energies], {}, [])
    weights = [[limit.weights[car] for limit in problem.limits] for car in range(len(energies))]
    for index, cars in sorted(users_by_cell(energies).items()):
        cell = problem.cells[index]
        jobs = [_job(problem, car, index, energies[car], layout.blocks[car], weights[car], len(cars)) for car in cars]
        if len(jobs) == 1:
            packing = alone(jobs[0], cell.hours)
        else:
            jobs.sort(key=lambda job: not _is_running(problem, job.car, layout.blocks[job.car], cell.start))
            packing = pack(jobs, cell.hours, [limit.room_kw[index] for limit in problem.limits])
            if not holds(packing, jobs) and not holds(packing := trim(proven.get(index, packing), jobs), jobs):
                layout.overfull.append(index)
        layout.packings[index] = packing
        for car, pieces in packing.items():
            blocks = layout.blocks[car]
            for piece in pieces:
                start, end = _moment(cell, piece.start), _moment(cell, piece.end)
                if blocks and blocks[-1].cell == index and (blocks[-1].end, blocks[-1].kw) == (start, piece.kw):
                    start = blocks.pop().start
                if start < end:
                    blocks.append(Block(index, start, end, piece.kw))
    return layout


def _moment(cell: Cell, hours: float) -> float:
    """To the millisecond, so that rounding errors leave no gaps."""
    moment = round(cell.start + 3600 * hours, 3)
    return cell.end if moment > cell.end - 2e-3 else cell.start if moment < cell.start + 2e-3 else moment


def _is_running(problem: Problem, car: int, blocks: Sequence[Block], moment: float) -> bool:
    if blocks:
        return blocks[-1].end == moment
    return problem.lanes[car].car.charging and moment == problem.now


def _job(
    problem: Problem, car: int, index: int, energy: Energy, blocks: Sequence[Block], weights: list[float], users: int
) -> Job:
    lane, cell = problem.lanes[car], problem.cells[index]
    high_kw = lane.top_kw[index]
    low_kw, kwh = min(lane.car.min_kw, high_kw), min(energy[index], high_kw * cell.hours)
    running, goes_on = _is_running(problem, car, blocks, cell.start), index + 1 in energy
    wish_kw = high_kw
    if (running and goes_on) or (index in lane.sun and users > 1):
        wish_kw = max(low_kw, kwh / cell.hours)
    elif index in lane.sun:
        wish_kw = max(lane.sun[index].kw, kwh / cell.hours)
    return Job(car, kwh, low_kw, high_kw, weights, wish_kw, late=goes_on and not running)
