"""The cheapest plan that meets every deadline. Pure, and safe to call from any thread."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from daemon.domain.errors import NightwattError
from daemon.planning.easing import Easing
from daemon.planning.greedy import Energy, cheapest_first
from daemon.planning.layout import Arranger, Layout, users_by_cell
from daemon.planning.model import Plan, PlanRequest
from daemon.planning.problem import Problem, build_problem
from daemon.planning.runs import assemble, moment_of
from daemon.planning.starts import with_fewer_starts
from daemon.planning.timeline import EPSILON, Block
from daemon.planning.verify import faults
from daemon.planning.worth import Tier, Valuation, spare_tiers
lazy from daemon.planning.programme import Programme  # HiGHS and numpy cost 30 MiB that most homes never need

PEAK_STEPS = (1.0, 1.15, 1.4, 2.0)
MOST_EXACT_CARS = 20  # with 30, the exact model can take seconds
MAX_REPAIRS = 100
SAME_KWH = 0.01


def plan(request: PlanRequest, *, valuation: Valuation = spare_tiers) -> Plan:
    """`valuation` says what energy above the need is worth. Benchmarks compare others with the default."""
    tiers = [valuation(car, request) for car in request.cars]
    result = _plan_within(request, tiers, None)
    for peak_kw in _peaks_to_try(request, tiers):
        # A lower peak never justifies a shortfall, and cars that cannot turn down may need more than was reckoned.
        flatter = _plan_within(request, tiers, peak_kw)
        if _is_no_shorter(flatter, result):
            result = flatter
            break
    if fault := next(faults(request, result), None):
        raise NightwattError(f"The plan failed its check: {fault}.", code="planner_failed")
    return result


def _plan_within(request: PlanRequest, tiers: Sequence[list[Tier]], peak_kw: float | None) -> Plan:
    result = _plan_with_knees(request, tiers, peak_kw, _knees_passed(request))
    knee_ahead = any(car.taper and car.taper.after_kwh > 0 for car in request.cars)
    if knee_ahead and (short_kwh := sum(car.short_kwh for car in result.cars)):
        # A knee that was placed late leaves too little time for the tail. Slowly from the start may then do better.
        knees = {car.name: request.now.timestamp() for car in request.cars if car.taper}
        slow = _plan_with_knees(request, tiers, peak_kw, knees)
        if _is_no_shorter(slow, result) and sum(car.short_kwh for car in slow.cars) < short_kwh - SAME_KWH:
            return slow
    return result


def _is_no_shorter(new: Plan, old: Plan) -> bool:
    return all(a.short_kwh <= b.short_kwh + SAME_KWH for a, b in zip(new.cars, old.cars, strict=True))


def _plan_with_knees(
    request: PlanRequest, tiers: Sequence[list[Tier]], peak_kw: float | None, knees: Mapping[str, float]
) -> Plan:
    """A first pass finds when each car will begin to taper; a second frees the power that it then leaves."""
    while True:
        problem = build_problem(request, tiers, knees, peak_kw)
        blocks = _solve(problem)
        found = {
            car.name: moment_of(own, car.taper.after_kwh)
            for car, own in zip(request.cars, blocks, strict=True)
            if car.taper and car.name not in knees and car.taper.after_kwh < sum(block.kwh for block in own) - 1e-3
        }
        if not found:
            return assemble(request, problem.cells, blocks)
        knees = {**knees, **found}


def _knees_passed(request: PlanRequest) -> Mapping[str, float]:
    return {car.name: request.now.timestamp() for car in request.cars if car.taper and car.taper.after_kwh <= 0}


def _solve(problem: Problem) -> list[list[Block]]:
    arranger = Arranger(problem)
    energies = [cheapest_first(lane, problem.cells) for lane in problem.lanes]
    if _in_conflict(problem, energies) or (layout := arranger.lay_out(energies, {})).overfull:
        energies, layout = _share(problem, arranger)
    calmer = with_fewer_starts(problem, energies)
    if calmer != energies and not (calmer_layout := arranger.lay_out(calmer, layout.packings)).overfull:
        return calmer_layout.blocks
    return layout.blocks


def _share(problem: Problem, arranger: Arranger) -> tuple[list[Energy], Layout]:
    programme = Programme(problem)
    easing = Easing(problem) if len(problem.lanes) > MOST_EXACT_CARS else None
    for _ in range(MAX_REPAIRS):
        energies = programme.solve()
        layout = arranger.lay_out(energies, programme.packings())
        if not layout.overfull:
            break
        if easing:
            programme.tighten({cell: easing.ease(cell, energies, layout.packings[cell]) for cell in layout.overfull})
        else:
            programme.make_exact(layout.overfull)
    return energies, layout


def _in_conflict(problem: Problem, energies: Sequence[Energy]) -> bool:
    for index, cars in users_by_cell(energies).items():
        if len(cars) > 1:
            hours = problem.cells[index].hours
            if any(index in problem.lanes[car].sun for car in cars):
                return True
            for weights, room_kw in problem.limits:
                if sum(weights[car] * energies[car][index] for car in cars) > room_kw[index] * hours + EPSILON:
                    return True
    return False


def _peaks_to_try(request: PlanRequest, tiers: Sequence[list[Tier]]) -> list[float]:
    """The import at which a higher fee and cheaper hours balance, and some steps above it."""
    if request.peak_fee is None or request.peak_fee.price_per_kw <= 0:
        return []
    problem = build_problem(request, tiers, _knees_passed(request), None)
    house_kw = [cell.house_kw - cell.solar_kw for cell in problem.cells]
    paid_kw = max([request.peak_fee.paid_kw, *house_kw])
    if max(house_kw, default=0.0) + sum(car.max_kw for car in request.cars) <= paid_kw:
        return []
    energies = Programme(problem, replace(request.peak_fee, paid_kw=paid_kw)).solve()
    peak_kw = workable_kw = paid_kw
    for index, cars in users_by_cell(energies).items():
        mean_kw = sum(energies[car][index] for car in cars) / problem.cells[index].hours
        peak_kw = max(peak_kw, house_kw[index] + mean_kw)
        workable_kw = max(workable_kw, house_kw[index] + max(request.cars[car].min_kw for car in cars))
    return sorted({peak_kw + 1e-6, *(step * max(peak_kw, workable_kw) + 1e-6 for step in PEAK_STEPS)})
