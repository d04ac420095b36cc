"""The physical truth of a simulated year, whoever controls it."""

from collections import Counter
from datetime import timedelta
from functools import partial

from devices.contracts import Abilities, CarState, ChargerState, MeterState
from devices.simulated.vehicle import Vehicle

VOLTAGE, FUSE_A, MIN_A, MAX_A = 230, 25, 6, 16
KW_PER_A = VOLTAGE / 1000
CAPACITY_KWH, EFFICIENCY, LIMIT_PERCENT = 60, 0.9, 90
LEAST_GOAL_PERCENT, SPARE_PERCENT = 50, 15
FOLLOWING_S = 3.0  # for a car to follow a new offer
MISSED_KWH = 0.5
LOST_MIN = 5  # of a stay, before a goal counts as within reach


class Device:
    def __init__(self):
        self._listeners = []

    def watch(self, listener):
        self._listeners.append(listener)

    def notify(self):
        for listener in self._listeners:
            listener()


class Car(Device):
    """It reports whole percents."""

    def __init__(self, clock):
        super().__init__()
        self.vehicle = Vehicle(CAPACITY_KWH, 70, LIMIT_PERCENT, EFFICIENCY, max_kw=11.04)
        self.state, self._clock = CarState(), clock

    def report(self):
        percent, plugged = int(self.vehicle.percent + 1e-6), self.vehicle.plugged
        if (percent, plugged) != (self.state.battery_percent, self.state.plugged):
            self.state = CarState(True, percent, self._clock.time(), LIMIT_PERCENT, plugged, plugged)


class Wallbox(Device):
    """11 kW, in whole amps, on one phase or three."""

    abilities = Abilities(switches_phases=True)

    def __init__(self, world, first_line):
        super().__init__()
        self.world, self.first_line, self.car = world, first_line, Car(world.clock)
        self.enabled, self.limit_a, self.phases = False, MIN_A, 3
        self.drawn_a, self.drawn_phases, self.energy_kwh = 0.0, 3, 1.0
        self.goal = None  # percent and time
        self.possible_kwh = 0.0  # in this stay, with the supply to itself
        self.state = ChargerState()

    @property
    def offered_a(self):
        return self.limit_a if self.enabled and self.car.vehicle.plugged else 0

    @property
    def power_kw(self):
        return self.drawn_a * self.drawn_phases * KW_PER_A

    def command(self, wanted):
        if wanted is None:
            return
        setting = wanted.enabled, wanted.current_a or self.limit_a, wanted.phases or self.phases
        if setting != (self.enabled, self.limit_a, self.phases):
            self.world.settle()
            before_a, before_phases = self.offered_a, self.phases
            self.enabled, self.limit_a, self.phases = setting
            if bool(before_a) != bool(self.offered_a):
                self.world.tally["switches"] += 1
            elif before_a and before_phases != self.phases:
                self.world.tally["switches"] += 2
            if self.offered_a > before_a or (self.offered_a and self.phases > before_phases):
                self.world.tally["raised_past_fuse"] += self.world.is_over(self.world.offers())
            self.report()
            self.notify()
            self.world.clock.call_later(FOLLOWING_S, self.follow)

    def follow(self):
        self.world.settle()
        vehicle = self.car.vehicle
        self.drawn_a, self.drawn_phases = self.offered_a if vehicle.room_kwh > 1e-9 else 0.0, self.phases
        self.report()
        self.notify()
        self.world.meter.notify()

    def report(self):
        self.car.report()
        self.state = ChargerState(
            reachable=True,
            plugged=self.car.vehicle.plugged,
            enabled=self.enabled,
            charging=self.drawn_a > 0,
            current_limit_a=self.limit_a,
            phases=self.phases,
            power_kw=self.power_kw,
            currents_a=tuple(self.drawn_a * (terminal < self.drawn_phases) for terminal in range(3)),
            energy_total_kwh=self.energy_kwh,
        )


class GridMeter(Device):
    """Its reading is the truth whenever it is asked, and it speaks up when that changes."""

    def __init__(self, world):
        super().__init__()
        self._world, self._changes = world, 0

    def notify(self):
        self._changes += 1
        super().notify()

    @property
    def state(self):
        lines_a = self._world.lines_a(self._world.draws())
        read_at = self._world.clock.time() - 1e-6 * (self._changes % 10)  # two readings in one instant must differ
        return MeterState(sum(lines_a) * KW_PER_A, tuple(lines_a), read_at=read_at)


