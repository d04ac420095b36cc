import pytest

from daemon.planning.fallback import plain_plan
from daemon.planning.model import PlanRequest
from tests.support.planning import EVENING, assert_within_limits, car, hours_on, slots

PRICES = slots([0.3] * 3) + slots([0.1] * 4, first_hour=3, off_peak=True) + slots([0.3] * 2, first_hour=7)


def test_off_peak_comes_first():
    assert hours_on(plain_plan(PlanRequest(EVENING, PRICES, [car(22, 9)])).cars[0]) == [(3, 5)]


def test_peak_makes_up_what_off_peak_cannot_give():
    assert hours_on(plain_plan(PlanRequest(EVENING, PRICES, [car(55, 9)])).cars[0]) == [(0, 1), (3, 7)]


def test_cars_take_turns_on_one_supply():
    request = PlanRequest(EVENING, PRICES, [car(22, 9, name=name, min_kw=4.14) for name in "ab"], grid_limit_kw=11)
    result = plain_plan(request)
    assert_within_limits(request, result)
    assert result.cost == pytest.approx(4.4)
