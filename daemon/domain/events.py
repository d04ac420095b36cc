"""What happened, for whoever cares: routines, notifications, the web page."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

log = logging.getLogger(__name__)

EventKind = Literal[
    "plugged_in",
    "unplugged",
    "charging_started",
    "charging_stopped",
    "charge_finished",
    "off_peak_started",
    "off_peak_ended",
    "order_ended",
    "goal_met",
    "goal_missed",
    "goal_at_risk",
    "not_plugged_in",
    "swap_cable",
    "car_asleep",
    "dear_plan",
    "negative_prices",
    "charger_unreachable",
    "charger_fault",
    "charger_overridden",
    "meter_lost",
    "problem",
    "message",
    "reply",  # an answer in chat that came late
]


@dataclass(frozen=True, slots=True)
class Event:
    kind: EventKind
    message: str
    charger: str | None = None
    speak: bool = False  # worth telling the user unasked
    urgent: bool = False  # even in quiet hours
    key: str | None = None  # events with one key are the same news, which is told once, also across restarts


class Signal[T]:
    """Listeners that cannot harm the sender or each other."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[T], object]] = []

    def listen(self, listener: Callable[[T], object]) -> Callable[[], None]:
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def emit(self, value: T) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(value)
            except Exception:
                log.exception("A listener failed")
