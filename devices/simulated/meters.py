"""Grid meters. Each reports what `load_kw` gives: the power on L1 to L3, negative for export."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from devices.contracts import Link, Ticker
from devices.simulated.device import SimulatedDevice, json_object


class SimulatedMeter(SimulatedDevice):
    TOPIC = ""
    HEARTBEAT_S = 1.0

    def __init__(
        self,
        link: Link,
        ticker: Ticker,
        load_kw: Callable[[], Sequence[float]],
        topic: str | None = None,
        *,
        voltage: float = 230,
        heartbeat_s: float | None = None,
    ) -> None:
        super().__init__(link, ticker, topic or self.TOPIC, heartbeat_s or self.HEARTBEAT_S)
        self.load_kw, self.voltage = load_kw, voltage
        self._install()

    def _install(self) -> None: ...


class ShellyPro3EM(SimulatedMeter):
    """Its currents carry no sign."""

    TOPIC = "shellypro3em-a1b2c3"

    def _install(self) -> None:
        self._obey(f"{self.topic}/rpc", self._answer, then_update=False)

    def _answer(self, text: str) -> None:
        request = json_object(text)
        if request.get("method") == "EM.GetStatus":
            self._say(f"{request.get('src')}/rpc", {"id": request.get("id"), "result": self._status()}, always=True)

    def _greet(self) -> None:
        self._say(f"{self.topic}/online", True, retain=True)

    def _status(self) -> dict[str, float]:
        watts = [power_kw * 1000 for power_kw in self.load_kw()]
        status = {"id": 0, "total_act_power": round(sum(watts), 1)}
        for line, power_w in zip("abc", watts, strict=False):
            status[f"{line}_act_power"] = round(power_w, 1)
            status[f"{line}_current"] = round(abs(power_w) / self.voltage, 3)
            status[f"{line}_voltage"] = self.voltage
        return status

    def update(self) -> None:
        self._say(f"{self.topic}/status/em:0", self._status(), always=True)


class DsmrReader(SimulatedMeter):
    """Everything is retained and unsigned, currents are whole amps, and the JSON form has decimals as text."""

    TOPIC = "dsmr"

    def _install(self) -> None:
        self.as_json = False
        self.clock_start = datetime(2026, 1, 15, tzinfo=UTC)
        self.queue_delay_s = 0.0

    def update(self) -> None:
        load_kw = self.load_kw()
        stamp = self.clock_start + timedelta(seconds=self._ticker.time() - self.queue_delay_s)
        reading: dict[str, object] = {
            "timestamp": stamp.isoformat(timespec="seconds"),
            "electricity_currently_delivered": f"{max(0, sum(load_kw)):.3f}",
            "electricity_currently_returned": f"{max(0, -sum(load_kw)):.3f}",
        }
        for line, power_kw in enumerate(load_kw, 1):
            reading[f"phase_currently_delivered_l{line}"] = f"{max(0, power_kw):.3f}"
            reading[f"phase_currently_returned_l{line}"] = f"{max(0, -power_kw):.3f}"
            reading[f"phase_power_current_l{line}"] = int(abs(power_kw) * 1000 / self.voltage)
            reading[f"phase_voltage_l{line}"] = f"{self.voltage:.1f}"
        messages = {"json": reading} if self.as_json else {f"reading/{key}": value for key, value in reading.items()}
        for name, value in messages.items():
            self._say(f"{self.topic}/{name}", value, retain=True, always=True)


class TasmotaSml(SimulatedMeter):
    """It speaks every five minutes unless asked, and reads zero for its first seconds."""

    TOPIC = "tasmota_D4E5F6"
    HEARTBEAT_S = 300.0

    def _install(self) -> None:
        self._booted_at = self._ticker.time()
        self._obey(f"cmnd/{self.topic}/Status", self._answer, then_update=False)

    def _answer(self, text: str) -> None:
        if text == "10":
            self._say(f"stat/{self.topic}/STATUS10", {"StatusSNS": self._sensor()}, always=True)

    def _greet(self) -> None:
        self._say(f"tele/{self.topic}/LWT", "Online", retain=True)

    def _sensor(self) -> dict[str, object]:
        warm = self._ticker.time() > self._booted_at + 3
        return {"SML": {"Total_in": 1843.2704, "Power_curr": round(sum(self.load_kw()) * 1000) if warm else 0}}

    def update(self) -> None:
        self._say(f"tele/{self.topic}/SENSOR", self._sensor(), always=True)
