"""Tariffs that are known for ever: one price, or windows."""

from dataclasses import replace
from datetime import date, datetime
from typing import Literal, NamedTuple

from daemon.domain.prices import Slot, Span
from daemon.tariffs.schedule import PRICE_DIGITS, Schedule
from daemon.tariffs.timeline import Timeline
from daemon.tariffs.window import DAY


class _Priced(NamedTuple):
    span: Span
    price: float
    off_peak: bool | None


class StaticTariff(Timeline):
    problem: str | None = None

    def __init__(self, schedule: Schedule, price: float, *, off_peak: bool | None = None) -> None:
        """`price` and `off_peak` hold outside every window."""
        self.kind: Literal["flat", "windows"] = "windows" if schedule.windows or schedule.config.fees else "flat"
        super().__init__(schedule.zone, reach_days=1 if self.kind == "flat" else 366)
        self._schedule = schedule
        self._price = price
        self._off_peak = False if self.kind == "flat" else off_peak

    def slots(self, start: datetime, end: datetime) -> list[Slot]:
        whole: list[Slot] = []
        for slot in super().slots(start, end):
            if whole and (whole[-1].price, whole[-1].off_peak) == (slot.price, slot.off_peak):
                whole[-1] = replace(whole[-1], end=slot.end)
            else:
                whole.append(slot)
        return whole

    def _slot_at(self, moment: datetime) -> Slot:
        slot = super()._slot_at(moment)
        start, end = self._extent(slot, "price", "off_peak")
        return replace(slot, start=start, end=end)

    def _work_out(self, day: date) -> list[Slot]:
        config = self._schedule.config
        priced = self._priced(day)
        off_peak_price = self._off_peak_price(day, priced)
        slots = []
        for span, price, said in priced:
            off_peak = price == off_peak_price if said is None else said
            net = round(price - config.off_peak_credit, PRICE_DIGITS) if off_peak else price
            slots.append(Slot(*span, net, off_peak, export_price=config.export_price))
        return slots

    def _priced(self, day: date) -> list[_Priced]:
        return [
            _Priced(span, self._schedule.billed(window.price, fee), window.off_peak)
            if window
            else _Priced(span, self._schedule.billed(self._price, fee), self._off_peak)
            for span, window, fee in self._schedule.stretches(day)
        ]

    def _off_peak_price(self, day: date, priced: list[_Priced]) -> float | None:
        """The day's lowest price. A day with only one is judged by its week: a dear Sunday is not off-peak."""
        prices = {part.price for part in priced}
        if len(prices) > 1 or all(part.off_peak is not None for part in priced):
            return min(prices)
        week = [part for offset in range(-3, 4) for part in self._priced(day + DAY * offset)]
        prices = {part.price for part in week}
        return None if len(prices) == 1 and any(part.off_peak for part in week) else min(prices)
