from dataclasses import replace

import pytest

from daemon.planning.model import CarPlan, Plan, PlanRequest, Run
from daemon.planning.verify import faults
from tests.support.planning import EVENING, at, car, slots

REQUEST = PlanRequest(
    EVENING, slots([0.1, 0.1, 0.5]), [car(8, 4, min_kw=4, max_price=0.3)], grid_limit_kw=9, house_kw=1
)
GOOD = Run(at(0), at(1), 8, 0.1)


def found(*runs):
    return list(faults(REQUEST, Plan((CarPlan("car", runs),))))


def test_a_good_plan_has_no_fault():
    assert found(GOOD) == []


@pytest.mark.parametrize(
    ("runs", "fault"),
    [
        ([replace(GOOD, kw=9, end=at(8 / 9))], "the limit of 9 kW is passed"),
        ([replace(GOOD, kw=3)], "is given 3 kW"),
        ([replace(GOOD, start=at(-0.5), end=at(0.5))], "too early"),
        ([replace(GOOD, kw=4)] * 2, "twice at once"),
        ([replace(GOOD, start=at(2), end=at(3))], "when it may not"),
        ([replace(GOOD, start=at(3), end=at(4))], "when it may not"),
        ([replace(GOOD, end=at(2))], "more than it has room for"),
        ([replace(GOOD, end=at(0.5))], "shorter than the plan says"),
    ],
)
def test_each_kind_of_fault_is_found(runs, fault):
    assert any(fault in each for each in found(*runs))
