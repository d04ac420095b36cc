"""aWATTar: hourly prices for Austria and Germany."""

from datetime import timedelta

from daemon.tariffs.feeds.query import Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.wire import Instant, Number, Wire, has_key, validate


class _Row(Wire):
    start_timestamp: Instant
    end_timestamp: Instant
    marketprice: Number | None
    unit: str = "Eur/MWh"


class _Reply(Wire):
    data: list[_Row]


def recognises(document: object) -> bool:
    return has_key(document, "data", rows_have="marketprice")


def parse(document: object, reading: Reading) -> PriceList:
    rows = validate(_Reply, document, reading.source).data
    unit = reading.stated_unit({row.unit for row in rows} or {"Eur/MWh"})
    return price_list((Quote(row.start_timestamp, row.end_timestamp, row.marketprice) for row in rows), unit, reading)


async def _fetch(query: Query) -> PriceList:
    # Without an end it sends 24 rows, which loses an hour when the clocks go back.
    params = {"start": str(int(query.start.timestamp() * 1000)), "end": str(int(query.end.timestamp() * 1000))}
    reply = await query.ask(f"https://api.awattar.{query.area[:2].lower()}", "/v1/marketdata", params)
    return parse(reply.json(), query.reading)


FEED = Feed("aWATTar", _fetch, notice=timedelta(hours=10))
