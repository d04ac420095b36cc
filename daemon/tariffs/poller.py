"""Asking a service again and again, more slowly while it fails."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.tariffs.web import RateLimitedError

log = logging.getLogger(__name__)

FIRST_RETRY = timedelta(minutes=2)
LONGEST_RETRY = timedelta(minutes=30)
_LONGEST_WAIT = timedelta(hours=6)


@asynccontextmanager
async def polling(
    name: str, clock: Clock, poll: Callable[[], Awaitable[timedelta]], on_failure: Callable[[NightwattError], object]
) -> AsyncIterator[None]:
    """Call `poll` now, and again after the pause that it returns."""
    task = asyncio.create_task(_keep_polling(name, clock, poll, on_failure), name=name)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _keep_polling(
    name: str, clock: Clock, poll: Callable[[], Awaitable[timedelta]], on_failure: Callable[[NightwattError], object]
) -> None:
    retry = FIRST_RETRY
    is_failing = False
    while True:
        try:
            pause = await poll()
        except Exception as error:
            # The text of an unforeseen error could hold an address, and with it a key.
            unforeseen = NightwattError(f"Updating the {name} failed ({type(error).__name__}).", code="internal")
            failure = error if isinstance(error, NightwattError) else unforeseen
            if not is_failing:
                log.warning("%s", failure.message)
            on_failure(failure)
            pause = max(retry, min(failure.wait, _LONGEST_WAIT)) if isinstance(failure, RateLimitedError) else retry
            is_failing, retry = True, min(retry * 2, LONGEST_RETRY)
        else:
            if is_failing:
                log.info("Updating the %s works again.", name)
            is_failing, retry = False, FIRST_RETRY
        await _wait(name, clock, pause)


async def _wait(name: str, clock: Clock, pause: timedelta) -> None:
    """Until either clock says so: when a wrong date is put right, what was fetched is for the wrong days."""
    due = asyncio.Event()
    timer = clock.call_later(pause.total_seconds(), due.set)
    clock.wake_at(name, clock.now() + pause, due.set)
    try:
        await due.wait()
    finally:
        timer.cancel()
        clock.wake_at(name, None, due.set)
