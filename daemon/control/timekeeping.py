"""Whether the wall clock can be believed. A computer without a battery boots with the wrong date."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

EARLIEST = datetime(2010, 1, 1, tzinfo=UTC)
BEHIND = timedelta(hours=2)
FAR_AHEAD = timedelta(days=2)  # of the last known time; after a long outage that is right, but nothing is deleted on it
JUMP_S = 60.0
SETTLED_S = 3000.0
INSISTS_S = 12 * 3600.0  # after which it is the remembered time that was wrong


@dataclass(frozen=True, slots=True)
class LatestTime:
    at: datetime = EARLIEST


class ClockWatch:
    def __init__(self, latest: LatestTime) -> None:
        self.latest = latest
        self.is_trusted = True
        self.is_settled = False  # it has run steadily for long enough to delete things by
        self.has_leapt = False  # forward, just now; it may yet come back
        self._settling_s = SETTLED_S
        self._settled_offset_s = math.inf
        self._offset_s: float | None = None
        self._steady_since = 0.0

    @property
    def has_settled(self) -> bool:
        """At any time since the start."""
        return self._settled_offset_s < math.inf

    @property
    def ends_things(self) -> bool:
        """Whether a stay or a deadline may be taken as past."""
        return self.is_trusted and not self.has_leapt

    @property
    def problem(self) -> str | None:
        if self.is_trusted:
            return None
        return (
            "The computer's clock shows a time that has passed already. Until it is set, goals are ignored, "
            "no order ends, and off-peak hours may be wrong."
        )

    def best_guess(self, now: datetime, running_s: float) -> datetime:
        return now if self.is_trusted else max(now, self.latest.at + timedelta(seconds=running_s))

    def check(self, now: datetime, time: float) -> timedelta | None:
        """Say by how much the clock has jumped, if it has."""
        offset_s, before_s = now.timestamp() - time, self._offset_s
        self._offset_s, jump = offset_s, None
        if before_s is None or abs(offset_s - before_s) > JUMP_S:
            self._steady_since = time
            jump = None if before_s is None else timedelta(seconds=offset_s - before_s)
            is_far_ahead = self.latest.at > EARLIEST and now > self.latest.at + FAR_AHEAD
            self._settling_s = INSISTS_S if is_far_ahead else SETTLED_S
            self.has_leapt = offset_s > self._settled_offset_s + JUMP_S
        steady_s = time - self._steady_since
        self.is_trusted = now >= EARLIEST and (now > self.latest.at - BEHIND or steady_s > INSISTS_S)
        self.is_settled = self.is_trusted and steady_s >= self._settling_s
        if self.is_settled:
            self._settled_offset_s = offset_s
        self.has_leapt &= steady_s < SETTLED_S
        return jump
