"""Keeps a dynamic tariff supplied with prices. Whatever the source does, the last good prices stand."""

import logging
import random
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price, Slot, Tariff
from daemon.tariffs.carbon import CarbonForecast
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.dynamic import DynamicTariff
from daemon.tariffs.estimate import HISTORY
from daemon.tariffs.feeds.query import CENTRAL_EUROPE, Feed
from daemon.tariffs.fetch import fetch_prices, in_home_currency, reading_for, web_feed
from daemon.tariffs.files import parse_document, parse_prices
from daemon.tariffs.home_assistant import action_unit
from daemon.tariffs.poller import polling
from daemon.tariffs.reading import PriceList, Reading
from daemon.tariffs.rollover import is_mislabelled
from daemon.tariffs.series import gaps
from daemon.tariffs.window import DAY, day_span
from devices.contracts import Link, Message

log = logging.getLogger(__name__)

MAX_PAYLOAD_MIB = 1
WHILE_WAITING = timedelta(minutes=15)  # between requests for prices that are due; aWATTar allows 100 a day
FILE_CHECK = timedelta(minutes=1)
_PATIENCE = timedelta(hours=3)  # with prices that are due, before the user hears of it
_PASSING_FAULTS = ("unavailable", "timeout")
_LOOK_AHEAD = 3 * DAY


class PriceUpdater:
    def __init__(
        self,
        config: TariffConfig,
        tariff: Tariff,
        *,
        clock: Clock,
        link: Link | None,
        zone: ZoneInfo,
        config_dir: Path,
        on_prices: Callable[[list[Price]], object],
        currency: str | None = None,
    ) -> None:
        """`on_prices` gets the new or changed prices; none if only the problem or the carbon forecast changed."""
        self._config, self._clock, self._link, self._zone = config, clock, link, zone
        self._config_dir, self._on_prices, self._currency = config_dir, on_prices, currency
        self._tariff = tariff if isinstance(tariff, DynamicTariff) else None
        self._feed = web_feed(config)
        self._carbon = config.carbon and CarbonForecast(config.carbon, clock=clock, on_change=lambda: on_prices([]))
        self._failure: NightwattError | None = None
        self._file_version: tuple[int, int] | None = None
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self._carbon:
            await self._stack.enter_async_context(self._carbon.running())
        if self._tariff:
            self._stack.callback(self._clock.wake_at, "prices run out", None, self._review)
            if self._config.topic and self._link:
                self._stack.callback(self._link.subscribe(self._config.topic, self._on_message))
            if self._feed or self._config.file:
                await self._stack.enter_async_context(polling("prices", self._clock, self._poll, self._fail))
            elif self._tariff.published:
                self._review()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def weigh(self, slots: Sequence[Slot]) -> list[Slot]:
        """The slots to plan on. With carbon configured they are swayed by it, and no longer what is paid."""
        return self._carbon.weigh(slots) if self._carbon else list(slots)

    def offer(self, prices: Sequence[Price]) -> None:
        """Take prices per kWh in the home's currency, before tax and fees."""
        if self._tariff is None:
            return
        now = self._clock.now()
        if is_mislabelled(prices, self._tariff.published, now, self._zone):
            log.info("The price source sent another day's prices under today's times; keeping the known ones.")
            return
        self._failure = None
        if changed := self._tariff.learn(prices):
            self._tariff.drop_before(now - HISTORY)
        self._review(changed)

    def offer_document(self, document: object) -> None:
        """Take an entity's attributes or an action's reply. An entity has none for a while after each restart."""
        unit = self._config.unit or action_unit(self._config)
        self._offer_read(lambda reading: parse_document(document, replace(reading, unit=unit)), "unavailable")

    def report(self, problem: str) -> None:
        """Say why no prices can be offered just now. The user hears of it once the known ones run short."""
        self._fail(NightwattError(problem, code="unavailable"))

    def _on_message(self, message: Message) -> None:
        if len(message.payload) > MAX_PAYLOAD_MIB << 20:
            self._fail(NightwattError(f"A price message is larger than the limit of {MAX_PAYLOAD_MIB} MiB."))
        elif text := message.payload.decode("utf-8-sig", errors="replace").strip():
            self._offer_read(lambda reading: parse_prices(text, reading), "invalid_input")

    def _offer_read(self, read: Callable[[Reading], PriceList], failure_code: str) -> None:
        reading = reading_for(self._config, self._zone, self._currency, self._horizon())
        try:
            prices = in_home_currency(read(reading), self._config, self._currency)
        except NightwattError as error:
            if self._failure is None:
                log.warning("%s", error.message)
            self._fail(NightwattError(error.message, code=failure_code))
        else:
            self.offer(prices)

    async def _poll(self) -> timedelta:
        if self._feed is None:
            await self._read_file()
            return FILE_CHECK
        today = day_span(self._clock.now().astimezone(self._zone).date(), self._zone).start
        published = self._tariff.published if self._tariff else ()
        known_until = published[-1].end if published else today - self._feed.history
        await self._fetch(min(today, max(known_until, today - self._feed.history)))
        return self._pause(self._feed)

    async def _read_file(self) -> None:
        version = None
        with suppress(OSError):  # reading it then says why
            status = (self._config_dir / (self._config.file or "")).stat()
            version = status.st_mtime_ns, status.st_size
        if version is None or version != self._file_version or self._failure:
            await self._fetch(self._clock.now())
            self._file_version = version

    async def _fetch(self, start: datetime) -> None:
        config, end = self._config, self._horizon()
        self.offer(
            await fetch_prices(
                config, start, end, zone=self._zone, config_dir=self._config_dir, currency=self._currency
            )
        )

    def _horizon(self) -> datetime:
        """The end of tomorrow at home, and of the market's tomorrow where that ends later."""
        tomorrow = self._clock.now().astimezone(self._zone).date() + DAY
        return max(day_span(tomorrow, zone).end for zone in (self._zone, ZoneInfo(CENTRAL_EUROPE)))

    def _known_until(self) -> datetime:
        now = self._clock.now()
        missing = gaps(self._tariff.published if self._tariff else (), now, now + _LOOK_AHEAD)
        return missing[0].start if missing else now + _LOOK_AHEAD

    def _pause(self, feed: Feed) -> timedelta:
        until_due = self._known_until() - feed.notice - self._clock.now()
        # Spread out, so that not every home asks in the same second.
        return min(feed.refresh, max(WHILE_WAITING, until_due)) + timedelta(seconds=random.uniform(0, 120))

    def _fail(self, failure: NightwattError) -> None:
        self._failure = failure
        self._review()

    def _review(self, changed: Sequence[Price] = ()) -> None:
        """Settle what the user is told. A passing outage is no news while the known prices last."""
        if self._tariff is None:
            return
        overdue_at = self._known_until() - (self._feed.notice - _PATIENCE if self._feed else timedelta())
        is_overdue = overdue_at <= self._clock.now()
        problem = None
        if self._failure and (is_overdue or self._failure.code not in _PASSING_FAULTS):
            problem = self._failure.message
        elif is_overdue and self._tariff.published:
            problem = "New prices are overdue, so the missing ones are estimated."
        elif is_overdue and self._feed:
            problem = f"{self._feed.name} has sent no prices; check its settings in [tariff]."
        self._clock.wake_at("prices run out", None if is_overdue else overdue_at, self._review)
        is_news = problem != self._tariff.source_problem
        self._tariff.source_problem = problem
        if changed or is_news:
            self._on_prices(list(changed))
