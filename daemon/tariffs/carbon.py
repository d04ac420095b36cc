"""The carbon forecast of the British grid, as a weight on the prices that are planned on."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from datetime import timedelta
from statistics import fmean
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, Field

from daemon.domain.clock import Clock
from daemon.domain.prices import Price, Slot
from daemon.tariffs.config import CarbonConfig
from daemon.tariffs.feeds.query import reveal
from daemon.tariffs.poller import polling
from daemon.tariffs.schedule import PRICE_DIGITS
from daemon.tariffs.series import gaps, overlay, within
from daemon.tariffs.web import request
from daemon.tariffs.wire import Instant, Wire, validate

REFRESH = timedelta(hours=2)
_SOURCE = "The carbon forecast"


class _Row(Wire):
    start: Instant = Field(alias="from")
    end: Instant = Field(alias="to")
    grams_per_kwh: float | None = Field(ge=0, le=2000, validation_alias=AliasPath("intensity", "forecast"))


class _Reply(Wire):
    rows: list[_Row] = Field(
        validation_alias=AliasChoices(AliasPath("data", "data"), AliasPath("data", 0, "data"), "data")
    )


class CarbonForecast:
    def __init__(self, config: CarbonConfig, *, clock: Clock, on_change: Callable[[], object]) -> None:
        self._config, self._clock, self._on_change = config, clock, on_change
        self._weights: list[Price] = []

    def running(self) -> AbstractAsyncContextManager[None]:
        """An outage is only logged: without a forecast, the plan goes by price alone."""
        return polling("carbon forecast", self._clock, self._poll, lambda _: None)

    def weigh(self, slots: Sequence[Slot]) -> list[Slot]:
        """Dirtier times than the forecast's mean get dearer, cleaner ones cheaper; unknown ones stay as they are."""
        weighed = []
        for slot in slots:
            unknown = [Price(*gap, 0.0) for gap in gaps(self._weights, slot.start, slot.end)]
            for start, end, weight in sorted(within(self._weights, slot.start, slot.end) + unknown):
                weighed.append(replace(slot, start=start, end=end, price=round(slot.price + weight, PRICE_DIGITS)))
        return weighed

    async def _poll(self) -> timedelta:
        base = (reveal(self._config.url) or "https://api.carbonintensity.org.uk").rstrip("/")
        path = f"/intensity/{self._clock.now():%FT%H:%MZ}/fw48h"
        if postcode := reveal(self._config.postcode):
            path = f"/regional{path}/postcode/{quote(_outward_code(postcode), safe='')}"
        rows = validate(_Reply, (await request(_SOURCE, base + path)).json(), _SOURCE).rows
        known = [(row, row.grams_per_kwh) for row in rows if row.grams_per_kwh is not None and row.start < row.end]
        if known:
            mean, per_gram = fmean(grams for _, grams in known), self._config.price_per_kg / 1000
            weights: list[Price] = []
            overlay(weights, (Price(row.start, row.end, (grams - mean) * per_gram) for row, grams in known))
            if weights != self._weights:
                self._weights = weights
                self._on_change()
        return REFRESH


def _outward_code(postcode: str) -> str:
    """The second half would name the street, and is never sent."""
    letters = postcode.replace(" ", "").upper()
    return letters[:-3] if len(letters) > 4 else letters
