"""A request restated as numbers: what each car may take in each cell, at what price, and how much by when."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import fmean
from typing import NamedTuple

from daemon.planning.model import CarRequest, PlanRequest
from daemon.planning.timeline import EPSILON, Cell, Limit, cut_cells, last_moment, limits_of, may_buy
from daemon.planning.worth import Tier

DEFAULT_START_KWH = 0.1  # a start costs as much as this much energy at the mean price
DEFAULT_START_BUDGET = 0.0075
WAITING_WORTH = 0.5  # times the spread of the estimated prices
NUDGE = 4  # times the highest price: enough to put a cell before, or after, all others


class Checkpoint(NamedTuple):
    """After the first `cells` cells, the car should have taken `kwh`, and may have taken `most_kwh`."""

    cells: int
    kwh: float
    firm: bool = False  # a deadline, not just a wish such as the margin
    most_kwh: float = inf


class Sun(NamedTuple):
    """The first `kw` of a cell cost `price`, because `share` of them is surplus."""

    kw: float
    price: float
    share: float


@dataclass(slots=True)
class Lane:
    """One car's side of the problem. Its lists end with the last cell that the car may use."""

    car: CarRequest
    top_kw: list[float]
    price: list[float]  # for ranking; the bill is worked out from the slots
    sun: dict[int, Sun]
    checkpoints: list[Checkpoint]  # in order; the last one closes the lane
    tiers: list[Tier]  # counted from now, dearest first


@dataclass(slots=True)
class Problem:
    now: float
    cells: list[Cell]
    limits: list[Limit]
    lanes: list[Lane]
    price_scale: float
    start_cost: float
    start_budget: float  # the share by which saving starts may raise what a car pays


def build_problem(
    request: PlanRequest, tiers: Sequence[list[Tier]], knees: Mapping[str, float], peak_kw: float | None
) -> Problem:
    """`knees` says when a car begins to taper, where that is known. `peak_kw` caps the expected import."""
    marks = list(knees.values())
    for car in request.cars:
        marks += (need.by.timestamp() - 60 * request.margin_min for need in car.needs)
        marks += (start for start, _ in _warm_blocks(car, request.margin_min))
    cells = cut_cells(request, marks)
    limits = limits_of(request, cells)
    if peak_kw is not None:
        limits.append(Limit([1.0] * len(request.cars), [max(0.0, peak_kw - c.house_kw + c.solar_kw) for c in cells]))
    builder = _LaneBuilder(cells, limits, request.margin_min)
    lanes = [builder.lane(index, car, tiers[index], knees.get(car.name)) for index, car in enumerate(request.cars)]
    start_cost, budget = request.start_cost, inf
    if start_cost is None:
        level = sum(abs(cell.slot.price) * cell.hours for cell in cells) / (sum(cell.hours for cell in cells) or 1)
        start_cost, budget = DEFAULT_START_KWH * level, DEFAULT_START_BUDGET
    # Even a free start is not worth a pause between equal prices.
    start_cost += 1e-7 * builder.scale
    return Problem(request.now.timestamp(), cells, limits, lanes, builder.scale, start_cost, budget)


def _warm_blocks(car: CarRequest, margin_min: float) -> Iterator[tuple[float, float]]:
    earlier_kwh = 0.0
    for need in sorted(car.needs, key=lambda need: need.by.timestamp()):
        if car.warm_min > 0 and car.max_kw > 0 and need.energy_kwh > earlier_kwh:
            end = need.by.timestamp() - 60 * margin_min
            yield end - min(60 * car.warm_min, 3600 * (need.energy_kwh - earlier_kwh) / car.max_kw), end
            earlier_kwh = need.energy_kwh


def _ranking_prices(cells: Sequence[Cell]) -> list[float]:
    """Estimates are smoother than real prices, whose cheapest hours can be picked once they are published."""
    estimates = [cell.slot.price for cell in cells if cell.slot.estimated]
    discount = 0.0
    if 0 < len(estimates) < len(cells):
        mean = fmean(estimates)
        discount = WAITING_WORTH * sqrt(fmean((price - mean) ** 2 for price in estimates))
    # Rounded, so that rounding errors break no tie.
    return [round(cell.slot.price - discount * cell.slot.estimated, 10) for cell in cells]


