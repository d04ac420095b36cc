"""A meter that a profile describes: at the grid connection, on a solar inverter or on a home battery."""

import math
from datetime import datetime

from devices.contracts import DeviceSetupError, Link, MeterState
from devices.driver import Context
from devices.feed import Feed
from devices.profile import CURRENTS, LINES, Profile
from devices.watched import Alarm, Watched

FLOWS = frozenset({"power", "export", *(f"{name}_{line}" for name in ("power", "export", "current") for line in LINES)})
PHASE_POWERS = [(f"power_{line}", f"export_{line}") for line in LINES]
VOLTAGES = [f"voltage_{line}" for line in LINES]
BY_PHASE = FLOWS - {"power", "export"}
PHASES_LAG_S = 60.0  # phases that stay silent this long while the total goes on are leftovers
CLOCK_ERROR_S = 300.0  # a meter's clock may be this far behind ours
CLOCK_DRIFT = 0.01
HOLD_REPEAT_S = 60.0


class ProfileMeter(Watched[MeterState]):
    def __init__(self, link: Link, profile: Profile, context: Context) -> None:
        if not any(map(profile.reads, FLOWS)):
            raise DeviceSetupError("A meter needs read.power, or read.current_l1 and the other phases.")
        super().__init__(MeterState())
        self.reads_phases = any(map(profile.reads, BY_PHASE))
        self._profile, self._context = profile, context
        self._feed = Feed(link, profile, context, self)
        self._late_s = 0.0
        self._phases_heard_at = -math.inf
        self._promptest: tuple[float, float] | None = None

    def start(self) -> None:
        self._feed.start()

    def stop(self) -> None:
        self._feed.stop()

    def refresh(self, live: set[str], changed: set[str]) -> None:
        feed, read_at = self._feed, self.state.read_at
        if "timestamp" in live:
            self._late_s = self._lateness_s(feed.text("timestamp") or "")
        if any(feed.number(name) is not None for name in live & FLOWS):
            read_at = self._context.ticker.time() - self._late_s
        elif changed & FLOWS and not live:
            read_at = None  # a retained value has replaced the live one
        power_kw, powers_kw = self._net_kw("power", "export"), [self._net_kw(*names) for names in PHASE_POWERS]
        if power_kw is None and not self._profile.reads("power"):
            by_phase = feed.per_phase(powers_kw)
            power_kw = sum(by_phase) if by_phase else None
        currents_a = feed.per_phase(list(map(self._current_a, CURRENTS, VOLTAGES, powers_kw, strict=True)))
        if not BY_PHASE.isdisjoint(live):
            self._phases_heard_at = self._context.ticker.time()
        elif read_at is not None and read_at > self._phases_heard_at + PHASES_LAG_S:
            currents_a = None
        self._show(MeterState(power_kw, currents_a, feed.number("battery"), read_at))

    def _net_kw(self, power: str, export: str) -> float | None:
        drawn, returned = self._feed.number(power), self._feed.number(export)
        if drawn is None or (returned is None and self._profile.reads(export)):
            return None
        return round(drawn - returned, 6) if returned else drawn

    def _current_a(self, current: str, voltage: str, power_kw: float | None) -> float | None:
        """Measured currents are often unsigned or cut to whole amps; the phase's power makes up for both."""
        measured_a = self._feed.number(current)
        if power_kw is None:
            return measured_a
        volts = self._feed.number(voltage) or 0
        implied_a = abs(power_kw) * 1000 / (volts if volts > 50 else self._context.voltage)
        return math.copysign(round(max(abs(measured_a or 0), implied_a), 2), -1 if power_kw < 0 else 1)

    def _lateness_s(self, timestamp: str) -> float:
        """How long a reading sat in a queue: by the promptest one so far, since the two clocks differ."""
        try:
            stamped = datetime.fromisoformat(timestamp)
        except ValueError:
            return 0.0
        if stamped.tzinfo is None:
            return 0.0
        now = self._context.ticker.time()
        offset_s = now - stamped.timestamp()
        least_s, seen_at = self._promptest or (offset_s, now)
        least_s = min(offset_s, least_s + (now - seen_at) * CLOCK_DRIFT)
        self._promptest = least_s, now
        return max(offset_s - least_s, (self._context.now() - stamped).total_seconds() - CLOCK_ERROR_S)


class HoldableBattery(ProfileMeter):
    """The hold is repeated while it lasts, and lifted when the daemon stops."""

    def __init__(self, link: Link, profile: Profile, context: Context) -> None:
        if not profile.write.release:
            raise DeviceSetupError("A battery with write.hold needs write.release too.")
        super().__init__(link, profile, context)
        self._link = link
        self._held: bool | None = None
        self._repeat = Alarm(context.ticker, self._send)

    def hold_discharge(self, hold: bool) -> None:
        if hold != self._held:
            self._held = hold
            self._send()

    def stop(self) -> None:
        if self._held:
            self.hold_discharge(False)
        self._repeat.cancel()
        super().stop()

    def _send(self) -> None:
        write, keep_alive = self._profile.write, self._profile.keep_alive
        self._repeat.cancel()
        self._feed.send(write.hold if self._held else write.release)
        if self._held or not self._link.connected:
            self._repeat.ring_by(self._context.ticker.time() + (keep_alive.every_s if keep_alive else HOLD_REPEAT_S))
