"""What the simulation of faults has found, each as its shortest story."""

from datetime import timedelta

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, CARPORT, FLAT, GARAGE, HOME, NIGHT, SLOW_PLUG, TUESDAY, energy_between, told


@pytest.fixture
def slow_home(tmp_path):
    return lambda config, start=TUESDAY: SimulatedHome(HOME + config, start, folder=tmp_path, report_every_s=900)


async def test_a_charger_that_has_not_reported_does_not_keep_the_planner_busy(slow_home, caplog):
    home = slow_home(FLAT + GARAGE + CARPORT)
    home.chargers["carport"].silent = True
    async with home:
        await home.plug_in(10)
        assert await energy_between(home, None, "07:00") == pytest.approx(15, abs=0.1)
    assert not [record for record in caplog.records if record.exc_info]


async def test_energy_behind_a_stale_count_is_not_lost(slow_home):
    async with slow_home(NIGHT + GARAGE, "2027-01-12T21:00") as home:
        await home.plug_in(0)
        await home.run_until("21:40")
        await home.crash()
        home.charger.silent = True
        await home.run_until("23:00")
        home.broker.retained["go-eCharger/1/eto"] = b"7000"
        await home.start()
        home.charger.silent = False
        await home.run_until("07:00")
        assert home.status().stay_kwh == pytest.approx(home.charger.energy_kwh, abs=0.01)


async def test_a_charge_that_began_while_the_daemon_was_down_is_recorded_whole(slow_home):
    async with slow_home(NIGHT + GARAGE) as home:
        await home.plug_in(90)
        await home.run_until("08:00")
        await home.crash()
        await home.start()
        await home.unplug()
        await home.crash()
        home.charger.reboot()
        await home.plug_in(10)
        await home.advance(hours=1)
        await home.start()
        assert home.status().stay_kwh == pytest.approx(11, abs=0.1)


async def test_an_amount_counts_from_the_moment_at_which_it_is_ordered(slow_home):
    async with slow_home(NIGHT + GARAGE, "2027-01-12T12:00") as home:
        await home.plug_in(0)
        await home.call("start")
        await home.advance(minutes=9)
        await home.call("start", energy_kwh=5)
        assert await energy_between(home, None, "14:00") == pytest.approx(5, abs=0.05)


async def test_a_plug_gives_nothing_for_tomorrows_goal_before_the_car_has_left(slow_home):
    async with slow_home(NIGHT + SLOW_PLUG) as home:
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=10, by="05:00", repeat="daily")
        assert await energy_between(home, None, "07:30") == pytest.approx(10, abs=0.1)
        await home.unplug()
        await home.run_until("18:00")
        await home.plug_in(10)
        assert await energy_between(home, None, "05:00") == pytest.approx(10, abs=0.1)


async def test_a_leap_of_the_clock_ends_no_stay_order_or_deadline(slow_home):
    async with slow_home(NIGHT + SLOW_PLUG) as home:
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=10, by="07:00")
        await home.run_until("23:00")
        await home.call("stop", until="01:00")
        for days in (30, -30):
            home.clock.jump(timedelta(days=days))
            await home.advance(minutes=20)
        assert (home.status().rule, told(home, "goal_missed")) == ("stop_order", [])
        assert home.status().stay_kwh == pytest.approx(home.charger.energy_kwh, abs=0.1)


async def test_a_clock_that_stays_far_ahead_for_hours_deletes_no_goal(slow_home):
    async with slow_home(NIGHT + GARAGE + CAR) as home:
        await home.call("set_goal", percent=80, by="2027-01-14T07:00")
        await home.advance(hours=2)
        for days in (400, -400):
            home.clock.jump(timedelta(days=days))
            await home.advance(hours=5)
        assert home.status().goal.percent == 80


async def test_a_days_outage_shows_once_the_clock_is_set(slow_home):
    async with slow_home(NIGHT + GARAGE) as home:
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=10, by="07:00", repeat="daily")
        await home.run_until("06:00")
        await home.crash()
        await home.advance(hours=13)
        home.clock.jump(timedelta(hours=-13))  # it boots at the time that it last wrote down
        await home.start()
        await home.advance(minutes=1)
        home.clock.jump(timedelta(hours=13))
        assert await energy_between(home, None, "07:00") == pytest.approx(10, abs=0.1)


async def test_a_plug_that_is_not_reported_yet_does_not_end_a_long_stay(slow_home):
    async with slow_home(NIGHT + GARAGE.replace("go-e", "openevse", 1)) as home:
        await home.plug_in(90)
        await home.advance(hours=18)
        kwh = home.status().stay_kwh
        await home.crash()
        await home.start()
        await home.advance(hours=1)
        assert home.status().stay_kwh == kwh > 1


async def test_a_fault_that_returns_within_the_hour_and_stays_is_told_again():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, "2027-01-12T21:00") as home:
        await home.plug_in(20)
        await home.call("set_goal", percent=80, by="07:00")
        counts = []
        for is_faulted, minutes in (True, 2), (False, 5), (True, 2), (False, 5), (True, 120):
            home.charger.faulted = is_faulted
            home.charger.update()
            await home.advance(minutes=minutes)
            counts.append(len(told(home, "charger_fault")))
        assert (counts, told(home, "goal_at_risk")) == ([1, 1, 1, 1, 2], [])


async def test_a_car_that_is_unplugged_after_its_reminder_gets_another():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, "2027-01-12T19:00") as home:
        await home.call("set_goal", percent=80, by="07:00")
        await home.run_until("21:05")
        await home.plug_in(20)
        await home.unplug()
        await home.run_until("22:00")
        assert len(told(home, "not_plugged_in")) == 1
        await home.run_until("06:00")
        assert len(told(home, "not_plugged_in")) == 2
