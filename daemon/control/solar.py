"""Following the surplus, with delays that ride out clouds."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from daemon.control.loads import LOST_S, is_live
from daemon.control.rules import as_found, run_at, waits_for_sun
from daemon.control.snapshot import Alarm, Memory, Seat, Snapshot, Sun, Tier, Trace, Want
from daemon.control.wiring import MAIN
from daemon.domain.prices import Slot, Tariff

ADJUST_S = 10.0  # for the car and the meter to show the last adjustment
THREE_PHASE_MARGIN = 1.1
CALM_SWITCHES = 1
AS_FORECAST = 0.9
LEAST_SHARE = 0.25
UNSEEN_BATTERY_KW = 0.8  # more than a step of current
NIGHT = timedelta(hours=3)
_OPEN_TO_SUN = frozenset({"plan_later", "price_cap", "no_surplus", "held", "done"})


class NightPrice:
    """What a kWh costs in the cheapest hours of the coming day: what sun that goes into a car saves."""

    def __init__(self, tariff: Tariff) -> None:
        self._tariff = tariff
        self._known: tuple[Slot, float] | None = None

    def at(self, slot: Slot, now: datetime) -> float:
        if self._known is None or self._known[0] != slot:
            left, cost = NIGHT, 0.0
            for coming in sorted(self._tariff.slots(now, now + timedelta(days=1)), key=lambda each: each.price):
                length = min(left, coming.end - coming.start)
                left, cost = left - length, cost + coming.price * (length / NIGHT)
            self._known = slot, cost
        return self._known[1]


def surplus_kw(snapshot: Snapshot, memory: Memory) -> float | None:
    """What the chargers could take without the grid or a home battery giving anything."""
    load = memory.loads.get(MAIN)
    if load is None or not is_live(load, snapshot.time, LOST_S):
        return None
    spare_kw = -load.latest_kw
    for name in snapshot.supply.batteries:
        battery = snapshot.meters[name]
        if battery.power_kw is None or battery.read_at is None or snapshot.time >= battery.read_at + LOST_S:
            spare_kw -= UNSEEN_BATTERY_KW  # only some export proves that it is giving nothing
        else:
            goes_first = (battery.battery_percent or 0.0) < snapshot.supply.solar.battery_first_percent
            spare_kw -= max(0.0, battery.power_kw) if goes_first else battery.power_kw
    return spare_kw


def with_surplus(
    wants: Sequence[Want], snapshot: Snapshot, memory: Memory, now: datetime, alarm: Alarm
) -> tuple[list[Want], dict[str, Sun]]:
    wants, suns = list(wants), dict[str, Sun]()
    takers = []
    for index, seat in enumerate(snapshot.seats):
        if _is_open(seat, wants[index], snapshot):
            if _is_worth_taking(seat, snapshot, now):
                takers.append(index)
            elif wants[index].rule == "no_surplus":
                wants[index] = Want("held" if seat.demand.need_kwh else "done")
    if not takers:
        return wants, suns
    spare_kw = surplus_kw(snapshot, memory)
    if spare_kw is None:
        is_starting = snapshot.time < memory.started_at + LOST_S and snapshot.supply.circuits[MAIN].meter
        for index in takers if is_starting else ():
            seat = snapshot.seats[index]
            if memory.traces[seat.wiring.name].want.rule == "waiting" and seat.state.charging:
                wants[index] = as_found(seat, "waiting")
        return wants, suns
    seats = snapshot.seats
    for index in set(range(len(seats))).difference(takers):
        spare_kw -= (seats[index].state.reachable and seats[index].state.power_kw) or 0.0
    takers.sort(key=lambda index: _turn(seats[index], wants[index], memory.traces[seats[index].wiring.name]))
    for index in takers:
        seat, want = seats[index], wants[index]
        if want.rule == "plan":
            topped_a = max(want.most_a, seat.wiring.at_most(seat.amps(spare_kw, want.phases)))
            want = want._replace(most_a=topped_a)
        else:
            trace = memory.traces[seat.wiring.name]
            want, suns[seat.wiring.name] = _follow(seat, want, trace, spare_kw, snapshot, now, alarm)
        wants[index] = want
        if seat.state.reachable and not seat.is_idle:  # else the meter shows what it takes as the house's
            spare_kw -= min(seat.max_kw, seat.kw(want.most_a, want.phases))
    return wants, suns


def _is_open(seat: Seat, want: Want, snapshot: Snapshot) -> bool:
    demand = seat.demand
    is_open = want.rule == "plan" or (want.rule in _OPEN_TO_SUN and bool(demand.room_kwh or demand.need_kwh))
    return is_open and (snapshot.supply.has_solar or demand.mode == "solar")


def _is_worth_taking(seat: Seat, snapshot: Snapshot, now: datetime) -> bool:
    if seat.demand.mode == "solar" or snapshot.slot.export_price <= snapshot.night_price + 1e-9:
        return True
    run = run_at(seat, now)
    return run is not None and run.start <= now and run.solar_kw > 0


def _turn(seat: Seat, want: Want, trace: Trace) -> tuple[object, ...]:
    is_off = not trace.want.current_a
    return want.rule != "plan", -seat.wiring.priority, seat.is_idle, not seat.demand.need_kwh, is_off


def _follow(
    seat: Seat, want: Want, trace: Trace, spare_kw: float, snapshot: Snapshot, now: datetime, alarm: Alarm
) -> tuple[Want, Sun]:
    wiring, time, sun, settings = seat.wiring, snapshot.time, trace.sun, snapshot.supply.solar
    was_following = trace.want.rule == "solar"
    present = trace.want.phases if trace.want.current_a else 0
    called = _phases_for(seat, trace, spare_kw, _least_share(seat, present, snapshot, now))
    if called == present:
        sun = sun._replace(phases=called, present=present, since=math.inf)
    elif present and not was_following:
        present = called  # the delays serve the sun, and do not prolong a charge that was bought
    else:
        if sun.since == math.inf or sun.present != present or (called > present) != (sun.phases > present):
            sun = sun._replace(since=time)
        sun = sun._replace(phases=called, present=present)
        due = sun.since + (settings.stop_delay_s if present else settings.start_delay_s)
        alarm.by(due)
        present = called if time >= due else present
    if not present:
        return want, sun
    current_a = wiring.at_most(seat.amps(spare_kw, present)) or wiring.min_a
    if was_following and present == trace.want.phases and current_a != trace.want.current_a:
        if time < sun.adjusted_at + ADJUST_S:
            alarm.by(sun.adjusted_at + ADJUST_S)
            return trace.want, sun
        sun = sun._replace(adjusted_at=time)
    return Want("solar", current_a, current_a, present, Tier.SURPLUS), sun


def _least_share(seat: Seat, present: int, snapshot: Snapshot, now: datetime) -> float:
    """Of the least power, that the sun must give. The grid may add the rest where the mix beats the night's price."""
    slot, run, share = snapshot.slot, run_at(seat, now), 1.0
    if not seat.demand.allows(slot):
        return share
    if run and run.start <= now and waits_for_sun(seat, run):
        share = run.solar_kw / run.kw * AS_FORECAST
    if present and seat.demand.mode == "smart" and slot.price > slot.export_price and snapshot.night_price < math.inf:
        share = min(share, max(LEAST_SHARE, (slot.price - snapshot.night_price) / (slot.price - slot.export_price)))
    return share


def _phases_for(seat: Seat, trace: Trace, spare_kw: float, share: float) -> int:
    wiring, least_kw = seat.wiring, seat.kw(seat.wiring.min_a, seat.phases)
    if not wiring.abilities.switches_phases or seat.car_phases == 1:
        return seat.phases if spare_kw >= share * least_kw else 0
    if trace.want.current_a and trace.want.phases == seat.phases:
        is_wide = spare_kw >= share * least_kw
    else:  # a sky that has switched the charger lately would soon switch it back
        is_wide = spare_kw >= THREE_PHASE_MARGIN * least_kw and len(trace.switches) <= CALM_SWITCHES
    return seat.phases if is_wide else int(spare_kw >= share * seat.kw(wiring.min_a, 1))
