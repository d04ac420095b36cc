import pytest

from daemon.domain.errors import NightwattError
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, CARPORT, GARAGE, HOME, NIGHT, TUESDAY, energy_between, told


@pytest.fixture
async def home():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY) as home:
        await home.plug_in(20)
        yield home


async def test_start_if_off_peak_at_peak_stores_nothing_and_names_the_window(home):
    outcome = await home.call("start", only_if_off_peak=True)
    assert not outcome["changed"]
    assert "Tuesday 21:00" in outcome["message"]
    assert home.status().order is None
    assert home.charger.power_kw == 0


async def test_start_if_off_peak_ends_with_the_window(home):
    await home.call("set_mode", mode="off")
    await home.run_until("06:00")
    outcome = await home.call("start", only_if_off_peak=True)
    assert outcome["until"] == "2027-01-13T07:00:00+01:00"
    assert await energy_between(home, None, "09:00") == pytest.approx(11.04, abs=0.01)
    assert len(told(home, "order_ended")) == 1


@pytest.mark.parametrize(
    ("arguments", "kwh"), [({"percent": 30}, 6.1), ({"energy_kwh": 4}, 4), ({"until": "19:00"}, 11.04)]
)
async def test_start_ends_at_its_level_or_time(home, arguments, kwh):
    await home.call("start", **arguments)
    assert await energy_between(home, None, "20:59") == pytest.approx(kwh, abs=0.15)
    assert home.status().order is None


async def test_start_ends_when_the_car_is_done(home):
    home.vehicle.limit_percent = 25
    await home.call("start")
    await home.run_until("19:00")
    assert home.status().order is None


async def test_a_reply_never_says_charging_before_the_device_has(home):
    home.charger.silent = True
    assert "Charging" not in (await home.call("start"))["message"]
    await home.advance(2)
    assert home.status().message.startswith("The charger has been told to start, and has not confirmed it.")


@pytest.mark.parametrize(("at", "until"), [("22:00", "2027-01-13T07:00"), ("05:30", "2027-01-14T07:00")])
async def test_stop_lasts_until_the_next_departure_that_is_over_two_hours_away(home, at, until):
    await home.run_until(at)
    assert (await home.call("stop"))["until"].startswith(until)
    assert await energy_between(home, None, until) == 0


async def test_stop_says_that_a_goal_is_endangered_and_resume_mends_it(home):
    await home.call("set_goal", percent=80, by="07:00")
    [warning] = (await home.call("stop"))["warnings"]
    assert "will be missed by about 36 kWh" in warning
    resumed = await home.call("resume")
    assert (resumed["warnings"], resumed["next_start"]) == ([], "2027-01-12T21:00:00+01:00")


async def test_stop_at_a_level_lets_an_earlier_start_run_until_then(home):
    await home.call("start")
    await home.call("stop", at_percent=40)
    await home.run_until("06:00")
    assert home.vehicle.percent == pytest.approx(40.2, abs=0.2)
    assert home.status().rule == "stop_order"


async def test_unplugging_ends_an_order_and_one_given_before_plug_in_waits(home):
    await home.call("stop")
    await home.unplug()
    assert home.status().order is None
    assert "No car is plugged in" in (await home.call("start"))["message"]
    await home.advance(minutes=5)
    await home.plug_in()
    assert home.charger.power_kw > 11


async def test_modes(home):
    await home.call("set_mode", mode="now")
    assert home.charger.power_kw > 11
    await home.call("start")
    await home.call("set_mode", mode="off")
    assert await energy_between(home, None, "07:00") == 0


async def test_the_reserve_charges_at_once_whatever_the_price_limit(home):
    await home.call("set_limits", min_percent=30, max_price=0.01)
    await home.run_until("07:00")
    assert home.vehicle.percent == pytest.approx(30.2, abs=0.2)


async def test_orders_may_switch_as_often_as_the_user_likes(home):
    for _ in range(8):
        await home.call("start")
        assert home.charger.power_kw > 11
        await home.call("stop")
        assert home.charger.power_kw == 0


async def test_after_three_outside_changes_it_yields_until_morning(home):
    for _ in range(3):
        await home.advance(minutes=2)
        home.charger.keys["frc"] = 2
        home.charger.update()
    await home.advance(minutes=1)
    home.charger.keys["frc"] = 2
    home.charger.update()
    await home.advance(minutes=10)
    assert (home.status().rule, home.charger.keys["frc"]) == ("yielded", 2)
    assert len(told(home, "charger_overridden")) == 1
    await home.run_until("07:01")
    assert (home.status().rule, home.charger.keys["frc"]) == ("done", 1)


async def test_release_hands_the_charger_back_until_resume(home):
    await home.call("release")
    await home.advance(minutes=5)
    assert home.charger.keys["frc"] == 0
    await home.call("resume")
    assert home.charger.keys["frc"] == 1


async def test_a_fault_stops_and_is_told_once(home):
    await home.call("start")
    home.charger.faulted = True
    await home.advance(minutes=10)
    assert home.status().rule == "fault"
    assert len(told(home, "charger_fault")) == 1


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        ("stop", {"until": "2020-01-01T00:00"}, "has passed"),
        ("stop", {"charger": "garadge"}, "the nearest is 'garage'"),
        ("set_goal", {"percent": 80, "energy_kwh": 5}, "either percent or energy_kwh"),
        ("set_goal", {"percent": 80, "by": "soon"}, "not a time"),
        ("set_goal", {"percent": 0.8}, "looks like a fraction"),
        ("clear_goal", {"id": 7}, "no goal 7"),
        ("set_limits", {}, "at least one limit"),
    ],
)
async def test_bad_requests_name_their_cause(home, function, arguments, cause):
    with pytest.raises(NightwattError, match=cause):
        await home.call(function, **arguments)


async def test_with_two_chargers_a_request_must_name_one():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CARPORT, TUESDAY) as home:
        with pytest.raises(NightwattError, match="Which charger: garage or carport"):
            await home.call("stop")
        with pytest.raises(NightwattError, match="needs the battery's size"):
            await home.call("set_goal", percent=80, charger="garage")
        await home.call("stop", charger="Carport")
        assert [each["order"] is None for each in (await home.call("status"))["chargers"]] == [True, False]
