"""Octopus Energy: pence per kWh with VAT, newest first, in pages."""

from datetime import timedelta
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

from daemon.domain.errors import NightwattError
from daemon.tariffs.feeds.query import Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.units import Unit
from daemon.tariffs.window import DAY
from daemon.tariffs.wire import Instant, Number, Wire, has_key, validate

MAX_PAGES = 50


class _Rate(Wire):
    valid_from: Instant
    valid_to: Instant | None = None
    value_inc_vat: Number
    payment_method: str | None = None


class _Page(Wire):
    next: str | None = None
    results: list[_Rate]


def recognises(document: object) -> bool:
    return has_key(document, "results", rows_have="valid_from")


def parse(document: object, reading: Reading) -> PriceList:
    return _prices(validate(_Page, document, reading.source).results, reading)


def _prices(rates: list[_Rate], reading: Reading) -> PriceList:
    by_direct_debit = [rate for rate in rates if rate.payment_method != "NON_DIRECT_DEBIT"] or rates
    newest = max((rate.valid_from for rate in by_direct_debit), default=None)
    open_end = newest and max(newest + DAY, reading.open_end or newest)
    quotes = (
        Quote(rate.valid_from, rate.valid_to or (open_end if rate.valid_from == newest else None), rate.value_inc_vat)
        for rate in by_direct_debit
    )
    return price_list(quotes, Unit(0.01, "GBP"), reading)


async def _fetch(query: Query) -> PriceList:
    product = (query.config.product or "").upper()
    path = f"/v1/products/{product}/electricity-tariffs/E-1R-{product}-{query.area.upper()}/standard-unit-rates/"
    params = {"period_from": f"{query.start:%FT%TZ}", "period_to": f"{query.end:%FT%TZ}", "page_size": "1500"}
    rates: list[_Rate] = []
    for _ in range(MAX_PAGES):
        reply = await query.ask("https://api.octopus.energy", path, params)
        if reply.status == HTTPStatus.NOT_FOUND:
            raise NightwattError(f"Octopus has no product {product} in the region {query.area}.")
        page = validate(_Page, reply.json(), reply.source)
        rates += page.results
        if not page.next:
            return _prices(rates, query.reading)
        params |= parse_qsl(urlsplit(page.next).query)  # its query alone, so that a reply cannot send us elsewhere
    raise NightwattError(f"Octopus sent more than the limit of {MAX_PAGES} pages.", code="too_large")


FEED = Feed("Octopus", _fetch, notice=timedelta(hours=7))
