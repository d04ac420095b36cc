"""What a pass has to tell: events, the log of decisions, and that a status has changed."""

import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from daemon.control.bay import Bay
from daemon.control.concerns import concerns_of
from daemon.control.draw import is_drawing
from daemon.control.loads import shows_overload
from daemon.control.outlook import expected_runs
from daemon.control.reasons import reason_for
from daemon.control.reminders import Reminders, nudge
from daemon.control.site import Site
from daemon.control.snapshot import Alarm, Seat, Trace
from daemon.control.wiring import MAIN, has_limit
from daemon.domain.events import Event, EventKind, Signal
from daemon.store.logs import record_decision

log = logging.getLogger(__name__)

PATIENCE_S = 60.0  # with an outage, before the user hears of it
LASTING_S = 600.0  # an outage that returns and stays this long is news again
HELD_REVIEW_S = 300.0
DEAR = 3.0
SOON = timedelta(hours=24)
MOST_REMEMBERED = 2000


@dataclass(slots=True)
class _Seen:
    looks: object = None
    basis: object = None
    decision: object = None
    order: object = None
    charging: bool | None = None
    need_kwh: float = 0.0
    is_finished: bool = True


@dataclass(slots=True)
class _Outage:
    began: datetime
    since: float
    is_told: bool = False
    is_urgent: bool = False
    retell_at: float = math.inf  # if it has passed for an earlier one


