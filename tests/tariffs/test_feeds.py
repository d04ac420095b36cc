import json
from pathlib import Path

import pytest
from aiohttp import web

from daemon.domain.errors import NightwattError
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.fetch import fetch_prices
from tests.support.price_services import BERLIN, series, utc

START, END = utc("2027-01-12T23:00"), utc("2027-01-14T23:00")
A, B, C = "2027-01-13T00:00:00Z", "2027-01-13T01:00:00Z", "2027-01-13T02:00:00Z"
A_S = 1799798400
TWO_HOURS = series(utc("2027-01-13T00:00"), [0.125, -0.02])
SECRET = "s3cret-t0ken"
FEEDS = {
    "octopus": {"product": "AGILE-24-10-01", "area": "c"},
    "awattar": {"area": "AT"},
    "nordpool": {"area": "se3"},
    "entsoe": {"area": "DE-LU", "token": SECRET},
    "energidataservice": {"area": "DK1"},
    "energy-charts": {"area": "DE-LU"},
    "tibber": {"token": SECRET},
    "comed": {},
    "url": {"token": SECRET},
}
NO_DATA = (
    "<Acknowledgement_MarketDocument><Reason><code>999</code><text>No matching data found for it</text></Reason>"
    "</Acknowledgement_MarketDocument>"
)


async def fetch(service, feed, currency=None, **keys):
    config = TariffConfig.model_validate({"feed": feed, "url": service.url} | FEEDS[feed] | keys)
    return await fetch_prices(config, START, END, zone=BERLIN, config_dir=Path(), currency=currency)


def tibber_home(name, today):
    return {"id": name, "currentSubscription": {"priceInfo": {"today": today, "tomorrow": []}}}


def tibber_reply(*homes):
    return {"data": {"viewer": {"homes": homes}}}


def entsoe_series(points, *, sequence=1, resolution="PT60M", curve="A03"):
    listed = "".join(f"<Point><position>{n}</position><price.amount>{p}</price.amount></Point>" for n, p in points)
    tag = "classificationSequence_AttributeInstanceComponent.position"
    return (
        "<TimeSeries><in_Domain.mRID>10Y1001A1001A82H</in_Domain.mRID><currency_Unit.name>EUR</currency_Unit.name>"
        f"<price_Measure_Unit.name>MWH</price_Measure_Unit.name><{tag}>{sequence}</{tag}><curveType>{curve}</curveType>"
        f"<Period><timeInterval><start>2027-01-13T00:00Z</start><end>2027-01-13T02:00Z</end></timeInterval>"
        f"<resolution>{resolution}</resolution>{listed}</Period></TimeSeries>"
    )


def entsoe_reply(*each):
    return f'<Publication_MarketDocument xmlns="urn:x:7:3">{"".join(each)}</Publication_MarketDocument>'


async def test_octopus_follows_pages_on_its_own_host_and_takes_direct_debit(service):
    def rate(start, end, pence, method="DIRECT_DEBIT"):
        return {"valid_from": start, "valid_to": end, "value_inc_vat": pence, "payment_method": method}

    first = {"next": f"{service.url}/elsewhere?page=2", "results": [rate(B, C, 9, "NON_DIRECT_DEBIT"), rate(B, C, -2)]}
    service.answer = lambda request: {"next": None, "results": [rate(A, B, 12.5)]} if "page" in request.query else first
    assert await fetch(service, "octopus", "GBP") == TWO_HOURS
    path = "/v1/products/AGILE-24-10-01/electricity-tariffs/E-1R-AGILE-24-10-01-C/standard-unit-rates/"
    assert [(each.path, each.query["period_from"]) for each in service.requests] == [(path, "2027-01-12T23:00:00Z")] * 2


async def test_octopus_with_endless_pages_is_given_up(service):
    service.answer = {"next": f"{service.url}/?page=2", "results": []}
    with pytest.raises(NightwattError, match="limit of 50 pages"):
        await fetch(service, "octopus")


