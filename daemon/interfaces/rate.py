"""How fast one door takes requests. Each door has its own allowance, so a flood at one leaves the others open."""

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError

PER_SECOND = 500
BURST = 2000


class RateLimit:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._left = float(BURST)
        self._counted_at = clock.time()

    def admit(self) -> None:
        now = self._clock.time()
        self._left = min(BURST, self._left + (now - self._counted_at) * PER_SECOND)
        self._counted_at = now
        if self._left < 1:
            raise NightwattError(f"Too many requests; the limit is {PER_SECOND} a second.", code="rate_limited")
        self._left -= 1
