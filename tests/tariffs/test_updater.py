import json
from datetime import timedelta
from pathlib import Path

import pytest

from daemon.planning.model import CarRequest, Need, PlanRequest
from daemon.planning.planner import plan
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.home_assistant import action_requests
from daemon.tariffs.updater import PriceUpdater
from devices.simulated.broker import MemoryBroker
from tests.support.price_services import BERLIN, HOUR, PollClock, local, series, utc

TODAY, TOMORROW = local("2027-01-13"), local("2027-01-14")
MINUTE = timedelta(minutes=1)
DAY_ONE = [round(0.3 + hour / 1000, 3) for hour in range(23)] + [0.05]
DAY_TWO = [0.06, 0.07] + [round(0.2 + hour / 1000, 3) for hour in range(22)]
A, B, C = "2027-01-13T01:00:00+01:00", "2027-01-13T02:00:00+01:00", "2027-01-13T03:00:00+01:00"


class Home:
    def __init__(self, now, folder=Path(), **keys):
        config = TariffConfig.model_validate(keys)
        self.clock = PollClock(local(now), "carbon forecast" if config.carbon else "prices")
        self.tariff = build_tariff(config, BERLIN, folder)
        self.heard = []
        broker = MemoryBroker(self.clock)
        self._sender = broker.link()
        self.updater = PriceUpdater(
            config,
            self.tariff,
            clock=self.clock,
            link=broker.link(),
            zone=BERLIN,
            config_dir=folder,
            on_prices=self.heard.append,
            currency="EUR",
        )

    def send(self, payload):
        self._sender.publish("prices", payload)
        self.clock.advance(0)


def awattar(values):
    return {
        "data": [
            {
                "start_timestamp": start.timestamp() * 1000,
                "end_timestamp": end.timestamp() * 1000,
                "marketprice": 1000 * p,
            }
            for start, end, p in series(TODAY, values)
        ]
    }


def as_json(prices):
    return json.dumps([{"start": str(start), "end": str(end), "price": price} for start, end, price in prices])


async def test_a_feed_is_left_alone_until_prices_are_due_and_then_asked_until_they_come(service):
    service.answer = awattar(DAY_ONE)
    home = Home("2027-01-13T10:00", feed="awattar", area="DE", url=service.url)
    async with home.updater:
        assert 4 * HOUR <= await home.clock.polled() <= 4 * HOUR + 2 * MINUTE
        assert 15 * MINUTE <= await home.clock.next_poll() <= 17 * MINUTE
        assert home.tariff.problem is None
        while home.clock.now() < local("2027-01-13T17:00"):
            await home.clock.next_poll()
        assert "overdue" in home.tariff.problem
        assert home.tariff.at(TOMORROW).estimated
        service.answer = awattar(DAY_ONE + DAY_TWO)
        assert await home.clock.next_poll() >= 6 * HOUR
    assert home.tariff.problem is None
    assert home.heard == [series(TODAY, DAY_ONE), [], series(TOMORROW, DAY_TWO)]
    first, second = (int(request.query["start"]) / 1000 for request in service.requests[:2])
    assert (first, second) == ((TODAY - timedelta(days=14)).timestamp(), TODAY.timestamp())


async def test_an_outage_backs_off_and_is_logged_once_and_stored_prices_stand(service, caplog):
    service.fail_with(503)
    home = Home("2027-01-13T08:00", feed="awattar", area="DE", url=service.url)
    home.tariff.learn(series(TODAY, DAY_ONE))
    async with home.updater:
        pauses = [await home.clock.polled(), *[await home.clock.next_poll() for _ in range(5)]]
        assert [round(pause / MINUTE) for pause in pauses] == [2, 4, 8, 16, 30, 30]
        assert home.tariff.problem is None
        home.clock.advance((local("2027-01-13T17:01") - home.clock.now()).total_seconds())
        assert home.tariff.problem == "aWATTar is out of order (HTTP 503)."
    assert list(home.tariff.published) == series(TODAY, DAY_ONE)
    assert caplog.text.count("out of order") == 1


async def test_a_request_to_slow_down_is_obeyed(service):
    service.fail_with(429, Retry_After="3000")
    home = Home("2027-01-13T08:00", feed="energidataservice", area="DK1", url=service.url)
    async with home.updater:
        assert await home.clock.polled() == timedelta(seconds=3000)


async def test_a_bad_token_is_told_at_once(service):
    service.fail_with(401)
    home = Home("2027-01-13T08:00", feed="entsoe", area="DK1", token="t", url=service.url)
    home.tariff.learn(series(TODAY, DAY_ONE))
    async with home.updater:
        await home.clock.polled()
    assert "check the token" in home.tariff.problem


