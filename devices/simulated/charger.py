"""The electrical side of a simulated charger, whatever it speaks."""

from devices.contracts import Link, Ticker
from devices.simulated.device import SimulatedDevice
from devices.simulated.vehicle import Vehicle


class SimulatedCharger(SimulatedDevice):
    """`power_kw`, `currents_a` and `energy_kwh` are the truth, whatever has been reported."""

    TOPIC = ""
    HEARTBEAT_S = 1.0

    def __init__(
        self,
        link: Link,
        ticker: Ticker,
        topic: str | None = None,
        *,
        phases: int = 3,
        max_current_a: float = 16,
        voltage: float = 230,
        heartbeat_s: float | None = None,
    ) -> None:
        super().__init__(link, ticker, topic or self.TOPIC, heartbeat_s or self.HEARTBEAT_S)
        self.phases, self.max_current_a, self.voltage = phases, max_current_a, voltage
        self.vehicle: Vehicle | None = None
        self.faulted = False
        self.power_kw = 0.0
        self.currents_a = (0.0, 0.0, 0.0)
        self.switches = 0  # how often current has started or stopped
        self._energy_kwh = 0.0
        self._settled_at = self._booted_at = ticker.time()
        self._install()
        self._power_on()

    @property
    def energy_kwh(self) -> float:
        self._settle()
        return self._energy_kwh

    @property
    def offered_a(self) -> float:
        """The current on offer by the charger's settings; 0 while it is off."""
        raise NotImplementedError

    @property
    def active_phases(self) -> int:
        return self.phases

    def plug(self, vehicle: Vehicle) -> None:
        self._settle()
        self.vehicle, vehicle.plugged = vehicle, True
        self.update()

    def unplug(self) -> None:
        self._settle()
        if self.vehicle:
            self.vehicle.plugged, self.vehicle.power_kw = False, 0.0
        self.vehicle = None
        self.update()
        self._after_unplugging()
        self.update()

    def reboot(self) -> None:
        self._booted_at = self._ticker.time()
        self._power_on()
        self._on_connection(True)

    def update(self) -> None:
        self._settle()
        vehicle, was_drawing = self.vehicle, self.power_kw > 0
        phases = min(self.active_phases, vehicle.phases if vehicle else 3)
        offered_kw = 0 if self.faulted else self.offered_a * self.voltage * phases / 1000
        self.power_kw = vehicle.accepts_kw(offered_kw) if vehicle else 0.0
        self.currents_a = _on_phases(self.power_kw * 1000 / self.voltage / phases, phases)
        self.switches += was_drawing != (self.power_kw > 0)
        if vehicle:
            vehicle.power_kw = self.power_kw
        self._report()

    def _settle(self) -> None:
        now = self._ticker.time()
        if self.vehicle and self.power_kw:
            self._energy_kwh += self.vehicle.charge(self.power_kw * (now - self._settled_at) / 3600)
        self._settled_at = now

    def _uptime_ms(self) -> int:
        return round((self._ticker.time() - self._booted_at) * 1000)

    def _install(self) -> None:
        """Set what survives a reboot, and listen for commands."""

    def _power_on(self) -> None:
        """Set what does not."""

    def _after_unplugging(self) -> None: ...

    def _report(self) -> None:
        raise NotImplementedError


def _on_phases(current_a: float, phases: int) -> tuple[float, float, float]:
    return current_a, current_a if phases > 1 else 0.0, current_a if phases > 2 else 0.0
