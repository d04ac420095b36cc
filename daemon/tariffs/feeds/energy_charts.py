"""Fraunhofer ISE's Energy-Charts: parallel lists of starts and prices."""

from http import HTTPStatus

from daemon.domain.errors import NightwattError
from daemon.tariffs.feeds.query import CENTRAL_EUROPE, Feed, Query
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.wire import Instant, Number, Wire, has_key, validate


class _Reply(Wire):
    unix_seconds: list[Instant] | None
    price: list[Number | None] | None
    unit: str


def recognises(document: object) -> bool:
    return has_key(document, "unix_seconds")


def parse(document: object, reading: Reading) -> PriceList:
    reply = validate(_Reply, document, reading.source)
    starts, values = reply.unix_seconds or [], reply.price or []
    if len(starts) != len(values):
        raise NightwattError(f"{reading.source} has {len(starts)} times but {len(values)} prices.")
    quotes = (Quote(start, None, value) for start, value in zip(starts, values, strict=True))
    return price_list(quotes, reading.stated_unit([reply.unit]), reading)


async def _fetch(query: Query) -> PriceList:
    days = list(query.days(CENTRAL_EUROPE))
    params = {"bzn": query.area, "start": days[0].isoformat(), "end": days[-1].isoformat()}
    reply = await query.ask("https://api.energy-charts.info", "/price", params)
    return PriceList([]) if reply.status == HTTPStatus.NOT_FOUND else parse(reply.json(), query.reading)


FEED = Feed("Energy-Charts", _fetch)
