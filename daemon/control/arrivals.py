"""Stays begin and end here, and with them the orders and goals that last a stay."""

import math
from dataclasses import replace
from datetime import datetime, timedelta

from daemon.control.bay import Bay
from daemon.control.cars import KnownCar
from daemon.control.draw import QUIET_S, is_drawing
from daemon.control.identity import possible_cars
from daemon.control.outlook import at_once
from daemon.control.site import Site
from daemon.control.snapshot import Seat
from daemon.control.stay import Awaited, Stay
from daemon.control.wishes import Order, Owner, Wish, Wishes
from daemon.domain.events import Event
from daemon.domain.times import next_time_of_day
from daemon.store.history import Charge, save_charge

LONG_ABSENCE = timedelta(hours=2)
LEAVING = timedelta(hours=3)  # after the departure time; what a car takes until then is not for its next stay
MET_WITHIN_KWH = 0.5
LEAST_CHARGE_KWH = 0.01
SHORT_OF_ORDER_KWH = 2.0  # a car that stops this far below the level that it was ordered to may only be pausing


def follow_stay(site: Site, bay: Bay, now: datetime, time: float) -> None:
    if bay.state.reachable is False and bay.stay and _has_arrived(site, bay):
        _end(site, bay, bay.stay.seen, is_seen=False)
        bay.since = time
    if bay.state.reachable is False or time < bay.read_at:
        return
    if bay.plugged is False:
        bay.was_empty = True
        if bay.stay:
            _end(site, bay, now, is_seen=True)
            site.news.append(Event("unplugged", f"The car has left {bay.name}.", bay.name))
        return
    if ended := bay.stay and _presumed_end(site, bay, bay.stay, now):
        _end(site, bay, ended, is_seen=False)
        bay.was_empty = bay.plugged is None
    if (stay := bay.stay) is None:
        began = site.clock_watch.best_guess(now, time - site.memory.started_at)
        bay.begin(stay := Stay(began, began))
        if bay.was_empty or ended:
            bay.since = time
        if bay.was_empty and bay.plugged:
            site.news.append(Event("plugged_in", f"A car is plugged in at {bay.name}.", bay.name))
        site.save_bay(bay)
    stay.seen = now if site.clock_watch.is_trusted else max(stay.seen, now)


def cars_for(site: Site, bay: Bay, wishes: Wishes) -> list[KnownCar]:
    said, own = wishes[bay.owner].car, site.config.chargers[bay.name].car
    if bay.stay is None:  # the one that is expected
        return [site.cars[name]] if (name := said or own) in site.cars else _unless_several(site, said)
    elsewhere = () if own or len(site.cars) < 2 else _cars_elsewhere(site, bay, wishes)
    return possible_cars(site.cars, said=said, tag=bay.state.tag, own=own, so_far=bay.stay.car, elsewhere=elsewhere)


def follow_car(site: Site, bay: Bay, now: datetime, time: float) -> None:
    bay.cars = cars_for(site, bay, site.wishes)
    if (stay := bay.stay) is None:
        return
    stay.car = bay.cars[0].name if len(bay.cars) == 1 else None
    drawing, trace = is_drawing(bay.state), site.memory.traces[bay.name]
    read_before = len(stay.readings)
    for car in bay.cars:
        car.read_into(stay, bay.since, now, bool(drawing))
    if len(stay.readings) > read_before:
        site.save_bay(bay)
    bay.follow_offer(trace, time)
    if drawing:
        stay.intake.done, bay.wakes = False, 0
        stay.intake.note_phases(bay.wiring, bay.state, bay.offer.lately_a)
        if bay.offer.setting and time >= bay.offer.steady_at and bay.state.confirmed and trace.rule != "preheating":
            reading = stay.readings.get(stay.car or "")
            stay.intake.observe(bay.wiring, bay.state, bay.offer.setting, reading.percent if reading else None)
    elif bay.offer.was_taken and bay.offer.quiet_s(time) >= QUIET_S and trace.rule != "preheating":
        stay.intake.done = True


def follow_wishes(site: Site, bay: Bay, seat: Seat, now: datetime) -> bool:
    """End what has run its course. Say whether that changed the wishes."""
    wish = before = site.wishes[bay.owner]
    demand, stay = seat.demand, bay.stay
    if stay is None:
        return False
    if _was_overruled(site, bay):  # the owner's wish to charge lives on as an order
        wish = replace(wish, order=Order("start", demand.departure))
    elif wish.stop_at and not demand.stop_kwh:
        wish = replace(wish, stop_at=None, order=Order("stop", wish.stop_at.until))
    elif demand.order and demand.order.kind == "start":
        if demand.order != bay.order and not bay.wiring.abilities.senses_plug:  # the car may be about to come
            bay.order, stay.intake.done, bay.offer.was_taken = demand.order, False, False
        is_done = stay.intake.done and bay.offer.quiet_s(site.clock.time()) >= QUIET_S
        is_short = demand.battery and demand.battery.proven and SHORT_OF_ORDER_KWH < demand.order_kwh < math.inf
        # At a plug, a pause may just as well be a departure.
        if (is_done and not (is_short and bay.plugged)) or not demand.order_kwh:
            wish = replace(wish, order=None)
    if site.clock_watch.ends_things:
        wish = _follow_deadline(site, bay, stay, seat, wish, now)
    site.set_wish(bay.owner, wish)
    return wish is not before


def _was_overruled(site: Site, bay: Bay) -> bool:
    trace = site.memory.traces[bay.name]
    has_ended = site.seats[bay.name].state.manual_override and not bay.state.manual_override
    return has_ended and trace.want.rule == "yielded" and bool(trace.want.current_a and trace.limited_by)


