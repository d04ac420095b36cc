"""From a sentence to calls and a reply."""

from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from daemon.domain.clock import Clock
from daemon.kernel.kernel import Kernel


@dataclass(frozen=True, slots=True)
class SentenceReply:
    text: str
    calls: list[dict[str, Any]]
    context: dict[str, Any] | None
    understood: bool


class Sentences:
    def __init__(
        self, kernel: Kernel, clock: Clock, zone: ZoneInfo, *, charging: Any, language: str = "en", distance_unit: str = "km"
    ) -> None:
        self._kernel = kernel

    async def answer(
        self, text: str, context: dict[str, Any] | None = None, language: str | None = None
    ) -> SentenceReply | None:
        return None
