"""Requests for the planner, and the exact integer programme that its plans are held against."""

import math
import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import highspy

from daemon.domain.prices import Slot
from daemon.planning.model import CarRequest, Need, PeakFee, PlanRequest, PowerSpan, SharedLimit, Spare, Taper

EVENING = datetime(2027, 1, 8, 18, tzinfo=UTC)  # a Friday
# Lowest and highest power: three-phase and single-phase wallboxes, and plugs that only switch.
CHARGERS = ((4.14, 11), (4.14, 11), (4.14, 22), (1.38, 7.4), (1.38, 3.7), (0, 11), (2.3, 2.3), (3.7, 3.7), (7.4, 7.4))


def at(hours):
    return EVENING + timedelta(hours=hours)


def slots(prices, *, minutes=60, first_hour=0, **fields):
    step = minutes / 60
    return [Slot(at(first_hour + i * step), at(first_hour + (i + 1) * step), p, **fields) for i, p in enumerate(prices)]


def car(kwh, by_hour, *, name="car", max_kw=11, **fields):
    return CarRequest(name, max_kw, (Need(at(by_hour), kwh),), **fields)


def starts(car_plan):
    return bool(car_plan.runs) + sum((b.start - a.end).total_seconds() > 1 for a, b in pairwise(car_plan.runs))


def hours_on(car_plan):
    """When the car charges, as spans of hours after `EVENING`."""
    spans = []
    for run in car_plan.runs:
        start, end = (round((moment - EVENING) / timedelta(hours=1), 2) for moment in (run.start, run.end))
        spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
    return spans


def kwh_of(car_plan):
    return sum(run.kwh for run in car_plan.runs)


