"""From blocks of power to the plan as others read it: runs with their prices, the sun's part, and who is short."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from math import inf

from daemon.planning.model import CarPlan, CarRequest, Plan, PlanRequest, Run
from daemon.planning.timeline import Block, Cell, last_moment, may_buy

SHORT_KWH = 1e-3  # a smaller shortfall is a rounding error


def assemble(request: PlanRequest, cells: Sequence[Cell], blocks: Sequence[Sequence[Block]]) -> Plan:
    sunny: dict[int, list[Block]] = {}
    for block in (block for own in blocks for block in own if cells[block.cell].surplus_kw):
        sunny.setdefault(block.cell, []).append(block)
    cars = []
    for car, own in zip(request.cars, blocks, strict=True):
        runs = [
            _run(block, cells[block.cell], taken_kw, sunny.get(block.cell, ()))
            for block, taken_kw in _tapered(car, own)
        ]
        if sunny:
            runs = _insured(request, car, cells, runs)
        short_kwh = max((need.energy_kwh - kwh_by(runs, need.by) for need in car.needs), default=0.0)
        wants = bool(runs) or any(need.energy_kwh > 0 for need in car.needs)
        until = last_moment(car)
        cars.append(
            CarPlan(
                car.name,
                tuple(_joined(runs)),
                short_kwh=short_kwh if short_kwh > SHORT_KWH else 0.0,
                cost=sum(run.kwh * run.price for run in runs),
                provisional=wants and any(cell.slot.estimated for cell in cells if cell.start < until),
            )
        )
    return Plan(tuple(cars))


def kwh_by(runs: Sequence[Run], moment: datetime) -> float:
    return sum(run.kwh if run.end <= moment else replace(run, end=moment).kwh for run in runs if run.start < moment)


def moment_of(blocks: Sequence[Block], kwh: float) -> float:
    """When that much has gone in."""
    for block in blocks:
        if block.kwh >= kwh - 1e-4:
            return block.end if block.kwh <= kwh + 1e-4 else block.start + 3600 * max(0.0, kwh) / block.kw
        kwh -= block.kwh
    return inf


def _tapered(car: CarRequest, blocks: Sequence[Block]) -> Iterator[tuple[Block, float | None]]:
    knee = moment_of(blocks, car.taper.after_kwh) if car.taper else inf
    for block in blocks:
        if car.taper is None or block.kw <= car.taper.kw + 1e-9 or block.end <= knee + 1e-3:
            yield block, None
            continue
        if block.start < knee - 1e-3:
            yield block._replace(end=knee), None
            block = block._replace(start=knee)
        yield block, car.taper.kw


def _run(block: Block, cell: Cell, taken_kw: float | None, in_the_sun: Sequence[Block]) -> Run:
    price, solar_kw = cell.slot.price, 0.0
    if in_the_sun:
        together_kw = sum(other.kw for other in in_the_sun if other.start < block.end and block.start < other.end)
        share = min(1.0, cell.surplus_kw / max(together_kw, block.kw))
        price, solar_kw = price + share * (cell.slot.export_price - price), share * block.kw
    start, end = datetime.fromtimestamp(block.start, UTC), datetime.fromtimestamp(block.end, UTC)
    return Run(start, end, block.kw, price, cell.slot.off_peak, solar_kw, taken_kw)


def _insured(request: PlanRequest, car: CarRequest, cells: Sequence[Cell], runs: list[Run]) -> list[Run]:
    """Wait for the sun only while there is time left to buy its part. After that a run goes ahead, sun or not."""
    for need in car.needs:
        due = [run for run in runs if run.start < need.by]
        at_risk_kwh = need.energy_kwh - sum(run.kwh * (1 - run.solar_kw / run.kw) for run in due)
        last_call = need.by.timestamp() - 60 * request.margin_min
        for cell in reversed(cells):
            if at_risk_kwh > 0 and cell.end <= last_call and may_buy(car, cell.slot):
                grid_kw = inf if request.grid_limit_kw is None else request.grid_limit_kw - cell.house_kw
                top_kw = max(0.0, min(car.max_kw, grid_kw) / len(request.cars))
                mine = [run for run in due if cell.start <= run.start.timestamp() < cell.end]
                free_kwh = top_kw * cell.hours - sum(run.kwh * (1 - run.solar_kw / run.kw) for run in mine)
                at_risk_kwh -= max(0.0, free_kwh)
                runs = [replace(run, solar_kw=0.0) if run in mine else run for run in runs]
    return runs


def _joined(runs: Sequence[Run]) -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        if joined and joined[-1].end == run.start and _alike(joined[-1], run):
            joined[-1] = replace(joined[-1], end=run.end)
        elif run.start < run.end:
            joined.append(run)
    return joined


def _alike(a: Run, b: Run) -> bool:
    same = (a.price, a.off_peak, a.solar_kw, a.taken_kw) == (b.price, b.off_peak, b.solar_kw, b.taken_kw)
    return same and abs(a.kw - b.kw) < 1e-9
