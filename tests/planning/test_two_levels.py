import pytest

from daemon.planning.model import PlanRequest, Spare, Stay
from daemon.planning.planner import plan
from tests.support.planning import EVENING, at, car, kwh_of, slots

NIGHT, NOON = range(6, 13), range(17, 21)  # hours after 18:00


def day(*, night, noon=0.3):
    return [night if hour in NIGHT else noon if hour in NOON else 0.3 for hour in range(24)]


def bought_kwh(tonight, later_days, stays=()):
    """At 40 % of 60 kWh, with 50 % needed by 07:00 and room up to 80 %."""
    spare = Spare(room_kwh=24, band_kwh=18, until=at(13), stays=stays)
    prices = slots(tonight + later_days * 9)
    return kwh_of(plan(PlanRequest(EVENING, prices, [car(6, 13, spare=spare)])).cars[0])


def daily(first_hour, last_hour):
    return [Stay(at(first_hour - 24 * ago), at(last_hour - 24 * ago), 8) for ago in range(28, 0, -1)]


def varied(prices):
    return [price + hour / 10_000 for hour, price in enumerate(prices)]


@pytest.mark.parametrize(("tonight", "kwh"), [(0.2, 6), (0.02, 24)])
def test_the_higher_level_is_filled_only_on_a_cheap_night(tonight, kwh):
    assert bought_kwh(varied(day(night=tonight)), varied(day(night=0.1))) == pytest.approx(kwh, abs=0.01)


def test_cheap_noons_count_only_for_a_driver_who_is_home_then():
    tonight, later = varied(day(night=0.15, noon=0.02)), varied(day(night=0.2, noon=0.02))
    assert bought_kwh(tonight, later, daily(0, 13)) == pytest.approx(24, abs=0.01)
    assert bought_kwh(tonight, later, daily(-8, -2)) == pytest.approx(6, abs=0.01)


def test_a_driver_who_comes_only_at_peak_fills_up_on_an_ordinary_night():
    prices = varied(day(night=0.2, noon=0.02))
    assert bought_kwh(prices, prices, daily(0, 3)) > 15


def test_a_tariff_of_windows_fills_up_off_peak():
    assert bought_kwh(day(night=0.1), day(night=0.1)) == pytest.approx(24, abs=0.01)


def test_a_flat_tariff_buys_the_need_alone():
    assert bought_kwh([0.3] * 24, [0.3] * 24) == pytest.approx(6, abs=0.01)
