"""An OpenEVSE. Its claims vanish on reboot, it charges without one, and it raises 0 A to its minimum."""

from typing import Any

from devices.simulated.charger import SimulatedCharger
from devices.simulated.device import json_object


class OpenEvse(SimulatedCharger):
    TOPIC = "openevse-e5f6"
    HEARTBEAT_S = 30.0

    def _install(self) -> None:
        self._obey(f"{self.topic}/claim/set", self._set_claim)
        self._obey(f"{self.topic}/override/set", self._set_override)

    def _power_on(self) -> None:
        self.claim: dict[str, Any] = {}
        self.override: dict[str, Any] = {}  # the owner's, which outranks a claim

    def _after_unplugging(self) -> None:
        if self.claim.get("auto_release"):
            self.claim = {}
        self.override = {}

    def _set_claim(self, text: str) -> None:
        self.claim = {} if text == "release" else self.claim | json_object(text)
        self._said.pop(f"{self.topic}/claim", None)

    def _set_override(self, text: str) -> None:
        self.override = {} if text == "clear" else self.override | json_object(text)

    def _pilot_a(self) -> float:
        return max(6.0, min(self.max_current_a, int((self.claim | self.override).get("charge_current", 80))))

    @property
    def offered_a(self) -> float:
        return self._pilot_a() if (self.claim | self.override).get("state", "active") == "active" else 0

    def _greet(self) -> None:
        hello = {"state": "connected", "id": "a1b2c3d4e5f6", "name": self.topic, "mqtt": self.topic}
        self._say(f"openevse/announce/{self.topic[-4:]}", hello, retain=True)

    def _beat(self) -> None:
        self._said = {topic: said for topic, said in self._said.items() if topic.endswith("/claim")}
        self.update()

    def _report(self) -> None:
        self._say(f"{self.topic}/claim", self.claim or {"state": "null"}, retain=True)
        awake = 3 if self.power_kw else 2 if self.vehicle else 1
        status = {
            "vehicle": int(self.vehicle is not None),
            "state": 10 if self.faulted else awake if self.offered_a else 254,
            "status": "active" if self.offered_a else "disabled",
            "pilot": int(self._pilot_a()),
            "manual_override": int(bool(self.override)),
            "evse_connected": 1,
            "total_energy": round(self._energy_kwh, 3),
        }
        if self.power_kw:
            status |= {"amp": round(self.currents_a[0] * 1000), "power": round(self.power_kw * 1000, 1)}
        for key, value in status.items():
            self._say(f"{self.topic}/{key}", value)
