"""A charger that a profile describes."""

import math
from collections.abc import Sequence
from functools import partial
from re import Match

from devices.config import ChargerDeviceConfig
from devices.contracts import Abilities, ChargerState, DeviceSetupError, Link, SetPoint
from devices.driver import Context
from devices.feed import Feed
from devices.profile import CURRENTS, Command, Profile
from devices.reconciler import DRAWING_KW, Habits, Part, Readback, Reconciler
from devices.watched import Alarm

READ_BACK_AS: dict[Part, str] = {"enabled": "switch", "current_a": "set_current", "phases": "phases"}
PER_AMP = {"current_a": 1, "current_da": 10, "current_ma": 1000}
BLIND_REPEAT_S = 60.0
CACHED_POWER_S = 90.0  # for how long after switching off a plug may repeat the power from before


class ProfileCharger:
    """The port of a `Reconciler`, and the source of its reports."""

    def __init__(self, link: Link, profile: Profile, config: ChargerDeviceConfig, context: Context) -> None:
        self._profile, self._config, self._ticker = profile, config, context.ticker
        self._abilities = _abilities(profile, config)
        _check(profile, config, self._abilities)
        self._assumed: dict[Part, float | None] = {}
        self._prepared = self._flows_while_off = False
        self._switched_at = -math.inf
        self._notes = context.notes
        self._last_target: SetPoint | None = None
        self._own_mode: str | None = None
        self._waiting: dict[str, tuple[list[Command], float | None]] = {}
        self._free_at = -math.inf
        self._gap = Alarm(context.ticker, self._send_waiting)
        self._assume = Alarm(context.ticker, self._report)
        self._feed = Feed(link, profile, context, self)
        self.charger = Reconciler(self, config, context, self._abilities, _habits(profile))

    def start(self) -> None:
        self._feed.start()

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def stop(self) -> None:
        self._gap.cancel()
        self._assume.cancel()
        self._feed.stop()
        self.charger.close()

    def refresh(self, live: set[str], changed: set[str]) -> None:
        if changed & {"restarted", "plugged", "reachable"}:
            self._assumed.clear()
        if changed & {"restarted", "reachable"}:
            self._prepared = False
        if "restarted" in changed:
            self.charger.upset()
        if "mode" in changed and (mode := self._feed.text("mode")):
            self._notes.put("mode", mode)
        if "switch" in changed:
            self._switched_at, self._flows_while_off = self._ticker.time(), False
        elif "power" in live and self._feed.flag("switch") is False:
            self._flows_while_off = self._ticker.time() > self._switched_at + CACHED_POWER_S
        if changed or self._flows_while_off:
            self._report()

    def send(self, target: SetPoint, parts: Sequence[Part]) -> None:
        write = self._profile.write
        if not self._prepared:
            self._prepared = True
            self._feed.send(write.prepare)
        switch = write.on if target.enabled else write.off
        orders: dict[str, list[Command]] = {}
        for part in parts:
            if part == "phases":
                orders[part] = write.one_phase if target.phases == 1 else write.three_phases
            elif part == "current_a" and write.current:
                orders[part] = write.current
            else:
                orders["enabled"] = switch
            if not self._profile.reads(READ_BACK_AS[part]):
                self._assumed[part] = getattr(target, part)
                self._assume.ring_by(self._ticker.time())
        self._queue(orders, target.current_a)
        if self._feed.flag("manual_override") and self._is_outranked(target):
            self._feed.send(write.overrule)
        self._note_takeover(parts)
        if target == self._last_target and not self.charger.state.confirmed:
            self._feed.reread()
        self._last_target = target

    def hand_back(self) -> None:
        write, found_phases = self._profile.write, self._notes.number("found_phases")
        orders = {}
        if found_phases is not None and not (self._profile.stop_to_switch_phases and self.charger.state.charging):
            orders["phases"] = {1: write.one_phase, 3: write.three_phases}.get(int(found_phases), write.auto_phases)
        self._waiting.pop("enabled", None)
        self._prepared = False
        self._own_mode = self._notes.text("found_mode") or self._feed.text("own_mode")
        self._queue({**orders, "enabled": write.release or write.on}, self._config.max_current_a)
        self._notes.put("found_phases", None)
        self._notes.put("found_mode", None)

    def _is_outranked(self, target: SetPoint) -> bool:
        """Only safety commands a charger whose owner has taken over, and safety has to win."""
        offers_more = (self._feed.number("offered_current") or 0) > (target.current_a or math.inf)
        is_charging = bool(self._feed.flag("charging"))
        return is_charging and (not target.enabled or (offers_more and target == self._last_target))

    def _note_takeover(self, parts: Sequence[Part]) -> None:
        if "phases" in parts and self._notes.number("found_phases") is None:
            self._notes.put("found_phases", self._feed.number("phases") or 0)
        if own_mode := self._feed.text("own_mode"):
            self._notes.put("found_mode", own_mode)

    def _fill(self, current_a: float | None, placeholder: Match[str]) -> str:
        if placeholder[1] in PER_AMP:
            least_a = max(self._config.min_current_a, self._profile.least_current_a)
            amps = current_a or max(self._feed.number("set_current") or 0, least_a)
            return f"{amps:g}" if placeholder[1] == "current_a" else f"{amps * PER_AMP[placeholder[1]]:.0f}"
        mode = self._notes.text("mode") or self._profile.start_mode
        return {"mode": mode, "own_mode": self._own_mode or mode}.get(placeholder[1], placeholder[0])

    def _queue(self, orders: dict[str, list[Command]], current_a: float | None) -> None:
        for part, commands in orders.items():
            self._waiting[part] = commands, current_a
        if orders.get("enabled") is self._profile.write.off:  # a stop waits for nothing
            self._waiting = {"enabled": self._waiting.pop("enabled"), **self._waiting}
            self._free_at = -math.inf
        self._send_waiting()

    def _send_waiting(self) -> None:
        while self._waiting and self._ticker.time() >= self._free_at:
            commands, current_a = self._waiting.pop(next(iter(self._waiting)))
            self._feed.send(commands, partial(self._fill, current_a))
            if self._profile.command_gap_s:
                self._free_at = self._ticker.time() + self._profile.command_gap_s
        if self._waiting:
            self._gap.ring_by(self._free_at)
        else:
            self._feed.ask()

    def _report(self) -> None:
        self.charger.report(self._state(), self._readback(), ceiling_a=self._feed.number("max_current"))

    def _readback(self) -> Readback:
        values = self._feed.values
        known = {part: values[name] for part, name in READ_BACK_AS.items() if name in values}
        return {**self._assumed, **{part: value for part, value in known.items() if not isinstance(value, str)}}

    def _state(self) -> ChargerState:
        feed, abilities = self._feed, self._abilities
        switch, power_kw, charging = feed.flag("switch"), feed.number("power"), feed.flag("charging")
        currents_a = feed.per_phase(list(map(feed.number, CURRENTS)))
        if currents_a and len(currents_a) < self._config.phases:
            currents_a = None  # one sensor does not tell which of the other phases the car uses
        is_cut = switch is False and not abilities.senses_plug and not self._flows_while_off
        if feed.reachable is False:
            power_kw = charging = currents_a = None
        elif charging is False or (charging is None and is_cut):
            # Several devices publish power only while it flows, and leave the last figure standing.
            charging = False
            power_kw = None if power_kw is None else 0.0
            currents_a = currents_a and (0.0,) * len(currents_a)
        elif charging is None and power_kw is not None:
            charging = power_kw > DRAWING_KW
        overridden = bool(feed.flag("manual_override"))
        phases = feed.number("phases")
        return ChargerState(
            reachable=feed.reachable,
            plugged=feed.flag("plugged"),
            enabled=feed.flag("enabled") if switch is None or overridden else switch,
            charging=charging,
            current_limit_a=feed.number("offered_current") or feed.number("set_current") or None,
            phases=None if phases is None else int(phases),
            power_kw=power_kw,
            currents_a=currents_a,
            energy_total_kwh=feed.number("energy"),
            fault=feed.text("fault") or None,
            manual_override=overridden,
            holds_back=bool(switch) and (feed.flag("enabled") is False or feed.number("offered_current") == 0),
            tag=feed.text("tag") or None,
        )


