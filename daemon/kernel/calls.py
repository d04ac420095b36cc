"""Who is calling what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

APPROVAL_LIFETIME_S = 1800


@dataclass(frozen=True, slots=True)
class Caller:
    """Set by the door, never by the request."""

    door: str
    trusted: bool  # the user's own word, as against a model's or an MCP client's
    conversation_id: str | None = None


class RiskError(Exception):
    """Stops a call before it has changed anything, so that the kernel can ask the user."""

    def __init__(self, risk: str, moment: datetime | None = None) -> None:
        super().__init__(risk)
        self.moment = moment


@dataclass(frozen=True, slots=True)
class Call:
    """A function that declares a parameter of this type is handed the call that it is serving."""

    function: str
    arguments: Mapping[str, Any]  # as the caller gave them
    caller: Caller
    approved: bool = False
    moment: datetime | None = field(default=None, compare=False)  # its end or deadline when the user was asked

    @property
    def guarded(self) -> bool:
        return not (self.caller.trusted or self.approved)

    def declare_risk(self, risk: str | None, moment: datetime | None = None) -> None:
        """Say, before changing anything, what the user would be agreeing to. A guarded call ends here."""
        if risk and self.guarded:
            raise RiskError(risk, moment)

    def covers(self, moment: datetime | None) -> bool:
        """Whether that is the moment that was asked about. One that counts from now moves while the call waits."""
        if self.moment is None or moment is None:
            return self.moment is None
        return abs(moment - self.moment).total_seconds() <= APPROVAL_LIFETIME_S
