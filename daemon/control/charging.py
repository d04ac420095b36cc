"""Control as the rest of the daemon sees it."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from daemon.control import names
from daemon.control.change import Change
from daemon.control.concerns import concerns_of
from daemon.control.controller import Controller
from daemon.control.edits import Edits
from daemon.control.goals import all_goals
from daemon.control.grid_signal import read_signal
from daemon.control.habits import KEPT_STAYS
from daemon.control.health import health_of, unguarded_fuse
from daemon.control.news import Newsdesk
from daemon.control.outlook import expected_runs
from daemon.control.replanner import Offload
from daemon.control.report import car_view, describe_plan, goal_view, next_start, plan_of, status_of
from daemon.control.requests import Forecasts
from daemon.control.risk import risk_of
from daemon.control.site import Site
from daemon.control.views import (
    CarView,
    ChargerStatus,
    Decision,
    DeviceHealth,
    Explanation,
    GoalView,
    Outcome,
    PlanView,
)
from daemon.control.wishes import Owner
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event, Signal
from daemon.store.database import Database
from daemon.store.history import Charge, ChargeQuery
from daemon.store.logs import read_decisions

PLAN_WAIT_S = 5.0
HABIT_DAYS = 150
RECENT_DECISIONS = 10
NOT_SAVED = "It could not be saved, so it will not survive a restart."


class Guard(Protocol):
    @property
    def guarded(self) -> bool: ...

    @property
    def moment(self) -> datetime | None: ...

    def covers(self, moment: datetime | None) -> bool: ...

    def declare_risk(self, risk: str | None, moment: datetime | None = None) -> None: ...


@dataclass(frozen=True, slots=True)
class History:
    start: datetime
    end: datetime
    count: int
    energy_kwh: float
    cost: float
    at_once_cost: float
    saving: float
    solar_kwh: float
    charges: tuple[Charge, ...]
    message: str


class Charging:
    def __init__(
        self,
        site: Site,
        database: Database,
        events: Signal[Event],
        forecasts: Forecasts,
        offload: Offload,
        other_problems: Callable[[], Mapping[str, str | None]] = dict,
    ) -> None:
        self._site, self._database, self._other_problems = site, database, other_problems
        self.edits = Edits(site)
        self.changed: Signal[str] = Signal()  # the name of a charger whose status may differ
        self._newsdesk = Newsdesk(site, events, self.changed, self._problems)
        self._controller = Controller(site, self._newsdesk, forecasts, offload)

    async def start(self, heartbeat_s: float) -> None:
        site = self._site
        query = ChargeQuery(start=site.clock.now() - timedelta(days=HABIT_DAYS))
        past: dict[Owner, list[Charge]] = {}
        for charge in reversed(await query.charges(self._database, KEPT_STAYS * len(site.habits))):
            if charge.plug_out and (charge.car or not site.cars):
                owner = Owner("car", charge.car) if charge.car else Owner("charger", charge.charger)
                past.setdefault(owner, []).append(charge)
        for owner in past.keys() & site.habits.keys():
            site.habits[owner].learn(*past[owner])
        self._controller.start(heartbeat_s)

    def stop(self) -> None:
        self._controller.stop()

    @property
    def charger_names(self) -> list[str]:
        return list(self._site.bays)

    @property
    def last_pass_at(self) -> float:
        """Monotonic."""
        return self._controller.last_pass_at

    @property
    def clock_is_settled(self) -> bool:
        return self._site.clock_watch.is_settled

    def charger_for(self, charger: str | None, car: str | None) -> str:
        return names.charger_for(self._site, charger, car)

    def owner_for(self, charger: str | None, car: str | None) -> Owner:
        return names.owner_for(self._site, charger, car)

    def status(self, charger: str) -> ChargerStatus:
        return status_of(self._site, charger)

    def plan(self, charger: str) -> PlanView:
        return plan_of(self._site, charger, self._controller.replanner.is_provisional(charger))

    def goals(self) -> tuple[GoalView, ...]:
        return tuple(goal_view(self._site, *entry) for entry in all_goals(self._site))

    def cars(self) -> tuple[CarView, ...]:
        return tuple(car_view(self._site, name) for name in self._site.cars)

    def health(self) -> tuple[DeviceHealth, ...]:
        return tuple(health_of(self._site, self._problems()))

    def unguarded_fuse(self) -> str | None:
        return unguarded_fuse(self._site.supply.circuits, [bay.wiring for bay in self._site.bays.values()])

    def replan(self) -> None:
        self._controller.replan()

    async def settled(self) -> None:
        """Wait, though not for long, until the plan reflects all that has happened."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PLAN_WAIT_S):
                await self._controller.replanner.settled()

    async def explain(self, charger: str) -> Explanation:
        rows = await read_decisions(self._database, charger, RECENT_DECISIONS)
        now = self.status(charger)
        decisions = tuple(Decision(at, charger, enabled, rule, reason) for at, enabled, rule, reason in rows)
        return Explanation(charger, now.rule, now.reason, now.next_start, now.warnings, decisions, now.message)

    async def history(
        self,
        start: datetime | None,
        end: datetime | None,
        charger: str | None,
        car: str | None,
        limit: int,
        days: int = 30,
    ) -> History:
        site = self._site
        end = end or site.clock.now() + timedelta(seconds=1)
        start = start or end - timedelta(days=days)
        if start >= end:
            raise NightwattError("The start must be before the end.", code="invalid_arguments")
        self._controller.saver.save_stays()
        await self._database.flush()
        query = ChargeQuery(
            start, end, charger and self._known(charger, site.bays), car and self._known(car, site.cars)
        )
        totals, charges = await query.totals(self._database), await query.charges(self._database, limit)
        saving = totals.at_once_cost - totals.cost
        message = "There were no charges in that time."
        if totals.count:
            message = (
                f"{totals.count} charge{'s' * (totals.count != 1)} took {totals.energy_kwh:.1f} kWh and cost "
                f"{site.money(round(totals.cost, 2))}, which is {site.money(round(abs(saving), 2))} "
                f"{'more' if saving < -0.005 else 'less'} than charging at once."
            )
        amounts = totals.energy_kwh, totals.cost, totals.at_once_cost, saving, totals.solar_kwh
        return History(start, end, totals.count, *amounts, tuple(charges), message)

    async def apply(self, change: Change, guard: Guard) -> Outcome:
        """The charger is told before the disk is, and the reply waits for both the disk and the new plan."""
        site, saved = self._site, True
        if change.wishes:
            if guard.guarded:
                guard.declare_risk(risk_of(site, change, self._controller.replanner.forecasts), change.moment)
            self._check_it_is_what_was_approved(change, guard)
            for owner, wish in change.wishes.items():
                site.set_wish(owner, wish)
            if change.takes_charge and change.charger:
                self._take_charge(change.charger)
            self._controller.steer(self._concerned_by(change))
            saved = await asyncio.shield(site.documents.save())
            await self.settled()
        return self._outcome(change, saved)

    def release(self) -> Outcome:
        if self._site.observing:
            raise NightwattError("I am only observing, so I hand nothing back.", code="conflict")
        for name, bay in self._site.bays.items():
            self._controller.set_trace(name, self._site.memory.traces[name]._replace(is_released=True))
            bay.device.release()
        self._controller.run()
        message = "Every charger has been handed back to its own logic, until you resume or nightwatt restarts."
        return Outcome(message, changed=True, saved=True)

    def hear_grid_signal(self, payload: bytes) -> None:
        site, config = self._site, self._site.config.grid_signal
        assert config is not None
        try:
            signal = read_signal(payload, config)
        except ValueError as error:
            message = f"The grid operator's signal cannot be read: {error}. The last one stands."
            self._newsdesk.tell(Event("problem", message, speak=True, key=f"signal {site.clock.now():%F}"))
            return
        if signal != site.signal:
            site.signal = signal
            site.documents.put("signal", signal)
            self._controller.replan()

    def _check_it_is_what_was_approved(self, change: Change, guard: Guard) -> None:
        """A time of day, or a default such as the next departure, can come to mean another day while a call waits."""
        if guard.moment is None:
            return
        has_passed = guard.moment <= self._site.clock.now()
        if has_passed or not guard.covers(change.moment):
            trouble = "has passed" if has_passed else "no longer applies"
            message = f"That was about {self._site.when(guard.moment)}, which {trouble}, so I have changed nothing."
            raise NightwattError(message, code="conflict")

    def _concerned_by(self, change: Change) -> Collection[str]:
        bays = self._site.bays
        if change.charger and change.wishes.keys() == {bays[change.charger].owner}:
            return (change.charger,)
        return bays

    def _take_charge(self, charger: str) -> None:
        trace, changes = self._site.memory.traces[charger], self._site.bays[charger].device.state.outside_changes
        self._controller.set_trace(
            charger, trace._replace(is_released=False, changes_excused=changes, changes_until=None)
        )

    def _outcome(self, change: Change, saved: bool) -> Outcome:
        site, sentences, warnings, start = self._site, [change.message], list(change.warnings), None
        if change.charger:
            now, seat, trace = site.clock.now(), site.seats[change.charger], site.memory.traces[change.charger]
            runs = expected_runs(seat, site.tariff, now)
            start, order = next_start(trace, runs, now), seat.demand.order
            if trace.rule == "limit" and order:
                sentences.append(f"For now it has to wait for {trace.limited_by or 'the supply'}.")
            elif change.wishes and not (order and order.kind == "start"):
                provisional = self._controller.replanner.is_provisional(change.charger)
                is_met = change.goal and seat.demand.has_goal and not seat.demand.need_kwh
                sentences.append(
                    describe_plan(site, seat, runs, provisional) or "The goal is met already." * bool(is_met)
                )
            warnings += [concern.message for concern in concerns_of(site, seat, trace, runs)]
        message = " ".join(filter(None, (*sentences, *warnings, "" if saved else NOT_SAVED)))
        goal = change.goal and goal_view(site, *change.goal)
        replaced = tuple(goal_view(site, *entry) for entry in change.replaced)
        return Outcome(message, bool(change.wishes), saved, change.until, start, goal, tuple(warnings), replaced)

    def _problems(self) -> dict[str, str | None]:
        site, unreadable = self._site, self._site.documents.unreadable
        damaged = (
            f"These stored records cannot be read, and are ignored: {', '.join(unreadable)}." if unreadable else None
        )
        return {
            "prices": site.tariff.problem,
            "store": self._database.problem or damaged,
            "clock": site.clock_watch.problem,
            "planner": self._controller.replanner.problem,
            **self._other_problems(),
        }

    @staticmethod
    def _known(name: str, configured: Mapping[str, object]) -> str:
        """History outlives the configuration, so an unknown name is no error."""
        return next((known for known in configured if known.casefold() == name.casefold()), name)