class Newsdesk:
    def __init__(
        self, site: Site, events: Signal[Event], changed: Signal[str], problems: Callable[[], Mapping[str, str | None]]
    ) -> None:
        self._site, self._events, self._changed, self._problems = site, events, changed, problems
        self._seen = {name: _Seen() for name in site.bays}
        self._outages: dict[str, _Outage] = {}
        self._told: dict[str, None] = {}
        self._off_peak: bool | None = None
        self._reminders = Reminders(site)
        self._guarded = {name: own.meter for name, own in site.supply.circuits.items() if own.meter and has_limit(own)}

    def review(self, now: datetime, time: float, alarm: Alarm) -> None:
        site = self._site
        changed = [name for name, bay in site.bays.items() if self._review_charger(bay, now, time, alarm)]
        self._review_house(now, time, alarm)
        self._reminders.review(now, time, alarm)
        news, site.news = site.news, []
        for event in news:
            self.tell(event)
        for name in changed:
            self._changed.emit(name)

    def tell(self, event: Event) -> None:
        if event.key in self._told:
            return
        if event.key:
            self._told[event.key] = None
            if len(self._told) > MOST_REMEMBERED:
                del self._told[next(iter(self._told))]
        # An observer's alarms would be about commands that it never sent.
        self._events.emit(replace(event, speak=False, urgent=False) if self._site.observing else event)

    def _review_charger(self, bay: Bay, now: datetime, time: float, alarm: Alarm) -> bool:
        site, seen = self._site, self._seen[bay.name]
        seat, trace = site.seats[bay.name], site.memory.traces[bay.name]
        demand, rule = seat.demand, trace.rule
        is_down = self._review_device(bay, seat, trace, time, alarm)
        nudge(site, bay, seat, time, alarm)
        self._review_charge(bay, seat, trace, seen)
        # A car that the supply holds back falls behind although nothing changes.
        held = trace.limited_by and demand.has_goal and time // HELD_REVIEW_S
        basis = (
            rule,
            seat.runs,
            demand.order,
            demand.limits,
            demand.departure,
            demand.car,
            demand.has_goal,
            is_down,
            held,
        )
        is_settled = seat.is_read and not seat.is_replanning
        if is_settled and basis != seen.basis:
            seen.basis = basis
            if seat.state.reachable is not False or is_down:
                self._review_plan(bay, seat, trace, now)
        if (is_settled or trace.current_a) and rule != "waiting" and (rule, bool(trace.current_a)) != seen.decision:
            seen.decision = rule, bool(trace.current_a)
            reason = reason_for(
                site, seat, trace, [] if trace.current_a else expected_runs(seat, site.tariff, now), now
            )
            site.documents.add(record_decision(now, bay.name, bool(trace.current_a), rule, reason))
            log.info("%s: %s. %s", bay.name, "on" if trace.current_a else "off", reason)
        shown = demand.battery and demand.battery.shown and round(demand.battery.shown)
        wishes = site.wishes[bay.owner], [due.goal for due in demand.dues]
        looks = basis, seat.state, trace.current_a, trace.price, shown, round(bay.odometer.total_kwh, 1), wishes
        has_changed, seen.looks = looks != seen.looks, looks
        return has_changed

    def _review_device(self, bay: Bay, seat: Seat, trace: Trace, time: float, alarm: Alarm) -> bool:
        state, name = seat.state, bay.name
        matters = seat.plugged is not False
        lost = f"The charger {name} cannot be reached, so I cannot start or stop it." * (state.reachable is False)
        is_down = self._outage("charger_unreachable", name, lost, matters, time, alarm, name)
        fault = state.fault and f"The charger {name} reports a fault: {state.fault}."
        self._outage("charger_fault", name, fault, matters, time, alarm, name, patience_s=0)
        refusing = f"The charger {name} does not do as it is told. Is it locked, or read-only?" * state.refusing
        self._outage("problem", name, refusing, matters, time, alarm, name)
        has_yielded = trace.want.rule == "yielded" and not trace.is_released
        yielded = f"{name}: {reason_for(self._site, seat, trace, (), self._site.clock.now())}" if has_yielded else ""
        self._outage("charger_overridden", name, yielded, not trace.current_a, time, alarm, name, patience_s=0)
        return is_down

    def _review_charge(self, bay: Bay, seat: Seat, trace: Trace, seen: _Seen) -> None:
        site, name, demand, stay = self._site, bay.name, seat.demand, bay.stay
        if (charging := is_drawing(seat.state)) is not None and charging != seen.charging:
            if seen.charging is not None:
                kind: EventKind = "charging_started" if charging else "charging_stopped"
                site.news.append(Event(kind, f"{name} has {'started' if charging else 'stopped'} charging.", name))
            seen.charging = charging
        if seen.order and not demand.order:
            site.news.append(Event("order_ended", f"{name} charges automatically again.", name))
        if stay and demand.has_goal and seen.need_kwh and not demand.need_kwh and seen.charging:
            site.news.append(Event("goal_met", f"The goal at {name} is met.", name))
        seen.order, seen.need_kwh = demand.order, demand.need_kwh
        if charging and trace.current_a:
            seen.is_finished = False
        elif stay and not seen.is_finished and not charging and (stay.intake.done or trace.rule == "done"):
            seen.is_finished = True
            level = f" at {demand.battery.percent:.0f} %" if demand.battery and demand.battery.proven else ""
            message = f"Charging has finished{level}: {stay.kwh:.1f} kWh for {site.money(round(stay.cost, 2))}."
            site.news.append(
                Event("charge_finished", message, name, stay.kwh >= 1, key=f"finished {name} {stay.began}")
            )

    def _review_plan(self, bay: Bay, seat: Seat, trace: Trace, now: datetime) -> None:
        site, name = self._site, bay.name
        if not seat.demand.dues:
            return
        runs, prefix = expected_runs(seat, site.tariff, now), f"{name}: " * (len(site.bays) > 1)
        for concern in concerns_of(site, seat, trace, runs):
            is_asked = concern.cause == "no_reading" and not (seat.demand.car and seat.demand.car.device)
            # Of a car that is away, only what the user could mend now is worth a message.
            is_news = concern.blocks and (seat.plugged is not False or concern.cause not in ("time", "supply"))
            if is_news and concern.cause not in ("unreachable", "fault", "yielded", "idle"):
                key, urgent = f"risk {name} {concern.by} {concern.cause}", concern.by < now + SOON
                if bay.stay and concern.cause in ("time", "supply"):  # a car that has been out may be shorter now
                    key += f" {bay.stay.began}"
                site.news.append(Event("goal_at_risk", prefix + concern.message, name, True, urgent, f"{key} {urgent}"))
            elif is_asked and bay.stay and seat.plugged:
                site.news.append(
                    Event("message", prefix + concern.message, name, True, key=f"ask {name} {bay.stay.began}")
                )
        kwh, usual = sum(run.kwh for run in seat.runs), seat.demand.habits.usual_price
        if bay.stay and usual and usual > 0 and kwh > 2 and not seat.demand.order:
            price = sum(run.kwh * run.price for run in seat.runs) / kwh
            if price >= DEAR * usual:
                message = f"{prefix}This plan costs {site.money(price)} a kWh; you usually pay {site.money(usual)}."
                site.news.append(Event("dear_plan", message, name, True, True, f"dear {name} {seat.demand.departure}"))

    def _review_house(self, now: datetime, time: float, alarm: Alarm) -> None:
        site = self._site
        off_peak = site.tariff.at(now).off_peak
        if self._off_peak is not None and off_peak != self._off_peak:
            kind: EventKind = "off_peak_started" if off_peak else "off_peak_ended"
            site.news.append(Event(kind, f"Off-peak has {'started' if off_peak else 'ended'}."))
        self._off_peak = off_peak
        for name in site.meters:
            guards = name in self._guarded.values()
            effect = "chargers are held to their safe current" if guards else "I cannot follow it"
            # Inverters go quiet every night.
            lost = f"The meter {name} is silent, so {effect}." * (
                site.is_lost(name) and name not in site.supply.inverters
            )
            self._outage("meter_lost", name, lost, guards, time, alarm, patience_s=0 if guards else 10 * PATIENCE_S)
        for name in self._guarded:
            self._outage("problem", f"/overload {name}", self._overload(name), True, time, alarm)
        for subject, problem in self._problems().items():
            self._outage("problem", f"/{subject}", problem, subject == "clock", time, alarm)

    def _overload(self, circuit: str) -> str:
        site, meter = self._site, self._guarded[circuit]
        if site.is_lost(meter) or not shows_overload(circuit, site.meters[meter].state, site.supply):
            return ""
        drawing = [bay.name for bay in site.bays.values() if circuit in bay.wiring.circuits and is_drawing(bay.state)]
        supply = "The supply" if circuit == MAIN else f"The circuit {circuit}"
        return f"{supply} is overloaded, and {', '.join(drawing)} goes on charging. Unplug the car." * bool(drawing)

    def _outage(
        self,
        kind: EventKind,
        subject: str,
        message: str | None,
        urgent: bool,
        time: float,
        alarm: Alarm,
        charger: str | None = None,
        patience_s: float = PATIENCE_S,
    ) -> bool:
        """Tell of an outage once, and log its end once. Say whether it has been told."""
        if not (message or self._outages):
            return False
        key = f"{kind} {subject}"
        if not message:
            if (ended := self._outages.pop(key, None)) and ended.is_told:
                log.info("No longer: %s", key.replace("_", " ").replace("/", ""))
            return False
        outage = self._outages.setdefault(key, _Outage(self._site.clock.now(), time))
        alarm.by(outage.since + patience_s)
        if time >= outage.since + patience_s and (not outage.is_told or urgent > outage.is_urgent):
            outage.is_told, outage.is_urgent = True, urgent
            # Within an hour, an outage that comes and goes is the same news. One that turns urgent is not.
            news_key = f"{key} {outage.began:%F %H} {urgent}"
            outage.retell_at = time + LASTING_S if news_key in self._told else math.inf
            self._site.news.append(Event(kind, message, charger, True, urgent, news_key))
        alarm.by(outage.retell_at)
        if time >= outage.retell_at:
            outage.retell_at = math.inf
            self._site.news.append(Event(kind, message, charger, True, urgent, f"{key} {outage.began}"))
        return outage.is_told
