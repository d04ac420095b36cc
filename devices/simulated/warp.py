"""A WARP charger. It has no last will, ignores a current out of range, and boots with no external limit."""

from devices.simulated.charger import SimulatedCharger
from devices.simulated.device import json_object


class Warp(SimulatedCharger):
    TOPIC = "warp3/2a7X"

    def _install(self) -> None:
        self.three_phase = True
        self.watchdog_rule = False  # the owner's rule: stop when the watchdog fires
        self._obey(f"{self.topic}/evse/external_current_update", self._set_current)
        self._obey(f"{self.topic}/power_manager/external_control_update", self._set_phases)

    def _power_on(self) -> None:
        self.external_ma = 32000
        self._fed_at = self._ticker.time()

    def _set_current(self, text: str) -> None:
        current_ma = json_object(text).get("current")
        if isinstance(current_ma, int) and (current_ma == 0 or 6000 <= current_ma <= 32000):
            self.external_ma, self._fed_at = current_ma, self._ticker.time()

    def _set_phases(self, text: str) -> None:
        if (phases := json_object(text).get("phases_wanted")) in (1, 3):
            self.three_phase = phases == 3

    @property
    def offered_a(self) -> float:
        starved = self.watchdog_rule and self._ticker.time() > self._fed_at + 30
        return 0 if starved else min(self.max_current_a, self.external_ma / 1000)

    @property
    def active_phases(self) -> int:
        return self.phases if self.three_phase else 1

    def _report(self) -> None:
        state = 0 if not self.vehicle else 3 if self.power_kw else 2 if self.offered_a else 1
        status = {
            "evse/low_level_state": {"uptime": self._uptime_ms()},
            "evse/external_current": {"current": self.external_ma},
            "evse/state": {
                "charger_state": 4 if self.faulted else state,
                "allowed_charging_current": round(self.offered_a * 1000),
                "error_state": 4 if self.faulted else 0,
            },
            "meter/values": {"power": self.power_kw * 1000, "energy_rel": None, "energy_abs": self._energy_kwh},
            "power_manager/low_level_state": {"is_3phase": self.active_phases == 3},
        }
        for key, value in status.items():
            self._say(f"{self.topic}/{key}", value, retain=True)