def random_request(seed, cars, *, hours=24, **fields):
    """Quarter hours under a grid limit that is anything from ample to too small."""
    rng = random.Random(seed)
    count, phase, noise = 4 * hours, rng.uniform(0, 6.3), rng.choice((0.003, 0.01, 0.03))
    prices = [round(0.22 + 0.09 * math.sin(i / 7.6 + phase) + rng.gauss(0, noise), 4) for i in range(count)]
    fleet = []
    for number in range(cars):
        min_kw, max_kw = rng.choice(CHARGERS)
        by_hour = rng.randint(count // 4, count) / 4
        kwh = round(rng.uniform(3, min(50, 0.8 * max_kw * by_hour)), 1)
        fleet.append(car(kwh, by_hour, name=f"car{number}", max_kw=max_kw, min_kw=min_kw))
    house = [PowerSpan(at(hour), at(hour + 1), round(rng.uniform(0.2, 2.5), 1)) for hour in range(hours)]
    limit_kw = round(rng.uniform(8, 11 + 3 * cars), 1)
    fields = {"margin_min": 0, "grid_limit_kw": limit_kw, "house_kw": rng.choice((house, 0.5)), **fields}
    return PlanRequest(EVENING, slots(prices, minutes=15), fleet, **fields)


def brimful_request(seed, cars):
    """The needs are those of a schedule that keeps the supply as full as it can, so they fit, but only just."""
    rng = random.Random(seed)
    minutes, count, limit_kw = rng.choice((15, 60)), rng.randint(8, 40), round(rng.uniform(7.4, 5 + 4 * cars), 1)
    fleet = [(*rng.choice(CHARGERS), rng.randint(count // 2, count)) for _ in range(cars)]
    needs = [0.0] * cars
    for slot in range(count):
        free_kw = limit_kw
        for number in rng.sample(range(cars), cars):
            min_kw, max_kw, last = fleet[number]
            if slot < last and (kw := min(max_kw, free_kw)) >= min_kw:
                needs[number], free_kw = needs[number] + kw * minutes / 60, free_kw - kw
    asked = [
        car(needs[number], last * minutes / 60, name=f"car{number}", min_kw=min_kw, max_kw=max_kw)
        for number, (min_kw, max_kw, last) in enumerate(fleet)
    ]
    prices = slots([rng.uniform(-0.05, 0.4) for _ in range(count)], minutes=minutes)
    return PlanRequest(EVENING, prices, asked, grid_limit_kw=limit_kw, margin_min=rng.choice((0, 15)))


def eventful_request(rng, cars=None):
    """Every feature at once, on slots of mixed length with gaps and ties, at no round time."""

    def maybe(value, otherwise=None, chance=0.25):
        return value if rng.random() < chance else otherwise

    prices, hour, level = [], -1.0, rng.choice((0.0, 0.2, 0.2, 40.0))
    while hour < 24:
        length = rng.choice((5, 15, 30, 60, 60, 240)) / 60
        price = level + (level or 0.1) * rng.choice((0, 0.5, rng.uniform(-1.2, 1)))
        prices += maybe([], [Slot(at(hour), at(hour + length), price, price <= level, export_price=level / 4)], 0.03)
        hour += length
    fleet = []
    for number in range(cars or rng.randint(1, 4)):
        min_kw, max_kw = rng.choice(CHARGERS)
        needs = tuple(Need(at(rng.uniform(-0.5, 26)), rng.uniform(0, 40)) for _ in range(rng.choice((0, 1, 1, 2))))
        features = {
            "spare": maybe(Spare(rng.uniform(0, 50), 18, at(rng.uniform(0, 24)))),
            "priority": rng.choice((0, 0, 1)),
            "max_price": maybe(level * 1.2, chance=0.15),
            "off_peak_only": maybe(True, False, 0.15),
            "not_before": maybe(at(rng.uniform(0, 8))),
            "charging": maybe(True, False),
            "taper": maybe(Taper(rng.uniform(-5, 30), rng.uniform(1, 7))),
            "warm_min": maybe(45, 0, 0.15),
        }
        fleet.append(CarRequest(f"car{number}", max_kw, needs, min_kw, **features))
    circuit = SharedLimit(rng.uniform(3, 15), {each.name: rng.choice((0, 1 / 3, 1)) for each in fleet}, 1 / 3)
    return PlanRequest(
        at(rng.uniform(0, 1)),
        prices,
        fleet,
        grid_limit_kw=maybe(rng.uniform(0, 25), chance=0.7),
        house_kw=maybe([PowerSpan(at(h), at(h + 2), rng.uniform(0, 5)) for h in range(0, 24, 2)], 0.4),
        solar_kw=maybe([PowerSpan(at(h), at(h + 1), rng.uniform(0, 9)) for h in range(13, 22)], ()),
        shared_limits=maybe([circuit], ()),
        peak_fee=maybe(PeakFee(rng.uniform(0, 20) * (level or 0.1), rng.uniform(0, 8)), chance=0.15),
        start_cost=rng.choice((None, None, 0, level)),
        margin_min=rng.choice((0, 30, 90)),
    )


def house_kw_at(request, moment):
    if isinstance(request.house_kw, int | float):
        return request.house_kw
    return sum(span.kw for span in request.house_kw if span.start <= moment < span.end)


def assert_within_limits(request, plan):
    runs = [run for planned in plan.cars for run in planned.runs]
    for asked, planned in zip(request.cars, plan.cars, strict=True):
        assert all(asked.min_kw - 1e-6 <= run.kw <= asked.max_kw + 1e-6 for run in planned.runs)
        assert all(a.end <= b.start for a, b in pairwise(planned.runs))
    if request.grid_limit_kw is not None:
        changes = [] if isinstance(request.house_kw, int | float) else [span.start for span in request.house_kw]
        for moment in {*changes, *(run.start for run in runs)}:
            cars_kw = sum(run.kw for run in runs if run.start <= moment < run.end)
            assert cars_kw <= max(0, request.grid_limit_kw - house_kw_at(request, moment)) + 1e-6


class Exact(NamedTuple):
    short_kwh: float
    cost: float
    starts: int
    proven: bool


def solve_exactly(request, *, whole_numbers=True, seconds=20):
    """The least shortfall, then the least cost. In each slot a car is off, or holds its power and may stop early.

    Without `whole_numbers` there is no minimum power, which gives a bound that no plan can beat.
    """
    highs = highspy.Highs()
    highs.silent()
    for option, value in (("mip_rel_gap", 0), ("mip_abs_gap", 0.002), ("time_limit", float(seconds))):
        highs.setOptionValue(option, value)
    held = [[] for _ in request.prices]
    costs, shorts, energies = [], [], []
    for asked in request.cars:
        (need,), taken = asked.needs, []
        for slot, powers in zip(request.prices, held, strict=True):
            if slot.end <= need.by:
                kw, kwh = highs.addVariable(0, asked.max_kw), highs.addVariable(0)
                hours = (slot.end - slot.start) / timedelta(hours=1)
                highs.addConstr(kwh <= kw * hours)
                if whole_numbers:
                    on = highs.addBinary()
                    highs.addConstrs(kw <= asked.max_kw * on, kw >= asked.min_kw * on)
                powers.append(kw)
                taken.append(kwh)
                costs.append(slot.price * kwh)
        shorts.append(highs.addVariable(0))
        highs.addConstr(highs.qsum(taken) + shorts[-1] == need.energy_kwh)
        energies.append(taken)
    for slot, powers in zip(request.prices, held, strict=True):
        if powers and request.grid_limit_kw is not None:
            highs.addConstr(highs.qsum(powers) <= max(0, request.grid_limit_kw - house_kw_at(request, slot.start)))
    highs.minimize(highs.qsum([*costs, *(100 * short for short in shorts)]))
    used = [[False, *(highs.vals(taken) > 1e-4)] for taken in energies]
    return Exact(
        short_kwh=sum(highs.vals(shorts)),
        cost=highs.val(highs.qsum(costs)),
        starts=sum(int(b and not a) for row in used for a, b in pairwise(row)),
        proven=highs.getModelStatus() == highspy.HighsModelStatus.kOptimal,
    )
