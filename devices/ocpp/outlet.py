"""What a charger has told us about one of its connectors."""

import math
from datetime import datetime

from devices.config import ChargerDeviceConfig
from devices.contracts import ChargerState
from devices.driver import Context
from devices.ocpp import messages
from devices.ocpp.messages import Reading, Sample, Sequence, read_samples
from devices.reconciler import DRAWING_KW

OWN_TAG = "nightwatt"
STATION = 0  # as a connector
IN_TRANSACTION = frozenset({"Charging", "SuspendedEV", "SuspendedEVSE"})
PLUGGED = {"Available": False, "Reserved": False, **dict.fromkeys(("Preparing", "Finishing", *IN_TRANSACTION), True)}
PERMITTED = {"Charging": True, "SuspendedEV": True, "SuspendedEVSE": False}


class Outlet:
    def __init__(self, config: ChargerDeviceConfig, context: Context, *, stale_s: float) -> None:
        self.status: str | None = None
        self.status_at = self.sampled_at = -math.inf
        self.tag: str | None = None
        self.stopped_by_hand = False
        self._config, self._context, self._stale_s = config, context, stale_s
        self._plugged: bool | None = None
        self._faults: dict[int, str | None] = {}
        self._flow = Reading()
        self._energy_kwh: float | None = None
        self.reconnected()

    @property
    def transaction(self) -> int | None:
        noted = self._context.notes.number("transaction")
        return None if noted is None else int(noted)

    def reconnected(self) -> None:
        self._statuses, self._samples = Sequence(), Sequence()
        self._faults.pop(STATION, None)  # its end may have gone unheard; one that lasts is told again
        self._flow = Reading()

    def take_status(self, message: messages.StatusNotification) -> None:
        of_station = message.connector_id == STATION
        if not of_station and not self._statuses.admits(message.timestamp, self._context.now()):
            return
        faults = {"Faulted": message.error_code or "Faulted", "Unavailable": "it is set to unavailable"}
        self._faults[message.connector_id] = faults.get(message.status)
        if of_station or message.status == self.status:
            return
        self.status, self.status_at, self._flow = message.status, self._context.ticker.time(), Reading()
        self._plugged = PLUGGED.get(message.status, self._plugged)
        if not self._plugged:
            self.tag, self.stopped_by_hand = None, False

    def take_start(self, message: messages.StartTransaction, transaction: int) -> None:
        self._context.notes.put("transaction", transaction)
        self.stopped_by_hand = False
        if message.id_tag != OWN_TAG:
            self.tag = message.id_tag or None
        self._take_samples([Sample(value=message.meter_start)], message.timestamp)

    def take_stop(self, message: messages.StopTransaction) -> None:
        self._context.notes.put("transaction", None)
        self.stopped_by_hand = message.reason == "Local" and bool(self._plugged)
        self._take_samples([Sample(value=message.meter_stop)], message.timestamp)

    def take_meter_values(self, message: messages.MeterValues) -> None:
        if message.transaction_id is not None and self.transaction is None and self.status in IN_TRANSACTION:
            self._context.notes.put("transaction", message.transaction_id)
        for value in message.meter_value:
            self._take_samples(value.sampled_value, value.timestamp)

    def _take_samples(self, samples: list[Sample], stamp: datetime | None) -> None:
        if not self._samples.admits(stamp, self._context.now()):
            return
        reading = read_samples(samples, phases=self._config.phases, voltage=self._context.voltage)
        if reading.energy_kwh is not None:
            self._energy_kwh = reading.energy_kwh
        # Some chargers send a transaction's last reading after its end.
        if reading.power_kw is not None and (self.status is None or self.status in IN_TRANSACTION):
            self._flow, self.sampled_at = reading, self._context.ticker.time()

    def state(self, reachable: bool | None) -> ChargerState:
        flow = self._flow if self._context.ticker.time() < self.sampled_at + self._stale_s else Reading()
        charging = None if self.status is None else self.status == "Charging"
        if not reachable:
            flow, charging = Reading(), None
        elif flow.power_kw is not None:
            charging = flow.power_kw > DRAWING_KW
        elif charging is False:
            flow = Reading(power_kw=0.0, currents_a=(0.0,) * self._config.phases)
        return ChargerState(
            reachable=reachable,
            plugged=self._plugged,
            enabled=PERMITTED.get(self.status or ""),
            charging=charging,
            power_kw=flow.power_kw,
            currents_a=flow.currents_a,
            energy_total_kwh=self._energy_kwh,
            fault=next(filter(None, self._faults.values()), None),
            manual_override=self.stopped_by_hand,
            tag=self.tag,
        )
