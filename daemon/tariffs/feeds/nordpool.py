"""The Nord Pool data portal: one Central European day for each request, per MWh."""

from datetime import timedelta
from http import HTTPStatus

from pydantic import AliasChoices, Field

from daemon.tariffs.feeds.query import CENTRAL_EUROPE, Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.units import Unit
from daemon.tariffs.wire import Currency, Instant, Number, Wire, has_key, validate

_CURRENCIES = ("EUR", "DKK", "NOK", "SEK", "PLN")


class _Entry(Wire):
    start: Instant = Field(alias="deliveryStart")
    end: Instant = Field(alias="deliveryEnd")
    by_area: dict[str, Number | None] = Field(alias="entryPerArea")


class _Day(Wire):
    currency: Currency
    entries: list[_Entry] = Field(validation_alias=AliasChoices("multiAreaEntries", "multiIndexEntries"))


def recognises(document: object) -> bool:
    return has_key(document, "multiAreaEntries") or has_key(document, "multiIndexEntries")


def parse(document: object, reading: Reading) -> PriceList:
    day = validate(_Day, document, reading.source)
    if not (areas := sorted({area for entry in day.entries for area in entry.by_area})):
        return PriceList([], day.currency)
    area = reading.choose_area(areas)
    quotes = (Quote(entry.start, entry.end, entry.by_area.get(area)) for entry in day.entries)
    return price_list(quotes, reading.stated_unit(["MWh"])._replace(currency=day.currency), reading)


async def _fetch(query: Query) -> PriceList:
    currency = query.reading.currency if query.reading.currency in _CURRENCIES else "EUR"
    params = {"market": "DayAhead", "deliveryArea": query.area.upper(), "currency": currency}
    days = []
    for day in query.days(CENTRAL_EUROPE):
        reply = await query.ask(
            "https://dataportal-api.nordpoolgroup.com", "/api/DayAheadPrices", params | {"date": day.isoformat()}
        )
        if reply.status != HTTPStatus.NO_CONTENT:
            days.append(parse(reply.json(), query.reading))
    quotes = (Quote(*price) for day in days for price in day.prices)
    return price_list(quotes, Unit(1, days[0].currency if days else currency), query.reading)


FEED = Feed("Nord Pool", _fetch, history=timedelta(days=3))
