"""A SmartEVSE-3. An override of 0 means full current, and a reboot forgets the override but not the mode."""

from devices.simulated.charger import SimulatedCharger


class SmartEvse(SimulatedCharger):
    TOPIC = "SmartEVSE/1234"
    HEARTBEAT_S = 10.0

    def _install(self) -> None:
        self.mode = "Smart"
        self.has_mains_meter = self.has_c2 = self.c2_on = True
        self.switched_under_load = False
        self._obey(f"{self.topic}/Set/Mode", self._set_mode)
        self._obey(f"{self.topic}/Set/CurrentOverride", self._set_override)
        self._obey(f"{self.topic}/Set/EnableC2", self._set_c2)

    def _power_on(self) -> None:
        self.override_da = 0

    def _set_mode(self, text: str) -> None:
        if text in ("Off", "Pause", "Normal") or (text in ("Smart", "Solar") and self.has_mains_meter):
            self.mode = text
        if self.mode == "Solar":
            self.override_da = 0

    def _set_override(self, text: str) -> None:
        wanted_da = int(text) if text.isdecimal() else 0
        if wanted_da == 0 or (60 <= wanted_da <= self.max_current_a * 10 and self.mode != "Solar"):
            self.override_da = wanted_da

    def _set_c2(self, text: str) -> None:
        if text in ("Always Off", "Always On") and self.has_c2:
            self.switched_under_load |= self.power_kw > 0
            self.c2_on = text == "Always On"

    @property
    def offered_a(self) -> float:
        return 0 if self.mode in ("Off", "Pause") else self.override_da / 10 or self.max_current_a

    @property
    def active_phases(self) -> int:
        return self.phases if self.c2_on else 1

    def _greet(self) -> None:
        self._say(f"{self.topic}/connected", "online", retain=True)

    def _beat(self) -> None:
        self._said.clear()
        self.update()

    def _report(self) -> None:
        retained = {
            "EVPlugState": "Connected" if self.vehicle else "Disconnected",
            "State": "Charging" if self.power_kw else "Connected to EV" if self.vehicle else "Ready to Charge",
            "Mode": self.mode,
            "Access": {"Off": "Deny", "Pause": "Pause"}.get(self.mode, "Allow"),
            "Error": "Temperature High" if self.faulted else "None",
            "ChargeCurrent": self.override_da or round(self.max_current_a * 10),
            "ChargeCurrentOverride": self.override_da,
            "MaxCurrent": round(self.max_current_a * 10),
            "NrOfPhases": self.active_phases,
        }
        fleeting = {
            "EVChargePower": round(self.power_kw * 1000),
            "EVTotalEnergyCharged": round(self._energy_kwh * 1000),
            **{f"EVCurrentL{line}": round(amps * 10) for line, amps in enumerate(self.currents_a, 1)},
        }
        for key, value in (retained | fleeting).items():
            self._say(f"{self.topic}/{key}", value, retain=key in retained)
