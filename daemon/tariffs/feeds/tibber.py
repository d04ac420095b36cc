"""Tibber: a customer's own prices with tax, per kWh, for today and tomorrow."""

from pydantic import AliasPath, Field

from daemon.domain.errors import NightwattError
from daemon.tariffs.feeds.query import Feed, Query, reveal
from daemon.tariffs.reading import PriceList, Quote, Reading, price_list
from daemon.tariffs.wire import Currency, Instant, Number, Wire, has_key, validate

_ROWS = "{ startsAt total currency }"


class _Row(Wire):
    start: Instant = Field(alias="startsAt")
    total: Number | None
    currency: Currency | None = None


class _Subscription(Wire):
    today: list[_Row] | None = Field(default=None, validation_alias=AliasPath("priceInfo", "today"))
    tomorrow: list[_Row] | None = Field(default=None, validation_alias=AliasPath("priceInfo", "tomorrow"))


class _Home(Wire):
    id: str | None = None
    subscription: _Subscription | None = Field(default=None, alias="currentSubscription")


class _Error(Wire):
    code: str | None = Field(default=None, validation_alias=AliasPath("extensions", "code"))


class _Reply(Wire):
    errors: list[_Error] | None = None
    home: _Home | None = Field(default=None, validation_alias=AliasPath("data", "viewer", "home"))
    homes: list[_Home] = Field(default=[], validation_alias=AliasPath("data", "viewer", "homes"))


def recognises(document: object) -> bool:
    return isinstance(document, dict) and has_key(document.get("data"), "viewer")


def parse(document: object, reading: Reading, home_id: str = "") -> PriceList:
    reply = validate(_Reply, document, reading.source)
    homes = [reply.home] if reply.home else reply.homes
    if any(error.code == "UNAUTHENTICATED" for error in reply.errors or ()):
        raise NightwattError("Tibber refused the token.")
    if reply.errors and not homes:  # their text can name the account
        raise NightwattError("Tibber answered with an error.", code="unavailable")
    wanted = home_id or reading.area
    subscriptions = [home.subscription for home in homes if home.subscription and wanted in (None, home.id)]
    if not subscriptions:
        raise NightwattError(f"{reading.source} has no home with a subscription{' and that id' if wanted else ''}.")
    if len(subscriptions) > 1:
        raise NightwattError(f"{reading.source} has several homes; give one's id as home_id (for a file, as area).")
    rows = [*(subscriptions[0].today or ()), *(subscriptions[0].tomorrow or ())]
    unit = reading.stated_unit(["kWh"])._replace(currency=rows[0].currency if rows else None)
    return price_list((Quote(row.start, None, row.total) for row in rows), unit, reading)


async def _fetch(query: Query) -> PriceList:
    # Some accounts get nothing in quarter hours, though they do in hours.
    for resolution in ("QUARTER_HOURLY", "HOURLY"):
        info = f"priceInfo(resolution: {resolution}) {{ today {_ROWS} tomorrow {_ROWS} }}"
        reply = await query.ask(
            "https://api.tibber.com",
            "/v1-beta/gql",
            headers={"Authorization": f"Bearer {reveal(query.config.token)}"},
            body={"query": f"{{ viewer {{ homes {{ id currentSubscription {{ {info} }} }} }} }}"},
        )
        if "UNAUTHENTICATED" in reply.text:
            reply = reply._replace(status=200)
        if (found := parse(reply.json(), query.reading, reveal(query.config.home_id))).prices:
            break
    return found


FEED = Feed("Tibber", _fetch)
