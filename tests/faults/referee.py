"""The five invariants. They rest on the simulated devices' truth, and on what the user asked and was told."""

import math
from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.faults.machine import LONGEST_DELAY_S
from tests.faults.script import CHEAP_BELOW, HOUR, VOLTAGE, ZONE, local

# The allowances. docs/reliability.md explains each.
REACTION_S = 30.0
RECOVERY_S = 90.0  # and one round of reports
METER_LAG_S = 120.0
SAFE_A = 6
SILENT_ROUNDS = 2.5
WARNING_S = 900.0  # and one round of reports
SPARE_TIME = timedelta(minutes=20)
LONG_OUTAGE = timedelta(hours=2)
SLACK_KWH = 0.3
UNSAVED_KWH = 2.0
READING_PERCENT = 1.5
USUAL_KWH = 15.0
ASSUMED_PERCENT = 20
PLUG_FORGETS_AT = range(8, 11)  # o'clock; a plug cannot tell whether the car has been out since the morning
WARNINGS = {"goal_at_risk", "car_asleep", "charger_unreachable", "not_plugged_in", "swap_cable", "message"}


@dataclass(frozen=True)
class Violation:
    invariant: str
    at: datetime
    message: str

    def __str__(self):
        return f"{self.invariant}, {local(self.at)}: {self.message}"


@dataclass
class Order:
    kind: str
    until: datetime
    given: datetime
    left_kwh: float = math.inf
    is_binding: bool = True  # False once it may have ended in a way that the daemon could not be sure of
    fades: timedelta | None = None  # a day from its start falls between the referee's looks


@dataclass
class Goal:
    by: datetime
    percent: float | None
    kwh: float | None
    daily: bool
    taken_kwh: float = 0.0  # in this stay, since it was set
    lately_kwh: float = 0.0  # the least that the daemon can fairly have counted of that
    is_promised: bool = False  # nothing has stood in its way since a moment at which there was time to spare
    lost_s: float = 0.0  # for how long it has been out of reach while the daemon could have said so


def next_local(moment, after):
    """The first time after `after` at which the clocks at home read as they do at `moment`."""
    wall = datetime.combine(after.astimezone(ZONE).date(), moment.astimezone(ZONE).time(), ZONE)
    return (wall if wall > after else wall + timedelta(days=1)).astimezone(after.tzinfo)


class Referee:
    def __init__(self, script, home):
        self.script, self.home = script, home
        self.violations = []
        self.outages, self._began = set(), {}
        self.calm_at = self.now
        self.house_a = deque([(self.now, (0, 0, 0))])  # since when, and on L1 to L3
        self.knows_wishes = True  # False once a wish that was announced as unsaved may have been lost
        self.goals_met = self.goals_warned = self.goals_unwarned = 0
        self.stalls = {place.charger: Stall(self, place) for place in script.places}

    @property
    def now(self):
        return self.script.start + timedelta(seconds=self.home.clock.time() - 1)

    def fail(self, invariant, message):
        if self.knows_wishes or invariant not in ("orders", "peak", "goals"):
            self.violations.append(Violation(invariant, self.now, message))

    def catch_up(self):
        for stall in self.stalls.values():
            stall.catch_up()

    def begin(self, outage):
        self.catch_up()
        self.outages.add(outage)
        self._began.setdefault(outage, self.now)

    def end(self, outage):
        self.outages.discard(outage)
        if self.now - self._began.pop(outage, self.now) > LONG_OUTAGE and outage not in ("meter", "network"):
            for stall in self.stalls.values():
                stall.may_begin_anew()
        self.excuse(RECOVERY_S + max(self.script.report_s, 300))

    def excuse(self, seconds):
        self.catch_up()
        self.calm_at = max(self.calm_at, self.now + timedelta(seconds=seconds))

    def calm_s(self, start, end):
        """How much of that time the daemon was able to see and act."""
        return 0.0 if self.outages - {"meter"} else max(0.0, (end - max(start, self.calm_at)).total_seconds())

    def least_house_a(self, line):
        while len(self.house_a) > 1:
            if (self.now - self.house_a[1][0]).total_seconds() <= METER_LAG_S:
                break
            self.house_a.popleft()
        return min(lines_a[line] for _, lines_a in self.house_a)

    def cheap_hours(self, start, end):
        hours, at = 0.0, start
        while at < end:
            until = min(end, at - timedelta(seconds=at.timestamp() % 3600) + HOUR)
            hours += (until - at) / HOUR * (self.script.price(at) < CHEAP_BELOW)
            at = until
        return hours

    def hear(self, kind, charger):
        if kind in WARNINGS:
            for stall in [self.stalls[charger]] if charger else self.stalls.values():
                stall.warnings.add(kind)

    def check_energy(self, name, total_kwh, charges):
        stall = self.stalls[name]
        booked_kwh, cost = (sum(charge[key] for charge in charges) for key in ("energy_kwh", "cost"))
        # The total never falls, so it keeps what was assumed of a charger before its silence was noticed.
        lead_kwh = stall.place.kw(math.inf) * SILENT_ROUNDS * self.script.report_s / 3600
        if not -SLACK_KWH - stall.early_kwh <= total_kwh - stall.kwh <= SLACK_KWH + lead_kwh:
            self.fail("energy", f"{name} gave {stall.kwh:.2f} kWh, and its total says {total_kwh:.2f}")
        over_kwh = SLACK_KWH + lead_kwh * bool(stall.unwatched_kwh)  # a charge's last reports may have been lost
        if not -over_kwh <= stall.kwh - booked_kwh <= SLACK_KWH + stall.unseen_kwh + stall.early_kwh:
            self.fail("energy", f"{name} gave {stall.kwh:.2f} kWh, and its charges add up to {booked_kwh:.2f}")
        if self.script.tariff != "dynamic" and abs(cost - stall.cost) > 0.1 + 0.3 * stall.unwatched_kwh:
            self.fail("energy", f"the energy of {name} cost {stall.cost:.2f}, and its charges add up to {cost:.2f}")


