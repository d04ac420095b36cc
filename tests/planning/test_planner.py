import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price, Slot
from daemon.planning import planner
from daemon.planning.model import CarRequest, Need, PeakFee, Plan, PlanRequest, PowerSpan, SharedLimit, Taper
from daemon.planning.planner import plan
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig
from tests.support.planning import EVENING, assert_within_limits, at, car, hours_on, kwh_of, slots, starts


def ask(prices, *cars, now=EVENING, margin_min=0, **fields):
    request = PlanRequest(now, prices, cars, margin_min=margin_min, **fields)
    result = plan(request)
    assert_within_limits(request, result)
    return result.cars[0] if len(cars) == 1 else result.cars


def test_scenario_04_a_distant_deadline_uses_the_whole_weekend():
    saturday_noon, sunday_noon = range(15, 24), range(39, 48)
    prices = [0.1 if hour in saturday_noon else 0.12 if hour in sunday_noon else 0.3 for hour in range(61)]
    planned = ask(slots(prices), car(40, 61, max_kw=2.3, min_kw=2.3))
    assert hours_on(planned) == [(15, 24), (39, 47.39)]
    assert planned.short_kwh == 0


def test_scenario_07_the_cheapest_slot_not_the_first_cheap_one():
    planned = ask(slots([0.14, 0.06, -0.03]), car(11, 3, max_price=0.15))
    assert hours_on(planned) == [(2, 3)]
    assert planned.cost == pytest.approx(-0.33)


def test_scenario_08_a_cheap_midday_is_used_before_tomorrow_is_published():
    today = slots([0.25, 0.02, 0.02] + [0.25] * 12)
    planned = ask(today + slots([0.2] * 7, first_hour=15, estimated=True), car(22, 22))
    assert hours_on(planned) == [(1, 3)]
    assert planned.provisional
    assert not ask(today, car(22, 15)).provisional


@pytest.mark.parametrize(("today", "first_hour"), [(0.19, 2), (0.15, 0)])
def test_only_a_clear_bargain_beats_waiting_for_tomorrows_prices(today, first_hour):
    planned = ask(slots([today]) + slots([0.3, 0.2], first_hour=1, estimated=True), car(11, 3))
    assert hours_on(planned) == [(first_hour, first_hour + 1)]
    assert planned.cost == pytest.approx(11 * (0.2 if first_hour else today))


def test_scenario_10_timed_fees_decide_the_cheapest_hour():
    fees = [{"hours": "06:00-22:00", "price": 0.14}, {"hours": "22:00-06:00", "price": 0.02}]
    tariff = build_tariff(TariffConfig(feed="mqtt", topic="prices", fees=fees), ZoneInfo("UTC"), Path())
    tariff.learn(Price(at(hour), at(hour + 1), {0: 0.05, 8: 0.09}.get(hour, 0.3)) for hour in range(13))
    planned = ask(tariff.slots(at(0), at(13)), car(11, 13))
    assert hours_on(planned) == [(8, 9)]
    assert planned.cost == pytest.approx(1.21)


def test_scenario_11_a_cap_below_every_price_gives_an_empty_plan():
    planned = ask(slots([0.22, 0.3, 0.25]), car(18, 3, max_price=0.15))
    assert (planned.runs, planned.short_kwh) == ((), 18)


def test_scenario_20_replanning_carries_on_through_a_tie():
    prices, need_kwh = slots([0.3] * 12, minutes=15), 11 * 95 / 60
    for minutes in range(0, 95, 7):
        charging = car(need_kwh - 11 * minutes / 60, 3, min_kw=4.14, charging=True)
        planned = ask(prices, charging, now=at(minutes / 60), start_cost=0)
        assert hours_on(planned) == [(round(minutes / 60, 2), 1.58)]


def test_scenario_21_a_taper_extends_the_same_run():
    planned = ask(slots([0.3] * 12, minutes=15), car(3, 3, min_kw=4.14, charging=True, taper=Taper(0, 6)))
    assert hours_on(planned) == [(0, 0.5)]
    assert kwh_of(planned) == pytest.approx(3)


