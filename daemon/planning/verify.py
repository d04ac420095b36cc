"""A check of a finished plan against its request. It shares no code with the planner, so as not to share its faults."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf

from daemon.planning.model import CarPlan, CarRequest, Plan, PlanRequest, PowerSpan, SharedLimit

TOLERANCE = 1e-4  # kW, and kWh for every kWh
INSTANT = timedelta(milliseconds=2)


def faults(request: PlanRequest, plan: Plan) -> Iterator[str]:
    priced = _Priced(request)
    for car, planned in zip(request.cars, plan.cars, strict=True):
        yield from (f"{car.name} {fault}" for fault in _car_faults(request, car, planned, priced))
    limits = list(request.shared_limits)
    if request.grid_limit_kw is not None:
        limits.append(SharedLimit(request.grid_limit_kw, {car.name: 1.0 for car in request.cars}, house_weight=1.0))
    for limit in limits:
        if moment := _overload(request, plan, limit):
            yield f"the limit of {limit.limit_kw:g} kW is passed at {moment.isoformat()}"


class _Priced:
    def __init__(self, request: PlanRequest) -> None:
        self._slots = request.prices

    def allows(self, car: CarRequest, start: datetime, end: datetime, *, bought: bool) -> bool:
        index = max(0, bisect_right(self._slots, start + INSTANT, key=lambda slot: slot.start) - 1)
        while start < end - INSTANT:
            if index >= len(self._slots) or (slot := self._slots[index]).start > start + INSTANT:
                return False
            too_dear = car.max_price is not None and slot.price > car.max_price + 1e-9
            if bought and (too_dear or (car.off_peak_only and not slot.off_peak)):
                return False
            start, index = max(start, slot.end), index + 1
        return True


def _car_faults(request: PlanRequest, car: CarRequest, planned: CarPlan, priced: _Priced) -> Iterator[str]:
    free_from = max(request.now, car.not_before or request.now)
    for run in planned.runs:
        if not free_from - INSTANT <= run.start < run.end:
            yield "charges too early, or twice at once"
        if not min(car.min_kw, car.max_kw) - TOLERANCE <= run.kw <= car.max_kw + TOLERANCE:
            yield f"is given {run.kw:g} kW"
        if not priced.allows(car, run.start, run.end, bought=not run.solar_kw):
            yield "charges when it may not"
        free_from = run.end
    room_kwh = max([0.0, car.spare.room_kwh if car.spare else 0.0, *(need.energy_kwh for need in car.needs)])
    if sum(run.kwh for run in planned.runs) > room_kwh + 0.01 + TOLERANCE * room_kwh:
        yield "is given more than it has room for"
    for need in car.needs:
        kwh = sum(
            run.kwh * min(1, (need.by - run.start) / (run.end - run.start))
            for run in planned.runs
            if run.start < need.by
        )
        if not kwh + planned.short_kwh >= need.energy_kwh - 0.01:
            yield "is shorter than the plan says"


def _overload(request: PlanRequest, plan: Plan, limit: SharedLimit) -> datetime | None:
    changes = []
    for planned in plan.cars:
        if weight := limit.weights.get(planned.name, 0.0):
            for run in planned.runs:
                changes += [(run.start.timestamp(), weight * run.kw, 0.0), (run.end.timestamp(), -weight * run.kw, 0.0)]
    spans: list[PowerSpan] = []
    if isinstance(request.house_kw, int | float):
        house_kw = max(0.0, request.house_kw)
    else:
        house_kw, spans = 0.0, [span for span in request.house_kw if span.kw > 0]
    for span in spans:
        changes += [(span.start.timestamp(), 0.0, span.kw), (span.end.timestamp(), 0.0, -span.kw)]
    cars_kw, since = 0.0, inf
    for moment, cars_change, house_change in sorted(changes):
        room_kw = max(0.0, limit.limit_kw - limit.house_weight * house_kw)
        if cars_kw > room_kw + TOLERANCE and moment > since + INSTANT.total_seconds():
            return datetime.fromtimestamp(since, request.now.tzinfo)
        cars_kw, house_kw, since = cars_kw + cars_change, house_kw + house_change, moment
    return None
