"""Asks Home Assistant for something again and again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable

from daemon.domain.clock import Clock
from devices.home_assistant.connection import Connection

log = logging.getLogger(__name__)

AFTER_FAILURE_S = 300.0


async def poll(
    connection: Connection, clock: Clock, entity_ids: Iterable[str], refresh: Callable[[], Awaitable[float]]
) -> None:
    """Refresh on connecting, when one of the entities changes, and after the seconds that `refresh` answers."""
    due = asyncio.Event()
    entities = connection.watch(entity_ids, lambda _: due.set())
    while True:
        await due.wait()
        due.clear()
        if not entities.connected:
            continue
        try:
            wait_s = await refresh()
        except Exception:
            log.exception("Reading from Home Assistant failed")
            wait_s = AFTER_FAILURE_S
        timer = clock.call_later(wait_s, due.set)
        try:
            await due.wait()
        finally:
            timer.cancel()
