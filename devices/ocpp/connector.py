"""One connector as a `Charger`: a set-point becomes a charging profile, and a transaction where one is needed."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from devices.config import ChargerDeviceConfig
from devices.contracts import Abilities, SetPoint
from devices.driver import Context
from devices.ocpp.options import OcppOptions
from devices.ocpp.outlet import IN_TRANSACTION, OWN_TAG, STATION, Outlet
from devices.ocpp.rpc import Conversation, Payload, Request, is_accepted
from devices.ocpp.schedule import WATCHDOG_S, Dialect, Limit
from devices.reconciler import Habits, Part, Readback, Reconciler
from devices.watched import Alarm

log = logging.getLogger(__name__)

PATIENCE_S = 5.0  # for a charger that begins transactions by itself
FIRST_RETRY_S = 30.0
LONGEST_RETRY_S = 600.0
RESET_AFTER_TRIES = 2


class Connector:
    def __init__(self, options: OcppOptions, config: ChargerDeviceConfig, context: Context) -> None:
        self.options = options
        self.outlet = Outlet(config, context, stale_s=options.meter_interval_s * 3 + 30)
        self._config, self._context = config, context
        self._dialect = Dialect.of(options, {}, fuse_depends=context.watchdog)
        self._talk: Conversation | None = None
        self._reachable: bool | None = None
        self._accepted: Limit | None = None
        self._sent: Limit | None = None
        self._last_a = config.min_current_a
        self._released = self._complained = False
        self._tries, self._tried_at, self._polled_at = 0, -math.inf, -math.inf
        self._alarm = Alarm(context.ticker, self.refresh)
        lasts_s = WATCHDOG_S if self._dialect.watchdog else self._dialect.hold_s
        habits = Habits(
            confirm_s=options.confirm_s,
            keep_alive_s=lasts_s and lasts_s / 3,
            keep_alive_while_off=self._dialect.hold_s is not None,
            current_while_off=False,
        )
        self.charger = Reconciler(self, config, context, self._abilities(), habits)

    def connected(self, talk: Conversation, configuration: Mapping[str, str]) -> None:
        self._talk, self._reachable, self._accepted, self._sent = talk, True, None, None
        self._tries, self._tried_at = 0, -math.inf
        self._adopt(Dialect.of(self.options, configuration, fuse_depends=self._context.watchdog))
        self._trigger("StatusNotification")
        self._trigger("StatusNotification", STATION)
        self._trigger("MeterValues")
        self.charger.upset()
        if self._released:
            self.hand_back()
        self.refresh()

    def lost(self) -> None:
        self._talk, self._reachable = None, False
        self.refresh()

    def close(self) -> None:
        self._talk = None
        self._alarm.cancel()
        self.charger.close()

    def refresh(self) -> None:
        limit, state = self._accepted, self.outlet.state(self._reachable)
        readback: Readback = {"enabled": None, "current_a": None, "phases": None} if self._reachable else {}
        if limit:
            readback = {"enabled": limit.current_a > 0, "current_a": limit.current_a, "phases": limit.phases}
            enabled = limit.current_a > 0 and not state.manual_override
            holds_back = enabled and self.outlet.status == "SuspendedEVSE"
            state = state._replace(
                enabled=enabled, current_limit_a=limit.current_a or None, phases=limit.phases, holds_back=holds_back
            )
        self.charger.report(state, readback)
        if self._talk:
            self._tend_transaction(self._talk)
            self._tend_meter()

    def send(self, target: SetPoint, parts: Sequence[Part]) -> None:
        self._released = False
        self._last_a = target.current_a or self._last_a
        phases = target.phases or (self._accepted.phases if self._accepted else None)
        limit = Limit(self._last_a if target.enabled else 0, phases)
        if self._sent is None or bool(limit.current_a) != bool(self._sent.current_a):
            self._tries, self._tried_at = 0, -math.inf
        self._sent = limit
        self._set_limit(limit, self._dialect)

    def hand_back(self) -> None:
        self._released, self._accepted, self._sent = True, None, None
        if self._talk:
            request = Request("ClearChargingProfile", {"id": self.options.connector}, lambda _: self.refresh())
            self._talk.call(self._key("limit"), request, urgent=True)

    def _set_limit(self, limit: Limit, dialect: Dialect) -> None:
        if self._talk:
            now, voltage = self._context.now(), self._context.voltage
            profile = dialect.profile(limit, now, wired_phases=self._config.phases, voltage=voltage)
            request = Request("SetChargingProfile", profile, partial(self._take_answer, limit, dialect))
            self._talk.withdraw(self._key("transaction"))
            self._talk.call(self._key("limit"), request, urgent=True)

    def _take_answer(self, limit: Limit, dialect: Dialect, answer: Payload | None) -> None:
        plain = replace(dialect, watchdog=False, hold_s=None)
        if self._released:
            return
        if is_accepted(answer) or (self.options.pause_with == "remote_stop" and not limit.current_a):
            if dialect != self._dialect:
                log.warning("%s refuses limits that expire, so it will keep its last one", self._context.name)
                self._adopt(dialect)
            self._accepted, self._complained = limit, False
        elif answer is not None and dialect != plain and limit is self._sent:
            self._set_limit(limit, plain)
        elif answer is not None and not self._complained:
            self._complained = True
            log.warning("%s refuses its limit; try stack_level = 0, profile_kind or rate_unit", self._context.name)
        self.refresh()

    def _tend_transaction(self, talk: Conversation) -> None:
        request = self._transaction_request()
        if request is None:
            self._tries, self._tried_at = 0, -math.inf
            return
        now = self._context.ticker.time()
        waits = request.action == "RemoteStartTransaction" and not self._released
        backoff_s = min(FIRST_RETRY_S * 2 ** min(max(self._tries - 1, 0), 8), LONGEST_RETRY_S)
        due = max(self._tried_at + backoff_s, self.outlet.status_at + PATIENCE_S * waits)
        if now < due:
            self._alarm.ring_by(due)
            return
        stuck = self.outlet.status == "Finishing" and self._tries == RESET_AFTER_TRIES
        self._tries, self._tried_at = self._tries + 1, now
        request = Request("Reset", {"type": "Soft"}) if stuck and self.options.reset_when_finishing else request
        talk.call(self._key("transaction"), request, urgent=request.action == "RemoteStopTransaction")
        self._alarm.ring_by(now + FIRST_RETRY_S)

    def _transaction_request(self) -> Request | None:
        """A transaction begins only under a limit that the charger has accepted, so never at full power."""
        options, outlet, limit = self.options, self.outlet, self._accepted
        if limit != self._sent or (limit is None and not self._released):
            return None
        paused = limit is not None and not limit.current_a
        if paused and options.pause_with == "remote_stop":
            running = outlet.status in IN_TRANSACTION and outlet.transaction is not None
            return Request("RemoteStopTransaction", {"transactionId": outlet.transaction}) if running else None
        waiting = outlet.status == "Preparing" or (outlet.status == "Finishing" and not paused)
        if options.starts_remotely and waiting and not outlet.stopped_by_hand:
            return Request("RemoteStartTransaction", {"connectorId": options.connector, "idTag": OWN_TAG})
        return None

    def _tend_meter(self) -> None:
        """Ask for readings that do not come by themselves."""
        if self.outlet.status == "Charging" or self.charger.state.charging:
            interval_s, outlet = self.options.meter_interval_s, self.outlet
            due = max(outlet.sampled_at + interval_s * 1.5, self._polled_at + interval_s, outlet.status_at + PATIENCE_S)
            if self._context.ticker.time() >= due:
                self._polled_at = self._context.ticker.time()
                self._trigger("MeterValues")
            self._alarm.ring_by(max(due, self._polled_at + interval_s))

    def _trigger(self, message: str, connector: int | None = None) -> None:
        if self._talk:
            connector = self.options.connector if connector is None else connector
            payload = {"requestedMessage": message, "connectorId": connector}
            self._talk.call(f"{message} {connector}", Request("TriggerMessage", payload))

    def _key(self, subject: str) -> str:
        return f"{subject} {self.options.connector}"

    def _adopt(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.charger.abilities = self._abilities()

    def _abilities(self) -> Abilities:
        return Abilities(
            current_step_a=self.options.current_step_a,
            switches_phases=self._dialect.switches_phases and self._config.phases == 3,
            power_lag_s=self.options.meter_interval_s,
            stops_unattended=self._dialect.watchdog,
        )
