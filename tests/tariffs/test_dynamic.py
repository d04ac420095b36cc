from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.domain.prices import Price
from daemon.planning.model import CarRequest, Need, PlanRequest
from daemon.planning.planner import plan
from tests.support.price_services import HOUR, local, series, tariff_from

FEED = 'feed = "mqtt"\ntopic = "prices"\n'
MIDNIGHT = local("2027-01-05")
QUARTER = HOUR / 4


def test_scenario_10_timed_grid_fees_decide_the_cheapest_hour():
    fees = '[[fees]]\nhours = "06:00-22:00"\nprice = 0.14\n[[fees]]\nhours = "22:00-06:00"\nprice = 0.02'
    tariff = tariff_from(FEED + fees)
    now, by = local("2027-01-05T18:00"), local("2027-01-06T07:00")
    tariff.learn(series(now, [0.05, *[0.2] * 7, 0.09, *[0.2] * 4]))
    request = PlanRequest(now, tariff.slots(now, by), [CarRequest("car", 11, (Need(by, 11),))])
    (run,) = plan(request).cars[0].runs
    assert (run.start, run.price, tariff.at(now).price) == (local("2027-01-06T02:00"), 0.11, 0.19)


def test_tax_surcharge_and_export_price():
    tariff = tariff_from(FEED + "surcharge = 0.15\ntax_percent = 20\nexport_price = -0.01\nexport_spot_percent = 100")
    tariff.learn(series(MIDNIGHT, [-0.05]))
    assert (tariff.at(MIDNIGHT).price, tariff.at(MIDNIGHT).export_price) == (0.12, -0.06)


def test_the_cheapest_third_of_the_local_day_is_off_peak():
    tariff = tariff_from(FEED)
    tariff.learn(series(MIDNIGHT, [abs(hour - 12.2) / 100 for hour in range(24)]))
    assert tariff.off_peak_window(MIDNIGHT) == (local("2027-01-05T09:00"), local("2027-01-05T17:00"))


def test_without_prices_nights_are_cheapest_and_it_says_so():
    tariff = tariff_from(FEED)
    slots = tariff.slots(MIDNIGHT, MIDNIGHT + 24 * HOUR)
    assert all(slot.estimated for slot in slots)
    assert min(slots, key=lambda slot: slot.price).start == local("2027-01-05T03:00")
    assert "No prices are known" in tariff.problem


def test_unpublished_prices_are_estimated_from_history_and_marked():
    tariff, day = tariff_from(FEED), [0.2] * 10 + [0.02] * 2 + [0.3] * 12
    tariff.learn(series(MIDNIGHT - timedelta(days=14), day * 14))
    last_known, *ahead = tariff.slots(MIDNIGHT - HOUR, MIDNIGHT + 24 * HOUR)
    assert [slot.price for slot in ahead] == pytest.approx(day)
    assert all(slot.estimated for slot in ahead)
    assert not last_known.estimated


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 95), st.integers(1, 12), st.integers(-50, 90)), max_size=12))
def test_the_latest_price_for_each_time_holds_whatever_the_slot_lengths(offers):
    tariff, expected = tariff_from(FEED), {}
    for first, quarters, cents in offers:
        tariff.learn([Price(MIDNIGHT + QUARTER * first, MIDNIGHT + QUARTER * (first + quarters), cents / 100)])
        expected |= dict.fromkeys(range(first, first + quarters), cents / 100)
    assert all(a.start < a.end == b.start for a, b in pairwise(tariff.slots(MIDNIGHT, MIDNIGHT + 30 * HOUR)))
    slots = {quarter: tariff.at(MIDNIGHT + QUARTER * quarter) for quarter in range(120)}
    assert {quarter: slot.price for quarter, slot in slots.items() if not slot.estimated} == expected
