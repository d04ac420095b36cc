"""A meter that is made of entities."""

import asyncio
import math
from contextlib import suppress

from devices.contracts import MeterState
from devices.driver import Context
from devices.home_assistant.connection import Connection
from devices.home_assistant.entities import PERCENT, POWER_KW
from devices.home_assistant.options import MeterOptions
from devices.home_assistant.session import HomeAssistantError
from devices.watched import Alarm, Watched

QUIET_S = 10.0
ROUNDING_A = 3.0  # some meters cut each phase to whole amps
VOLTAGE_ERROR = 0.1
# A repeated value sends no event, and only a template can see when it was last reported.
AGE_TEMPLATE = "{{ (now() - expand(ids) | map(attribute='last_reported') | max).total_seconds() }}"


class EntityMeter(Watched[MeterState]):
    def __init__(self, connection: Connection, options: MeterOptions, context: Context) -> None:
        super().__init__(MeterState())
        self.reads_phases = bool(options.currents)
        self._connection, self._options, self._ticker = connection, options, context.ticker
        self._voltage = context.voltage
        self._changed_at: dict[str, float] = {}
        self._entities = connection.watch(options.entity_ids(), self._refresh)
        # A fuse rests on the currents, so a lively power sensor must not vouch for frozen ones.
        self._flows = list(options.currents or filter(None, (options.power, options.export)))
        self._alarm = Alarm(context.ticker, self._look_for_life)
        self._asking: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._alarm.ring_by(self._ticker.time() + QUIET_S)

    async def stop(self) -> None:
        self._alarm.cancel()
        if self._asking:
            self._asking.cancel()

    def _refresh(self, updated: set[str]) -> None:
        options, entities = self._options, self._entities
        sign = -1 if options.invert else 1
        drawn_kw = entities.measure(options.power, POWER_KW)
        returned_kw = entities.measure(options.export, POWER_KW) if options.export else 0.0
        power_kw = None if drawn_kw is None or returned_kw is None else round(sign * (drawn_kw - returned_kw), 6) + 0.0
        currents_a = entities.per_phase_a(options.currents)
        if currents_a and options.invert:
            currents_a = tuple(map(abs, currents_a))  # whether they are signed too is unknown, so assume import
        self._changed_at |= dict.fromkeys(updated, self._ticker.time())
        if currents_a and power_kw is not None:
            currents_a = self._accounting_for(power_kw, currents_a)
        read_at = self.state.read_at
        if (currents_a if options.currents else power_kw) is None:
            read_at = None
        elif not updated.isdisjoint(self._flows):
            read_at = self._ticker.time()
        self._show(MeterState(power_kw, currents_a, entities.measure(options.battery, PERCENT), read_at))

    def _accounting_for(self, power_kw: float, currents_a: tuple[float, ...]) -> tuple[float, ...]:
        """A steady phase and a frozen sensor look alike, until the total shows current that no phase has."""
        missing_a = power_kw * 1000 / self._voltage - sum(currents_a)
        if missing_a < ROUNDING_A + VOLTAGE_ERROR * abs(sum(currents_a)):
            return currents_a
        since = self._ticker.time() - QUIET_S
        steady = (self._changed_at.get(entity, -math.inf) < since for entity in self._options.currents)
        return tuple(
            current_a + missing_a * is_steady for current_a, is_steady in zip(currents_a, steady, strict=False)
        )

    def _look_for_life(self) -> None:
        self.start()
        read_at = self.state.read_at
        quiet = read_at is None or self._ticker.time() >= read_at + QUIET_S / 2
        if quiet and (self._asking is None or self._asking.done()):
            self._asking = asyncio.create_task(self._ask_age())

    async def _ask_age(self) -> None:
        asked_at = self._ticker.time()
        command = {"type": "render_template", "template": AGE_TEMPLATE, "variables": {"ids": self._flows}}
        with suppress(HomeAssistantError, KeyError, TypeError, ValueError):
            if self._is_readable():
                age_s = float((await self._connection.session.first_event(command))["result"])
                last_at = -math.inf if self.state.read_at is None else self.state.read_at
                if age_s >= 0 and asked_at - age_s > last_at and self._is_readable():
                    self._show(self.state._replace(read_at=asked_at - age_s))

    def _is_readable(self) -> bool:
        return (self.state.currents_a if self._options.currents else self.state.power_kw) is not None
