"""The control loop. Reports and timers only wake it; each pass compares what is wanted with what is."""

import logging
import math
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from daemon.control.arrivals import cars_for, follow_car, follow_stay, follow_wishes
from daemon.control.bay import Bay
from daemon.control.decide import decide
from daemon.control.draw import QUIET_S
from daemon.control.loads import shows_overload
from daemon.control.news import Newsdesk
from daemon.control.replanner import Offload, Replanner
from daemon.control.requests import Forecasts
from daemon.control.saving import Saver
from daemon.control.site import Site
from daemon.control.snapshot import Alarm, Seat, Snapshot, Trace
from daemon.control.solar import NightPrice
from daemon.control.timekeeping import EARLIEST
from daemon.control.wiring import MAIN, Wiring, is_metered
from daemon.domain.clock import Timer
from devices.contracts import Holdable, SetPoint

log = logging.getLogger(__name__)

GAP_PER_CHARGER_S = 0.004  # between passes for reports, which a large garage sends by the thousand
RETRY_S = 5.0


class Controller:
    def __init__(self, site: Site, newsdesk: Newsdesk, forecasts: Forecasts, offload: Offload) -> None:
        self.site, self._clock = site, site.clock
        self.replanner = Replanner(site, forecasts, offload, lambda: self.steer(site.bays))
        self._gap_s = GAP_PER_CHARGER_S * (len(site.bays) - 1)
        self._newsdesk = newsdesk
        self.saver = Saver(site)
        self.last_pass_at = self._clock.time()
        self._heartbeat_s = math.inf
        self._timer: tuple[float, Timer] | None = None
        self._wake_at: datetime | None = None
        self._is_running = self._is_failing = False
        self._night_price = NightPrice(site.tariff)
        self._solar_share = 0.0
        self._sampled_at: float | None = None
        for name, bay in site.bays.items():
            bay.cars = cars_for(site, bay, site.wishes)
            site.seats[name] = site.seat(bay, bay.cars, site.wishes, self._clock.now())

    def start(self, heartbeat_s: float) -> None:
        self._heartbeat_s, self._is_running = heartbeat_s, True
        for device in (*(bay.device for bay in self.site.bays.values()), *(c.device for c in self.site.cars.values())):
            if device:
                device.watch(self._run_soon)
        for meter in self.site.meters.values():
            meter.watch(self._shed)
            meter.watch(self._run_soon)
        self.run()

    def stop(self) -> None:
        """Nobody will watch the meters any more, so what depends on them goes down to the safe current."""
        self.run()
        self._is_running = False
        self._clock.wake_at("control", None, self.run)
        if self._timer:
            self._timer[1].cancel()
        circuits = self.site.supply.circuits
        for bay in self.site.bays.values():
            trace, wiring = self.site.memory.traces[bay.name], bay.wiring
            if is_metered(wiring.circuits, circuits) and trace.current_a > wiring.safe_a and not trace.is_released:
                safe_a = wiring.at_most(wiring.safe_a)
                bay.device.command(SetPoint(bool(safe_a), safe_a or None))
        self.saver.save_all(self._clock.now())

    def wake(self) -> None:
        self._run_by(-math.inf)

    def replan(self) -> None:
        self.replanner.invalidate()
        self.wake()

    def run(self) -> None:
        self._attempt(self._pass)

    def steer(self, chargers: Collection[str]) -> None:
        """Act at once on a change that concerns these chargers. Where there are many, the bookkeeping follows."""
        if len(self.site.bays) == 1:
            self.run()
        else:
            self._run_soon()
            self._attempt(partial(self._steer, chargers))

    def _attempt(self, work: Callable[[datetime, float], object]) -> None:
        if not self._is_running:
            return
        now, time = self._clock.now(), self._clock.time()
        try:
            work(now, time)
            self.replanner.start(now)
        except Exception:
            # The watchdog goes unfed meanwhile, so a fault that lasts ends in a restart.
            if not self._is_failing:
                log.exception("The control loop failed")
            self._is_failing = True
            self._run_by(time + RETRY_S)

    def set_trace(self, charger: str, trace: Trace) -> None:
        memory = self.site.memory
        self.site.memory = memory._replace(traces={**memory.traces, charger: trace})

    def _shed(self) -> None:
        """An overload does not wait for the bookkeeping of a whole pass. Only falls are sent; the pass follows."""
        site, supply = self.site, self.site.supply
        metered = ((name, site.meters[own.meter].state) for name, own in supply.circuits.items() if own.meter)
        if self._is_running and any(shows_overload(name, meter, supply) for name, meter in metered):
            now, time = self._clock.now(), self._clock.time()
            seats = [self._last_seat(bay) for bay in site.bays.values()]
            memory, _ = decide(self._snapshot(seats, now, time), site.memory, now)
            traces = dict(site.memory.traces)
            for name, trace in memory.traces.items():
                before = traces[name]
                is_narrower = not trace.current_a or trace.want.phases <= before.want.phases
                if trace.current_a < before.current_a and is_narrower:
                    traces[name] = trace
                    site.bays[name].device.command(trace.set_point)
            site.memory = memory._replace(traces=traces)

    def _steer(self, chargers: Collection[str], now: datetime, time: float) -> Alarm:
        """Look anew at these chargers, and decide for all."""
        site = self.site
        if jump := site.clock_watch.check(now, time):
            self._after_jump(jump)
        for car in site.cars.values():
            car.listen(now)
        for bay in map(site.bays.__getitem__, chargers):
            bay.listen(time)
            if bay.device.abilities != bay.wiring.abilities:  # an OCPP charger tells them once it has connected
                bay.wiring = Wiring.of(bay.name, site.config.chargers[bay.name], bay.device.abilities, site.config)
            bay.account(now, time, site.memory.traces[bay.name], site.tariff, self._solar_share)
            follow_stay(site, bay, now, time)
        seats = [
            self._seat(bay, now, time) if bay.name in chargers else self._last_seat(bay) for bay in site.bays.values()
        ]
        site.memory, alarm = decide(self._snapshot(seats, now, time), site.memory, now)
        site.seats = dict(zip(site.bays, seats, strict=True))
        traces = site.memory.traces
        # What falls goes out first.
        for bay in sorted(site.bays.values(), key=lambda bay: traces[bay.name].raised_at == time):
            bay.device.command(traces[bay.name].set_point)
        return alarm

    def _pass(self, now: datetime, time: float) -> None:
        site = self.site
        alarm = self._steer(site.bays, now, time)
        for bay in site.bays.values():
            self._follow_up(bay, site.seats[bay.name], site.memory.traces[bay.name], alarm, time)
        self._follow_house(now)
        self._newsdesk.review(now, time, alarm)
        self.saver.save_what_is_due(now, time)
        self.replanner.set_alarm(alarm, now)
        if alarm.wake_at != self._wake_at:
            self._wake_at = alarm.wake_at
            self._clock.wake_at("control", alarm.wake_at, self._ring)
        self._run_by(min(alarm.again_at, time + self._heartbeat_s))
        self.last_pass_at, self._is_failing = time, False

    def _last_seat(self, bay: Bay) -> Seat:
        seat, state = self.site.seats[bay.name], bay.device.state
        return seat if seat.state is state else seat._replace(state=state)

    def _seat(self, bay: Bay, now: datetime, time: float) -> Seat:
        site = self.site
        follow_car(site, bay, now, time)
        seat = site.seat(bay, bay.cars, site.wishes, now)
        if follow_wishes(site, bay, seat, now):
            seat = site.seat(bay, bay.cars, site.wishes, now)
        return self.replanner.with_plan(seat, now, time)

    def _snapshot(self, seats: list[Seat], now: datetime, time: float) -> Snapshot:
        site, tariff = self.site, self.site.config.tariff
        meters, slot = {name: meter.state for name, meter in site.meters.items()}, site.tariff.at(now)
        peak_kw = None
        if tariff.peak_fee or tariff.peak_target_kw:
            grid = site.supply.circuits[MAIN].meter
            import_kw = meters[grid].power_kw if grid and not site.is_lost(grid) else None
            assumed_kw = site.supply.house_kw + sum(bay.flowing_kw for bay in site.bays.values())
            site.peak_guard.follow(assumed_kw if import_kw is None else import_kw, now)
            peak_kw = site.peak_guard.allowed_kw(self.replanner.peak_kw)
        is_cheap, is_firm = slot.off_peak or site.tariff.kind == "flat", tariff.peak_target_kw is not None
        signal_kw, night_price = site.signal.limit_kw, self._night_price.at(slot, now)
        return Snapshot(site.supply, seats, meters, slot, is_cheap, time, signal_kw, peak_kw, is_firm, night_price)

    def _follow_up(self, bay: Bay, seat: Seat, trace: Trace, alarm: Alarm, time: float) -> None:
        demand = seat.demand
        bay.expect(trace)
        bay.follow_offer(trace, time)
        alarm.by(bay.read_at)
        alarm.at(demand.departure)
        for limit in self.site.wishes[bay.owner].temporary.values():
            alarm.at(limit.until)
        if bay.offer.setting:
            alarm.by(bay.offer.steady_at if bay.offer.quiet_since is None else bay.offer.quiet_since + QUIET_S)
        if bay.flowing_kw > 0:
            levels = demand.need_kwh, demand.order_kwh, demand.stop_kwh, demand.reserve_kwh, demand.off_peak_kwh
            nearest_kwh = min((kwh for kwh in (*levels, demand.room_kwh) if kwh), default=math.inf)
            alarm.by(time + max(1.0, nearest_kwh / bay.flowing_kw * 3600))

    def _follow_house(self, now: datetime) -> None:
        site, supply = self.site, self.site.supply
        load, drawn_kw = site.memory.loads.get(MAIN), sum(bay.flowing_kw for bay in site.bays.values())
        grid = supply.circuits[MAIN].meter
        if load is None or grid is None or site.is_lost(grid):
            self._solar_share = 0.0
        else:
            given = {name: site.meters[name].state.power_kw or 0.0 for name in (*supply.inverters, *supply.batteries)}
            spare_kw = -load.latest_kw - sum(max(0.0, given[name]) for name in supply.batteries)
            self._solar_share = min(1.0, max(0.0, spare_kw / drawn_kw)) if drawn_kw else 0.0
            if load.read_at != self._sampled_at:
                self._sampled_at = load.read_at
                site.usual_load.sample(load.latest_kw + sum(given.values()), now, site.zone)
        for name in supply.batteries:
            if isinstance(battery := site.meters[name], Holdable):
                traces = site.memory.traces
                buying = (b.flowing_kw and traces[b.name].rule != "solar" for b in site.bays.values())
                battery.hold_discharge(any(buying))

    def _after_jump(self, jump: timedelta) -> None:
        """An order that was given while the clock was far behind keeps its length."""
        site = self.site
        self.replanner.invalidate()
        self._wake_at = None
        for bay in site.bays.values():
            wish, seat = site.wishes[bay.owner], site.seats.get(bay.name)
            if (
                seat
                and wish.order
                and wish.order == seat.demand.order
                and wish.order.until < site.clock_watch.latest.at
            ):
                site.set_wish(bay.owner, replace(wish, order=replace(wish.order, until=wish.order.until + jump)))
            # A stay that began with no date at all ends here, so that the next one is dated rightly.
            if bay.stay and bay.state.reachable and bay.stay.began.year > EARLIEST.year:
                bay.stay.seen = self._clock.now()
                if bay.last_seen and bay.last_seen[0] == bay.stay.began and not site.clock_watch.has_settled:
                    # The first setting of the clock shows for how long the computer was off.
                    running = timedelta(seconds=self._clock.time() - site.memory.started_at)
                    bay.stay.seen = min(bay.stay.seen, bay.last_seen[1] + running)

    def _ring(self) -> None:
        self._wake_at = None
        self.run()

    def _run_soon(self) -> None:
        self._run_by(self.last_pass_at + self._gap_s)

    def _run_by(self, time: float) -> None:
        now = self._clock.time()
        time = max(time, now)
        if not self._is_running or (self._timer and self._timer[0] <= time):
            return
        if self._timer:
            self._timer[1].cancel()
        # A timer may fire a hair early, and the pass would then find nothing due.
        self._timer = time, self._clock.call_later(time - now + 1e-3 * (time > now), self._time_is_up)

    def _time_is_up(self) -> None:
        self._timer = None
        self.run()
