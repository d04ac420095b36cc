"""Prices in the whole service, with a simulated charger and car."""

import json

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.broker import until
from tests.support.price_services import HOUR, local, series

HOME = """
[home]
timezone = "Europe/Berlin"
currency = "GBP"
[chargers.garage]
profile = "go-e"
topic = "go-eCharger/012345"
phases = 3
max_current_a = 16
[tariff]
"""
TODAY, TOMORROW = local("2027-01-13"), local("2027-01-14")
DAY_ONE = [0.30 + hour / 1000 for hour in range(23)] + [0.05]
DAY_TWO = [0.06, 0.07] + [0.40 + hour / 1000 for hour in range(22)]


def publish(home, prices):
    rows = [{"start": str(start), "end": str(end), "price": price} for start, end, price in prices]
    home.outside.publish("prices", json.dumps(rows))


async def test_scenario_09_charging_goes_on_through_a_bad_feed_and_a_restart_at_midnight(tmp_path):
    async with SimulatedHome(HOME + 'feed = "mqtt"\ntopic = "prices"', "2027-01-13T22:00", folder=tmp_path) as home:
        publish(home, series(TODAY, DAY_ONE + DAY_TWO))
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=33, by="07:00")
        await home.run_until("00:00")
        for prices in ([], series(TOMORROW, DAY_ONE)):
            publish(home, prices)
            await home.advance(minutes=3)
            assert home.status().charging
        await home.stop()
        await home.start()
        await home.run_until("01:50")
        assert home.status().charging
        assert not home.core.tariff.at(home.clock.now()).estimated


async def test_carbon_moves_the_charge_and_leaves_its_cost(service):
    grams = series(TOMORROW, [300, 300, 50, 300, 300, 300, 300])
    service.answer = {"data": [{"from": str(a), "to": str(b), "intensity": {"forecast": g}} for a, b, g in grams]}
    tariff = f'price = 0.3\n[tariff.carbon]\nprice_per_kg = 0.5\nurl = "{service.url}"'
    async with SimulatedHome(HOME + tariff, "2027-01-14T00:00") as home:
        flat = home.core.tariff.slots(TOMORROW, TOMORROW + 7 * HOUR)
        await until(lambda: home.service.prices.weigh(flat) != flat)
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=10, by="07:00")
        await home.run_until("01:30")
        assert not home.status().charging
        await home.run_until("02:30")
        assert home.status().charging
        await home.run_until("06:00")
        await home.unplug()
        await home.core.database.flush()
        (charge,) = (await home.call("history"))["charges"]
    assert charge["cost"] == pytest.approx(0.3 * charge["energy_kwh"], rel=0.01)


@pytest.mark.parametrize(("stated", "prices"), [("", []), ('currency = "NOK"', [0.9, 1.1])])
async def test_a_feed_in_another_currency_is_not_passed_off_as_the_default_one(service, stated, prices):
    today = [
        {"startsAt": str(start), "total": price, "currency": "NOK"} for start, _, price in series(TODAY, [0.9, 1.1])
    ]
    service.answer = {"data": {"viewer": {"homes": [{"currentSubscription": {"priceInfo": {"today": today}}}]}}}
    config = HOME.replace('currency = "GBP"', stated) + f'feed = "tibber"\ntoken = "t"\nurl = "{service.url}"'
    async with SimulatedHome(config, "2027-01-13T00:10") as home:
        tariff = home.core.tariff
        await until(lambda: tariff.published or 'set currency = "NOK" in [home]' in tariff.problem)
        assert [each.price for each in tariff.published] == prices
