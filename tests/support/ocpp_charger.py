"""An OCPP 1.6J charge point on a virtual clock. It checks all that it receives against the protocol's schemas.

Its link stands for its network. It begins a transaction on plug-in unless `free_vend` is off, keeps its profiles
across a lost connection, and loses them on reboot. Its clock is whatever the central system last told it.
"""

import itertools
import json
import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from ocpp.messages import get_validator

from devices.simulated.charger import SimulatedCharger


class Wire:
    def __init__(self, charger):
        self.charger, self.talk, self.open = charger, None, True

    def send(self, text):
        self.charger.later(lambda: self.charger.wire is self and self.charger.hear(text))

    def close(self):
        self.open = False


class OcppCharger(SimulatedCharger):
    TOPIC = "CP1"
    HEARTBEAT_S = 2.0

    def _install(self):
        self.dial = lambda: None
        self.wire = self.station = None
        self.calls = []
        self.free_vend = True
        self.configuration = {
            "ChargingScheduleAllowedChargingRateUnit": "Current",
            "ChargeProfileMaxStackLevel": "8",
            "ConnectorSwitch3to1PhaseSupported": "true",
            "MeterValueSampleInterval": "60",
        }
        self.takes_profile = lambda profile: True
        self.applies_profiles = self.samples_unasked = self.leaves_finishing = True
        self._epoch = datetime(2026, 1, 15, tzinfo=UTC)
        self._ids, self._asked = itertools.count(), {}

    def _power_on(self):
        self.profiles, self.transaction = {}, None
        self.running = bool(self.vehicle) and self.free_vend
        self.finishing = self._booted = False
        self._status, self._sampled_at = None, -math.inf

    def later(self, callback):
        self._ticker.call_later(0, callback)

    def now(self):
        return self._epoch + timedelta(seconds=self._ticker.time())

    def plug(self, vehicle):
        self.running = self.free_vend
        super().plug(vehicle)

    def _after_unplugging(self):
        self.end_transaction("EVDisconnected")
        self.finishing = False

    def end_transaction(self, reason):
        if self.transaction:
            stop = {"transactionId": self.transaction, "meterStop": round(self.energy_kwh * 1000), "reason": reason}
            self.call("StopTransaction", {**stop, "timestamp": self.now().isoformat()})
        self.running, self.transaction, self.finishing = False, None, True
        self.update()

    def _period(self):
        """The period in force, of the profile on the highest level that has one."""
        for _, profile in sorted(self.profiles.items(), reverse=True):
            schedule = profile["chargingSchedule"]
            if "validTo" in profile and self.now() >= datetime.fromisoformat(profile["validTo"]):
                continue
            start = schedule.get("startSchedule")
            age_s = (self.now() - datetime.fromisoformat(start)).total_seconds() if start else 0
            if begun := [period for period in schedule["chargingSchedulePeriod"] if period["startPeriod"] <= age_s]:
                in_watts = schedule["chargingRateUnit"] == "W"
                phases = begun[-1].get("numberPhases", 3)
                return begun[-1]["limit"] / (self.voltage * phases if in_watts else 1), phases
        return math.inf, 3

    @property
    def offered_a(self):
        limit_a = self._period()[0] if self.applies_profiles else math.inf
        return min(limit_a, self.max_current_a) if self.running and limit_a >= 6 else 0

    @property
    def active_phases(self):
        return min(self.phases, self._period()[1])

    def _on_connection(self, connected):
        if self.wire:
            self.station.detach(self.wire.talk)
        self.wire = None
        if connected:
            self._beat()

    def _beat(self):
        if not (self.wire and self.wire.open) and self._link.connected and not self.silent and self.dial():
            self.station, self.wire = self.dial(), Wire(self)
            self.wire.talk = self.station.attach(self.wire)
            if not self._booted:
                self.call("BootNotification", {"chargePointVendor": "Simulated", "chargePointModel": "One"})
        self.update()

    def call(self, action, payload):
        if (wire := self.wire) and wire.open and not self.silent:
            call_id = str(next(self._ids))
            self._asked[call_id] = action
            self.later(lambda: wire.talk.receive(json.dumps([2, call_id, action, payload])))

    def hear(self, text):
        if self.silent:
            return
        kind, call_id, *rest = json.loads(text)
        assert kind in (2, 3), text
        action = rest[0] if kind == 2 else self._asked.pop(call_id)
        get_validator(kind, action, "1.6", Decimal).validate(json.loads(text, parse_float=Decimal)[-1])
        if kind == 2:
            assert self._booted, "called before its boot was accepted"
            self.calls.append((action, rest[1]))
            self.wire.talk.receive(json.dumps([3, call_id, self._carry_out(action, rest[1])]))
        else:
            self._booted = self._booted or action == "BootNotification"
            if "currentTime" in rest[0]:
                self._epoch += datetime.fromisoformat(rest[0]["currentTime"]) - self.now()
            if action == "StartTransaction":
                self.transaction = rest[0]["transactionId"]
        self.update()

    def _carry_out(self, action, request):
        accepted = True
        match action:
            case "GetConfiguration":
                entries = [{"key": key, "readonly": False, "value": value} for key, value in self.configuration.items()]
                return {"configurationKey": entries}
            case "ChangeConfiguration":
                self.configuration[request["key"]] = request["value"]
            case "SetChargingProfile":
                profile = request["csChargingProfiles"]
                if accepted := self.takes_profile(profile):
                    self._clear(profile["chargingProfileId"])
                    self.profiles[profile["stackLevel"]] = profile
            case "ClearChargingProfile":
                self._clear(request["id"])
            case "RemoteStartTransaction":
                if accepted := bool(self.vehicle) and (self.leaves_finishing or not self.finishing):
                    self.running, self.finishing = True, False
            case "RemoteStopTransaction":
                if accepted := request["transactionId"] == self.transaction:
                    self.end_transaction("Remote")
            case "Reset":
                self.later(self.reboot)
            case "TriggerMessage":
                send = {"StatusNotification": self._send_status, "MeterValues": self._send_meter_values}
                self.later(send.get(request["requestedMessage"], lambda: self.call("Heartbeat", {})))
        return {"status": "Accepted" if accepted else "Rejected"}

    def _clear(self, profile_id):
        self.profiles = {level: p for level, p in self.profiles.items() if p["chargingProfileId"] != profile_id}

    def _report(self):
        if not (self._booted and self.wire and self.wire.open) or self.silent:
            return
        if self.running and self.transaction is None:
            self.transaction = 0
            start = {"connectorId": 1, "idTag": "FREE" if self.free_vend else "nightwatt"}
            stamp = {"meterStart": round(self._energy_kwh * 1000), "timestamp": self.now().isoformat()}
            self.call("StartTransaction", start | stamp)
        if self._status != self.status:
            self._send_status()
        interval_s = int(self.configuration["MeterValueSampleInterval"])
        if self.running and self.samples_unasked and self._ticker.time() >= self._sampled_at + interval_s:
            self._send_meter_values()

    @property
    def status(self):
        if self.faulted:
            return "Faulted"
        if not self.vehicle:
            return "Available"
        if not self.running:
            return "Finishing" if self.finishing else "Preparing"
        return "Charging" if self.power_kw else "SuspendedEV" if self.offered_a else "SuspendedEVSE"

    def _send_status(self):
        self._status = self.status
        status = {"status": self.status, "errorCode": "HighTemperature" if self.faulted else "NoError"}
        self.call("StatusNotification", {"connectorId": 1, **status, "timestamp": self.now().isoformat()})

    def _send_meter_values(self):
        self._sampled_at = self._ticker.time()
        samples = [{"value": f"{self._energy_kwh * 1000:.0f}"}]
        for line, amps in enumerate(self.currents_a, 1):
            power = {"value": f"{amps * self.voltage / 1000:.4f}", "unit": "kW", "phase": f"L{line}-N"}
            samples.append({"measurand": "Power.Active.Import", **power})
            samples.append({"measurand": "Current.Import", "value": f"{amps:.1f}", "phase": f"L{line}"})
        reading = {"connectorId": 1, "meterValue": [{"timestamp": self.now().isoformat(), "sampledValue": samples}]}
        self.call("MeterValues", reading | ({"transactionId": self.transaction} if self.transaction else {}))
