import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import (
    CAR,
    DYNAMIC,
    FLAT,
    GARAGE,
    HOME,
    NIGHT,
    SILENT_CAR,
    SLOW_PLUG,
    TUESDAY,
    clock_time,
    energy_between,
    publish_prices,
    told,
)

NIGHTLY = HOME + NIGHT + GARAGE + CAR
SPOT = HOME + DYNAMIC + GARAGE + CAR


async def test_a_met_goal_holds_the_charger_off_for_the_rest_of_the_stay():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.call("set_goal", percent=80, by="07:00")
        await home.advance(hours=48)
        assert int(home.vehicle.percent) == 80
        assert (home.status().reason, len(told(home, "goal_met"))) == ("The goal is met.", 1)


async def test_a_deadline_outranks_price_and_the_reply_says_so():
    async with SimulatedHome(NIGHTLY, TUESDAY) as home:
        await home.plug_in(20)
        outcome = await home.call("set_goal", percent=80, by="23:30")
        assert outcome["warnings"] == ["The goal needs about 11 kWh of peak power."]
        await home.run_until("23:30")
        assert int(home.vehicle.percent) == 80


async def test_off_peak_only_forbids_it_and_a_missed_goal_carries_on_off_peak():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(20)
        await home.call("set_limits", off_peak_only=True)
        assert "you allow off-peak only" in (await home.call("set_goal", percent=50, by="20:00"))["message"]
        assert await energy_between(home, None, "21:00") == 0
        assert [len(told(home, kind)) for kind in ("goal_at_risk", "goal_missed")] == [1, 1]
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == 50


async def test_goals_coexist_and_can_be_skipped_suspended_and_cleared():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:

        async def dues():
            return [(goal.percent, clock_time(home, goal.by)) for goal in home.core.charging.goals()]

        await home.call("set_goal", percent=60, by="07:00", repeat="Mon-Fri")
        await home.call("set_goal", percent=100, by="2027-01-16T08:00")
        assert await dues() == [(60, "Wed 07:00"), (100, "Sat 08:00")]
        await home.call("skip_goal")
        assert await dues() == [(60, "Thu 07:00"), (100, "Sat 08:00")]
        await home.call("set_goal", percent=70, by="07:00", repeat="thu")
        assert await dues() == [(70, "Thu 07:00"), (60, "Fri 07:00"), (100, "Sat 08:00")]
        await home.call("suspend", until="2027-01-30T12:00")
        assert home.status().goal is None
        await home.call("resume")
        assert home.status().goal.percent == 70
        await home.call("clear_goal")
        assert await dues() == []


async def test_a_distant_trip_does_not_leave_the_car_empty_for_the_days_before():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(10)
        await home.call("set_goal", percent=20, by="2027-01-16T08:00")
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == 45


async def test_skip_tonight_skips_the_morning_goal_without_a_warning():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.call("set_goal", percent=80, by="07:00", repeat="daily")
        assert (await home.call("skip_tonight"))["warnings"] == []
        assert await energy_between(home, None, "20:00") == await energy_between(home, None, "07:00") == 0
        await home.advance(hours=24)
        assert int(home.vehicle.percent) == 80


async def test_a_goal_in_kwh_counts_from_when_it_is_set_and_anew_in_each_stay():
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY, report_every_s=300) as home:
        await home.plug_in(0)
        await home.call("start", energy_kwh=5)
        await home.run_until("20:00")
        await home.call("set_goal", energy_kwh=10, by="07:00", repeat="daily")
        assert await energy_between(home, None, "08:00") == pytest.approx(10, abs=0.05)
        await home.unplug()
        await home.plug_in()
        assert await energy_between(home, None, "07:30") == pytest.approx(10, abs=0.05)


async def test_scenario_02_a_repeating_goal_keeps_its_wall_clock_time():
    async with SimulatedHome(NIGHTLY, "2027-03-26T18:00", report_every_s=1800) as home:
        await home.call("set_goal", percent=80, by="07:00", repeat="daily")
        assert f"{home.status().goal.by:%H:%M %Z}" == "06:00 UTC"
        await home.advance(hours=48)
        assert f"{home.status().goal.by:%H:%M %Z}" == "05:00 UTC"
        assert "07:00" in home.status().goal.message


