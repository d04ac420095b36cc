"""Risky calls wait here for the user. An approval is single-use, expires, and covers one exact call."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import Signal
from daemon.kernel.calls import APPROVAL_LIFETIME_S, Call

MOST_PENDING = 20


@dataclass(frozen=True, slots=True)
class Approval:
    id: str
    call: Call
    question: str
    expires: datetime


class Approvals:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: dict[str, tuple[Approval, float]] = {}
        self.asked: Signal[Approval] = Signal()
        self.answered: Signal[Approval] = Signal()

    @property
    def pending(self) -> list[Approval]:
        """Oldest first."""
        self._forget_expired()
        return [approval for approval, _ in self._waiting.values()]

    def ask(self, call: Call, question: str) -> Approval:
        if same := next((each for each in self.pending if each.call == call and each.call.covers(call.moment)), None):
            return same
        if len(self._waiting) >= MOST_PENDING:
            raise NightwattError("Too many requests are already waiting for approval.", code="rate_limited")
        expires = self._clock.now() + timedelta(seconds=APPROVAL_LIFETIME_S)
        approval = Approval(secrets.token_hex(8), call, question, expires)
        self._waiting[approval.id] = approval, self._clock.time() + APPROVAL_LIFETIME_S
        self.asked.emit(approval)
        return approval

    def take(self, approval_id: str) -> Approval:
        self._forget_expired()
        if approval_id not in self._waiting:
            raise NightwattError("That request has expired or has been answered already.", code="not_found")
        approval, _ = self._waiting.pop(approval_id)
        self.answered.emit(approval)
        return approval

    def _forget_expired(self) -> None:
        now = self._clock.time()
        self._waiting = {key: entry for key, entry in self._waiting.items() if entry[1] > now}
