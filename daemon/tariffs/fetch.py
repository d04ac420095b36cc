"""One look at the configured feed."""

import asyncio
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from zoneinfo import ZoneInfo

from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.feeds import awattar, comed, energidataservice, energy_charts, entsoe, nordpool, octopus, tibber
from daemon.tariffs.feeds.query import Feed, Query, reveal
from daemon.tariffs.files import parse_prices, read_price_list
from daemon.tariffs.reading import PriceList, Reading
from daemon.tariffs.schedule import PRICE_DIGITS
from daemon.tariffs.units import OR_STATE_CURRENCY
from daemon.tariffs.web import request


async def _fetch_url(query: Query) -> PriceList:
    headers = {"Authorization": f"Bearer {token}"} if (token := reveal(query.config.token)) else None
    reply = await request(query.reading.source, reveal(query.config.url), headers=headers)
    reply.require_success()
    if reply.status == HTTPStatus.NO_CONTENT or not reply.text.strip():
        return PriceList([])
    return await asyncio.to_thread(parse_prices, reply.text, query.reading)


_FEEDS = {
    "octopus": octopus.FEED,
    "awattar": awattar.FEED,
    "nordpool": nordpool.FEED,
    "entsoe": entsoe.FEED,
    "energidataservice": energidataservice.FEED,
    "energy-charts": energy_charts.FEED,
    "tibber": tibber.FEED,
    "comed": comed.FEED,
    "url": Feed("The price address", _fetch_url, notice=timedelta(hours=3), refresh=timedelta(minutes=30)),
}
_OTHER_SOURCES = {"mqtt": "The price topic", "home-assistant": "Home Assistant"}


def web_feed(config: TariffConfig) -> Feed | None:
    return _FEEDS.get(config.feed or "")


def can_fetch(config: TariffConfig) -> bool:
    """False where there is no feed, or where prices are sent to the daemon."""
    return config.feed == "file" or web_feed(config) is not None


def reading_for(config: TariffConfig, zone: ZoneInfo, currency: str | None, open_end: datetime) -> Reading:
    feed = web_feed(config)
    return Reading(
        source=feed.name if feed else _OTHER_SOURCES.get(config.feed or "", str(config.file)),
        zone=config.timezone or zone,
        currency=None if config.exchange_rate else currency,
        area=config.area,
        unit=config.unit,
        list_path=config.list_path,
        start_key=config.start_key,
        end_key=config.end_key,
        price_key=config.price_key,
        open_end=open_end,
    )


def in_home_currency(found: PriceList, config: TariffConfig, currency: str | None) -> list[Price]:
    if rate := config.exchange_rate:
        if found.prices and currency and found.currency == currency:
            remedy = f"remove exchange_rate from [tariff], {OR_STATE_CURRENCY}"
            raise NightwattError(f"The prices are in {currency} already; {remedy}.")
        return [price._replace(price=round(price.price * rate, PRICE_DIGITS)) for price in found.prices]
    if found.prices and currency and found.currency not in (None, currency):
        raise NightwattError(
            f"The prices are in {found.currency}, but the home's currency is {currency}; "
            f'set currency = "{found.currency}" in [home], or exchange_rate in [tariff].'
        )
    return found.prices


async def fetch_prices(
    config: TariffConfig,
    start: datetime,
    end: datetime,
    *,
    zone: ZoneInfo,
    config_dir: Path,
    currency: str | None = None,
) -> list[Price]:
    """The feed's prices before tax and fees: those of the range that are published, and any others that it sends."""
    reading = reading_for(config, zone, currency, end)
    if feed := web_feed(config):
        found = await feed.fetch(Query(config, start.astimezone(UTC), end.astimezone(UTC), reading))
    elif config.file:
        found = await asyncio.to_thread(read_price_list, config_dir / config.file, reading)
    else:
        raise NightwattError("This tariff has no feed that can be asked for prices.")
    return in_home_currency(found, config, currency)