async def test_scenario_04_a_plug_reaches_a_distant_deadline():
    async with SimulatedHome(HOME + NIGHT + SLOW_PLUG, "2027-01-15T18:00", report_every_s=1800) as home:
        await home.plug_in(0)
        await home.call("set_goal", energy_kwh=40, by="2027-01-18T07:00")
        await home.run_until("2027-01-18T06:59")
        assert home.charger.energy_kwh == pytest.approx(40, abs=0.1)
        assert home.status().stay_cost == pytest.approx(40 * 0.12, abs=0.02)


async def test_scenario_05_a_weekday_goal_forces_nothing_by_saturday():
    async with SimulatedHome(SPOT, "2027-01-15T17:00") as home:
        await publish_prices(home, "2027-01-15T00:00", [0.3] * 35 + [0.05] * 3 + [0.3] * 58)
        await home.call("set_goal", percent=80, by="07:00", repeat="mon-fri")
        await home.plug_in(50)
        assert await energy_between(home, None, "11:00") < 0.01
        assert await energy_between(home, None, "14:00") == pytest.approx(18, abs=0.2)


@pytest.mark.parametrize(("limit", "charges"), [(None, False), (0, True), (-0.10, False)])
async def test_scenario_06_zero_is_a_price_limit_and_survives_a_restart(tmp_path, limit, charges):
    async with SimulatedHome(SPOT, TUESDAY, folder=tmp_path, report_every_s=300) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.2] * 18 + [-0.05] + [0.2] * 29)
        await home.call("set_mode", mode="solar")
        await home.call("set_limits", fill_below_price=limit)
        await home.crash()
        await home.start()
        await home.plug_in(50)
        assert home.status().limits.fill_below_price == limit
        assert (await energy_between(home, None, "19:30") > 10) == charges


async def test_scenario_07_the_cheapest_hour_is_taken_and_not_the_first_under_the_limit():
    async with SimulatedHome(HOME + DYNAMIC + GARAGE, "2027-01-12T10:30", report_every_s=300) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.3] * 11 + [0.14, 0.06, -0.03] + [0.3] * 34)
        await home.call("set_limits", max_price=0.15)
        await home.call("set_goal", energy_kwh=11, by="18:00")
        await home.plug_in(0)
        assert await energy_between(home, None, "13:00") < 0.01
        await home.run_until("18:00")
        assert home.status().stay_cost == pytest.approx(-0.33, abs=0.005)


async def test_scenario_08_a_cheap_midday_is_used_before_tomorrow_is_published():
    async with SimulatedHome(HOME + DYNAMIC + GARAGE, "2027-01-12T09:00", report_every_s=300) as home:
        await publish_prices(home, "2027-01-05T00:00", [0.2] * (7 * 24 + 10) + [0.02] * 2 + [0.2] * 12)
        await home.plug_in(0)
        assert "provisional" in (await home.call("set_goal", energy_kwh=22, by="07:00"))["message"]
        assert await energy_between(home, "10:00", "12:00") == pytest.approx(22, abs=0.1)


async def test_scenario_11_a_cap_that_blocks_the_goal_gives_an_empty_plan_and_says_so():
    async with SimulatedHome(SPOT, TUESDAY, report_every_s=300) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.22, 0.25] * 24)
        await home.plug_in(50)
        await home.call("set_limits", max_price=0.15)
        await home.call("set_goal", percent=80, by="07:00")
        plan = await home.call("plan")
        assert (plan["slots"], plan["short_kwh"]) == ([], 18)
        assert "your price limit of 0.15 EUR blocks it" in plan["message"]


async def test_scenario_12_a_limit_for_one_night_expires():
    async with SimulatedHome(HOME + "[tariff]\nprice = 0.18\n" + GARAGE + CAR, TUESDAY, report_every_s=300) as home:
        await home.call("set_mode", mode="solar")
        await home.plug_in(10)
        await home.call("set_limits", fill_below_price=0.25, until="19:00")
        await home.run_until("19:01")
        assert home.charger.energy_kwh == pytest.approx(11, abs=0.1)
        assert await energy_between(home, None, "22:00") == 0
        assert home.status().limits.fill_below_price is None


