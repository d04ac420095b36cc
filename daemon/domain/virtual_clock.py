"""A clock that moves only when told to."""

import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass(slots=True)
class VirtualTimer:
    callback: Callable[[], object] | None

    def cancel(self) -> None:
        self.callback = None


class VirtualClock:
    def __init__(self, start: datetime) -> None:
        self._origin = start.astimezone(UTC)
        self._elapsed = 0.0
        self._queue: list[tuple[float, int, VirtualTimer]] = []
        self._sequence = itertools.count()
        self._alarms: dict[str, tuple[datetime, VirtualTimer]] = {}

    def now(self) -> datetime:
        return self._origin + timedelta(seconds=self._elapsed)

    def time(self) -> float:
        return self._elapsed

    def call_later(self, delay: float, callback: Callable[[], object], /) -> VirtualTimer:
        return self._enqueue(self._elapsed + delay, callback)

    def wake_at(self, key: str, when: datetime | None, callback: Callable[[], object]) -> None:
        if previous := self._alarms.pop(key, None):
            previous[1].cancel()
        if when is not None:
            self._alarms[key] = when, self._enqueue((when - self._origin).total_seconds(), callback)

    def fire_next(self, until: float) -> bool:
        """Run the next timer that is due by the monotonic time `until`. With none, move there and say False."""
        while self._queue and self._queue[0][0] <= until:
            due, _, timer = heapq.heappop(self._queue)
            if callback := timer.callback:
                timer.cancel()
                self._elapsed = due
                callback()
                return True
        self._elapsed = max(self._elapsed, until)
        return False

    def advance(self, seconds: float) -> None:
        until = self._elapsed + seconds
        while self.fire_next(until):
            pass

    def jump(self, by: timedelta) -> None:
        """Set the wall clock, as NTP does, while monotonic time stands still."""
        self._origin += by
        for key, (when, timer) in list(self._alarms.items()):
            if timer.callback:
                self.wake_at(key, when, timer.callback)

    def _enqueue(self, due: float, callback: Callable[[], object]) -> VirtualTimer:
        timer = VirtualTimer(callback)
        heapq.heappush(self._queue, (max(due, self._elapsed), next(self._sequence), timer))
        return timer