class World:
    def __init__(self, household, drivers, tariff, clock):
        self.household, self.tariff, self.clock = household, tariff, clock
        self.wallboxes = [Wallbox(self, line) for line in range(len(drivers))]
        self.meter, self.tally, self.misses = GridMeter(self), Counter(), []
        self.on_goal = lambda wallbox: None
        self._minute = (clock.now() - household.start) // timedelta(minutes=1)
        self._half_hour, self._house_kw, self._slot = [], (0.0, 0.0, 0.0), tariff.at(clock.now())
        self._settled_at = clock.time()
        for wallbox, visits in zip(self.wallboxes, drivers, strict=True):
            wallbox.report()
            for visit in visits:
                if (in_s := (visit.plug_in - clock.now()).total_seconds()) > 0:
                    clock.call_later(in_s + 5, partial(self._arrive, wallbox, visit))
        self._tick()

    def draws(self):
        return [(wallbox.first_line, wallbox.drawn_a, wallbox.drawn_phases) for wallbox in self.wallboxes]

    def offers(self):
        return [(wallbox.first_line, wallbox.offered_a, wallbox.phases) for wallbox in self.wallboxes]

    def lines_a(self, loads):
        lines_a = [power_kw / KW_PER_A for power_kw in self._house_kw]
        for first_line, current_a, phases in loads:
            for terminal in range(phases if current_a else 0):
                lines_a[(first_line + terminal) % 3] += current_a
        return lines_a

    def is_over(self, loads):
        return max(self.lines_a(loads)) > max(FUSE_A, *self.lines_a([])) + 1e-6

    def settle(self):
        seconds, self._settled_at = self.clock.time() - self._settled_at, self.clock.time()
        if not seconds or not any(wallbox.car.vehicle.plugged for wallbox in self.wallboxes):
            return
        hours, tally, kwh = seconds / 3600, self.tally, 0.0
        free_a = min(MAX_A, int(FUSE_A - max(0.0, *self._house_kw) / KW_PER_A))
        for wallbox in self.wallboxes:
            wallbox.possible_kwh += 3 * free_a * KW_PER_A * hours * (free_a >= MIN_A)
            if wallbox.drawn_a:
                taken_kwh = wallbox.car.vehicle.charge(wallbox.power_kw * hours)
                wallbox.energy_kwh, kwh = wallbox.energy_kwh + taken_kwh, kwh + taken_kwh
                wallbox.state = wallbox.state._replace(energy_total_kwh=wallbox.energy_kwh)
                wallbox.car.report()
        sun_kwh = min(kwh, max(0.0, -sum(self._house_kw) * hours))
        tally["kwh"] += kwh
        tally["sun_kwh"] += sun_kwh
        tally["cost"] += sun_kwh * self._slot.export_price + (kwh - sun_kwh) * self._slot.price
        tally["offered_past_fuse_s"] += seconds * self.is_over(self.offers())
        tally["drawn_past_fuse_s"] += seconds * self.is_over(self.draws())

    def _tick(self):
        self.settle()
        if not self._half_hour:
            self._half_hour = self.household.minutes(self._minute // 30)
            self._slot = self.tariff.at(self.clock.now())
        before_kw, self._house_kw = self._house_kw, self._half_hour.pop(0)
        self._minute += 1
        for wallbox in self.wallboxes:
            if wallbox.drawn_a and wallbox.car.vehicle.room_kwh <= 1e-9:
                wallbox.follow()
        if self._house_kw != before_kw:
            self.meter.notify()
        self.clock.call_later(60, self._tick)

    def _arrive(self, wallbox, visit):
        self.settle()
        vehicle = wallbox.car.vehicle
        # The source counts from the wall.
        vehicle.drive(visit.used_kwh * EFFICIENCY)
        trip_percent = visit.next_kwh * EFFICIENCY / CAPACITY_KWH * 100
        percent = round(min(LIMIT_PERCENT, max(LEAST_GOAL_PERCENT, trip_percent + SPARE_PERCENT)))
        vehicle.plugged, wallbox.goal, wallbox.possible_kwh = True, (percent, visit.plug_out), 0.0
        self.on_goal(wallbox)
        wallbox.follow()
        stay_s = (visit.plug_out - self.clock.now()).total_seconds()
        self.clock.call_later(stay_s + 1, partial(self._leave, wallbox, self._short_kwh(wallbox)))

    def _leave(self, wallbox, needed_kwh):
        self.settle()
        if needed_kwh + LOST_MIN / 60 * 11 <= wallbox.possible_kwh:
            self.tally["goals"] += 1
            if (short_kwh := self._short_kwh(wallbox)) > MISSED_KWH:
                self.misses.append((self.clock.now(), wallbox.first_line, short_kwh))
        wallbox.car.vehicle.plugged, wallbox.goal = False, None
        wallbox.follow()

    def _short_kwh(self, wallbox):
        return (wallbox.goal[0] - wallbox.car.vehicle.percent) / 100 * CAPACITY_KWH / EFFICIENCY
