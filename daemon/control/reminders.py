"""Cars that are not where their goals need them, or that do not take what they are offered."""

import math
from datetime import datetime, timedelta

from daemon.control.bay import Bay
from daemon.control.cars import KnownCar
from daemon.control.demand import Due
from daemon.control.draw import QUIET_S
from daemon.control.reasons import due_in_words
from daemon.control.site import Site
from daemon.control.snapshot import Alarm, Seat
from daemon.control.wishes import Owner
from daemon.domain.events import Event, EventKind
from daemon.domain.times import next_time_of_day

WAKES = 3
ASK_AFTER_S = 60.0
REVIEW_S = 600.0
DAY = timedelta(days=1)
ERRAND = timedelta(hours=1)
WARNING = timedelta(hours=1)  # before the last moment at which plugging in would still do


def nudge(site: Site, bay: Bay, seat: Seat, time: float, alarm: Alarm) -> None:
    """Wake a sleeping car a few times, then tell the user."""
    demand, stay, car = seat.demand, bay.stay, seat.demand.car
    if stay is None:
        return
    proven = demand.battery if demand.battery and demand.battery.proven else None
    device = car.waker if car and _is_here(car, seat) and not seat.state.holds_back else None
    if device and not (proven or bay.has_asked) and demand.has_goal:
        ask_at = max(bay.since, bay.read_at) + ASK_AFTER_S
        alarm.by(ask_at)
        if time >= ask_at:
            bay.has_asked = True
            device.wake()
    if bay.offer.quiet_since is None or site.memory.traces[bay.name].rule in ("preheating", "yielded", "waiting"):
        return
    is_awaited = demand.has_goal and demand.need_kwh > 1
    if not is_awaited and (stay.intake.done or (proven and demand.full_kwh < 2) or seat.plugged is None):
        return
    patience = WAKES + 1 if device and not stay.intake.done else 2
    rounds = int(bay.offer.quiet_s(time) // QUIET_S)
    if rounds < patience:
        alarm.by(bay.offer.quiet_since + (rounds + 1) * QUIET_S)
        if device and not stay.intake.done and bay.wakes < min(rounds, WAKES):
            bay.wakes += 1
            device.wake()
        return
    tried = f" I tried to wake it {bay.wakes} times." if bay.wakes else ""
    message = f"{_why_quiet(bay, seat, proven is not None)}{tried} Power stays on offer."
    key = f"asleep {bay.name} {stay.began} {demand.departure}"
    site.news.append(Event("car_asleep", message, bay.name, True, is_awaited or proven is not None, key))


def _is_here(car: KnownCar, seat: Seat) -> bool:
    return car.state.at_home is not False and car.state.plugged is not False and bool(seat.plugged or car.state.plugged)


def _why_quiet(bay: Bay, seat: Seat, is_proven: bool) -> str:
    if seat.state.holds_back:
        return f"The charger {bay.name} holds the power back by itself. Check its load balancing, timer and lock."
    if seat.plugged is None:
        return f"Nothing is drawing power from {bay.name}: the car may be unplugged, full or asleep."
    if bay.stay and bay.stay.intake.done:
        return f"The car at {bay.name} has stopped short of its goal. Check its own limit and timer."
    return f"The car at {bay.name} takes no power: it may be {'' if is_proven else 'full, '}asleep or on its own timer."


class Reminders:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._review_at = -math.inf
        self._next: datetime | None = None

    def review(self, now: datetime, time: float, alarm: Alarm) -> None:
        site = self._site
        if time >= self._review_at or (self._next and now >= self._next):
            if not site.clock_watch.is_trusted or not all(seat.is_read for seat in site.seats.values()):
                return
            self._review_at, self._next = time + REVIEW_S, None
            for bay in site.bays.values():
                if bay.plugged is False:
                    self._remind(bay, None, "A car", now)
            for car in site.cars.values():
                self._review_car(car, now)
        alarm.at(self._next)
        alarm.by(self._review_at)

    def _review_car(self, car: KnownCar, now: datetime) -> None:
        site = self._site
        usable = [bay for bay in site.bays.values() if site.config.chargers[bay.name].car in (None, car.name)]
        holding = [bay for bay in site.bays.values() if bay.stay and car in bay.cars]
        # Where it is only one of the possible cars, it is safe if there is a cable for each that needs one.
        rivals = {other for bay in holding for other in bay.cars if self._due(bay, other, now)}
        if usable and (not holding or len(rivals) > len(holding)):
            free = next((bay for bay in usable if bay.plugged is False), None)
            self._remind(free or usable[0], car, f"The car {car.name}", now)

    def _due(self, bay: Bay, car: KnownCar | None, now: datetime) -> Due | None:
        site = self._site
        owner = Owner("car", car.name) if car else bay.owner
        goals = sorted(site.wishes[owner].goals_due(now, site.zone), key=lambda entry: entry[0])
        if not goals or goals[0][0] > now + DAY:
            return None
        situation = site.situation(bay, car, absent=True)
        battery = car.battery(None, site.wishes[owner].battery, now) if car else None
        if battery and car and car.gauge.at and (left_at := car.habits.traits.left_at) and car.gauge.at <= left_at:
            battery = None  # it has been driven since
        kwh = situation.missing_kwh(goals[0][1].level, battery)
        return Due(goals[0][0], kwh, goals[0][1]) if kwh > 1 else None

    def _remind(self, bay: Bay, car: KnownCar | None, who: str, now: datetime) -> None:
        site, wiring = self._site, bay.wiring
        if (due := self._due(bay, car, now)) is None or due.goal is None:
            return
        evening = next_time_of_day(site.config.home.remind_at, due.by - DAY, site.zone)
        latest = due.by - timedelta(hours=due.kwh / wiring.kw(wiring.max_a, wiring.phases)) - WARNING
        left_at = (car.habits if car else bay.habits).traits.left_at
        errand = left_at if left_at and left_at > evening else None  # it earns a new reminder
        at = min(errand + ERRAND if errand else evening, latest)
        if now < at:
            self._next = min(at, self._next or at)
        elif left_at is None or left_at < max(min(evening, latest), due.by - 3 * WARNING):  # else it has set off
            goal = due_in_words(site, due)
            kind: EventKind = "not_plugged_in" if bay.plugged is False else "swap_cable"
            trouble = "is not plugged in" if bay.plugged is False else f"needs its turn on {bay.name}"
            message = f"{who} {trouble}, and is due at {goal}.{' Swap the cable in time.' * (kind == 'swap_cable')}"
            site.news.append(Event(kind, message, bay.name, True, True, f"{kind} {who} {due.by} {errand}"))