async def test_an_open_ended_octopus_rate_covers_the_range(service):
    service.answer = {"results": [{"valid_from": "2020-11-01T00:00:00Z", "valid_to": None, "value_inc_vat": 21}]}
    assert await fetch(service, "octopus") == [(utc("2020-11-01"), END, 0.21)]


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/marketdata"])
async def test_awattar_is_sent_both_ends_in_milliseconds(service, suffix):
    rows = [(A_S * 1000, 125), ((A_S + 3600) * 1000, -20)]
    service.answer = {
        "data": [{"start_timestamp": at, "end_timestamp": at + 3_600_000, "marketprice": p} for at, p in rows]
    }
    assert await fetch(service, "awattar", url=service.url + suffix) == TWO_HOURS
    assert service.requests[0].path_qs == "/v1/marketdata?start=1799794800000&end=1799967600000"


async def test_nordpool_asks_day_by_day_in_the_home_currency(service):
    entries = [
        {"deliveryStart": start, "deliveryEnd": end, "entryPerArea": {"SE4": 1, "SE3": price}}
        for start, end, price in [(A, B, 125), (B, C, -20)]
    ]
    day = {"currency": "SEK", "multiAreaEntries": entries}
    service.answer = lambda request: day if request.query["date"] == "2027-01-13" else web.Response(status=204)
    assert await fetch(service, "nordpool", "SEK") == TWO_HOURS
    assert [dict(each.query) for each in service.requests] == [
        {"market": "DayAhead", "deliveryArea": "SE3", "currency": "SEK", "date": f"2027-01-{day}"} for day in (13, 14)
    ]


async def test_entsoe_takes_the_first_auction_and_keeps_the_token_out_of_the_address(service):
    ours = entsoe_series([(1, 125), (2, -20)])
    service.answer = entsoe_reply(entsoe_series([(1, 1)], sequence=2, resolution="PT15M"), ours, ours)
    assert await fetch(service, "entsoe") == TWO_HOURS
    (request,) = service.requests
    assert request.headers["SECURITY_TOKEN"] == SECRET
    assert SECRET not in str(request.url)
    assert (request.query["in_Domain"], request.query["periodStart"]) == ("10Y1001A1001A82H", "202701122300")


@pytest.mark.parametrize(("curve", "expected"), [("A03", [0.1, 0.1, 0.2, 0.2]), ("A01", [0.1, 0.2])])
async def test_entsoe_points_that_are_left_out(service, curve, expected):
    service.answer = entsoe_reply(entsoe_series([(1, 100), (3, 200)], resolution="PT30M", curve=curve))
    assert [price.price for price in await fetch(service, "entsoe")] == expected


async def test_entsoe_asks_on_after_a_full_page(service):
    full, rest = entsoe_reply(entsoe_series([(1, 1)], sequence=2) * 100), entsoe_reply(entsoe_series([(1, 5)]))
    service.answer = lambda request: rest if request.query.get("offset") == "100" else full
    assert [price.price for price in await fetch(service, "entsoe")] == [0.005, 0.005]


async def test_entsoe_tells_an_error_from_no_data(service):
    service.fail_with(400, NO_DATA.replace("No matching data found", "The range is too long"))
    with pytest.raises(NightwattError, match="range is too long"):
        await fetch(service, "entsoe")


@pytest.mark.parametrize(("currency", "first"), [("EUR", 0.125), ("DKK", 0.9325)])
async def test_energi_data_service_is_asked_and_read_in_utc(service, currency, first):
    service.answer = {
        "records": [
            {"TimeUTC": at[:-1], "PriceArea": "DK1", "DayAheadPriceEUR": price, "DayAheadPriceDKK": price * 7.46}
            for at, price in [(B, -20), (A, 125)]
        ]
    }
    assert (await fetch(service, "energidataservice", currency))[0] == TWO_HOURS[0]._replace(price=first)
    query = service.requests[0].query
    assert (query["start"], query["timezone"], query["limit"]) == ("2027-01-12T23:00", "UTC", "0")
    assert json.loads(query["filter"]) == {"PriceArea": ["DK1"]}


async def test_energy_charts_skips_nulls_and_needs_a_rate_for_another_currency(service):
    service.answer = {"unix_seconds": [A_S, A_S + 3600, A_S + 7200], "price": [125, -20, None], "unit": "EUR / MWh"}
    assert await fetch(service, "energy-charts", "EUR") == TWO_HOURS
    assert service.requests[0].path_qs == "/price?bzn=DE-LU&start=2027-01-13&end=2027-01-14"
    with pytest.raises(NightwattError, match="in EUR, but the home's currency is NOK"):
        await fetch(service, "energy-charts", "NOK")
    assert (await fetch(service, "energy-charts", "NOK", exchange_rate=12))[0].price == 1.5


