"""A car that is made of entities."""

import math

from devices.car import WAKE_GAP_S
from devices.contracts import CarState
from devices.driver import Context
from devices.home_assistant.actions import Actions, press
from devices.home_assistant.connection import Connection
from devices.home_assistant.entities import PERCENT
from devices.home_assistant.options import CarOptions
from devices.watched import Watched


class EntityCar(Watched[CarState]):
    def __init__(self, connection: Connection, options: CarOptions, context: Context) -> None:
        super().__init__(CarState())
        self._options, self._context = options, context
        self._entities = connection.watch(options.entity_ids(), self._refresh)
        self._actions = Actions(connection, context.name)
        self._woken_at = -math.inf

    def _refresh(self, updated: set[str]) -> None:
        options, entities = self._options, self._entities
        percent, read_at = entities.measure(options.battery, PERCENT), self.state.battery_read_at
        if percent is None:
            percent = self.state.battery_percent
        elif percent != self.state.battery_percent:
            # Only a change proves a reading fresh: integrations repeat what a sleeping car last told their cloud.
            read_at = self._context.ticker.time() if options.battery in updated else None
        state = CarState(
            reachable=entities.get(options.battery) is not None,
            battery_percent=percent,
            battery_read_at=read_at,
            limit_percent=entities.measure(options.limit, PERCENT) or None,
            plugged=options.flag(entities, "plugged"),
            at_home=entities.at_home(options.at_home),
            charging=options.flag(entities, "charging"),
            asleep=options.flag(entities, "asleep"),
            preheating=options.flag(entities, "preheating"),
        )
        self._show(state)


class WakeableEntityCar(EntityCar):
    def wake(self) -> None:
        now = self._context.ticker.time()
        if self._options.wake and not self._context.observe and now >= self._woken_at + WAKE_GAP_S:
            self._woken_at = now
            self._actions.send("wake", press(self._options.wake))
