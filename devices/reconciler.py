"""Makes a set-point true at a charger and keeps it so, whatever protocol the charger speaks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from devices.config import ChargerDeviceConfig
from devices.contracts import Abilities, ChargerState, SetPoint
from devices.driver import Context
from devices.setting import TRIES_BEFORE_REFUSING, Setting
from devices.watched import Alarm, Watched

Part = Literal["enabled", "current_a", "phases"]
# The device's own account of its settings. An absent part is unread; None is one left to the device's own logic.
Readback = Mapping[Part, float | None]

READING_S = 1.0  # for the rest of a device's settings to follow its first message
UPSET_S = 15.0  # for settings to move by themselves after a plug-in, an unplugging or a reboot
EXPLANATION_S = 3.0  # for news of such an event to follow the change that it caused
DEFIANCE_S = 60.0  # for a car to follow a setting that the charger has accepted
OVERRULE_S = 6.0  # the same while the owner has taken over, when only safety commands
REMINDER_S = 600.0  # while nothing flows; a lost stop's echo and a lost start leave a read-back that only seems right
DRAWING_KW = 0.2
LEAST_CURRENT_A = 6.0
CURRENT_TOLERANCE_A = 2.0
HIGHEST_VOLTAGE = 1.1  # of the nominal one


class Port(Protocol):
    """The wire to one charger."""

    def send(self, target: SetPoint, parts: Sequence[Part]) -> None:
        """Send these parts of `target`, in this order, without waiting."""

    def hand_back(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Habits:
    confirm_s: float = 5.0  # how long a read-back may take
    keep_alive_s: float | None = None  # how often to repeat the order to charge
    keep_alive_while_off: bool = False
    least_current_a: float = LEAST_CURRENT_A  # a set-point below this means stop
    current_while_off: bool = True  # False where one message carries both the switch and the current
    stop_to_switch_phases: bool = False
    is_car: bool = False  # it starts and stops for reasons of its own, and nagging drains its 12 V battery


class Reconciler(Watched[ChargerState]):
    """A `Charger`. Its owner feeds it with `report`, and it answers through the port."""

    def __init__(
        self, port: Port, config: ChargerDeviceConfig, context: Context, abilities: Abilities, habits: Habits
    ) -> None:
        super().__init__(ChargerState())
        self.abilities = abilities
        self._port, self._config, self._context, self._habits = port, config, context, habits
        self._alarm = Alarm(context.ticker, self._reconcile)
        self._settings: dict[Part, Setting] = {"enabled": Setting(), "current_a": Setting(), "phases": Setting()}
        self._wanted: SetPoint | None = None
        self._reported = ChargerState()
        self._readback: Readback = {}
        self._met_goal: Mapping[Part, float] | None = None
        self._ceiling_a: float | None = None
        self._hands_off = self._closed = False
        self._outside_changes = 0
        self._read_by = self._suspected_at = self._defied_at = math.inf
        self._upset_at = -math.inf

    def command(self, wanted: SetPoint | None) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            self._defied_at = math.inf
            self._reconcile()

    def release(self) -> None:
        self.command(None)
        if self._context.observe or self._closed or self._hands_off:
            return
        if found_a := self._context.notes.number("found_current_a"):
            self._port.send(SetPoint(True, found_a), ["current_a"])
        self._port.hand_back()
        self._context.notes.put("found_current_a", None)
        self._excuse_changes(retry=True)

    def report(
        self, state: ChargerState, readback: Readback, *, ceiling_a: float | None = None, hands_off: bool = False
    ) -> None:
        """Take all that is known of the device. `ceiling_a` is its own maximum; `hands_off` bars commands."""
        before = self._reported
        if self._only_measures(state) and (readback, ceiling_a, hands_off) == (
            self._readback,
            self._ceiling_a,
            self._hands_off,
        ):
            self._reported = state
            self._show(state._replace(outside_changes=self._outside_changes) if self._outside_changes else state)
            return
        now = self._context.ticker.time()
        if state.plugged != before.plugged or (state.reachable and not before.reachable):
            self._excuse_changes(retry=before.reachable is False or self._habits.is_car)
        for part, value in readback.items():
            if part not in self._readback or value != self._readback[part]:
                self._note_change(part, readback, now)
        if readback or state.reachable is not None:
            self._read_by = min(self._read_by, now + READING_S)
        self._reported, self._readback, self._ceiling_a, self._hands_off = state, dict(readback), ceiling_a, hands_off
        self._reconcile()

    def upset(self) -> None:
        """The device has rebooted or reconnected, and may have forgotten its orders. Follow with `report`."""
        self._excuse_changes(retry=True)
        self._met_goal = None
        for setting in self._settings.values():
            setting.doubted = self._wanted is not None

    def close(self) -> None:
        self._closed = True
        self._alarm.cancel()

    def _only_measures(self, state: ChargerState) -> bool:
        """Most reports are a new power or energy from a charger that does as it was told, and need no thought."""
        goal, before = self._met_goal, self._reported
        same_standing = state.reachable is before.reachable and state.plugged is before.plugged
        same_standing &= state.charging is before.charging
        return goal is not None and same_standing and not (goal and self._defies(goal, state))

    def _excuse_changes(self, *, retry: bool) -> None:
        self._upset_at, self._suspected_at = self._context.ticker.time(), math.inf
        if retry:
            for setting in self._settings.values():
                setting.tries, setting.patient_until = 0, -math.inf

    def _note_change(self, part: Part, readback: Readback, now: float) -> None:
        value = readback[part]
        ours = self._settings[part].take_echo(value, now)
        if ours or part not in self._readback or now < self._upset_at + UPSET_S or self._habits.is_car:
            return
        if part == "current_a" and not (self._habits.current_while_off or readback.get("enabled")):
            return  # a side effect of the switch, which is judged by itself
        goal = self._goal()
        if part in goal and goal[part] != value:
            self._suspected_at = min(self._suspected_at, now)

    def _goal(self) -> dict[Part, float]:
        """The wanted set-point as this device can take it, in the order in which it is safe to send."""
        wanted, step_a = self._wanted, self.abilities.current_step_a
        if wanted is None or self._context.observe or self._hands_off or self._closed:
            return {}
        enabled, goal = wanted.enabled, dict[Part, float]()
        phases = wanted.phases if self.abilities.switches_phases else None
        if phases == 1:
            goal["phases"] = 1
        if step_a and wanted.current_a is not None:
            least_a = self._habits.least_current_a
            enabled = enabled and wanted.current_a >= least_a - 1e-6
            capped_a = min(self._config.max_current_a, self._ceiling_a or math.inf, max(least_a, wanted.current_a))
            if enabled or self._habits.current_while_off:
                goal["current_a"] = max(least_a, round(math.floor(capped_a / step_a + 1e-6) * step_a, 3))
        if phases and phases > 1:
            goal["phases"] = 3
        if self._habits.stop_to_switch_phases and "phases" in goal and goal["phases"] != self._readback.get("phases"):
            enabled = self._pause_for_phases(goal) and enabled
        return {**goal, "enabled": True} if enabled else {"enabled": False, **goal}

    def _pause_for_phases(self, goal: dict[Part, float]) -> bool:
        """Hold the phase order back while current flows. Say whether charging may go on, the switch having failed."""
        failed = self._settings["phases"].tries > TRIES_BEFORE_REFUSING
        if self._readback.get("enabled") != 0 or self._reported.charging:
            del goal["phases"]
        return failed

    def _reconcile(self) -> None:
        now, goal = self._context.ticker.time(), self._goal()
        if now >= self._suspected_at + EXPLANATION_S:
            self._outside_changes += 1
            self._suspected_at = math.inf
        self._defied_at = min(self._defied_at, now) if goal and self._defies(goal, self._reported) else math.inf
        is_read = now >= self._read_by or all(part in self._readback for part in goal)
        if is_read and (parts := [part for part in goal if self._is_due(part, goal[part], now)]):
            for part in parts:
                self._settings[part].sent(goal[part], now, self._habits.confirm_s)
                if self._readback.get(part) == goal[part] and len(self._settings[part].unechoed) == 1:
                    self._settings[part].unechoed.clear()  # a mere repeat changes nothing, so has no echo
            phases = goal.get("phases")
            self._port.send(SetPoint(bool(goal["enabled"]), goal.get("current_a"), int(phases or 0) or None), parts)
            if "current_a" in parts and self._habits.current_while_off:
                self._note_found_current()
        self._set_alarm(goal, now)
        state = self._judge(goal, now)
        self._met_goal = goal if state.confirmed and not state.refusing else None
        self._show(state)

    def _note_found_current(self) -> None:
        if self._context.notes.number("found_current_a") is None:
            self._context.notes.put("found_current_a", self._readback.get("current_a") or 0)

    def _is_due(self, part: Part, value: float, now: float) -> bool:
        setting = self._settings[part]
        repeats = bool(setting.unechoed) and setting.unechoed[-1] == value
        if setting.in_flight(now):
            return not repeats
        if self._readback.get(part) != value:
            has_given_up = repeats and self._habits.is_car and setting.tries > TRIES_BEFORE_REFUSING
            return not has_given_up and now >= setting.rested_at(value)
        setting.tries = 0
        if repeats:
            setting.unechoed.clear()
        return (setting.doubted and part != "phases") or now >= self._repeat_at(part, value)

    def _repeat_at(self, part: Part, value: float) -> float:
        """When to send a setting again although the device agrees with it."""
        habits, sent_at = self._habits, self._settings[part].sent_at
        if part == "phases":
            return math.inf
        due = max(sent_at, self._defied_at) + (OVERRULE_S if self._reported.manual_override else DEFIANCE_S)
        may_be_off = self._reported.plugged is not False and not (self._reported.charging or habits.is_car)
        if part == "enabled" and value and may_be_off and sent_at > -math.inf and not self._reported.manual_override:
            due = min(due, sent_at + REMINDER_S)
        if habits.keep_alive_s and part == "enabled" and (value or habits.keep_alive_while_off):
            return min(due, sent_at + habits.keep_alive_s)
        return due

    def _defies(self, goal: Mapping[Part, float], state: ChargerState) -> bool:
        """Whether more is flowing than the set-point allows."""
        if not goal["enabled"]:
            return bool(state.charging) if state.power_kw is None else state.power_kw > DRAWING_KW
        if state.currents_a:
            drawn_a = max(state.currents_a)
        else:  # the least that this power can mean
            drawn_a = (state.power_kw or 0) * 1000 / (self._context.voltage * HIGHEST_VOLTAGE * self._config.phases)
        return drawn_a > goal.get("current_a", math.inf) + CURRENT_TOLERANCE_A

    def _set_alarm(self, goal: Mapping[Part, float], now: float) -> None:
        times = [self._suspected_at + EXPLANATION_S, self._defied_at + DEFIANCE_S]
        for part, value in goal.items():
            if self._settings[part].unechoed:
                times.append(self._settings[part].patient_until)
            times += self._read_by, self._repeat_at(part, value), self._settings[part].rested_at(value)
        if not self._closed:
            self._alarm.ring_by(min((time for time in times if time > now), default=math.inf))

    def _judge(self, goal: Mapping[Part, float], now: float) -> ChargerState:
        differing = [part for part in goal if self._readback.get(part) != goal[part]]
        in_flight = any(self._settings[part].in_flight(now) for part in goal)
        ignored = any(self._settings[part].tries > TRIES_BEFORE_REFUSING for part in differing)
        defiant = now >= self._defied_at + DEFIANCE_S and not self._reported.manual_override
        unsure = self._reported.reachable is False or self._defied_at < math.inf or self._phases_differ()
        return self._reported._replace(
            confirmed=not (goal and (differing or in_flight or unsure)),
            refusing=(ignored or defiant) and self._reported.reachable is not False,
            outside_changes=self._outside_changes,
        )

    def _phases_differ(self) -> bool:
        wanted = self._wanted.phases if self._wanted and self.abilities.switches_phases else None
        return wanted is not None and self._readback.get("phases") != (1 if wanted == 1 else 3)
