"""What every tariff shares: days of slots, worked out once and then looked up."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

from daemon.domain.prices import Slot, Span
from daemon.tariffs.window import DAY

_MAX_CACHED_DAYS = 1200


class Timeline(ABC):
    def __init__(self, zone: ZoneInfo, *, reach_days: int) -> None:
        """`reach_days` is how far a search for the end of a stretch goes."""
        self._zone = zone
        self._reach_days = reach_days
        self._days: dict[date, list[Slot]] = {}
        self._last_slot: Slot | None = None
        self._last_window: tuple[Span, Span | None] | None = None  # for which moments, and the answer

    @abstractmethod
    def _work_out(self, day: date) -> list[Slot]:
        """The slots of one local day, without gaps."""

    def slots(self, start: datetime, end: datetime) -> list[Slot]:
        if end <= start:
            return []
        ahead = self._forward(start, days=(end - start).days + 2)
        slots = list(takewhile(lambda slot: slot.start < end, ahead))
        slots[0] = replace(slots[0], start=start)
        slots[-1] = replace(slots[-1], end=end)
        return slots

    def at(self, moment: datetime) -> Slot:
        slot = self._last_slot
        if slot is None or not slot.start <= moment < slot.end:
            slot = self._last_slot = self._slot_at(moment)
        return slot

    def off_peak_window(self, moment: datetime) -> Span | None:
        last = self._last_window
        if last is None or not last[0].start <= moment < last[0].end:
            window = self._find_window(moment)
            valid = Span(min(moment, window.start), window.end) if window else Span(moment, moment + DAY)
            last = self._last_window = valid, window
        return last[1]

    def _forget(self) -> None:
        self._days = {}
        self._last_slot = self._last_window = None

    def _slot_at(self, moment: datetime) -> Slot:
        return next(self._forward(moment, days=1))

    def _find_window(self, moment: datetime) -> Span | None:
        first = next((slot for slot in self._forward(moment, self._reach_days) if slot.off_peak), None)
        return self._extent(first, "off_peak") if first else None

    def _extent(self, slot: Slot, *shared: str) -> Span:
        """How far the neighbours of a slot have the same values in the `shared` fields."""

        def last_alike(others: Iterable[Slot]) -> Slot:
            alike = takewhile(lambda other: all(getattr(other, key) == getattr(slot, key) for key in shared), others)
            return [slot, *alike][-1]

        ahead = self._forward(slot.start, self._reach_days)
        return Span(last_alike(self._backward(slot.start)).start, last_alike(ahead).end)

    def _forward(self, moment: datetime, days: int) -> Iterator[Slot]:
        today = moment.astimezone(self._zone).date()
        return (slot for ahead in range(days + 1) for slot in self._day(today + DAY * ahead) if slot.end > moment)

    def _backward(self, moment: datetime) -> Iterator[Slot]:
        today = moment.astimezone(self._zone).date()
        days = (self._day(today - DAY * back) for back in range(self._reach_days + 1))
        return (slot for day in days for slot in reversed(day) if slot.end <= moment)

    def _day(self, day: date) -> list[Slot]:
        slots = self._days.get(day)
        if slots is None:
            if len(self._days) >= _MAX_CACHED_DAYS:
                self._days = {}
            slots = self._days[day] = self._work_out(day)
        return slots
