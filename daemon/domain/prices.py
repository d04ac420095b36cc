"""Prices over time, and what the rest of the daemon may ask of a tariff."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

MAX_PRICE = 1e6


class Price(NamedTuple):
    """A price per kWh as its source published it."""

    start: datetime
    end: datetime
    price: float


class Span(NamedTuple):
    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class Slot:
    """What a kWh costs the household during a stretch of time, with tax and fees."""

    start: datetime
    end: datetime
    price: float
    off_peak: bool = False
    estimated: bool = False
    export_price: float = 0.0


class Tariff(Protocol):
    @property
    def kind(self) -> Literal["flat", "windows", "dynamic"]: ...

    @property
    def problem(self) -> str | None:
        """Why prices are missing or guessed, as a sentence; None while all is well."""

    def slots(self, start: datetime, end: datetime) -> list[Slot]:
        """Cover the range without gaps, clipped to it. What is unpublished is estimated and marked so."""

    def at(self, moment: datetime) -> Slot:
        """The slot that holds `moment`. Cheap enough for every pass of the control loop."""

    def off_peak_window(self, moment: datetime) -> Span | None:
        """The whole off-peak stretch that holds `moment`, else the next one; None if there is none."""
