"""ComEd Hourly Pricing, in cents. The bill is each hour's mean real-time price; day-ahead prices forecast it."""

import re
from collections import defaultdict
from datetime import timedelta
from http import HTTPStatus
from statistics import fmean
from zoneinfo import ZoneInfo

from pydantic import Field

from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price
from daemon.tariffs.cells import CellError, parse_numbers
from daemon.tariffs.feeds.query import Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.schedule import PRICE_DIGITS
from daemon.tariffs.series import overlay
from daemon.tariffs.stamps import parse_stamps, series_instants
from daemon.tariffs.units import Unit
from daemon.tariffs.wire import Instant, Number, Wire, has_key, validate

_BASE = "https://hourlypricing.comed.com"
_CHICAGO = "America/Chicago"
_CENTS = Unit(0.01, "USD")
_HOUR, _STEP = timedelta(hours=1), timedelta(minutes=5)
_FEWEST_STEPS = 6  # of an hour's twelve, for their mean to beat the forecast
_DAY_AHEAD_ROW = re.compile(r"\[Date\.UTC\((\d{4}),(\d\d?),(\d\d?),(\d\d?),0,0\), ?([^\]]{1,30})\]")


class _Row(Wire):
    end: Instant = Field(alias="millisUTC")
    price: Number


class _Reply(Wire):
    rows: list[_Row]


def recognises(document: object) -> bool:
    return isinstance(document, list) and bool(document) and has_key(document[0], "millisUTC")


def parse(document: object, reading: Reading) -> PriceList:
    rows = validate(_Reply, {"rows": document}, reading.source).rows
    return price_list((Quote(row.end - _STEP, row.end, row.price) for row in rows), _CENTS, reading)


def is_day_ahead(text: str) -> bool:
    return text.startswith("[[Date.UTC(")


def parse_day_ahead(text: str, reading: Reading) -> PriceList:
    """It is JavaScript: months count from 0, and each time is the end of an hour in Chicago, whatever it says."""
    rows = _DAY_AHEAD_ROW.findall(text)
    if len(rows) != text.count("Date.UTC"):
        raise NightwattError(f"{reading.source} has a day-ahead price that cannot be read.")
    try:
        stamps = parse_stamps([f"{year}-{int(month) + 1}-{day} {hour}:00" for year, month, day, hour, _ in rows])
        values = parse_numbers([row[-1].strip() for row in rows])
    except CellError as error:
        raise NightwattError(f"{reading.source}: {error}.") from None
    ends = series_instants(stamps, ZoneInfo(_CHICAGO))
    quotes = (Quote(end - _HOUR, end, value) for end, value in zip(ends, values, strict=True) if end)
    return price_list(quotes, _CENTS, reading)


def _hourly_means(prices: list[Price]) -> list[Price]:
    by_hour = defaultdict(list)
    for start, _, price in prices:
        by_hour[start.replace(minute=0, second=0, microsecond=0)].append(price)
    # The oldest hour is cut off by the feed's 24 hours, and was complete when it was last seen.
    return [
        Price(hour, hour + _HOUR, round(fmean(values), PRICE_DIGITS))
        for hour, values in by_hour.items()
        if len(values) >= _FEWEST_STEPS and hour >= prices[0].start
    ]


async def _fetch(query: Query) -> PriceList:
    reply = await query.ask(_BASE, "/api", {"type": "5minutefeed"})
    real = _hourly_means(parse(reply.json(), query.reading).prices)
    prices: list[Price] = []
    for day in query.days(_CHICAGO):
        reply = await query.ask(_BASE, "/rrtp/ServletFeed", {"type": "daynexttoday", "date": f"{day:%Y%m%d}"})
        if reply.status != HTTPStatus.NOT_FOUND:
            reply.require_success()
            overlay(prices, parse_day_ahead(reply.text, query.reading).prices)
    # A day's forecast starts with the hour before it, whose real price may be known already.
    prices = [price for price in prices if price.end > query.start]
    overlay(prices, real)
    return PriceList(prices, _CENTS.currency)


FEED = Feed("ComEd", _fetch, notice=timedelta(hours=6), refresh=timedelta(minutes=30), history=timedelta(days=1))
