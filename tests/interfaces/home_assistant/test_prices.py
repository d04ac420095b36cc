from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from daemon.domain.errors import NightwattError
from daemon.simulation.home import SimulatedHome
from tests.support.broker import until
from tests.support.homes import GARAGE, HOME, TUESDAY

TODAY = datetime.fromisoformat("2027-01-12T00:00+01:00")
TOMORROW = TODAY + timedelta(days=1)


def rates(day, start, end, price, scale=1, late_s=0):
    """Each hour costs 0.10 and a thousandth for each hour since today began."""
    edges = [day + timedelta(hours=hour) for hour in range(25)]
    return [
        {start: (first + timedelta(seconds=late_s)).isoformat(), price: round(price_at(first) * scale, 6)}
        | ({end: last.isoformat()} if end else {})
        for first, last in pairwise(edges)
    ]


def price_at(moment):
    return round(0.1 + (moment - TODAY) / timedelta(hours=1000), 6)


def both(*keys, **more):
    return rates(TODAY, *keys, **more) + rates(TOMORROW, *keys, **more)


def by_day(*keys, **more):
    return {"raw_today": rates(TODAY, *keys, **more), "raw_tomorrow": rates(TOMORROW, *keys, **more)}


ENTITIES = {
    "nordpool": [by_day("start", "end", "value", scale=100) | {"unit": "kWh", "price_in_cents": True}],
    "energi data service": [by_day("hour", None, "price") | {"unit": "kWh", "use_cent": False}],
    "octopus": [{"rates": rates(day, "start", "end", "value_inc_vat")} for day in (TODAY, TOMORROW)],
    "entso-e": [{"prices": both("time", None, "price", scale=1000), "unit_of_measurement": "EUR/MWh"}],
    "epex spot": [{"data": both("start_time", "end_time", "price_per_kwh")}],
    "amber": [{"forecasts": both("start_time", "end_time", "per_kwh", late_s=1)}],
}
ACTIONS = {
    "nordpool.get_prices_for_date": lambda data: {
        "DE": rates(datetime.fromisoformat(f"{data['date']}T00:00+01:00"), "start", "end", "price", scale=1000)
    },
    "tibber.get_prices": lambda data: {"prices": {"Home": both("start_time", None, "price") if data["end"] else []}},
}


def home_with(hass, source):
    return SimulatedHome(f'{HOME}[tariff]\nfeed = "home-assistant"\n{source}\n{GARAGE}{hass.settings}', TUESDAY)


async def has_both_days(home):
    evening, night = TODAY + timedelta(hours=19), TOMORROW + timedelta(hours=3)
    await until(lambda: not any(home.core.tariff.at(moment).estimated for moment in (evening, night)))
    assert [home.core.tariff.at(moment).price for moment in (evening, night)] == pytest.approx([0.119, 0.127])


@pytest.mark.parametrize("integration", ENTITIES)
async def test_prices_from_entities(hass, integration):
    for number, attributes in enumerate(ENTITIES[integration]):
        hass.set(f"sensor.prices_{number}", 0.1, **attributes)
    async with home_with(hass, f"entity = {list(hass.states)}") as home:
        await has_both_days(home)


@pytest.mark.parametrize("action", ACTIONS)
async def test_prices_from_an_action(hass, action):
    hass.answers[action] = ACTIONS[action]
    async with home_with(hass, f'action = "{action}"') as home:
        await has_both_days(home)


async def test_an_action_that_fails_is_reported_and_tried_again(hass):
    async with home_with(hass, 'action = "tibber.get_prices"') as home:
        await until(lambda: "gave no prices" in (home.core.tariff.problem or ""))
        assert "Private" not in home.core.tariff.problem
        hass.answers = ACTIONS
        await home.advance(minutes=2)
        await has_both_days(home)


async def test_a_missing_entity_is_reported_until_it_appears(hass):
    async with home_with(hass, 'entity = "sensor.prices"') as home:
        await until(lambda: "tariff.entity" in (home.core.tariff.problem or ""))
        hass.set("sensor.prices", 0.1, **ENTITIES["epex spot"][0])
        await has_both_days(home)
        assert home.core.tariff.problem is None


async def test_the_feed_needs_an_address():
    with pytest.raises(NightwattError, match="needs url and token"):
        await SimulatedHome(f'{HOME}[tariff]\nfeed = "home-assistant"\nentity = "sensor.prices"\n', TUESDAY).start()