def _follow_deadline(site: Site, bay: Bay, stay: Stay, seat: Seat, wish: Wish, now: datetime) -> Wish:
    demand = seat.demand
    if (awaited := stay.awaited) and now >= awaited.by:
        missing_kwh = site.situation(bay, demand.car).missing_kwh(awaited.level, demand.battery)
        is_met = missing_kwh <= MET_WITHIN_KWH or (stay.intake.done and not (demand.battery and demand.battery.proven))
        wish = replace(wish, met=is_met, missed=None if is_met else awaited.level)
        if not is_met and seat.plugged:
            message = f"{awaited.level} was due now, and about {missing_kwh:.0f} kWh are missing. "
            key = f"missed {bay.name} {awaited.by}"
            site.news.append(Event("goal_missed", f"{message}I will go on off-peak.", bay.name, True, True, key))
    elif wish.missed and not demand.off_peak_kwh:
        wish = replace(wish, met=True, missed=None)
    due = demand.dues[0] if demand.dues else None
    stay.awaited = Awaited(due.by, due.goal.level) if due and due.goal else None
    if stay.ends is None or now < stay.ends:
        stay.ends = demand.departure
    return wish


def record_charge(site: Site, bay: Bay, plug_out: datetime | None = None) -> Charge | None:
    if (stay := bay.stay) is None:
        return None
    car, used_kwh = site.cars.get(stay.car or ""), stay.kwh
    if car and (first := stay.first_readings.get(car.name)) and first.mark and car.habits.traits.left_percent:
        used_kwh = max(0.0, (car.habits.traits.left_percent - first.percent) * car.kwh_per_percent + first.mark.kwh)
    if stay.kwh < LEAST_CHARGE_KWH and (plug_out is None or used_kwh < 1):
        return None
    at_once_cost = stay.cost  # where the time of plug-in is unknown, no saving is claimed
    if bay.wiring.abilities.senses_plug:
        power_kw = stay.intake.best_kw or bay.wiring.kw(bay.wiring.max_a, stay.intake.phases or bay.wiring.phases)
        at_once_cost = sum(run.kwh * run.price for run in at_once(site.tariff, stay.began, stay.kwh, power_kw))
    charge = Charge(
        bay.name, stay.car, stay.began, plug_out, stay.kwh, stay.cost, at_once_cost, stay.solar_kwh, used_kwh
    )
    site.documents.add(save_charge(charge), key=(bay.name, stay.began))
    return charge


def _unless_several(site: Site, said: str | None) -> list[KnownCar]:
    return list(site.cars.values()) if len(site.cars) == 1 and said is None else []


def _cars_elsewhere(site: Site, bay: Bay, wishes: Wishes) -> set[str]:
    others = (other for other in site.bays.values() if other is not bay and other.plugged)
    return {name for other in others if other.stay and (name := wishes[other.owner].car or other.stay.car)}


def _presumed_end(site: Site, bay: Bay, stay: Stay, now: datetime) -> datetime | None:
    """When the car may have left and come back without the charger telling."""
    if not site.clock_watch.ends_things:
        return None
    if now - stay.seen > LONG_ABSENCE:
        usual = next_time_of_day(site.config.home.departure, stay.seen, site.zone)
        if now > (min(usual, stay.ends) if stay.ends and stay.ends > stay.seen else usual):
            return stay.seen
    if bay.plugged is None and not bay.wiring.abilities.senses_plug:
        drawing = is_drawing(bay.state)
        has_come_back = (stay.intake.done and drawing) or _has_arrived(site, bay)
        car = site.cars.get(stay.car or "")
        is_still_here = car and car.state.at_home and car.state.reachable is not False
        has_left = stay.ends is not None and now >= stay.ends + LEAVING and not (drawing or is_still_here)
        if has_come_back or has_left:
            return now
    return None


def _has_arrived(site: Site, bay: Bay) -> bool:
    return any(car.has_arrived for car in cars_for(site, bay, site.wishes))  # `bay.cars` is from while it was away


def _end(site: Site, bay: Bay, at: datetime, *, is_seen: bool) -> None:
    stay, wish = bay.stay, site.wishes[bay.owner]
    assert stay is not None
    charge = record_charge(site, bay, max(at, stay.began))
    car = site.cars.get(stay.car or "")
    if car or not site.cars:  # a guest teaches nothing
        _learn(site, bay, stay, car, charge, at)
    wish = replace(wish, order=None, stop_at=None) if is_seen else wish
    site.set_wish(bay.owner, replace(wish, car=None, missed=None, met=False))
    bay.stay = None
    site.save_bay(bay)


def _learn(site: Site, bay: Bay, stay: Stay, car: KnownCar | None, charge: Charge | None, at: datetime) -> None:
    owner = Owner("car", car.name) if car else bay.owner
    habits, first = site.habits[owner], stay.first_readings.get(stay.car or "")
    habits.traits.learn_intake(bay.name, stay.intake, stay.kwh, first)
    battery = car and car.battery(stay, site.wishes[owner].battery, at)
    is_known = stay.intake.done or (battery and battery.proven)
    habits.traits.left_at = at
    habits.traits.unknown_since = None if is_known else habits.traits.unknown_since or stay.began
    if car and battery:
        habits.traits.left_percent = battery.percent if battery.proven else None
        # A reading from a gap in the count would make the car seem to need less than it does.
        if first and not stay.late_counts and stay.readings[car.name].at <= at:
            habits.traits.learn_losses(first, stay.readings[car.name], car.config.capacity_kwh)
    if charge:
        habits.learn(charge)
    site.save_traits(owner)
