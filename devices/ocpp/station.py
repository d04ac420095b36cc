"""One OCPP identity: its connection, its set-up after each boot, and its answers."""

import hmac
import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from ocpp.exceptions import NotImplementedError as UnhandledActionError

from devices.driver import Context
from devices.ocpp import messages
from devices.ocpp.connector import Connector
from devices.ocpp.options import OcppOptions
from devices.ocpp.outlet import OWN_TAG
from devices.ocpp.rpc import Conversation, Payload, Request, Wire, is_accepted
from devices.ocpp.schedule import CONFIGURATION_KEYS, stamp
from devices.watched import Alarm

log = logging.getLogger(__name__)

HEARTBEAT_S = 60
SILENCE_S = 150.0
FIRST_WORD_S = 60.0
BOOT_WAIT_S = 2.0  # a mere reconnection brings no BootNotification
CLOCK_ERROR_S = 30.0
MEASURANDS = (messages.ENERGY_REGISTER, messages.POWER_DRAWN, messages.CURRENT_DRAWN)


class Station:
    def __init__(self, options: OcppOptions, context: Context) -> None:
        self.options = options
        self.connectors: dict[int, Connector] = {}
        self._context, self._ticker = context, context.ticker
        self._talk: Conversation | None = None
        self._set_up = False
        self._has_one_connector = True
        self._told_offset_s: float | None = None
        self._last_start: tuple[messages.StartTransaction, int] | None = None
        self._alarm = Alarm(context.ticker, self._check)

    @property
    def busy(self) -> bool:
        return self._talk is not None and self._talk.busy

    def has_password(self, offered: bytes) -> bool:
        password = self.options.password.get_secret_value()
        forms = [password.encode()]
        with suppress(ValueError):  # an AuthorizationKey is typed as hexadecimal, and may be sent as its bytes
            forms.append(bytes.fromhex(password) or forms[0])
        return any(hmac.compare_digest(offered, form) for form in forms)

    def now(self) -> datetime:
        """Schedules go by the charger's clock, which it takes from our answers and which misses our jumps."""
        if self._told_offset_s is None:
            return self._context.now()
        return datetime.fromtimestamp(self._told_offset_s + self._ticker.time(), UTC)

    def start(self) -> None:
        self._alarm.ring_by(self._ticker.time() + FIRST_WORD_S)

    def stop(self) -> None:
        self._alarm.cancel()
        for connector in self.connectors.values():
            connector.close()
        if talk := self._talk:
            self._talk = None
            talk.end()

    def attach(self, wire: Wire) -> Conversation:
        """A new connection replaces the old, which may be dead without our knowing."""
        if self._talk:
            self.detach(self._talk)
        self._talk = Conversation(wire, self._ticker, self.options.confirm_s, self._answer)
        self._set_up = False
        for connector in self.connectors.values():
            connector.outlet.reconnected()
        self._alarm.cancel()
        self._alarm.ring_by(self._ticker.time() + BOOT_WAIT_S)
        return self._talk

    def detach(self, talk: Conversation) -> None:
        if talk is self._talk:
            self._talk = None
            talk.end()
            self._check()

    def _check(self) -> None:
        if (talk := self._talk) is None:
            for connector in self.connectors.values():
                connector.lost()
            return
        silent_s = self._ticker.time() - talk.heard_at
        if silent_s >= SILENCE_S:
            self.detach(talk)
            return
        if not self._set_up:
            self._ask_configuration(talk)
        elif silent_s > HEARTBEAT_S * 1.25 or self._clock_has_jumped():
            talk.call("heartbeat", Request("TriggerMessage", {"requestedMessage": "Heartbeat"}, self._note_refusal))
        self._alarm.ring_by(self._ticker.time() + HEARTBEAT_S / 4)

    def _clock_offset_s(self) -> float:
        return self._context.now().timestamp() - self._ticker.time()

    def _clock_has_jumped(self) -> bool:
        return self._told_offset_s is None or abs(self._clock_offset_s() - self._told_offset_s) > CLOCK_ERROR_S

    def _note_refusal(self, answer: Payload | None) -> None:
        if not is_accepted(answer):
            self._tell_time()  # it will not ask, so it must have a clock of its own

    def _tell_time(self) -> Payload:
        has_jumped, self._told_offset_s = self._clock_has_jumped(), self._clock_offset_s()
        for connector in self.connectors.values() if has_jumped else ():
            connector.charger.upset()
            connector.refresh()
        return {"currentTime": stamp(self._context.now())}

    def _ask_configuration(self, talk: Conversation) -> None:
        self._set_up = True
        request = Request("GetConfiguration", {"key": list(CONFIGURATION_KEYS)}, partial(self._configure, talk))
        talk.call("configuration", request)

    def _configure(self, talk: Conversation, answer: Payload | None) -> None:
        configuration = messages.read_configuration(answer)
        self._has_one_connector = configuration.get("numberofconnectors", "1") == "1" and len(self.connectors) == 1
        for connector in self.connectors.values():
            connector.connected(talk, configuration)
        if self.options.configure_meter and not self._context.observe:
            interval = {"key": "MeterValueSampleInterval", "value": str(self.options.meter_interval_s)}
            talk.call("interval", Request("ChangeConfiguration", interval))
            self._choose_measurands(talk, len(MEASURANDS))

    def _choose_measurands(self, talk: Conversation, count: int) -> None:
        def fewer_if_refused(answer: Payload | None) -> None:
            if answer and answer.get("status") == "Rejected" and count > 1:
                self._choose_measurands(talk, count - 1)

        choice = {"key": "MeterValuesSampledData", "value": ",".join(MEASURANDS[:count])}
        talk.call("measurands", Request("ChangeConfiguration", choice, fewer_if_refused))

    def _answer(self, action: str, payload: Payload) -> Payload:
        answer = self._handle(action, payload)
        for connector in self.connectors.values():
            connector.refresh()
        return answer

    def _handle(self, action: str, payload: Payload) -> Payload:
        match action:
            case "BootNotification":
                return self._boot()
            case "Heartbeat":
                return self._tell_time()
            case "Authorize":
                return self._verdict(messages.Authorize.model_validate(payload).id_tag, self.connectors.values())
            case "StartTransaction":
                return self._start_transaction(messages.StartTransaction.model_validate(payload))
            case "StopTransaction":
                stop = messages.StopTransaction.model_validate(payload)
                for connector in self.connectors.values():
                    known = connector.outlet.transaction
                    if known == stop.transaction_id or (known is None and self._has_one_connector):
                        connector.outlet.take_stop(stop)
            case "StatusNotification":
                status = messages.StatusNotification.model_validate(payload)
                for connector in self._addressed(status.connector_id, zero_means_all=True):
                    connector.outlet.take_status(status)
            case "MeterValues":
                values = messages.MeterValues.model_validate(payload)
                for connector in self._addressed(values.connector_id, zero_means_all=self._has_one_connector):
                    connector.outlet.take_meter_values(values)
            case "DataTransfer":
                return {"status": "UnknownVendorId"}
            case "DiagnosticsStatusNotification" | "FirmwareStatusNotification" | "SecurityEventNotification":
                pass
            case _:
                raise UnhandledActionError
        return {}

    def _boot(self) -> Payload:
        for connector in self.connectors.values():
            connector.outlet.reconnected()
        if self._talk:
            self._ask_configuration(self._talk)
        return {"status": "Accepted", "interval": HEARTBEAT_S, **self._tell_time()}

    def _start_transaction(self, start: messages.StartTransaction) -> Payload:
        # The clock gives ids that a restart will not repeat. A charger that missed our answer asks again.
        previous, transaction = self._last_start or (None, 0)
        if start != previous:
            transaction = max(transaction + 1, int(self._context.now().timestamp()) % 2**30)
        self._last_start = start, transaction
        addressed = self._addressed(start.connector_id, zero_means_all=False)
        verdict = self._verdict(start.id_tag, addressed or self.connectors.values())
        for connector in addressed if is_accepted(verdict["idTagInfo"]) else ():
            connector.outlet.take_start(start, transaction)
        return {**verdict, "transactionId": transaction}

    def _verdict(self, tag: str, connectors: Iterable[Connector]) -> Payload:
        admitted = any(
            each.options.admits(tag) or (tag == OWN_TAG and each.options.starts_remotely) for each in connectors
        )
        return {"idTagInfo": {"status": "Accepted" if admitted else "Invalid"}}

    def _addressed(self, number: int, *, zero_means_all: bool) -> list[Connector]:
        return [each for key, each in self.connectors.items() if key == number or (number == 0 and zero_means_all)]
