"""Relays in front of a portable charger. They know nothing of the car, and retain nothing but their will."""

import math

from devices.simulated.charger import SimulatedCharger
from devices.simulated.device import json_object


class Plug(SimulatedCharger):
    def _power_on(self) -> None:
        self.relay_on = True
        self._flips_at = math.inf

    @property
    def offered_a(self) -> float:
        return self.max_current_a if self.relay_on else 0

    def _switch(self, on: bool, flip_after_s: float | None = None) -> None:
        self.relay_on = on
        self._flips_at = self._ticker.time() + flip_after_s if flip_after_s else math.inf

    def update(self) -> None:
        if self._ticker.time() >= self._flips_at:
            self._switch(not self.relay_on)
        super().update()


class Shelly(Plug):
    TOPIC = "shellyplus1pm-a8032ab12345"
    HEARTBEAT_S = 60.0

    def _install(self) -> None:
        self.status_updates = True  # off as shipped
        self._asked = False
        self._obey(f"{self.topic}/command/switch:0", self._command)

    def _command(self, text: str) -> None:
        order, _, seconds = text.partition(",")
        self._asked = order == "status_update"
        if order in ("on", "off"):
            self._switch(order == "on", float(seconds or 0))

    def _greet(self) -> None:
        self._say(f"{self.topic}/online", True, retain=True)

    def _report(self) -> None:
        status = {
            "id": 0,
            "output": self.relay_on,
            "apower": round(self.power_kw * 1000, 1),
            "current": round(self.currents_a[0], 2),
            "aenergy": {"total": round(self._energy_kwh * 1000, 1)},
            **({"errors": ["overtemp"]} if self.faulted else {}),
        }
        if self.status_updates or self._asked:
            self._say(f"{self.topic}/status/switch:0", status, always=self._asked)
        self._asked = False


class Tasmota(Plug):
    TOPIC = "tasmota_A1B2C3"
    HEARTBEAT_S = 300.0

    def _install(self) -> None:
        self.relay_name = "POWER"
        self.pulse_time = 0
        self._obey(f"cmnd/{self.topic}/POWER", self._power)
        self._obey(f"cmnd/{self.topic}/PulseTime", self._set_pulse_time)
        self._obey(f"cmnd/{self.topic}/Status", self._status)

    def _power(self, text: str) -> None:
        if text in ("ON", "OFF"):
            self._switch(text == "ON", self.pulse_time - 100 if text == "ON" and self.pulse_time >= 112 else None)
        self._report(always=True)

    def _set_pulse_time(self, text: str) -> None:
        self.pulse_time = int(text)

    def _status(self, text: str) -> None:
        if text == "10":
            self._say(f"stat/{self.topic}/STATUS10", {"StatusSNS": self._sensor()}, always=True)

    def _sensor(self) -> dict[str, object]:
        self.update()
        watts, amps = round(self.power_kw * 1000), round(self.currents_a[0], 3)
        return {"ENERGY": {"Total": round(self._energy_kwh, 3), "Power": watts, "Current": amps}}

    def _greet(self) -> None:
        self._say(f"tele/{self.topic}/LWT", "Online", retain=True)

    def _beat(self) -> None:
        self._say(f"tele/{self.topic}/SENSOR", self._sensor(), always=True)

    def _report(self, *, always: bool = False) -> None:
        state = "ON" if self.relay_on else "OFF"
        self._say(f"stat/{self.topic}/RESULT", {self.relay_name: state}, always=always)
        self._say(f"stat/{self.topic}/{self.relay_name}", state, always=always)


class ZigbeePlug(Plug):
    TOPIC = "zigbee2mqtt/Garage/car plug"
    HEARTBEAT_S = 300.0

    def _install(self) -> None:
        self._cached_w = 0
        self._obey(f"{self.topic}/set", self._set)
        self._obey(f"{self.topic}/get", lambda _: self._said.pop(self.topic, None))

    def _set(self, text: str) -> None:
        order = json_object(text)
        if order.get("state") in ("ON", "OFF"):
            self._switch(order["state"] == "ON", order.get("on_time"))
            self._publish()  # optimistic, with the power from before

    def _greet(self) -> None:
        self._say("zigbee2mqtt/bridge/state", {"state": "online"}, retain=True)

    def _report(self) -> None:
        self._cached_w = round(self.power_kw * 1000)
        self._publish()

    def _publish(self) -> None:
        meter = {"power": self._cached_w, "current": self.currents_a[0], "energy": round(self._energy_kwh, 2)}
        self._say(self.topic, {"state": "ON" if self.relay_on else "OFF", **meter, "linkquality": 120})
