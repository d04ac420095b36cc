"""A go-e Charger, API v2. It starts by itself on plug-in, and forgets `frc` on unplugging and on reboot."""

from functools import partial

from devices.simulated.charger import SimulatedCharger


class GoE(SimulatedCharger):
    TOPIC = "go-eCharger/012345"

    def _install(self) -> None:
        self.keys = {"frc": 0, "amp": int(self.max_current_a), "psm": 0}
        self.read_only = False  # the app's switch that bars writes over MQTT
        for key in self.keys:
            self._obey(f"{self.topic}/{key}/set", partial(self._write, key))

    def _power_on(self) -> None:
        self.keys["frc"] = 0

    def _after_unplugging(self) -> None:
        self.keys["frc"] = 0

    @property
    def offered_a(self) -> float:
        return 0 if self.keys["frc"] == 1 else self.keys["amp"]

    @property
    def active_phases(self) -> int:
        return 1 if self.keys["psm"] == 1 else self.phases

    def _write(self, key: str, text: str) -> None:
        allowed = range(6, int(self.max_current_a) + 1) if key == "amp" else range(3)
        accepted = not self.read_only and text in map(str, allowed)
        if accepted:
            self.keys[key] = int(text)
        self._say(f"{self.topic}/{key}/result", "success" if accepted else "value not accepted", always=True)

    def _car(self) -> int:
        if self.faulted:
            return 5
        if self.vehicle is None:
            return 1
        if self.power_kw:
            return 2
        return 3 if self.offered_a and self.vehicle.asleep else 4

    def _report(self) -> None:
        amps = [round(current_a, 1) for current_a in self.currents_a]
        watts = [round(current_a * self.voltage) for current_a in self.currents_a]
        status = {
            "rbt": self._uptime_ms(),
            "eto": round(self._energy_kwh * 1000),
            "ama": int(self.max_current_a),
            **self.keys,
            "alw": bool(self.offered_a) and not self.faulted,
            "err": 13 if self.faulted else 0,
            "nrg": [*[self.voltage] * 3, 0, *amps, *watts, 0, round(self.power_kw * 1000), 100, 100, 100, 0],
            "car": self._car(),
        }
        for key, value in status.items():
            self._say(f"{self.topic}/{key}", value, retain=True)
