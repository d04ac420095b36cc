"""Small parts that every device is made of."""

from collections.abc import Callable
from math import inf

from devices.contracts import Cancellable, Listener, Ticker
from devices.routing import call_safely


class Watched[State]:
    """A state whose listeners hear of real changes only."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._listeners: list[Listener] = []

    @property
    def state(self) -> State:
        return self._state

    def watch(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def _show(self, state: State) -> None:
        if state != self._state:
            self._state = state
            for listener in self._listeners:
                call_safely(listener)


class Alarm:
    """One timer that may ring early, so that putting it off costs nothing. Its owner checks what is due."""

    def __init__(self, ticker: Ticker, callback: Callable[[], object]) -> None:
        self._ticker = ticker
        self._callback = callback
        self._timer: Cancellable | None = None
        self._due = inf

    def ring_by(self, due: float) -> None:
        if due < self._due:
            self.cancel()
            self._due = due
            # The extra microsecond keeps rounding from ringing just short of the time, again and again.
            self._timer = self._ticker.call_later(max(0.0, due - self._ticker.time()) + 1e-6, self._ring)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._due = None, inf

    def _ring(self) -> None:
        self._timer, self._due = None, inf
        self._callback()
