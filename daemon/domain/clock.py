"""Time is injected, so that the demo, the tests and the simulations run the same code as the service."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from typing import Protocol


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def now(self) -> datetime:
        """The wall clock, in UTC. It can jump."""

    def wake_at(self, key: str, when: datetime | None, callback: Callable[[], object]) -> None:
        """Call back once the wall clock has reached `when`. This replaces the key's timer; None cancels it."""

    def time(self) -> float:
        """Monotonic seconds, for ages and timeouts."""

    def call_later(self, delay: float, callback: Callable[[], object], /) -> Timer: ...


async def sleep(clock: Clock, seconds: float) -> None:
    elapsed = asyncio.Event()
    timer = clock.call_later(seconds, elapsed.set)
    try:
        await elapsed.wait()
    finally:
        timer.cancel()
