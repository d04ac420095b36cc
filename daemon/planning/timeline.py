"""Time cut into cells in which nothing changes, and the limits that hold in each. Times are POSIX seconds."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from daemon.domain.prices import Slot
from daemon.planning.model import CarRequest, PlanRequest, PowerSpan

EPSILON = 1e-7  # kW or kWh that count as none


class Cell(NamedTuple):
    start: float
    end: float
    hours: float
    slot: Slot
    house_kw: float
    solar_kw: float

    @property
    def surplus_kw(self) -> float:
        return max(0.0, self.solar_kw - self.house_kw)


class Limit(NamedTuple):
    weights: list[float]  # by car
    room_kw: list[float]  # by cell, after the house has had its part


class Block(NamedTuple):
    """One car at constant power within one cell."""

    cell: int
    start: float
    end: float
    kw: float

    @property
    def kwh(self) -> float:
        return self.kw * (self.end - self.start) / 3600


def last_moment(car: CarRequest) -> float:
    moments = [need.by for need in car.needs] + ([car.spare.until] if car.spare else [])
    return max((moment.timestamp() for moment in moments), default=0.0)


def may_buy(car: CarRequest, slot: Slot) -> bool:
    return (car.max_price is None or slot.price <= car.max_price + 1e-12) and (slot.off_peak or not car.off_peak_only)


def cut_cells(request: PlanRequest, marks: Iterable[float]) -> list[Cell]:
    """Cut at every change of price, load or sun, at each car's own moments, and at `marks`."""
    now = request.now.timestamp()
    horizon = max(map(last_moment, request.cars), default=now)
    house, solar = _Steps(request.house_kw), _Steps(request.solar_kw)
    moments = {*marks, *house.starts, *house.ends, *solar.starts, *solar.ends}
    for car in request.cars:
        moments.update(need.by.timestamp() for need in car.needs)
        moments.update((last_moment(car), car.not_before.timestamp() if car.not_before else now))
    cuts = [*sorted(moments), inf]
    cells, start = [], now
    for slot in request.prices:
        start, last = max(slot.start.timestamp(), start), min(slot.end.timestamp(), horizon)
        if start >= horizon:
            break
        while start < last:
            end = min(last, cuts[bisect_right(cuts, start)])
            cells.append(Cell(start, end, (end - start) / 3600, slot, house.at(start), solar.at(start)))
            start = end
    return cells


def limits_of(request: PlanRequest, cells: Sequence[Cell]) -> list[Limit]:
    """The sun adds no room: a cloud must not overload a fuse."""
    limits = [
        Limit(
            [shared.weights.get(car.name, 0.0) for car in request.cars],
            [max(0.0, shared.limit_kw - shared.house_weight * max(0.0, cell.house_kw)) for cell in cells],
        )
        for shared in request.shared_limits
    ]
    if (grid_kw := request.grid_limit_kw) is not None:
        limits.append(Limit([1.0] * len(request.cars), [max(0.0, grid_kw - max(0.0, c.house_kw)) for c in cells]))
    return limits


class _Steps:
    def __init__(self, power: float | Sequence[PowerSpan]) -> None:
        self._elsewhere, given = (power, ()) if isinstance(power, int | float) else (0.0, power)
        spans = sorted((span.start.timestamp(), span.end.timestamp(), span.kw) for span in given)
        self.starts, self.ends, self._kw = ([span[column] for span in spans] for column in range(3))

    def at(self, moment: float) -> float:
        index = bisect_right(self.starts, moment) - 1
        return self._kw[index] if index >= 0 and moment < self.ends[index] else self._elsewhere
