"""Commands to one device's entities, sent in order and without waiting."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from devices.driver import LAST_COMMANDS_S
from devices.home_assistant.connection import Connection
from devices.home_assistant.session import HomeAssistantError

log = logging.getLogger(__name__)


class Action(NamedTuple):
    name: str
    data: Mapping[str, Any]


def on_entity(entity_id: str, service: str, **data: object) -> Action:
    return Action(f"{entity_id.split('.')[0]}.{service}", {"entity_id": entity_id, **data})


def press(entity_id: str) -> Action:
    return on_entity(entity_id, "turn_on" if entity_id.startswith("script.") else "press")


class Actions:
    """Home Assistant runs calls side by side, so each waits for the last: the current must be set before the start."""

    def __init__(self, connection: Connection, device: str) -> None:
        self._connection, self._device = connection, device
        self._waiting: dict[str, Action] = {}
        self._worker: asyncio.Task[None] | None = None
        self._failing = False

    def send(self, purpose: str, action: Action) -> None:
        """This replaces whatever is still waiting for the same purpose."""
        self._waiting.pop(purpose, None)
        self._waiting[purpose] = action
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    def send_first(self, purpose: str, action: Action) -> None:
        """For a stop, which waits for nothing."""
        self._waiting.pop(purpose, None)
        self._waiting = {purpose: action, **self._waiting}
        if self._worker:
            self._worker.cancel()
        self._worker = asyncio.create_task(self._work())

    async def flush(self) -> None:
        if self._worker:
            await asyncio.wait([self._worker], timeout=LAST_COMMANDS_S)
            self._worker.cancel()

    async def _work(self) -> None:
        while self._waiting:
            action = self._waiting.pop(next(iter(self._waiting)))
            try:
                await self._connection.session.act(*action)
                self._failing = False
            except HomeAssistantError as error:
                if not self._failing:
                    log.warning("%s: %s failed. %s", self._device, action.name, error)
                self._failing = True
