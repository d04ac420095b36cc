"""The real clock, with wall-clock timers kept by APScheduler."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.asyncio import AsyncIOScheduler

JUMP_CHECK_S = 10.0


class ServiceClock:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        # By default a job that is over a second late is dropped, which would lose a night's charge.
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._alarms: dict[str, tuple[datetime, Callable[[], object]]] = {}

    async def __aenter__(self) -> Self:
        self._scheduler.start()
        self.notice_jump()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._jump_check.cancel()
        self._scheduler.shutdown(wait=False)
        await asyncio.sleep(0)

    def now(self) -> datetime:
        return datetime.now(UTC)

    def time(self) -> float:
        return self._loop.time()

    def call_later(self, delay: float, callback: Callable[[], object], /) -> asyncio.TimerHandle:
        return self._loop.call_later(delay, callback)

    def wake_at(self, key: str, when: datetime | None, callback: Callable[[], object]) -> None:
        previous = self._alarms.pop(key, None)
        if when is None:
            with suppress(JobLookupError):
                self._scheduler.remove_job(key)
            return
        self._alarms[key] = when, callback
        if previous is None or previous[0] != when:
            self._scheduler.add_job(self._ring, "date", (key, when), run_date=when, id=key, replace_existing=True)

    def notice_jump(self) -> None:
        """APScheduler sleeps until its next job, so it must be told to look at the wall clock again."""
        self._scheduler.wakeup()
        self._jump_check: asyncio.TimerHandle = self._loop.call_later(JUMP_CHECK_S, self.notice_jump)

    async def _ring(self, key: str, when: datetime) -> None:
        if (alarm := self._alarms.get(key)) and alarm[0] == when:
            del self._alarms[key]
            alarm[1]()
