"""Keeps each charger's plan in step with its goals, without ever holding up the control loop."""

import asyncio
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from daemon.control.house import planned_peak_kw
from daemon.control.requests import Forecasts, Question, has_work, question_for
from daemon.control.rules import WORTH_STARTING_KWH
from daemon.control.site import Site
from daemon.control.snapshot import Alarm, Seat
from daemon.planning.fallback import plain_plan
from daemon.planning.model import CarPlan, Plan, Run
from daemon.planning.runs import kwh_by

log = logging.getLogger(__name__)

CHECK_S = 120.0
DRIFT_KWH = 0.25
LIFETIME_S = 3600.0
Answers = list[tuple[Plan, bool]]  # each with whether the planner itself made it
Offload = Callable[[Callable[[], Answers], Callable[[Answers], None]], None]


def in_thread(work: Callable[[], Answers], done: Callable[[Answers], None]) -> None:
    working = asyncio.get_running_loop().run_in_executor(None, work)
    working.add_done_callback(lambda _: None if working.cancelled() else done(working.result()))


def in_place(work: Callable[[], Answers], done: Callable[[Answers], None]) -> None:
    """For a virtual clock, which would not wait for a thread."""
    done(work())


@dataclass(slots=True)
class _Planned:
    basis: object
    runs: Sequence[Run] = ()
    provisional: bool = False
    short_kwh: float = 0.0
    need_kwh: float = 0.0
    made: datetime | None = None
    check_at: float = math.inf
    expires_at: float = math.inf


class Replanner:
    def __init__(self, site: Site, forecasts: Forecasts, offload: Offload, on_plan: Callable[[], object]) -> None:
        self.forecasts = forecasts
        self.problem: str | None = None
        self.peak_kw = 0.0  # the highest import that the plan expects
        self._site, self._offload, self._on_plan = site, offload, on_plan
        self._planned = {name: _Planned(None) for name in site.bays}
        self._is_wanted = False
        self._settled = asyncio.Event()
        self._is_working = False

    def invalidate(self) -> None:
        self._is_wanted = True

    def is_provisional(self, charger: str) -> bool:
        return self._planned[charger].provisional

    async def settled(self) -> None:
        await self._settled.wait()

    def with_plan(self, seat: Seat, now: datetime, time: float) -> Seat:
        name, basis = seat.wiring.name, _basis(seat)
        planned = self._planned[name]
        if basis != planned.basis:
            self._is_wanted |= seat.is_read  # else no plan would settle it, and the others' would be made without end
            if has_work(seat):
                return seat._replace(runs=planned.runs, is_replanning=True)
            planned = self._planned[name] = _Planned(basis)
        if planned.made is None:
            return seat
        if planned.runs and planned.made < planned.runs[-1].end <= now and seat.demand.need_kwh > WORTH_STARTING_KWH:
            self._is_wanted = True
            return seat._replace(is_replanning=True)
        if time >= planned.check_at:
            planned.check_at = time + CHECK_S
            self._is_wanted |= time >= planned.expires_at or _has_drifted(planned, seat, now)
        return seat._replace(runs=planned.runs, is_short=planned.short_kwh > DRIFT_KWH and seat.demand.has_goal)

    def set_alarm(self, alarm: Alarm, now: datetime) -> None:
        for name, planned in self._planned.items():
            is_due = self._site.memory.traces[name].current_a or any(r.start <= now < r.end for r in planned.runs)
            alarm.by(planned.check_at if is_due else max(planned.check_at, planned.expires_at))

    def start(self, now: datetime) -> None:
        if self._is_working:
            return
        seats = list(self._site.seats.values())
        busy = [seat for seat in seats if seat.is_read and has_work(seat)] if self._is_wanted else []
        self._is_wanted = False
        if not busy:
            self._settled.set()
            return
        self._settled.clear()
        # A car that is not there is planned as if it were, but takes nothing from those that are.
        present = [seat for seat in busy if seat.plugged is not False and seat.state.reachable is not False]
        absent = [seat for seat in busy if seat.plugged is False or seat.state.reachable is False]
        questions = [question_for(self._site, present, seats, self.forecasts, now)] if present else []
        questions += [question_for(self._site, [seat], [], self.forecasts, now) for seat in absent]
        self._is_working = True
        self._offload(partial(_answer_all, questions), partial(self._take, busy, questions))

    def _take(self, seats: Sequence[Seat], questions: Sequence[Question], answers: Answers) -> None:
        self._is_working = False
        by_name, time = {seat.wiring.name: seat for seat in seats}, self._site.clock.time()
        for question, (plan, _) in zip(questions, answers, strict=True):
            for car in plan.cars:
                seat, now = by_name[car.name], question.request.now
                runs = self._at_real_prices(car) if question.is_weighed else car.runs
                self._planned[car.name] = _Planned(
                    basis=_basis(seat),
                    runs=runs,
                    provisional=car.provisional,
                    short_kwh=car.short_kwh,
                    need_kwh=seat.demand.need_kwh,
                    made=now,
                    check_at=time + CHECK_S,
                    expires_at=time + LIFETIME_S,
                )
        if questions[0].request.peak_fee and not isinstance(house := questions[0].request.house_kw, int | float):
            paid_kw = self._site.peak_guard.paid_kw
            self.peak_kw = planned_peak_kw(answers[0][0], by_name, house, paid_kw, self.peak_kw)
        failed = not all(is_own for _, is_own in answers)
        self.problem = "The planner failed, so plain off-peak charging stands in." if failed else None
        self._on_plan()

    def _at_real_prices(self, car: CarPlan) -> list[Run]:
        slots = self._site.tariff.slots
        return [
            replace(run, start=slot.start, end=slot.end, price=price)
            for run in car.runs
            for slot in slots(run.start, run.end)
            for price in [slot.price + run.solar_kw / run.kw * (slot.export_price - slot.price)]
        ]


def answer(question: Question) -> tuple[Plan, bool]:
    try:
        return question.answer(), True
    except Exception:
        log.exception("The planner failed")
    try:
        return plain_plan(question.request), False
    except Exception:
        log.exception("So did its stand-in")
        return Plan(tuple(CarPlan(car.name) for car in question.request.cars)), False


def _answer_all(questions: Sequence[Question]) -> Answers:
    return [answer(question) for question in questions]


def _basis(seat: Seat) -> object:
    """A plan made on another basis is outdated."""
    demand = seat.demand
    return (
        seat.is_read,
        seat.plugged is False,
        seat.state.reachable is False,
        bool(seat.state.fault),
        seat.max_kw,
        demand.car,
        demand.mode,
        demand.order,
        demand.limits,
        demand.departure,
        [(due.by, due.goal, due.kwh > 0) for due in demand.dues],
        demand.fills,
        demand.reserve_kwh > 0,
        demand.stop_kwh < math.inf,
        demand.battery and (demand.battery.proven, demand.battery.guessed),
        demand.car and demand.car.limit_percent,
    )


def _has_drifted(planned: _Planned, seat: Seat, now: datetime) -> bool:
    expected_kwh = max(0.0, planned.need_kwh - kwh_by(planned.runs, now))
    return abs(seat.demand.need_kwh - expected_kwh) > DRIFT_KWH