class Stall:
    """Follows one charger and its car from each change of power to the next."""

    def __init__(self, referee, place):
        home = referee.home
        self.referee, self.script, self.place, self.name = referee, referee.script, place, place.charger
        self.charger, self.vehicle = home.chargers[place.charger], home.vehicles[place.car or "visitor"]
        self.order = self.goal = None
        self.mode, self.avoids_peak = "smart", False
        self.warnings = set()
        self.is_read = False  # the daemon has had a battery reading in this stay
        self.arrived_percent = 0
        self.drove_unseen = False  # since the battery was last told, with no charger that could be heard to notice
        self.kwh = self.cost = self.stay_kwh = self.unasked_kwh = 0.0
        self.unwatched_kwh = 0.0  # it flowed during an outage
        self.unseen_kwh = 0.0  # of that, what was still unreported when the car left
        self.early_kwh = 0.0  # it flowed before the daemon could have read the counter for the first time
        self._was_read = False
        self.pending_kwh = 0.0
        self.commanded_a = 0.0
        self._at, self._counter_kwh, self._offered_a = referee.now, self.charger.energy_kwh, self.charger.offered_a
        self._command = None
        self._update, self.charger.update = self.charger.update, self.update

    def update(self):
        """Stands in for the charger's own, which follows each command and each change."""
        charger = self.charger
        self.catch_up()
        self._update()
        offered_a, before_a, self._offered_a = charger.offered_a, self._offered_a, charger.offered_a
        if charger.commands and charger.commands[-1] is not self._command:
            self._command = charger.commands[-1]
            if offered_a != before_a:
                self.commanded_a = offered_a
            if offered_a > before_a:
                self._check_rise(offered_a)
        if charger.power_kw and (full_s := self.vehicle.room_kwh / charger.power_kw * 3600) < charger.heartbeat_s:
            self.referee.home.clock.call_later(full_s + 1e-3, self._stop_if_full)

    def forget_unsaved(self):
        """The daemon has ended on a full disk."""
        self.unseen_kwh = self.unwatched_kwh = math.inf
        self.may_begin_anew()

    def may_begin_anew(self):
        """The daemon cannot know that this is still the same stay."""
        self.is_read = False
        if self.goal:
            self.goal.lately_kwh = 0.0

    def _stop_if_full(self):
        self.catch_up()
        if self.charger.power_kw and self.vehicle.room_kwh < 1e-6:
            self.update()

    def catch_up(self):
        start, end = self._at, self.referee.now
        if end == start:
            return
        counter_kwh = self.charger.energy_kwh
        kwh, self._counter_kwh, self._at = counter_kwh - self._counter_kwh, counter_kwh, end
        calm_s = self.referee.calm_s(start, end)
        calm_kwh = kwh * calm_s / (end - start).total_seconds()
        if self.order and start >= self.order.until:
            self.order = self.order.fades and Order(
                "start", start + self.order.fades, start, self.order.left_kwh, False
            )
        if calm_s:
            self._check_load(end)
            self._check_orders(calm_kwh, calm_s)
            if calm_kwh and self.script.price(start) > CHEAP_BELOW:
                self._check_peak(calm_kwh, kwh, start)
        self._book(kwh, calm_kwh, calm_s, start)
        if self.goal:
            self._follow_goal(self.goal, start, end, calm_s)

    def _book(self, kwh, calm_kwh, calm_s, start):
        is_forgotten = start.astimezone(ZONE).hour in PLUG_FORGETS_AT
        self._was_read |= calm_s > 1
        self.early_kwh += kwh * (not self._was_read)
        self.kwh += kwh
        self.stay_kwh += kwh
        self.cost += kwh * self.script.price(start)
        self.unwatched_kwh += kwh - calm_kwh
        self.pending_kwh = 0.0 if calm_s else self.pending_kwh + kwh
        if self.goal:
            self.goal.taken_kwh += kwh
            self.goal.lately_kwh += calm_kwh
        if calm_s and not self.vehicle.at_home and (self.place.has_feed or not self.place.is_plug or is_forgotten):
            self.drove_unseen = False
            if self.goal:  # a trip that nobody could see does not start the count again
                self.goal.taken_kwh = 0.0
        if self.place.is_plug and not self.place.has_feed and is_forgotten:
            self.is_read = False
        if self.order:
            self.order.left_kwh -= kwh
            if self.order.kind == "start" and (self.order.left_kwh < SLACK_KWH or self.vehicle.room_kwh < 1e-6):
                self.order.is_binding = False

    # No limit is exceeded by a command.

    def _check_rise(self, offered_a):
        referee, fuse_a, order = self.referee, self.script.fuse_a, self.order
        if offered_a > self.place.max_a:
            referee.fail("limits", f"{self.name} was set to {offered_a:g} A, above its maximum")
        is_blind = self.script.has_meter and (referee.outages or referee.now < referee.calm_at)
        if fuse_a and not (is_blind and offered_a <= SAFE_A):
            for line in range(self.place.car_phases):
                others_a = sum(min(other.commanded_a, other.charger.currents_a[line]) for other in self._rivals)
                if (load_a := offered_a + others_a + referee.least_house_a(line)) > fuse_a + 0.05:
                    referee.fail("limits", f"a command of {offered_a:g} A to {self.name} put {load_a:g} A on the fuse")
        is_stopped = order and order.kind == "stop" and order.is_binding and referee.now < order.until
        if is_stopped and "clock" not in referee.outages and (referee.now - order.given).seconds > LONGEST_DELAY_S:
            referee.fail("orders", f"{self.name} was switched on against a stop")

    def _check_load(self, now):
        referee, fuse_a, drawn_a = self.referee, self.script.fuse_a, self.charger.currents_a[0]
        if not (fuse_a and drawn_a):
            return
        if "meter" in referee.outages:
            if drawn_a > SAFE_A + 0.05:
                referee.fail("limits", f"{self.name} takes {drawn_a:g} A while the meter is silent")
        elif now - referee.house_a[-1][0] > timedelta(seconds=REACTION_S):
            load_a = max(referee.home.grid_kw()[: self.place.car_phases]) * 1000 / VOLTAGE
            if load_a > fuse_a + 0.05:
                referee.fail("limits", f"the fuse of {fuse_a} A still carries {load_a:.1f} A")

    @property
    def _rivals(self):
        return [other for other in self.referee.stalls.values() if other is not self and self.script.fuse_a]

    # No acknowledged order is lost.

    def _check_orders(self, kwh, calm_s):
        if self.order and not self.order.is_binding:
            return
        word = self.order.kind if self.order else self.mode
        if word in ("stop", "off") and kwh > 1e-6:
            self.referee.fail("orders", f"{self.name} took {kwh:.2f} kWh in spite of '{word}'")
        has_supply = not self.script.has_meter and not any(other.charger.offered_a for other in self._rivals)
        is_wanted = word in ("start", "now") and self.vehicle.plugged and self.vehicle.room_kwh > 1
        is_wanted &= not (self.vehicle.asleep and self._rivals)  # it lends its share to a car that takes it
        if is_wanted and has_supply and not self._offered_a and calm_s > REACTION_S + 120 * bool(self._rivals):
            self.referee.fail("orders", f"{self.name} is off in spite of '{word}'")

    # No unasked peak energy is drawn.

    def _check_peak(self, calm_kwh, kwh, start):
        self.unasked_kwh += max(0.0, calm_kwh - self._asked_kwh(kwh, start))
        if self.unasked_kwh > SLACK_KWH:
            self.referee.fail("peak", f"{self.name} took {self.unasked_kwh:.2f} kWh of peak power unasked")

    def _asked_kwh(self, kwh, start):
        """The most peak energy that anything called for at `start`, since when `kwh` have flowed."""
        if self.mode == "now":
            return math.inf
        asked = [0.0]
        if self.order and self.order.kind == "start":
            asked.append(self.order.left_kwh + SLACK_KWH)
        if self.place.min_percent:
            asked.append(self._most_kwh_to(self.place.min_percent, kwh))
        dues = []
        if goal := self.goal:
            need_kwh = self._most_kwh_to(goal.percent, kwh) if goal.percent else goal.kwh - goal.lately_kwh
            dues.append((goal.by, need_kwh))
        elif self.script.tariff == "dynamic":
            dues.append((next_local(self.script.departure, start), USUAL_KWH))
        for by, need_kwh in dues if not self.avoids_peak else ():
            rivals_kwh = sum(other.most_kwh(self) for other in self._rivals)
            cheap_kwh = self._least_kw * self.referee.cheap_hours(start, by - SPARE_TIME)
            if need_kwh > 0:
                asked.append(min(need_kwh + SLACK_KWH, need_kwh + rivals_kwh + 1 - 0.95 * cheap_kwh))
        return max(asked)

    def _most_kwh_to(self, percent, kwh):
        """Without a reading, the battery may have come empty."""
        if self.is_read:
            return (percent + READING_PERCENT - self.vehicle.percent) * self._kwh_per_percent + kwh
        return percent * self._kwh_per_percent

    def most_kwh(self, rival):
        """What this car's claim on the fuse can cost the other."""
        if not (self.vehicle.plugged or self.place.is_plug):
            return 0.0
        hours = self.vehicle.capacity_kwh / self.vehicle.efficiency / self._best_kw
        return hours * rival._best_kw

    @property
    def _kwh_per_percent(self):
        return self.vehicle.capacity_kwh / self.vehicle.efficiency / 100

    @property
    def _best_kw(self):
        return self.place.kw(self.script.fuse_a or math.inf)

    @property
    def _least_kw(self):
        """The rest of a metered house may leave nothing."""
        return 0.0 if self.script.has_meter else self._best_kw

    # Every reachable goal is met, or warned of in time.

    def need_kwh(self):
        goal = self.goal
        if goal.percent:
            return (goal.percent - self.vehicle.percent) * self._kwh_per_percent
        return min(goal.kwh - goal.taken_kwh, self.vehicle.room_kwh)

    @property
    def _tolerance_kwh(self):
        return READING_PERCENT * self._kwh_per_percent if self.goal.percent else 2 * SLACK_KWH

    def _follow_goal(self, goal, start, end, calm_s):
        referee, vehicle, need_kwh = self.referee, self.vehicle, self.need_kwh()
        if need_kwh <= self._tolerance_kwh or not vehicle.at_home:
            goal.lost_s = 0.0
            return
        is_calm = calm_s == (end - start).total_seconds()
        if not is_calm or self._is_hindered():
            goal.is_promised = False
        elif not goal.is_promised:
            until = goal.by - SPARE_TIME
            hours = referee.cheap_hours(end, until) if self.avoids_peak else (until - end) / HOUR
            free_kw = self.place.kw((self.script.fuse_a or 99) - max(referee.house_a[-1][1]))
            rivals_kwh = sum(other.most_kwh(self) for other in self._rivals)
            goal.is_promised = need_kwh + rivals_kwh <= 0.95 * free_kw * hours
        if need_kwh - self._tolerance_kwh - 1 > self._best_kw * ((goal.by - end) / HOUR):
            goal.lost_s += calm_s
        is_unknowable = (self.drove_unseen or not vehicle.plugged) and not self.place.has_feed
        if goal.lost_s > WARNING_S + self.script.report_s and not (self.warnings or is_unknowable):
            referee.fail("goals", f"{self.name} will miss its goal, needing {need_kwh:.1f} kWh, and nobody is told")

    def _is_hindered(self):
        is_stopped = self.order.kind == "stop" if self.order else self.mode == "off"
        is_emptier_than_assumed = not (self.is_read or self.place.has_feed) and self.arrived_percent < ASSUMED_PERCENT
        least_a = self.place.max_a if self.place.is_plug else SAFE_A
        return (
            is_stopped
            or (self.goal.percent and self.drove_unseen and not self.place.has_feed)
            or self.vehicle.asleep
            or not self.vehicle.plugged
            or (self.goal.percent and is_emptier_than_assumed)
            or "meter" in self.referee.outages
            or (self.script.fuse_a or math.inf) - max(self.referee.house_a[-1][1]) < least_a
        )

    def judge_goal(self):
        """At its deadline."""
        referee, goal = self.referee, self.goal
        self.catch_up()
        if (need_kwh := self.need_kwh()) <= self._tolerance_kwh:
            referee.goals_met += 1
        elif goal.is_promised:
            referee.fail("goals", f"{self.name} missed by {need_kwh:.1f} kWh a goal that nothing stood in the way of")
        elif self.warnings:
            referee.goals_warned += 1
        else:
            referee.goals_unwarned += 1
        self.warnings.clear()
        following = next_local(goal.by, goal.by)
        self.goal = Goal(following, goal.percent, goal.kwh, True, goal.taken_kwh) if goal.daily else None
