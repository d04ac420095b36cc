"""Requests that say what a charger does now: orders and modes."""

from dataclasses import replace
from datetime import datetime, timedelta

from daemon.control.change import Change, Editor
from daemon.control.views import Mode
from daemon.control.wiring import MAIN
from daemon.control.wishes import Order, Owner
from daemon.domain.errors import NightwattError
from daemon.domain.times import next_time_of_day

LONGEST_START = timedelta(hours=24)
NEAREST_DEPARTURE = timedelta(hours=2)
_MODES = {
    "off": "it will not charge",
    "now": "it charges at any price",
    "smart": "it charges in the cheapest hours",
    "solar": "it charges from the surplus",
}


class OrderEdits(Editor):
    def start(
        self, charger: str, only_if_off_peak: bool, until: datetime | None, percent: float | None, kwh: float | None
    ) -> Change:
        site, now = self._site, self._site.clock.now()
        end = self._future(until, "until") or now + LONGEST_START
        if only_if_off_peak:
            window = site.tariff.off_peak_window(now)
            if window is None:
                return Change("I have not started: this tariff has no off-peak period.", charger=charger)
            if window.start > now:
                message = f"It is not off-peak, so I have not started. Off-peak begins {site.when(window.start)}."
                return Change(message, charger=charger)
            end = min(window.end, until or window.end)
        level = None if percent is None and kwh is None else self._level(self._owner_at(charger), percent, kwh, charger)
        bay, demand = site.bays[charger], site.seats[charger].demand
        if percent is not None and demand.battery and demand.battery.proven and demand.battery.percent >= percent:
            return Change(f"The battery is at {demand.battery.percent:.0f} % already.", charger=charger)
        ending = f"{f'at {level}' if percent is not None else f'after {level}' if level else 'when the car is done'}"
        message = f"{'It is off-peak. ' * only_if_off_peak}{self._told(charger, 'start')} "
        wish = replace(site.wishes[bay.owner], order=Order("start", end, level, only_if_off_peak), stop_at=None)
        message += f"That ends {ending}, or {site.when(end)}."
        proposal = f"Charge at {charger} now{f' ({level})' if level else ''}?"
        return Change(message, {bay.owner: wish}, charger, end, takes_charge=True, proposal=proposal)

    def stop(self, charger: str, until: datetime | None, at_percent: float | None) -> Change:
        site, owner = self._site, Owner("charger", charger)
        end, battery = self._future(until, "until") or self._next_departure(charger), site.seats[charger].demand.battery
        if at_percent is not None:
            level, car = self._level(self._owner_at(charger), at_percent, None, charger), site.seats[charger].demand.car
            if not (battery and car and (battery.proven or car.device)):
                raise NightwattError("I don't know the battery's level; tell me that first.", code="conflict")
            if not (battery.proven and battery.percent >= at_percent):
                wish = replace(site.wishes[owner], stop_at=Order("stop", end, level))
                terms = f"at {level}, until {site.when(end)}"
                return Change(f"I will stop {terms}.", {owner: wish}, charger, end, proposal=f"Stop {terms}?")
        wish = replace(site.wishes[owner], order=Order("stop", end), stop_at=None)
        message = f"{self._told(charger, 'stop')} That holds until {site.when(end)}, or until you unplug."
        proposal = f"Stop charging at {charger} until {site.when(end)}?"
        return Change(message, {owner: wish}, charger, end, takes_charge=True, proposal=proposal)

    def resume(self, charger: str) -> Change:
        site, bay = self._site, self._site.bays[charger]
        cars = [Owner("car", name) for name in site.cars if site.config.chargers[charger].car in (None, name)]
        wishes = {owner: replace(site.wishes[owner], suspended_until=None) for owner in cars}
        wishes[bay.owner] = replace(site.wishes[bay.owner], order=None, stop_at=None, suspended_until=None)
        mode = site.seats[charger].demand.mode
        message = "Charging is automatic again." if mode == "smart" else f"The mode, {mode}, decides again."
        return Change(message, wishes, charger, takes_charge=True, proposal=f"Resume automatic charging at {charger}?")

    def set_mode(self, charger: str, mode: Mode) -> Change:
        site, owner = self._site, Owner("charger", charger)
        wish = site.wishes[owner]
        # An order outranks the mode, but nobody who says "off" means an earlier "start" to go on.
        contradicts = wish.order and (wish.order.kind, mode) in (("start", "off"), ("stop", "now"))
        wish = replace(wish, mode=mode, order=None if contradicts else wish.order)
        is_blind = mode == "solar" and site.supply.circuits[MAIN].meter is None
        warnings = ("There is no grid meter, so I cannot see any surplus.",) * is_blind
        message = f"The mode is {mode}: {_MODES[mode]}."
        proposal = f"Set the mode of {charger} to {mode}?"
        return Change(message, {owner: wish}, charger, takes_charge=True, warnings=warnings, proposal=proposal)

    def _told(self, charger: str, verb: str) -> str:
        seat = self._site.seats[charger]
        if self._site.observing:
            return f"I am only observing, so I have noted the order but not told the charger to {verb}."
        if seat.state.reachable is False or not seat.is_read:
            return f"The charger cannot be reached; I will tell it to {verb} once it can."
        if seat.plugged is False and verb == "start":
            return "No car is plugged in; I will start once one is."
        if verb == "start" and seat.state.fault:
            return "The charger reports a fault; I will start once that clears."
        return f"I have told the charger to {verb}."

    def _next_departure(self, charger: str) -> datetime:
        site, owner = self._site, self._owner_at(charger)
        after = site.clock.now() + NEAREST_DEPARTURE
        dues = [
            by for own in {owner, Owner("charger", charger)} for by, _ in site.wishes[own].goals_due(after, site.zone)
        ]
        return min([next_time_of_day(self._usual_departure(owner), after, site.zone), *dues])