def _abilities(profile: Profile, config: ChargerDeviceConfig) -> Abilities:
    write = profile.write
    sets_current = bool(write.current) or any("{current_" in command.payload for command in write.on)
    return Abilities(
        current_step_a=profile.current_step_a if sets_current else None,
        switches_phases=bool(write.one_phase and write.three_phases) and config.phases == 3,
        senses_plug=profile.reads("plugged"),
        measures_power=profile.reads("power"),
        power_lag_s=profile.poll_s or 0.0,
        stops_unattended=profile.stops_unattended,
    )


def _habits(profile: Profile) -> Habits:
    keep_alive, blind = profile.keep_alive, not profile.reads("switch")
    return Habits(
        confirm_s=profile.confirm_s,
        keep_alive_s=keep_alive.every_s if keep_alive else BLIND_REPEAT_S if blind else None,
        keep_alive_while_off=keep_alive.while_off if keep_alive else blind,
        least_current_a=profile.least_current_a,
        current_while_off=bool(profile.write.current) and profile.kind == "charger",
        stop_to_switch_phases=profile.stop_to_switch_phases,
        is_car=profile.kind == "car",
    )


def _check(profile: Profile, config: ChargerDeviceConfig, abilities: Abilities) -> None:
    if not (profile.write.on and profile.write.off):
        raise DeviceSetupError("The profile cannot switch charging: it needs write.on and write.off.")
    if profile.write.current and not any("{current_" in command.payload for command in profile.write.current):
        raise DeviceSetupError("write.current must send the current: {current_a}, {current_da} or {current_ma}.")
    if not any(map(profile.reads, ("switch", "charging", "power"))):
        raise DeviceSetupError("Nothing would confirm a command: it needs read.switch, read.charging or read.power.")
    if abilities.current_step_a and min(config.min_current_a, config.max_current_a) < profile.least_current_a:
        raise DeviceSetupError(f"min_current_a and max_current_a must be {profile.least_current_a:g} A or more.")
