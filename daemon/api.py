"""Everything that a plugin may import. A plugin is `create(host)`, returning an object with `@function` methods."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Protocol
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError

from daemon.control.charging import Charging, History
from daemon.control.views import CarView, ChargerStatus, Explanation, GoalView, Mode, Outcome, PlanView
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event, Signal
from daemon.domain.prices import Slot, Span, Tariff
from daemon.domain.section import Amount, Days, Percent, Section
from daemon.domain.times import parse_moment, speak_moment
from daemon.domain.validation import describe_invalid
from daemon.kernel.calls import Call
from daemon.kernel.functions import function
from daemon.store.spreadsheet import charges_csv

__all__ = [
    "Amount", "Call", "CarView", "ChargerStatus", "Charging", "Clock", "Days", "Event", "Explanation", "GoalView",
    "History", "Host", "Mode", "Moment", "NightwattError", "Outcome", "Percent", "PlanView", "Routines", "Section",
    "Slot", "Span", "Tariff", "charges_csv", "function",
]  # fmt: skip

Moment = Annotated[str, Field(max_length=40)]  # ISO 8601 or HH:MM; Host.moment reads it


class Routines(Protocol):
    def add(self, name: str, routine: Mapping[str, Any]) -> None:
        """Add a routine, written as in the configuration file. Call this from `create`."""


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    clock: Clock
    zone: ZoneInfo
    currency: str
    tariff: Tariff
    charging: Charging
    routines: Routines
    events: Signal[Event]
    raw_settings: Mapping[str, Any]  # the plugin's table under [plugins]
    folder: Path  # of the configuration file
    money: Callable[[float], str]
    loop: asyncio.AbstractEventLoop

    def settings[Settings: Section](self, section: type[Settings]) -> Settings:
        try:
            return section.model_validate(self.raw_settings)
        except ValidationError as error:
            raise NightwattError(f"[plugins.{self.name}]: {describe_invalid(error, section)}.") from None

    def notify(self, message: str, *, urgent: bool = False, key: str | None = None) -> None:
        """Tell the user, from any thread. News with the same `key` is told once."""
        event = Event("message", str(message), speak=True, urgent=urgent, key=key and f"{self.name}:{key}")
        self.loop.call_soon_threadsafe(self.events.emit, event)

    def moment(self, text: str | None) -> datetime | None:
        try:
            return None if text is None else parse_moment(text, self.clock.now(), self.zone)
        except ValueError as error:
            raise NightwattError(f"{error}.", code="invalid_arguments") from None

    def speak(self, moment: datetime) -> str:
        return speak_moment(moment, self.clock.now(), self.zone)
