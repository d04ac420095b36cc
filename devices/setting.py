"""The pace of the commands for one of a charger's settings."""

import math
from collections import deque
from dataclasses import dataclass, field

TRIES_BEFORE_REFUSING = 3
LONGEST_RETRY_S = 60.0
QUICK_REPEATS, QUICK_REPEATS_S = 3, 10.0  # or a rival that undoes each command would start a storm of them
LATE_ECHO_S = 60.0


@dataclass(slots=True)
class Setting:
    """What has been sent for one part and not yet read back."""

    unechoed: deque[float] = field(default_factory=lambda: deque(maxlen=16))
    last: float | None = None
    repeated_at: deque[float] = field(default_factory=lambda: deque(maxlen=QUICK_REPEATS))
    sent_at: float = -math.inf
    patient_until: float = -math.inf
    tries: int = 0
    doubted: bool = False  # the device has restarted, so its read-back may be a leftover

    def sent(self, value: float, now: float, confirm_s: float) -> None:
        if value == self.last:
            self.repeated_at.append(now)
        else:
            self.last = value
            self.repeated_at.clear()
        if not self.unechoed or self.unechoed[-1] != value:
            self.unechoed.append(value)
            self.tries = 0
        self.tries += 1
        self.doubted = False
        backoff_s = confirm_s * 2 ** min(max(0, self.tries - TRIES_BEFORE_REFUSING), 8)
        self.sent_at, self.patient_until = now, now + min(backoff_s, max(confirm_s, LONGEST_RETRY_S))

    def take_echo(self, value: float | None, now: float) -> bool:
        if value is None or value not in self.unechoed or now > max(self.sent_at + LATE_ECHO_S, self.patient_until):
            return False
        while self.unechoed.popleft() != value:
            pass
        return True

    def rested_at(self, value: float) -> float:
        is_spent = len(self.repeated_at) == QUICK_REPEATS and value == self.last
        return self.repeated_at[0] + QUICK_REPEATS_S if is_spent else -math.inf

    def in_flight(self, now: float) -> bool:
        return bool(self.unechoed) and now < self.patient_until
