"""What applies when on one local day: windows, fees and tax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from daemon.domain.prices import Span
from daemon.tariffs.calendars import Calendars
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.window import Recurrence, WindowConfig, day_span

PRICE_DIGITS = 9  # enough for any source, and rid of binary noise, so that equal prices compare equal


class Stretch(NamedTuple):
    span: Span
    window: WindowConfig | None
    fee: float


@dataclass(frozen=True, slots=True)
class Schedule:
    config: TariffConfig
    zone: ZoneInfo
    calendars: Calendars
    windows: Sequence[WindowConfig] = ()

    def stretches(self, day: date) -> Iterator[Stretch]:
        """Cut the day wherever a window or a fee starts or ends."""
        start, end = day_span(day, self.zone)
        windows = [(span, window) for window in self.windows for span in self._spans(window, day)]
        fees = [(span, fee) for fee in self.config.fees for span in self._spans(fee, day)]
        edges = {edge for span, _ in (*windows, *fees) for edge in span if start < edge < end}
        for left, right in pairwise([start, *sorted(edges), end]):
            latest = next((window for span, window in reversed(windows) if span.start <= left < span.end), None)
            yield Stretch(
                Span(left, right), latest, sum(fee.price for span, fee in fees if span.start <= left < span.end)
            )

    def billed(self, price: float, fee: float) -> float:
        return round((price + self.config.surcharge + fee) * (1 + self.config.tax_percent / 100), PRICE_DIGITS)

    def _spans(self, recurrence: Recurrence, day: date) -> Iterator[Span]:
        return recurrence.spans_near(day, self.zone, self.calendars)
