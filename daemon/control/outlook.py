"""When a charger is expected to run: the plan, with what orders, modes and off-peak hours add to it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from daemon.control.demand import HORIZON
from daemon.control.snapshot import Seat
from daemon.domain.prices import Slot, Tariff
from daemon.planning.model import PowerSpan, Run


def at_once(
    tariff: Tariff,
    start: datetime,
    kwh: float,
    power_kw: float,
    until: datetime | None = None,
    allows: Callable[[Slot], bool] | None = None,
) -> list[Run]:
    if power_kw <= 0 or kwh <= 0:
        return []
    left = timedelta(hours=min(kwh / power_kw, HORIZON / timedelta(hours=1)))
    end = start + (HORIZON if allows else left)
    runs = []
    for slot in tariff.slots(start, min(end, until or end)):
        if left and (allows is None or allows(slot)):
            length = min(left, slot.end - slot.start)
            runs.append(Run(slot.start, slot.start + length, power_kw, slot.price, slot.off_peak))
            left -= length
    return runs


def forced_runs(seat: Seat, tariff: Tariff, now: datetime) -> list[Run]:
    """What an order, the mode or the reserve charges at once."""
    demand, order = seat.demand, seat.demand.order
    if order and order.kind == "start":
        kwh = demand.order_kwh if order.level else demand.full_kwh
        return at_once(tariff, now, min(kwh, demand.stop_kwh), seat.max_kw, order.until)
    kwh = {"off": 0.0, "now": demand.full_kwh}.get(demand.mode, demand.reserve_kwh)
    return at_once(tariff, order.until if order else now, min(kwh, demand.stop_kwh), seat.max_kw)


def free_from(seat: Seat, forced: list[Run], now: datetime) -> datetime:
    order = seat.demand.order
    return forced[-1].end if forced else order.until if order and order.kind == "stop" else now


def expected_runs(seat: Seat, tariff: Tariff, now: datetime) -> list[Run]:
    demand, forced = seat.demand, forced_runs(seat, tariff, now)
    if demand.mode in ("off", "now"):
        return forced
    start = free_from(seat, forced, now)
    planned = [run if run.start >= start else replace(run, start=start) for run in seat.runs if run.end > start]
    if planned or not demand.off_peak_kwh:
        return forced + planned
    kwh = min(demand.off_peak_kwh, demand.full_kwh, demand.stop_kwh) - sum(run.kwh for run in forced)
    if tariff.kind == "flat":
        return forced + at_once(tariff, start, kwh, seat.max_kw, allows=demand.allows)
    window = tariff.off_peak_window(start)
    return forced + (
        at_once(tariff, max(start, window.start), kwh, seat.max_kw, window.end, demand.allows) if window else []
    )


def summed(spans: Iterable[PowerSpan | Run]) -> Iterator[PowerSpan]:
    steps: dict[datetime, float] = {}
    for span in spans:
        steps[span.start] = steps.get(span.start, 0.0) + span.kw
        steps[span.end] = steps.get(span.end, 0.0) - span.kw
    power_kw = 0.0
    for start, end in pairwise(sorted(steps)):
        power_kw += steps[start]
        yield PowerSpan(start, end, round(power_kw, 6))