@pytest.mark.parametrize("min_kw", [0, 4.14, 11])
def test_scenario_25_two_cars_share_one_supply(min_kw):
    prices = slots([0.3] * 9 + [0.15] * 2 + [0.1] * 2)
    cars = ask(prices, *(car(22, 13, name=name, min_kw=min_kw) for name in "ab"), grid_limit_kw=11)
    assert sorted(span for planned in cars for span in hours_on(planned)) == [(9, 11), (11, 13)]
    assert sum(planned.cost for planned in cars) == pytest.approx(5.5)


def test_scenario_26_lost_time_is_made_up_even_in_the_margin():
    planned = ask(slots([0.1] * 3 + [0.3] * 2), car(22, 5), now=at(3), margin_min=30)
    assert hours_on(planned) == [(3, 5)]
    assert planned.short_kwh == 0


def test_scenario_29_the_night_leaves_room_for_the_sun():
    prices = slots([0.35] * 6 + [0.2] * 6 + [0.35] * 11, export_price=0.08)
    sun = [PowerSpan(at(15), at(18), 4.5)]
    planned = ask(prices, car(20, 23, min_kw=1.4), solar_kw=sun, house_kw=0.5)
    assert sum(run.kwh for run in planned.runs if run.price == 0.2) == pytest.approx(8)
    assert sum(run.kwh for run in planned.runs if run.solar_kw == run.kw) == pytest.approx(12)
    clouded = ask(prices, car(12, 23, min_kw=1.4), now=at(18), house_kw=0.5)
    assert clouded.short_kwh == 0


def test_sun_just_before_the_deadline_is_bought_if_it_fails():
    planned = ask(slots([0.3] * 4), car(8, 4), solar_kw=[PowerSpan(at(3), at(4), 8)])
    assert hours_on(planned) == [(3, 4)]
    assert [run.solar_kw for run in planned.runs] == [0]


def test_slots_of_mixed_length_are_used_in_part():
    prices = [Slot(at(0), at(1), 0.1), Slot(at(1), at(1.25), 0.4), Slot(at(1.25), at(5), 0.2)]
    planned = ask(prices, car(11, 4), now=at(0.5), start_cost=0)
    assert hours_on(planned) == [(0.5, 1), (1.25, 1.75)]
    assert planned.cost == pytest.approx(1.65)


def test_a_negative_price_buys_no_more_than_is_asked():
    assert kwh_of(ask(slots([-0.1] * 5), car(7, 5))) == pytest.approx(7, abs=1e-4)


def test_nothing_is_planned_where_there_is_no_price():
    planned = ask(slots([0.2]) + slots([0.3], first_hour=2), car(30, 4))
    assert hours_on(planned) == [(0, 1), (2, 3)]
    assert planned.short_kwh == pytest.approx(8)


def test_a_deadline_that_has_passed_is_short_by_everything():
    assert ask(slots([0.2] * 3), car(5, 1), now=at(2)).short_kwh == 5


def test_an_earlier_need_counts_towards_a_later_one():
    both = CarRequest("car", 11, (Need(at(2), 11), Need(at(5), 22)))
    assert hours_on(ask(slots([0.4, 0.3, 0.35, 0.1, 0.15]), both)) == [(1, 2), (3, 4)]


def test_the_margin_is_kept_free():
    assert hours_on(ask(slots([0.3, 0.2, 0.1]), car(11, 3), margin_min=30)) == [(1.5, 2.5)]


def test_what_must_run_into_the_margin_ends_as_early_as_it_can():
    assert hours_on(ask(slots([0.3, 0.3, 0.2, 0.1], minutes=15), car(8.25, 1), margin_min=30)) == [(0, 0.75)]


def test_a_tiny_saving_is_not_worth_a_start():
    prices = slots([0.100, 0.101] * 8, minutes=15)
    assert starts(ask(prices, car(11, 4, min_kw=11))) == 1
    assert starts(ask(prices, car(11, 4, min_kw=11), start_cost=0)) == 4


def test_off_peak_only_outranks_the_deadline():
    planned = ask(slots([0.3]) + slots([0.1], first_hour=1, off_peak=True), car(20, 2, off_peak_only=True))
    assert hours_on(planned) == [(1, 2)]
    assert planned.short_kwh == pytest.approx(9)


def test_a_warm_block_ends_at_the_deadline():
    assert hours_on(ask(slots([0.1, 0.3, 0.3, 0.4]), car(16.5, 4, warm_min=30))) == [(0, 1), (3.5, 4)]


