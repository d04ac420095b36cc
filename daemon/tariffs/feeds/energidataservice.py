"""Energinet's Energi Data Service: per MWh, in euros and kroner, with UTC times that do not say so."""

import json

from pydantic import AliasChoices, Field

from daemon.tariffs.feeds.query import Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.units import read_currency
from daemon.tariffs.wire import Instant, Number, Wire, has_key, validate


class _Record(Wire):
    start: Instant = Field(validation_alias=AliasChoices("TimeUTC", "HourUTC"))
    area: str = Field(alias="PriceArea")
    eur: Number | None = Field(default=None, validation_alias=AliasChoices("DayAheadPriceEUR", "SpotPriceEUR"))
    dkk: Number | None = Field(default=None, validation_alias=AliasChoices("DayAheadPriceDKK", "SpotPriceDKK"))


class _Reply(Wire):
    records: list[_Record]


def recognises(document: object) -> bool:
    return has_key(document, "records", rows_have="PriceArea")


def parse(document: object, reading: Reading) -> PriceList:
    if not (records := validate(_Reply, document, reading.source).records):
        return PriceList([])
    area = reading.choose_area(sorted({record.area for record in records}))
    wanted = read_currency(reading.unit or "") or reading.currency
    in_kroner = wanted == "DKK" or all(record.eur is None for record in records)
    quotes = (
        Quote(each.start, None, each.dkk if in_kroner else each.eur and round(each.eur, 3))  # 19.3 comes as 19.299999
        for each in records
        if each.area == area
    )
    return price_list(quotes, reading.stated_unit(["DKK/MWh" if in_kroner else "EUR/MWh"]), reading)


async def _fetch(query: Query) -> PriceList:
    params = {
        "start": f"{query.start:%FT%H:%M}",
        "end": f"{query.end:%FT%H:%M}",
        "timezone": "UTC",
        "sort": "TimeUTC asc",
        "limit": "0",
        "filter": json.dumps({"PriceArea": [query.area.upper()]}),
    }
    reply = await query.ask("https://api.energidataservice.dk", "/dataset/DayAheadPrices", params)
    return parse(reply.json(), query.reading)


FEED = Feed("Energi Data Service", _fetch)
