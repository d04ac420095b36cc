"""Starts each routine at its time or its event."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from daemon.agent.routines.book import Book, Entry
from daemon.agent.routines.check import every_step
from daemon.agent.routines.run import Run
from daemon.agent.routines.schedule import last_due, next_due
from daemon.domain.clock import Clock, Timer
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event, Signal
from daemon.domain.serialise import jsonable
from daemon.domain.times import speak_moment
from daemon.kernel.calls import Caller
from daemon.kernel.kernel import Kernel

log = logging.getLogger(__name__)

Instruct = Callable[[str, Event | None], Awaitable[str]]
LATEST_START = timedelta(hours=2)
MOST_RUNS_PER_HOUR = 6  # for one charger's events; routines can set each other off
RECHECK_S = 3600  # an alarm that was set while the clock was far ahead would never ring
SETTLE_S = 30  # a run that is made up after a restart waits for the devices to report
KEYS_KEPT = 20


class Runner:
    def __init__(
        self, book: Book, kernel: Kernel, clock: Clock, zone: ZoneInfo, events: Signal[Event], instruct: Instruct
    ) -> None:
        self._book = book
        self._kernel = kernel
        self._clock = clock
        self._zone = zone
        self._events = events
        self._instruct = instruct
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._starts: defaultdict[tuple[str, str | None], deque[float]] = defaultdict(deque)
        self._checked_at = clock.now()
        self._held_until: datetime | None = clock.now()
        self._recheck: Timer | None = None

    async def __aenter__(self) -> None:
        self._stop_listening = self._events.listen(self._hear)
        self._settling = self._clock.call_later(SETTLE_S, self._make_up)
        self.reconcile()

    async def __aexit__(self, *_: object) -> None:
        self._stop_listening()
        self._settling.cancel()
        self._wake_at(None)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def next_run(self, entry: Entry) -> datetime | None:
        after = max(self._clock.now(), self._handled_until(entry))
        return None if entry.paused else next_due(entry.routine, after, self._zone)

    def reconcile(self) -> None:
        """Start what is due and set the alarm. A timer, a restart and a clock jump are all the same case."""
        now = self._clock.now()
        for entry in self._book:
            due = last_due(entry.routine, now, self._zone)
            if due and due > self._handled_until(entry) and not (entry.paused or self._is_held(due)):
                entry.handled_until = due
                if now - due <= LATEST_START:
                    self._start(entry, None)
                else:
                    entry.last_outcome = f"It missed its run of {speak_moment(due, now, self._zone)}."
                    self._book.save(entry)
                    self._report(entry, f"{entry.last_outcome} nightwatt was not running, or the clock was set.")
        self._checked_at = now
        self._wake_at(min(filter(None, map(self.next_run, self._book)), default=None))

    async def run(self, entry: Entry, event: Event | None) -> Run:
        run = Run(self._kernel, Caller("routine", trusted=True), by_model=entry.source == "model")
        if entry.routine.instruction:
            try:
                run.told.append(await self._instruct(entry.routine.instruction, event))
            except NightwattError as error:
                run.failure = error
        else:
            variables: dict[str, Any] = {"event": jsonable(event, self._zone)}
            await run.perform(entry.routine.steps, variables)
        entry.last_run, entry.last_outcome = self._clock.now(), run.summary[:500]
        self._book.save(entry)
        return run

    def _make_up(self) -> None:
        self._held_until = None
        self.reconcile()

    def _is_held(self, due: datetime) -> bool:
        return self._held_until is not None and due <= self._held_until

    def _handled_until(self, entry: Entry) -> datetime:
        now = self._clock.now()
        clock_was_wrong = entry.handled_until > now + timedelta(days=1)
        return min(self._checked_at, now) if clock_was_wrong else entry.handled_until

    def _wake_at(self, when: datetime | None) -> None:
        self._clock.wake_at("routines", when, self.reconcile)
        if self._recheck:
            self._recheck.cancel()
        self._recheck = self._clock.call_later(RECHECK_S, self.reconcile) if when else None

    def _hear(self, event: Event) -> None:
        for entry in self._book:
            routine = entry.routine
            if routine.on != event.kind or routine.charger not in (None, event.charger):
                continue
            if not entry.paused and event.key not in entry.heard and self._within_rate(entry, event):
                if event.key:
                    entry.heard = (*entry.heard, event.key)[-KEYS_KEPT:]
                self._start(entry, event)

    def _within_rate(self, entry: Entry, event: Event) -> bool:
        starts, now = self._starts[entry.name, event.charger], self._clock.time()
        while starts and starts[0] <= now - 3600:
            starts.popleft()
        if len(starts) < MOST_RUNS_PER_HOUR:
            starts.append(now)
            return True
        message = f"It has run {MOST_RUNS_PER_HOUR} times within an hour, so it skips events for a while."
        if entry.last_outcome != message:
            entry.last_outcome = message
            self._report(entry, message, key=f"routine-rate:{entry.name}:{self._clock.now().date()}")
        return False

    def _start(self, entry: Entry, event: Event | None) -> None:
        task = asyncio.create_task(self._run_and_tell(entry, event), name=f"routine {entry.name}")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run_and_tell(self, entry: Entry, event: Event | None) -> None:
        await self._book.save(entry)  # first, so that a crash cannot send an email twice
        async with self._turns[entry.name]:
            if entry not in self._book or entry.paused:
                return
            try:
                run = await self.run(entry, event)
            except Exception:
                log.exception("The routine %r failed", entry.name)
                self._report(entry, "It failed; the log has the details.")
                return
        if run.failure:
            self._report(entry, run.summary)
        elif told := " ".join(run.told).strip():
            self._events.emit(Event("message", told, speak=True))
        if entry.routine.date and entry.deletable and entry in self._book and not run.failure:
            self._book.delete(entry)

    def _report(self, entry: Entry, problem: str, key: str | None = None) -> None:
        """As a message, which starts no routine. It is urgent if the routine may have been meant to charge the car."""
        called = (step.call for step in every_step(entry.routine.steps) if step.call)
        urgent = any(name not in self._kernel.functions or self._kernel.find(name).acts for name in called)
        self._events.emit(Event("message", f"Routine {entry.name!r}: {problem}", speak=True, urgent=urgent, key=key))
