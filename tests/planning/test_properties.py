import random
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.planning.fallback import plain_plan
from daemon.planning.model import PlanRequest
from daemon.planning.planner import plan
from tests.support.planning import (
    EVENING,
    assert_within_limits,
    brimful_request,
    car,
    eventful_request,
    kwh_of,
    random_request,
    slots,
    solve_exactly,
)

# These once lost energy, overfilled a tapering car or stalled the solver.
HARD_SEEDS = (2950, 3810, 4981, 5025, 5970, 6245, 8393, 9185, 9886, 13218)


def short_kwh(result):
    return sum(planned.short_kwh for planned in result.cars)


def test_plans_are_close_to_the_exact_solve():
    gaps = []
    for seed in range(30):
        request = random_request(seed, seed % 10 + 1, hours=6)
        ours, exact = plan(request), solve_exactly(request)
        assert_within_limits(request, ours)
        assert short_kwh(ours) <= exact.short_kwh + 0.02, seed
        if short_kwh(ours) >= exact.short_kwh - 0.02:
            gaps.append(ours.cost / exact.cost - 1)
    assert len(gaps) >= 20
    assert fmean(gaps) <= 0.005
    assert max(gaps) <= 0.015


def test_needs_that_only_just_fit_are_all_met():
    for seed in range(45):
        request = brimful_request(seed, seed % 9 + 2)
        result = plan(request)
        assert_within_limits(request, result)
        assert short_kwh(result) == 0, seed


@pytest.mark.parametrize("seeds", [range(300), HARD_SEEDS], ids=["any", "hard"])
def test_every_mix_of_features_is_planned_within_the_limits(seeds):
    for seed in seeds:
        request = eventful_request(random.Random(seed))
        ours, plain = plan(request), plain_plan(request)
        assert_within_limits(request, ours)
        assert_within_limits(request, plain)
        if not any(asked.taper for asked in request.cars) and short_kwh(plain) == 0:
            assert short_kwh(ours) < 0.01, seed


@pytest.mark.parametrize("seed", [443, 4753, 13702, 21856])
def test_a_taper_causes_no_shortfall_that_slow_charging_avoids(seed):
    assert short_kwh(plan(eventful_request(random.Random(seed)))) == 0


@pytest.mark.parametrize("cars", [25, 100])
def test_a_large_fleet_is_served_in_full_near_the_bound(cars):
    request = random_request(1, cars, hours=12, grid_limit_kw=4.0 * cars)
    ours, bound = plan(request), solve_exactly(request, whole_numbers=False)
    assert_within_limits(request, ours)
    assert short_kwh(ours) == 0
    assert ours.cost <= 1.015 * bound.cost


def test_a_large_fleet_with_every_feature_stays_within_the_limits():
    for seed in range(8):
        request = eventful_request(random.Random(seed), cars=24)
        assert_within_limits(request, plan(request))


def test_a_large_fleet_on_too_small_a_supply_keeps_it_busy():
    fleet = [car(30, 4, name=str(number), min_kw=4.14) for number in range(45)]
    request = PlanRequest(EVENING, slots([0.2, 0.1, 0.3, 0.2]), fleet, grid_limit_kw=101)
    result = plan(request)
    assert_within_limits(request, result)
    assert sum(map(kwh_of, result.cars)) >= 0.95 * 404


@settings(derandomize=True, database=None, deadline=None)
@given(
    prices=st.lists(st.integers(-50, 90).map(lambda cents: cents / 100), min_size=1, max_size=24),
    kwh=st.floats(0.01, 80),
    min_kw=st.sampled_from([0, 4.14, 11]),
)
def test_one_car_with_free_starts_pays_for_the_cheapest_quarters(prices, kwh, min_kw):
    request = PlanRequest(EVENING, slots(prices, minutes=15), [car(kwh, 6, min_kw=min_kw)], margin_min=0)
    least = sum(price * min(2.75, max(0, kwh - 2.75 * rank)) for rank, price in enumerate(sorted(prices)))
    free, calm = plan(replace(request, start_cost=0)), plan(request)
    assert free.cost == pytest.approx(least, abs=1e-3)
    assert calm.cost <= least + 0.01 * abs(least) + 1e-3
    assert short_kwh(calm) == pytest.approx(max(0, kwh - 2.75 * len(prices)), abs=2e-3)