async def test_a_corrected_date_fetches_at_once(service):
    service.answer = awattar(DAY_ONE + DAY_TWO)
    home = Home("2027-01-13T08:00", feed="awattar", area="DE", url=service.url)
    async with home.updater:
        await home.clock.polled()
        home.clock.jump(timedelta(days=3))
        home.clock.advance(0)
        await home.clock.polled()
    assert len(service.requests) == 2


@pytest.mark.parametrize(
    "at_midnight",
    [
        "",
        "[]",
        "unavailable",
        as_json(series(TOMORROW, [None] * 24)),
        as_json(series(TOMORROW, [0] * 24)),
        as_json(series(TOMORROW, DAY_ONE)),
        as_json(series(TOMORROW, DAY_ONE + DAY_TWO)),
        as_json(series(TODAY, DAY_TWO)),
    ],
    ids=["nothing", "empty", "text", "nulls", "zeros", "yesterday as today", "both a day late", "today as yesterday"],
)
async def test_scenario_09_a_bad_feed_at_midnight_leaves_the_prices_and_the_plan(at_midnight):
    home = Home("2027-01-13T22:00", feed="mqtt", topic="prices")
    async with home.updater:
        home.send(as_json(series(TODAY, DAY_ONE + DAY_TWO)))
        home.clock.advance(2 * 3600 + 60)
        home.send(at_midnight)
    assert list(home.tariff.published) == series(TODAY, DAY_ONE + DAY_TWO)
    now, by = home.clock.now(), TOMORROW + 7 * HOUR
    car = CarRequest("car", 11, (Need(by, 11 * 119 / 60),), charging=True)
    runs = plan(PlanRequest(now, home.tariff.slots(now, by), [car])).cars[0].runs
    assert (runs[0].start, runs[-1].end) == (now, TOMORROW + 2 * HOUR)


async def test_a_true_correction_at_midnight_is_taken():
    home = Home("2027-01-14T00:01", feed="mqtt", topic="prices")
    corrected = series(TOMORROW, [round(price * 1.01, 5) for price in DAY_TWO])
    async with home.updater:
        home.send(as_json(series(TODAY, DAY_ONE + DAY_TWO)))
        home.send(as_json(corrected))
    assert home.heard[-1] == corrected


@pytest.mark.parametrize(
    ("payload", "cause"),
    [(b"\xff\xfe", "no rows"), (b"{" * (2 << 20), "limit of 1 MiB"), (as_json(series(TODAY, [25, 30])), "like cents")],
    ids=["binary", "huge", "cents"],
)
async def test_a_bad_message_is_the_problem_until_a_good_one_comes(payload, cause):
    home = Home("2027-01-13T00:10", feed="mqtt", topic="prices")
    async with home.updater:
        home.send(payload)
        assert cause in home.tariff.problem
        home.send(as_json(series(TODAY, DAY_ONE)))
        assert home.tariff.problem is None
        home.clock.advance(24 * 3600)
        assert "overdue" in home.tariff.problem


async def test_a_file_is_read_again_when_it_changes(tmp_path):
    home = Home("2027-01-13T01:00", tmp_path, feed="file", file="prices.csv")
    async with home.updater:
        await home.clock.polled()
        assert "Cannot read" in home.tariff.problem
        for price in (0.1, 0.25):
            (tmp_path / "prices.csv").write_text(f"start,end,price\n{A},{C},{price}")
            await home.clock.next_poll()
            assert (home.tariff.at(home.clock.now()).price, home.tariff.problem) == (price, None)


def pair(start_key, price_key, end_key=None, scale=1, starts=(A, B)):
    rows = zip(starts, (B, C), (0.125, -0.02), strict=True)
    return [{start_key: a, price_key: price * scale} | ({end_key: b} if end_key else {}) for a, b, price in rows]


