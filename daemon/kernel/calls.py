"""Who is calling what."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Caller:
    """Set by the door, never by the request."""

    door: str
    trusted: bool  # the user's own word, as against a model's or an MCP client's
    conversation_id: str | None = None


class RiskError(Exception):
    """Stops a call before it has changed anything, so that the kernel can ask the user."""


@dataclass(frozen=True, slots=True)
class Call:
    """A function that declares a parameter of this type is handed the call that it is serving."""

    function: str
    arguments: Mapping[str, Any]  # as the caller gave them
    caller: Caller
    approved: bool = False

    @property
    def guarded(self) -> bool:
        return not (self.caller.trusted or self.approved)

    def declare_risk(self, risk: str | None) -> None:
        """Say, before changing anything, what the user would be agreeing to. A guarded call ends here."""
        if risk and self.guarded:
            raise RiskError(risk)