async def test_scenario_20_replanning_does_not_interrupt_between_equal_prices():
    async with SimulatedHome(HOME + FLAT + GARAGE + CAR, "2027-01-12T04:00", report_every_s=300) as home:
        await home.call("set_goal", percent=79, by="07:00")
        await home.plug_in(50)
        await home.advance(minutes=1)
        switches = home.charger.switches
        for _ in range(30):
            home.core.charging.replan()
            await home.advance(minutes=5)
        assert (int(home.vehicle.percent), home.charger.switches - switches) == (79, 1)


async def test_scenario_21_a_car_that_slows_down_extends_the_same_run():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.call("set_goal", percent=80, by="07:00")
        await home.run_until("22:21")
        switches, home.vehicle.max_kw = home.charger.switches, 6
        await home.run_until("07:00")
        assert (int(home.vehicle.percent), home.charger.switches - switches) == (80, 1)


@pytest.mark.parametrize(("night", "percent"), [(0.20, 50), (0.02, 90)])
async def test_scenario_24_the_higher_level_is_filled_only_when_cheap(night, percent):
    async with SimulatedHome(SPOT, TUESDAY, report_every_s=300) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.3] * 24 + [night] * 6 + [0.3] * 18)
        await home.call("set_limits", fill_percent=90, fill_below_price=0.05)
        await home.call("set_goal", percent=50, by="07:00")
        await home.plug_in(40)
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == percent


@pytest.mark.parametrize(("night", "percent"), [(0.28, 50), (0.02, 90)])
async def test_what_is_cheap_is_judged_against_the_usual_prices(night, percent):
    async with SimulatedHome(SPOT, TUESDAY, report_every_s=300) as home:
        usual_day = [0.15] * 6 + [0.3] * 18
        await publish_prices(home, "2026-12-16T00:00", usual_day * 28 + [night] * 6 + [0.3] * 18)
        await home.call("set_limits", fill_percent=90)
        await home.call("set_goal", percent=50, by="07:00")
        await home.plug_in(40)
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == percent


async def test_with_no_price_at_all_it_charges_at_night_and_says_why():
    async with SimulatedHome(HOME + DYNAMIC + GARAGE, TUESDAY, report_every_s=300) as home:
        await home.plug_in(10)
        assert await energy_between(home, None, "21:00") < 0.01
        assert await energy_between(home, None, "07:00") >= 14.9
        assert "nights are assumed" in told(home, "problem")[0].message


async def test_a_plan_of_many_short_runs_switches_at_most_six_times_an_hour():
    async with SimulatedHome(
        HOME + "start_cost = 0\n" + DYNAMIC + GARAGE + SILENT_CAR, TUESDAY, report_every_s=300
    ) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.05, 0.30] * 288, minutes=5)
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=30, by="07:00")
        await home.advance(1)
        counts = []
        for _ in range(13 * 12):
            counts.append(home.charger.switches)
            await home.advance(minutes=5)
        assert max(after - before for before, after in zip(counts, counts[12:], strict=False)) <= 6
        assert home.charger.energy_kwh >= 29.9


async def test_when_the_planner_fails_plain_off_peak_charging_stands_in(monkeypatch):
    monkeypatch.setattr("daemon.control.requests.plan", lambda *_, **__: 1 / 0)
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.call("set_goal", percent=80, by="07:00")
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == 80
        assert home.status().stay_cost == pytest.approx(18 * 0.12, abs=0.05)
        assert "planner failed" in told(home, "problem")[0].message


async def test_negative_prices_tomorrow_are_news():
    async with SimulatedHome(SPOT, TUESDAY, report_every_s=300) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.2] * 36 + [-0.04] + [0.2] * 11)
        assert "Wednesday 12:00" in told(home, "negative_prices")[0].message


async def test_a_plan_three_times_dearer_than_usual_is_news():
    async with SimulatedHome(HOME + DYNAMIC + GARAGE, TUESDAY, report_every_s=1800) as home:
        await publish_prices(home, "2027-01-12T00:00", [0.1] * (6 * 24 + 12) + [0.5] * 48)
        await home.call("set_goal", energy_kwh=5, by="07:00", repeat="daily")
        for day in range(7):
            await home.plug_in(10)
            assert len(told(home, "dear_plan")) == (day == 6)
            await home.run_until("08:00")
            await home.unplug()
            await home.run_until("18:00")