async def test_tibber_falls_back_to_hours_and_chooses_the_home(service):
    rows = [{"startsAt": f"2027-01-13T0{hour}:00:00.000+01:00", "total": p} for hour, p in [(1, 0.125), (2, -0.02)]]
    service.answer = lambda request: tibber_reply(
        tibber_home("cabin", []), tibber_home("house", [] if "QUARTER_HOURLY" in service.last_body else rows)
    )
    assert await fetch(service, "tibber", home_id="house") == TWO_HOURS
    assert (service.requests[0].method, service.requests[0].headers["Authorization"]) == ("POST", f"Bearer {SECRET}")
    with pytest.raises(NightwattError, match="several homes"):
        await fetch(service, "tibber")


@pytest.mark.parametrize("status", [200, 400])
async def test_tibber_with_a_bad_token(service, status):
    service.fail_with(status, json.dumps({"errors": [{"extensions": {"code": "UNAUTHENTICATED"}}], "data": None}))
    with pytest.raises(NightwattError, match="refused the token"):
        await fetch(service, "tibber")


async def test_comed_bills_the_mean_of_a_past_hour_and_forecasts_the_rest(service):
    steps = [{"millisUTC": str((A_S + 300 * n) * 1000), "price": str(12 + n % 2)} for n in range(12, 0, -1)]
    forecast = "[[Date.UTC(2027,0,12,19,0,0), 3.0], [Date.UTC(2027,0,12,20,0,0), -2.0]]"
    replies = {None: steps, "20270112": forecast}
    service.answer = lambda request: replies.get(request.query.get("date"), "[]")
    assert await fetch(service, "comed", "USD") == TWO_HOURS


async def test_any_json_address_with_its_keys_named(service):
    service.answer = {"x": {"other": [{"t": A, "c": 1}], "ours": [{"t": A, "c": 12.5}, {"t": B, "c": -2}]}}
    keys = {"list_path": "x.ours", "start_key": "t", "price_key": "c", "unit": "ct/kWh"}
    assert await fetch(service, "url", url=f"{service.url}/p?zone=1", **keys) == TWO_HOURS
    assert service.requests[0].path_qs == "/p?zone=1"


@pytest.mark.parametrize(
    ("feed", "status", "reply"),
    [
        ("octopus", 200, {"count": 0, "next": None, "results": []}),
        ("awattar", 200, {"data": []}),
        ("nordpool", 204, ""),
        ("entsoe", 200, NO_DATA),
        ("energidataservice", 200, {"total": 0, "records": []}),
        ("energy-charts", 404, "no content available"),
        ("tibber", 200, tibber_reply(tibber_home("house", []))),
        ("comed", 200, []),
        ("url", 200, ""),
    ],
)
async def test_nothing_published_yet_is_no_error(service, feed, status, reply):
    service.fail_with(status, reply if isinstance(reply, str) else json.dumps(reply))
    assert await fetch(service, feed) == []


@pytest.mark.parametrize("feed", FEEDS)
async def test_failures_name_their_cause_and_no_secret(service, feed):
    causes = {429: "fewer requests", 503: "out of order", 401: "refused access", 200: "not"}
    for status, cause in causes.items():
        service.fail_with(status, f"<html>{SECRET}")
        with pytest.raises(NightwattError, match=cause) as caught:
            await fetch(service, feed, url=f"{service.url}/{SECRET}")
        assert SECRET not in caught.value.message


async def test_a_token_does_not_follow_a_redirect(service):
    service.fail_with(302, Location=f"{service.url}/elsewhere")
    with pytest.raises(NightwattError, match="HTTP 302"):
        await fetch(service, "entsoe")
    assert len(service.requests) == 1


async def test_a_reply_over_the_limit_is_refused(service):
    service.answer = " " * (9 << 20)
    with pytest.raises(NightwattError, match="limit of 8 MiB"):
        await fetch(service, "url")


async def test_a_dropped_connection(service):
    service.answer = lambda request: request.transport.abort()
    with pytest.raises(NightwattError, match="aWATTar cannot be reached"):
        await fetch(service, "awattar")