class _LaneBuilder:
    def __init__(self, cells: list[Cell], limits: list[Limit], margin_min: float) -> None:
        self._cells, self._limits, self._margin_min = cells, limits, margin_min
        self._ends = [cell.end for cell in cells]
        self._prices = _ranking_prices(cells)
        self._sunny = [index for index, cell in enumerate(cells) if cell.solar_kw > cell.house_kw + EPSILON]
        exports = [cells[index].slot.export_price for index in self._sunny]
        self.scale = max(map(abs, self._prices + exports), default=0.0) or 1.0

    def lane(self, index: int, car: CarRequest, tiers: list[Tier], knee: float | None) -> Lane:
        count = self._count(last_moment(car))
        tail_kw = car.max_kw
        if car.taper and knee is not None:
            tail_kw = min(car.max_kw, max(car.taper.kw, car.min_kw))
        top_kw = self._top_kw(index, car, count, min(count, self._count(inf if knee is None else knee)), tail_kw)
        if knee is None:
            tail_kw = max(top_kw, default=0.0)
        price = self._prices[:count]
        for start, end in _warm_blocks(car, self._margin_min):
            for cell in range(self._count(start), self._count(end)):
                price[cell] -= NUDGE * self.scale
        bought_kw = top_kw
        if car.max_price is not None or car.off_peak_only:
            bought_kw = [kw if may_buy(car, cell.slot) else 0.0 for kw, cell in zip(top_kw, self._cells, strict=False)]
        checkpoints = self._checkpoints(car, count, knee, tail_kw)
        sun = self._sun(car, top_kw, bought_kw, price, checkpoints[-1].kwh)
        for cell, offer in sun.items():
            bought_kw[cell] = max(bought_kw[cell], offer.kw)
        offered = [Tier(_offered_kwh(car, tier.up_to_kwh, tail_kw), tier.worth) for tier in tiers]
        return Lane(car, bought_kw, price, sun, checkpoints, offered)

    def _count(self, moment: float) -> int:
        return bisect_right(self._ends, moment)

    def _top_kw(self, index: int, car: CarRequest, count: int, knee_cell: int, tail_kw: float) -> list[float]:
        first = min(count, self._count(car.not_before.timestamp())) if car.not_before else 0
        top_kw = [car.max_kw] * knee_cell + [tail_kw] * (count - knee_cell)
        top_kw[:first] = [0.0] * first
        for weights, room_kw in self._limits:
            if (weight := weights[index]) > 0:
                top_kw = [
                    kw if kw * weight <= room else room / weight for kw, room in zip(top_kw, room_kw, strict=False)
                ]
        least_kw = max(car.min_kw - 1e-9, EPSILON)
        return [kw if kw >= least_kw else 0.0 for kw in top_kw]

    def _checkpoints(self, car: CarRequest, count: int, knee: float | None, tail_kw: float) -> list[Checkpoint]:
        points = []
        for need in car.needs:
            by, kwh = need.by.timestamp(), _offered_kwh(car, need.energy_kwh, tail_kw)
            if kwh > 0:
                # A wish at every step of the margin: what has to run into it still ends as early as it can.
                steps = range(max(1, self._count(by - 60 * self._margin_min)), self._count(by))
                points += [*(Checkpoint(step, kwh) for step in steps), Checkpoint(self._count(by), kwh, firm=True)]
        closing = Checkpoint(count, max((point.kwh for point in points), default=0.0))
        if car.taper and knee is not None and (after_kwh := car.taper.after_kwh) > 0:
            points.append(Checkpoint(min(count, self._count(knee)), after_kwh, most_kwh=after_kwh))
        return [*sorted(points), closing]

    def _sun(
        self, car: CarRequest, top_kw: list[float], bought_kw: list[float], price: list[float], need_kwh: float
    ) -> dict[int, Sun]:
        offers = {}
        for index in self._sunny:
            if index >= len(top_kw) or not top_kw[index]:
                continue
            cell = self._cells[index]
            surplus_kw = min(cell.surplus_kw, top_kw[index])
            kw = max(surplus_kw, car.min_kw)
            saving = max(0.0, cell.slot.price - cell.slot.export_price) * surplus_kw / kw
            if bought_kw[index]:
                offers[index] = Sun(kw, round(price[index] - saving, 10), surplus_kw / kw)
            elif surplus_kw >= car.min_kw:
                later = zip(bought_kw[index:], self._cells[index:], strict=False)
                # Sun that nothing could make up for after a cloudy day is the last resort.
                if sum(later_kw * each.hours for later_kw, each in later) < need_kwh:
                    price[index], saving = NUDGE * self.scale, 0.0
                offers[index] = Sun(kw, price[index] - saving, 1.0)
        return offers


def _offered_kwh(car: CarRequest, kwh: float, tail_kw: float) -> float:
    """What must be on offer at `tail_kw` for a tapering car to take `kwh`."""
    if car.taper is None or not 0 < car.taper.kw < tail_kw:
        return kwh
    return kwh + max(0.0, kwh - max(0.0, car.taper.after_kwh)) * (tail_kw / car.taper.kw - 1)
