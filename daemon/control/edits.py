"""Each request as a change to the wishes. Nothing here applies one, so a change can be weighed first."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta

from daemon.control.config import GUEST
from daemon.control.names import bay_of, find_name
from daemon.control.site import Site
from daemon.control.views import Mode
from daemon.control.wiring import MAIN
from daemon.control.wishes import Goal, Level, Mark, Order, Owner, Reading, Repeat, Temporary, Wish
from daemon.domain.errors import NightwattError
from daemon.domain.times import format_days, next_time_of_day

LONGEST_START = timedelta(hours=24)
NEAREST_DEPARTURE = timedelta(hours=2)
FURTHEST = timedelta(days=366)
MOST_GOALS = 50
_MODES = {
    "off": "it will not charge",
    "now": "it charges at any price",
    "smart": "it charges in the cheapest hours",
    "solar": "it charges from the surplus",
}


@dataclass(frozen=True, slots=True)
class Change:
    message: str  # what is done; the outlook follows it in the reply
    wishes: Mapping[Owner, Wish] = field(default_factory=dict)
    charger: str | None = None  # whose outlook that is
    until: datetime | None = None
    goal: tuple[Owner, Goal, datetime] | None = None
    takes_charge: bool = False  # the user's word ends a yielding to others
    warnings: tuple[str, ...] = ()
    proposal: str = ""  # the same as a question, for an approval


class Edits:
    def __init__(self, site: Site) -> None:
        self._site = site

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

    def set_goal(
        self,
        owner: Owner,
        percent: float | None,
        kwh: float | None,
        by: datetime | None,
        days: frozenset[int] | None,
        replaces: int | None,
    ) -> Change:
        site, now, charger = self._site, self._site.clock.now(), bay_of(self._site, owner)
        level = self._level(owner, percent, kwh, charger)
        by = self._future(by, "by") or next_time_of_day(self._usual_departure(owner), now, site.zone)
        repeat = Repeat(by.astimezone(site.zone).time(), days) if days else None
        if repeat:
            by = next_time_of_day(repeat.at, by - timedelta(seconds=1), site.zone, repeat.days)
        wishes = {} if replaces is None else self.clear_goal(None, replaces).wishes
        wish = wishes.get(owner, site.wishes[owner])
        goal = Goal(max(each.last_goal_id for each in site.wishes.values()) + 1, level, by, repeat)
        kept = [left for old in wish.goals if (left := self._beside(old, goal, now))]
        if len(kept) >= MOST_GOALS:
            raise NightwattError(f"There are {MOST_GOALS} goals already; clear one first.", code="too_large")
        wish = replace(wish, goals=(*kept, goal), last_goal_id=goal.id)
        if not repeat and wish.suspended_until and by <= wish.suspended_until:
            wish = replace(wish, suspended_until=None)  # the driver is back
        terms = self.describe(owner, goal, by)
        message, proposal = f"Goal set: {terms}.", f"Set a goal of {terms}?"
        warnings = (f"The car {owner.name} is not on a charger.",) * (charger is None)
        wishes = {**wishes, owner: wish}
        return Change(message, wishes, charger, goal=(owner, goal, by), warnings=warnings, proposal=proposal)

    def clear_goal(self, owner: Owner | None, goal_id: int | None) -> Change:
        site = self._site
        found = self._goals(owner, goal_id)
        charger = bay_of(site, found[0][0] if found else owner) if found or owner else None
        wishes = dict[Owner, Wish]()
        if charger and goal_id is None and (here := site.wishes[site.bays[charger].owner]).missed:
            wishes[site.bays[charger].owner] = replace(here, missed=None)
        for own, goal, _ in found:
            wish = wishes.get(own, site.wishes[own])
            wishes[own] = replace(wish, goals=tuple(other for other in wish.goals if other is not goal))
        if not wishes:
            return Change("There is no goal to clear.", charger=charger)
        what = f"{len(found)} goals" if found[1:] else self.describe(*found[0]) if found else "the missed goal"
        return Change(f"Cleared {what}.", wishes, charger, goal=found[0] if found else None, proposal=f"Clear {what}?")

    def skip_goal(self, owner: Owner | None, goal_id: int | None) -> Change:
        if not (found := self._goals(owner, goal_id)):
            return Change("There is no goal to skip.")
        own, goal, by = found[0]
        what = f"{goal.level} by {self._site.when(by)}"
        wishes = {own: self._skipping(self._site.wishes[own], by, goal)}
        return Change(f"Skipped {what}.", wishes, bay_of(self._site, own), goal=found[0], proposal=f"Skip {what}?")

    def skip_tonight(self, charger: str) -> Change:
        site, stop = self._site, self.stop(charger, None, None)
        assert stop.until is not None
        owners = {Owner("charger", charger), self._owner_at(charger)}
        wishes = {owner: self._skipping(stop.wishes.get(owner, site.wishes[owner]), stop.until) for owner in owners}
        return replace(stop, message=f"Skipped: no charging until {site.when(stop.until)}.", wishes=wishes)

    def suspend(self, owner: Owner | None, until: datetime | None) -> Change:
        site, end = self._site, self._future(until, "until")
        assert end is not None
        wishes = {own: replace(wish, suspended_until=end) for own, wish in site.wishes.items() if owner in (None, own)}
        message, proposal = f"Goals are suspended until {site.when(end)}.", f"Suspend goals until {site.when(end)}?"
        return Change(message, wishes, until=end, proposal=proposal)

    def set_battery(self, owner: Owner, percent: float) -> Change:
        site, charger = self._site, bay_of(self._site, owner)
        self._require_car(owner)
        wish = replace(site.wishes[owner], battery=Reading(percent, site.clock.now(), self._mark(charger)))
        fact = f"the battery is at {percent:g} %"
        return Change(f"Noted: {fact}.", {owner: wish}, charger, proposal=f"Note that {fact}?")

    def set_car(self, charger: str, car: str) -> Change:
        site, owner = self._site, Owner("charger", charger)
        name = find_name(car, [*site.cars, GUEST], "car")
        wishes = {own: replace(wish, car=None) for own, wish in site.wishes.items() if wish.car == name != GUEST}
        wishes[owner] = replace(site.wishes[owner], car=name, met=False, missed=None)
        fact = f"{'a guest' if name == GUEST else name} is on {charger}"
        return Change(f"Noted: {fact}.", wishes, charger, proposal=f"Note that {fact}?")

    def set_limits(self, owner: Owner, limits: Mapping[str, float | None], until: datetime | None) -> Change:
        site, wish, end = self._site, self._site.wishes[owner], self._future(until, "until")
        if not limits:
            raise NightwattError("Name at least one limit to change.", code="invalid_arguments")
        if any(name.endswith("_percent") and value is not None for name, value in limits.items()):
            self._require_car(owner)
        if end:
            wish = replace(wish, temporary=wish.temporary | {n: Temporary(value, end) for n, value in limits.items()})
        else:
            temporary = {name: limit for name, limit in wish.temporary.items() if name not in limits}
            wish = replace(wish, limits={**wish.limits, **limits}, temporary=temporary)
        said = ", ".join(self._limit(name, value) for name, value in limits.items())
        terms = f"{f'Until {site.when(end)}' if end else 'From now on'}: {said}"
        return Change(f"{terms}.", {owner: wish}, bay_of(site, owner), end, proposal=f"{terms}?")

    def describe(self, owner: Owner, goal: Goal, by: datetime) -> str:
        site = self._site
        whose = f" for {owner.name}" * (len(site.cars if owner.kind == "car" else site.bays) > 1)
        if goal.repeat:
            days = format_days(goal.repeat.days).title().replace("Mon-Sun", "daily")
            return f"{goal.level}{whose} by {goal.repeat.at:%H:%M}, {days} (next {site.when(by)})"
        return f"{goal.level}{whose} by {site.when(by)}"

    def _limit(self, name: str, value: float | None) -> str:
        if name == "off_peak_only":
            return "off-peak only" if value else "peak power where a goal needs it"
        noun, phrase = {
            "min_percent": ("reserve", "charge at once below"),
            "fill_percent": ("fill level", "when it is cheap, fill to"),
            "max_price": ("price limit", "never pay more than"),
            "fill_below_price": ("fill price", "fill whenever a kWh costs at most"),
        }[name]
        if value is None:
            return f"no {noun}"
        return f"{phrase} {f'{value:g} %' if name.endswith('_percent') else self._site.money(value)}"

    def _told(self, charger: str, verb: str) -> str:
        seat = self._site.seats[charger]
        if seat.state.reachable is False or not seat.is_read:
            return f"The charger cannot be reached; I will tell it to {verb} once it can."
        if seat.plugged is False and verb == "start":
            return "No car is plugged in; I will start once one is."
        if verb == "start" and seat.state.fault:
            return "The charger reports a fault; I will start once that clears."
        return f"I have told the charger to {verb}."

    def _owner_at(self, charger: str) -> Owner:
        cars = self._site.bays[charger].cars
        return Owner("car", cars[0].name) if len(cars) == 1 else Owner("charger", charger)

    def _level(self, owner: Owner, percent: float | None, kwh: float | None, charger: str | None) -> Level:
        if (percent is None) == (kwh is None):
            raise NightwattError("Give either percent or energy_kwh.", code="invalid_arguments")
        if percent is not None:
            self._require_car(owner)
        return Level(percent, kwh, None if kwh is None else self._mark(charger))

    def _mark(self, charger: str | None) -> Mark | None:
        stay = self._site.bays[charger].stay if charger else None
        return stay and stay.mark

    def _require_car(self, owner: Owner) -> None:
        if owner.kind == "car":
            return
        if cars := self._site.cars:
            raise NightwattError(f"Which car: {' or '.join(cars)}?", code="invalid_arguments")
        raise NightwattError(
            "A level in percent needs the battery's size: add capacity_kwh under [cars.NAME], or ask in kWh.",
            code="invalid_arguments",
        )

    def _future(self, moment: datetime | None, name: str) -> datetime | None:
        now = self._site.clock.now()
        if moment is not None and not now < moment < now + FURTHEST:
            trouble = "has passed" if moment <= now else "is more than a year away"
            raise NightwattError(f"{name}: {self._site.when(moment)} {trouble}.", code="invalid_arguments")
        return moment

    def _usual_departure(self, owner: Owner) -> time:
        config = self._site.config
        return (owner.kind == "car" and config.cars[owner.name].departure) or config.home.departure

    def _next_departure(self, charger: str) -> datetime:
        site, owner = self._site, self._owner_at(charger)
        after = site.clock.now() + NEAREST_DEPARTURE
        dues = [
            by for own in {owner, Owner("charger", charger)} for by, _ in site.wishes[own].goals_due(after, site.zone)
        ]
        return min([next_time_of_day(self._usual_departure(owner), after, site.zone), *dues])

    def _goals(self, owner: Owner | None, goal_id: int | None) -> list[tuple[Owner, Goal, datetime]]:
        found = all_goals(self._site)
        if goal_id is not None:
            if not (found := [entry for entry in found if entry[1].id == goal_id]):
                raise NightwattError(f"There is no goal {goal_id}.", code="not_found")
            return found
        charger = owner and bay_of(self._site, owner)
        return [entry for entry in found if entry[0] in (owner, Owner("charger", charger or ""))]

    def _skipping(self, wish: Wish, until: datetime, only: Goal | None = None) -> Wish:
        moved = (
            (goal, goal.due_after(until, self._site.zone) if only in (None, goal) else goal.by) for goal in wish.goals
        )
        return replace(wish, goals=tuple(replace(goal, by=by) for goal, by in moved if by))

    def _beside(self, old: Goal, new: Goal, now: datetime) -> Goal | None:
        """What is left of a goal once a new one for the same time corrects it."""
        zone = self._site.zone
        if old.repeat is None:
            return None if new.repeat is None and old.by == new.by else old
        if new.repeat is None or old.repeat.at != new.repeat.at or not old.repeat.days & new.repeat.days:
            return old
        if not (days := old.repeat.days - new.repeat.days):
            return None
        by = next_time_of_day(old.repeat.at, max(now, old.by - timedelta(seconds=1)), zone, days)
        return replace(old, by=by, repeat=Repeat(old.repeat.at, days))


def all_goals(site: Site) -> list[tuple[Owner, Goal, datetime]]:
    """Soonest first, suspended ones too."""
    now = site.clock.now()
    found = (
        (
            owner,
            goal,
            goal.due_after(max(now, wish.suspended_until or now), site.zone) or goal.due_after(now, site.zone),
        )
        for owner, wish in site.wishes.items()
        for goal in wish.goals
    )
    return sorted(((owner, goal, by) for owner, goal, by in found if by), key=lambda entry: entry[2])