def test_a_taper_gets_its_extra_time():
    planned = ask(slots([0.3, 0.1, 0.1, 0.3]), car(16.5, 4, taper=Taper(11, 5.5)))
    assert hours_on(planned) == [(1, 3)]
    assert planned.short_kwh == 0


def test_the_house_has_its_part_of_the_limit_first():
    house = [PowerSpan(at(0), at(1), 8), PowerSpan(at(1), at(2), 4)]
    planned = ask(slots([0.1, 0.2, 0.3]), car(10, 3, min_kw=4.14), grid_limit_kw=11, house_kw=house)
    assert [(run.start, run.kw) for run in planned.runs] == [(at(1), 7), (at(2), 11)]


def test_a_car_is_turned_down_so_that_another_reaches_its_minimum():
    cars = ask(slots([0.1, 0.1, 0.5]), *(car(13, 3, name=n, min_kw=4.14) for n in "ab"), grid_limit_kw=13)
    assert sum(planned.cost for planned in cars) == pytest.approx(2.6, abs=1e-3)


def test_plugs_that_do_not_fit_together_take_turns():
    plugs = [car(3.7, 2, name=name, min_kw=3.7, max_kw=3.7) for name in "ab"]
    assert sorted(hours_on(planned) for planned in ask(slots([0.1, 0.3]), *plugs, grid_limit_kw=7)) == [
        [(0, 1)],
        [(1, 2)],
    ]


def test_a_circuit_limits_only_its_own_cars():
    cars = [car(11, 2, name=name) for name in "abc"]
    planned = ask(slots([0.1, 0.3]), *cars, shared_limits=[SharedLimit(11, {"a": 1, "b": 1})])
    assert planned[0].cost + planned[1].cost == pytest.approx(4.4)
    assert hours_on(planned[2]) == [(0, 1)]


def test_the_lower_priority_goes_short():
    cars = ask(slots([0.2] * 3), car(22, 3, name="a"), car(22, 3, name="b", priority=1), grid_limit_kw=11)
    assert [planned.short_kwh for planned in cars] == pytest.approx([11, 0], abs=0.01)


def test_equals_go_short_by_the_same_share():
    cars = ask(slots([0.2] * 3), car(33, 3, name="a"), car(11, 3, name="b"), grid_limit_kw=11)
    assert [planned.short_kwh for planned in cars] == pytest.approx([8.25, 2.75], abs=0.05)


@pytest.mark.parametrize(("fee", "peak_kw"), [(5, 4), (0.01, 11)])
def test_a_peak_fee_spreads_the_load_where_that_pays(fee, peak_kw):
    planned = ask(slots([0.1] * 2 + [0.2] * 6), car(22, 8, min_kw=1.4), peak_fee=PeakFee(fee, paid_kw=4))
    assert max(run.kw for run in planned.runs) == pytest.approx(peak_kw, abs=0.01)
    assert planned.short_kwh == 0


def test_a_peak_fee_never_causes_a_shortfall():
    assert ask(slots([0.2] * 2), car(20, 2, min_kw=4.14), peak_fee=PeakFee(1000, paid_kw=2)).short_kwh == 0


def test_a_plan_that_fails_the_independent_check_is_not_handed_out(monkeypatch):
    def assemble_too_strong(*arguments):
        (planned,) = assemble(*arguments).cars
        return Plan((replace(planned, runs=tuple(replace(run, kw=22) for run in planned.runs)),))

    assemble = planner.assemble
    monkeypatch.setattr(planner, "assemble", assemble_too_strong)
    with pytest.raises(NightwattError, match="is given 22 kW") as failure:
        ask(slots([0.2] * 2), car(11, 2))
    assert failure.value.code == "planner_failed"


def test_one_car_loads_no_solver():
    code = """
import sys
from datetime import UTC, datetime, timedelta
from daemon.domain.prices import Price, Slot
from daemon.planning.model import CarRequest, Need, PlanRequest
from daemon.planning.planner import plan
now = datetime.now(UTC)
by = now + timedelta(hours=9)
result = plan(PlanRequest(now, [Slot(now, by, 0.2)], [CarRequest("car", 11, (Need(by, 10),))], grid_limit_kw=7))
print(round(result.cost, 3), "highspy" in sys.modules, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["2.0", "False", "False"]
