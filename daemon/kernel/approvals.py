"""Risky calls wait here for the user. An approval is single-use, expires, and covers one exact call."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import Signal
from daemon.kernel.calls import Call

LIFETIME_S = 1800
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
        if same := next((approval for approval in self.pending if approval.call == call), None):
            return same
        if len(self._waiting) >= MOST_PENDING:
            raise NightwattError("Too many requests are already waiting for approval.", code="rate_limited")
        approval = Approval(secrets.token_hex(8), call, question, self._clock.now() + timedelta(seconds=LIFETIME_S))
        self._waiting[approval.id] = approval, self._clock.time() + LIFETIME_S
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
