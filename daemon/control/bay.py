"""One charger as it is followed from pass to pass: its energy, and the stay on it."""

import math
from datetime import datetime, timedelta
from statistics import fmean

from daemon.control.cars import KnownCar
from daemon.control.draw import Offer, is_drawing
from daemon.control.habits import Habits
from daemon.control.metering import Odometer
from daemon.control.snapshot import Trace
from daemon.control.stay import Stay
from daemon.control.wiring import Wiring
from daemon.control.wishes import Mark, Order, Owner
from daemon.domain.prices import Tariff
from devices.contracts import Charger, ChargerState

READING_S = 3.0  # for a charger's other reports to follow its first
LATE_COUNT_KWH = 1.0
UNSEEN_KWH = 0.2  # more than a counter's step
CAUGHT_UP_S = 120.0  # for a charger that is back to have sent its counter
LONG_GAP = timedelta(minutes=10)


class Bay:
    def __init__(self, device: Charger, wiring: Wiring, odometer: Odometer, stay: Stay | None) -> None:
        self.device, self.wiring, self.name = device, wiring, wiring.name
        self.owner = Owner("charger", wiring.name)
        self.odometer, self.stay = odometer, stay
        self.habits = Habits()  # of whatever comes here where no car is known
        self.state = ChargerState()
        self.offer = Offer()
        self.cars: list[KnownCar] = []  # that it may be
        self.since = -math.inf  # the stay's monotonic start, unless the car was there before us
        self.read_at = math.inf
        self.was_empty = False
        self.order: Order | None = None  # the latest start order
        self.wakes = 0
        self.has_asked = False  # for a battery reading
        self.saved_kwh = odometer.best_kwh
        self.last_seen = (stay.began, stay.seen) if stay else None  # before the start
        self._early: list[tuple[float, float, float]] = []  # what a car took before its stay was known of
        self._flowing_kw = 0.0
        self._has_measured = False
        self._reachable_since = math.inf
        self._rate: tuple[float, float] | None = None
        self._accounted: tuple[datetime, float] | None = None

    @property
    def plugged(self) -> bool | None:
        if self.state.plugged is None and self.wiring.abilities.senses_plug and self.state.reachable is False:
            return self.stay is not None or None
        return self.state.plugged

    def listen(self, time: float) -> None:
        self.state = state = self.device.state
        if (state.reachable, state.plugged, state.enabled) != (None, None, None):
            is_whole = state.plugged is not None or not self.wiring.abilities.senses_plug or state.reachable is False
            self.read_at = min(self.read_at, time if is_whole else time + READING_S)

    def account(self, now: datetime, time: float, trace: Trace, tariff: Tariff, solar_share: float) -> None:
        """Book the energy since the last pass at the price that held then."""
        state, wiring, odometer = self.state, self.wiring, self.odometer
        before, before_time = self._accounted or (now, time)
        self._accounted = now, time
        flowed_kwh, counted_at = self._flowing_kw * (time - before_time) / 3600, odometer.counter_at
        most_kw = wiring.kw(wiring.max_a, wiring.phases)
        kwh = odometer.advance(flowed_kwh, state.energy_total_kwh, now, most_kw)
        if counted_at is None and odometer.counter_at:
            self.saved_kwh = math.inf  # without the first count on disk, what flows after a crash would be lost
        if kwh:
            if flowed_kwh or self._rate is None or kwh > LATE_COUNT_KWH:
                slot = tariff.at(before)
                self._rate = slot.price + solar_share * (slot.export_price - slot.price), solar_share
            price, solar_share = self._rate  # a late correction belongs to the energy that it corrects
            if counted_at and kwh > flowed_kwh + LATE_COUNT_KWH and abs(now - counted_at) > LONG_GAP:
                price, solar_share = self._price_while_away(tariff, max(counted_at, now - timedelta(days=7)), kwh), 0.0
            odometer.total_cost += kwh * price
            if self.stay:
                self.stay.book(kwh, price, solar_share)
                if counted_at and (late_kwh := kwh - flowed_kwh) > UNSEEN_KWH:
                    self.stay.note_late_count(counted_at, now, late_kwh, most_kw)
            elif self.plugged is not False and kwh > 0:
                self._early.append((kwh, price, solar_share))
        if self.plugged is False:
            self._early.clear()
        self.expect(trace)
        self._reachable_since = min(self._reachable_since, time) if state.reachable else math.inf
        if self.stay and not self._flowing_kw and time > self._reachable_since + CAUGHT_UP_S:
            self.stay.idle_at = now

    def begin(self, stay: Stay) -> None:
        self.stay, self.offer, self.wakes, self.has_asked = stay, Offer(), 0, False
        while self._early:
            stay.book(*self._early.pop())

    def mark(self, time: float) -> Mark | None:
        """With what has flowed since the last pass."""
        if self.stay is None:
            return None
        since = self._accounted[1] if self._accounted else time
        return Mark(self.stay.began, self.stay.kwh + self._flowing_kw * (time - since) / 3600)

    def expect(self, trace: Trace) -> None:
        """A charger that measures nothing is taken to give what it offers."""
        state = self.state
        # Some have a meter only as an extra, so it takes a first figure to tell.
        self._has_measured |= state.power_kw is not None or self.odometer.counter_kwh is not None
        measures = self._has_measured and self.wiring.abilities.measures_power
        if state.power_kw is not None or not state.reachable or measures:
            self._flowing_kw = max(0.0, state.power_kw or 0.0)
        else:
            is_on = state.enabled is not False and state.charging is not False and state.plugged is not False
            most_kw = min((car.config.max_kw or math.inf for car in self.cars), default=math.inf)
            self._flowing_kw = min(most_kw, self.wiring.kw(trace.current_a, trace.want.phases)) if is_on else 0.0

    @property
    def may_overcount(self) -> bool:
        """It counts what it offers on three phases, of which the car may use one."""
        return not self._has_measured and self.wiring.phases > 1 and self.stay is not None and self.stay.kwh > 0

    @property
    def flowing_kw(self) -> float:
        return self._flowing_kw

    def follow_offer(self, trace: Trace, time: float) -> None:
        state = self.state
        is_offered = trace.current_a and state.reachable and state.enabled is not False and self.plugged is not False
        self.offer.follow((trace.current_a, trace.want.phases) if is_offered else None, is_drawing(state), time)
        if state.holds_back and not is_drawing(state):
            self.offer.was_taken = False  # so that the pause does not pass for a full battery

    def _price_while_away(self, tariff: Tariff, since: datetime, kwh: float) -> float:
        """A charger that is left alone carries on, so the energy flowed at the start of the gap."""
        hours = kwh / self.wiring.kw(self.wiring.max_a, self.wiring.phases)
        slots = tariff.slots(since, since + timedelta(hours=hours))
        return fmean([slot.price for slot in slots], [(slot.end - slot.start).total_seconds() for slot in slots])
