"""An openWB 2 charge point. Each command rewrites a cached template, so of two in quick turn the first is lost."""

from functools import partial

from devices.simulated.charger import SimulatedCharger

MODES = {"instant": "instant_charging", "pv": "pv_charging", "stop": "stop"}
CACHE_LAG_S = 1.0


class OpenWb(SimulatedCharger):
    TOPIC = "openWB/chargepoint/3"
    HEARTBEAT_S = 10.0

    def _install(self) -> None:
        self.mode, self.current_a = "instant_charging", int(self.max_current_a)
        self._cached, self._cached_until = (self.mode, self.current_a), 0.0
        for name in ("chargemode", "chargecurrent"):
            topic = f"openWB/simpleAPI/set/chargepoint/{self.topic.rpartition('/')[2]}/{name}"
            self._obey(topic, partial(self._write, topic))

    def _write(self, topic: str, text: str) -> None:
        if not text:
            return
        if self._ticker.time() >= self._cached_until:
            self._cached, self._cached_until = (self.mode, self.current_a), self._ticker.time() + CACHE_LAG_S
        if topic.endswith("chargemode") and text in MODES:
            self.mode, self.current_a = MODES[text], self._cached[1]
        elif topic.endswith("chargecurrent") and text.isdecimal():
            self.mode, self.current_a = self._cached[0], int(text)
        self._say(topic, "", retain=True, always=True)

    @property
    def offered_a(self) -> float:
        return max(6, min(self.max_current_a, self.current_a)) if self.mode == "instant_charging" else 0

    def _beat(self) -> None:
        self._say("openWB/system/time", self._ticker.time(), retain=True)
        self.update()

    def _report(self) -> None:
        template = {"chargemode": {"selected": self.mode, "instant_charging": {"current": self.current_a}}}
        status = {
            "set/charge_template": template,
            "get/plug_state": self.vehicle is not None,
            "get/charge_state": self.power_kw > 0,
            "get/power": round(self.power_kw * 1000),
            "get/imported": round(self._energy_kwh * 1000, 1),
            "get/currents": self.currents_a,
            "get/fault_state": 2 if self.faulted else 0,
        }
        for key, value in status.items():
            self._say(f"{self.topic}/{key}", value, retain=True)