INTEGRATIONS = {
    "Nord Pool": ("nordpool.get_prices_for_date", {"SE3": pair("start", "price", "end", 1000)}),
    "nordpool": (
        None,
        {
            "raw_today": pair("start", "value", "end", 100),
            "raw_tomorrow": [{"start": C, "end": "2027-01-13T04:00:00+01:00", "value": None}],
            "today": [12.5, -2],
            "unit": "kWh",
            "price_in_cents": True,
            "currency": "EUR",
            "unit_of_measurement": "c/kWh",
        },
    ),
    "Tibber": ("tibber.get_prices", {"prices": {"Home": pair("start_time", "price")}}),
    "Octopus Energy": (None, {"rates": pair("start", "value_inc_vat", "end"), "event_types": ["rates"]}),
    "ENTSO-e": (
        None,
        {
            **dict.fromkeys(("prices", "prices_today"), pair("time", "price", None, 1000, (A.replace("T", " "), B))),
            "prices_tomorrow": [],
            "unit_of_measurement": "€/MWh",
        },
    ),
    "Energi Data Service": (
        None,
        {
            "raw_today": pair("hour", "price", scale=100),
            "raw_tomorrow": None,
            "forecast": [{"hour": C, "price": 1}],
            "unit": "kWh",
            "use_cent": True,
        },
    ),
    "EPEX Spot": (None, {"data": pair("start_time", "price_per_kwh", "end_time"), "unit_of_measurement": "€/kWh"}),
    "Amber": (
        "amberelectric.get_forecasts",
        {
            "forecasts": [
                row | {"spot_per_kwh": 0.01}
                for row in pair("start_time", "per_kwh", "end_time", 1, [at.replace(":00+", ":01+") for at in (A, B)])
            ]
        },
    ),
}


@pytest.mark.parametrize("integration", INTEGRATIONS)
async def test_prices_from_home_assistant(integration):
    action, document = INTEGRATIONS[integration]
    source = {"action": action} if action else {"entity": "sensor.price"}
    home = Home("2027-01-13T01:00", feed="home-assistant", **source)
    async with home.updater:
        home.updater.offer_document(document)
        home.updater.offer_document({"restored": True, "friendly_name": "Price"})
    assert home.heard == [series(utc("2027-01-13T00:00"), [0.125, -0.02])]
    assert home.tariff.problem is None


async def test_an_entity_without_prices_is_named_as_the_problem():
    home = Home("2027-01-13T01:00", feed="home-assistant", entity="sensor.price")
    async with home.updater:
        home.updater.offer_document({"friendly_name": "Current price"})
    assert "Home Assistant has no list of starts and prices" in home.tariff.problem


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("nordpool.get_prices_for_date", [{"date": "2027-01-13"}, {"date": "2027-01-14"}]),
        ("tibber.get_prices", [{"start": "2027-01-13T00:00:00+01:00", "end": "2027-01-15T00:00:00+01:00"}]),
        ("amberelectric.get_forecasts", [{}]),
    ],
)
def test_an_action_is_asked_for_today_and_tomorrow(action, expected):
    config = TariffConfig(feed="home-assistant", action=action, action_data={"entry": "1"})
    assert action_requests(config, TODAY, BERLIN) == [{"entry": "1"} | data for data in expected]


@pytest.mark.parametrize(
    ("postcode", "path"),
    [
        (None, "/intensity/2027-01-13T00:00Z/fw48h"),
        ("bh1 2ab", "/regional/intensity/2027-01-13T00:00Z/fw48h/postcode/BH1"),
    ],
)
async def test_carbon_sways_the_plan_and_not_the_price(service, postcode, path):
    rows = [{"from": a, "to": b, "intensity": {"forecast": grams}} for a, b, grams in [(A, B, 300), (B, C, 100)]]
    service.answer = {"data": {"data": rows} if postcode else rows}
    home = Home("2027-01-13T01:00", price=0.3, carbon={"price_per_kg": 0.5, "postcode": postcode, "url": service.url})
    now = home.clock.now()
    async with home.updater:
        await home.clock.polled()
    assert [slot.price for slot in home.updater.weigh(home.tariff.slots(now, now + 5 * HOUR))] == [0.35, 0.25, 0.3]
    assert (home.tariff.at(now).price, home.heard, service.requests[0].path) == (0.3, [[]], path)


@pytest.mark.parametrize(("name", "start"), [("national", "2017-10-01T11:30"), ("regional_fw48h", "2020-05-19T20:00")])
async def test_real_carbon_replies_leave_the_mean_price_as_it_is(service, shared, name, start):
    service.answer = (shared / f"data/formats/carbon/{name}.json").read_text()
    home = Home("2027-01-13T01:00", price=0.3, carbon={"price_per_kg": 0.5, "url": service.url})
    async with home.updater:
        await home.clock.polled()
    slots = home.updater.weigh(home.tariff.slots(utc(start), utc(start) + 60 * HOUR))
    assert len({slot.price for slot in slots}) > 10
    assert sum(slot.price * ((slot.end - slot.start) / HOUR) for slot in slots) == pytest.approx(0.3 * 60)
