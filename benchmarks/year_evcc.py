"""A model of evcc's rules, with its defaults: solar mode, a plan for each car, and one circuit on the grid meter.

This is not evcc. It is given the true battery level and the true losses, which evcc has to estimate.
"""

import math
from datetime import timedelta
from itertools import cycle

from benchmarks.year_world import CAPACITY_KWH, EFFICIENCY, FUSE_A, KW_PER_A, MAX_A, MIN_A
from devices.contracts import SetPoint

INTERVAL_S, ENABLE_DELAY_S, DISABLE_DELAY_S = 30, 60, 180
SLOT_S, SMALL_S = 900, 840
FIRST_EFFICIENCY, LEARNED_AFTER_PERCENT = 0.85, 10
MAX_KW = 3 * MAX_A * KW_PER_A


def run_evcc_model(world):
    """Each tick serves one loadpoint, in turn."""
    loadpoints = cycle([Loadpoint(world, wallbox) for wallbox in world.wallboxes])

    def tick():
        world.settle()
        next(loadpoints).update()
        world.clock.call_later(INTERVAL_S, tick)

    world.clock.call_later(INTERVAL_S / 2, tick)


class Delay:
    """A break in the condition starts it afresh."""

    def __init__(self, clock):
        self._clock, self._since = clock, None

    def has_lasted(self, condition, seconds):
        if not condition:
            self._since = None
            return False
        self._since = self._clock.time() if self._since is None else self._since
        if self._clock.time() - self._since < seconds:
            return False
        self._since = None
        return True


class Loadpoint:
    def __init__(self, world, wallbox):
        self._world, self._wallbox, self._vehicle = world, wallbox, wallbox.car.vehicle
        self._goal = self._slots_key = None
        self._slots, self._first_percent, self._running_until = [], 0.0, 0.0
        self._reset_delays()

    def update(self):
        wallbox = self._wallbox
        if wallbox.goal != self._goal:
            self._goal, self._first_percent, self._running_until = wallbox.goal, self._vehicle.percent, 0.0
        if self._goal is None or self._vehicle.room_kwh <= 1e-9:
            current_a, phases = 0, wallbox.phases
            self._reset_delays()
        elif self._is_plan_active():
            current_a, phases = MAX_A, 3
            self._reset_delays()
        else:
            current_a, phases = self._by_surplus()
        if current_a:
            current_a = math.floor(min(current_a, wallbox.drawn_a + FUSE_A - max(self._world.meter.state.currents_a)))
        wallbox.command(SetPoint(current_a >= MIN_A, max(MIN_A, current_a), phases))

    def _reset_delays(self):
        self._on, self._off, self._up, self._down = (Delay(self._world.clock) for _ in range(4))

    def _by_surplus(self):
        wallbox, phases = self._wallbox, self._wallbox.phases
        spare_a = (wallbox.power_kw - self._world.meter.state.power_kw) / KW_PER_A  # on one phase
        is_on = wallbox.offered_a > 0
        if self._down.has_lasted(phases == 3 and MIN_A <= spare_a < 3 * MIN_A, DISABLE_DELAY_S * is_on):
            phases = 1
        elif self._up.has_lasted(phases == 1 and spare_a >= 3 * MIN_A, ENABLE_DELAY_S * is_on):
            phases = 3
        if self._off.has_lasted(is_on and spare_a / phases < MIN_A, DISABLE_DELAY_S):
            is_on = False
        elif self._on.has_lasted(not is_on and spare_a / phases >= MIN_A, ENABLE_DELAY_S):
            is_on = True
        return min(MAX_A, max(MIN_A, spare_a / phases)) if is_on else 0, phases

    def _is_plan_active(self):
        """The cheapest quarter hours at full power, later ones first, as if no other car or load existed."""
        percent, by = self._goal
        has_learned = self._vehicle.percent - self._first_percent > LEARNED_AFTER_PERCENT
        missing_kwh = (percent - self._vehicle.percent) / 100 * CAPACITY_KWH
        needed_s = missing_kwh / (EFFICIENCY if has_learned else FIRST_EFFICIENCY) / MAX_KW * 3600
        now = self._world.clock.now().timestamp()
        was_active, slot_end = self._running_until > 0, min(by.timestamp(), (now // SLOT_S + 1) * SLOT_S)
        if needed_s <= 0:
            self._running_until = 0.0
            return False
        starts = self._starts(now, by, needed_s)
        if starts and starts[0] <= now:
            is_lone = slot_end - now < SMALL_S and len(starts) > 1 and starts[1] > slot_end
            is_active = was_active or not is_lone
            self._running_until = slot_end if is_active else 0.0
            return is_active
        is_soon = bool(starts) and starts[0] - now < SMALL_S
        if not (was_active and (now < self._running_until or needed_s < SLOT_S or is_soon)):
            self._running_until = 0.0
        return self._running_until > 0

    def _starts(self, now, by, needed_s):
        if (key := (now // SLOT_S, by)) != self._slots_key:
            self._slots_key, self._slots = key, self._ranked_slots(by)
        starts = []
        for _, _, start, end in self._slots:
            start = max(start, now)
            if end - start >= needed_s:
                is_earliest_of_several = starts and start < min(starts)
                return sorted([*starts, end - needed_s if is_earliest_of_several else start])
            starts.append(start)
            needed_s -= end - start
        return sorted(starts)

    def _ranked_slots(self, by):
        """Time with no published price yet is taken first."""
        now, ranked = self._world.clock.now(), []
        for slot in self._world.tariff.slots(now - timedelta(seconds=now.timestamp() % SLOT_S), by):
            end = slot.end.timestamp()
            for start in range(round(slot.start.timestamp()), math.ceil(end), SLOT_S):
                ranked.append((-math.inf if slot.estimated else slot.price, -start, start, min(end, start + SLOT_S)))
        return sorted(ranked)
