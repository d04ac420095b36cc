import pytest

from daemon.simulation.home import SimulatedHome
from devices.simulated.vehicle import Vehicle
from tests.support.homes import (
    CARPORT,
    FLAT,
    FUSED,
    GARAGE,
    HOME,
    METER,
    NIGHT,
    PLUG,
    SINGLE,
    TUESDAY,
    energy_between,
    load,
    offers,
    told,
)


async def start_all(home):
    await home.advance(10)
    for name, charger in home.chargers.items():
        charger.plug(Vehicle(capacity_kwh=500, efficiency=1))
        await home.call("start", charger=name)
    await home.advance(70)


def watch_highest(home, measure):
    """After every message, so that no moment escapes."""
    highest = [0.0]
    home.outside.subscribe("go-eCharger/#", lambda _: highest.append(max(highest.pop(), measure())))
    return highest


async def test_current_falls_at_once_and_comes_back_slowly():
    async with SimulatedHome(FUSED + GARAGE + METER, TUESDAY) as home:
        await start_all(home)
        assert offers(home) == [16]
        await load(home, 2, 15, 2)
        assert offers(home) == [10]
        assert home.status().reason.endswith("It is held to 10 A by the main fuse.")
        await load(home, 2, 2, 2)
        await home.advance(25)
        assert offers(home) == [10]
        await home.advance(60)
        assert offers(home) == [16]


async def test_with_no_room_for_the_minimum_it_pauses_and_does_not_flap():
    async with SimulatedHome(FUSED + GARAGE + METER, TUESDAY) as home:
        await start_all(home)
        switches = home.charger.switches
        for _ in range(10):
            await load(home, 22, 0, 0)
            assert offers(home) == [0]
            await home.advance(20)
            await load(home, 0, 0, 0)
            await home.advance(20)
        assert (home.status().rule, home.charger.switches - switches) == ("limit", 1)


async def test_scenario_25_two_cars_share_one_supply_and_both_are_on_time():
    async with SimulatedHome(HOME + "grid_limit_kw = 11\n" + NIGHT + GARAGE + CARPORT, "2027-01-12T02:00") as home:
        highest = watch_highest(home, lambda: sum(home.grid_kw()))
        for name, charger in home.chargers.items():
            await home.call("set_goal", energy_kwh=22, by="07:00", charger=name)
            charger.plug(Vehicle(percent=0))
        await home.run_until("07:00")
        assert [charger.energy_kwh for charger in home.chargers.values()] == pytest.approx([22, 22], abs=0.1)
        assert highest[0] <= 11


async def test_scenario_26_time_lost_to_another_load_is_made_up():
    async with SimulatedHome(FUSED + GARAGE + METER, "2027-01-12T01:00") as home:
        await home.call("set_goal", energy_kwh=33, by="06:00")
        await home.plug_in(0)
        await home.run_until("02:00")
        await load(home, 24, 24, 24)
        assert await energy_between(home, None, "04:00") == 0
        await load(home, 0, 0, 0)
        await home.run_until("06:00")
        assert home.charger.energy_kwh == pytest.approx(33, abs=0.5)


@pytest.mark.parametrize("safe_a", [6, 0])
async def test_scenario_27_a_lost_meter_means_the_safe_current_and_an_alert(safe_a):
    async with SimulatedHome(FUSED + GARAGE + f"safe_current_a = {safe_a}\n" + METER, TUESDAY) as home:
        await start_all(home)
        home.meters["grid"].silent = True
        await home.advance(61)
        assert offers(home) == [safe_a]
        await home.advance(minutes=20)
        assert [event.urgent for event in told(home, "meter_lost")] == [True]
        await home.call("stop")
        assert (offers(home), home.status().rule) == ([0], "stop_order")


async def test_current_rises_above_the_safe_level_only_on_a_fresh_reading():
    async with SimulatedHome(FUSED + GARAGE + METER, TUESDAY) as home:
        await home.plug_in(0)
        await home.advance(10)
        home.meters["grid"].silent = True
        await home.advance(35)
        await home.call("start")
        assert offers(home) == [6]


@pytest.mark.parametrize(("line", "offer"), [('line = "L1"\n', 16), ("", 0)])
async def test_scenario_28_an_overload_on_another_phase_stops_only_a_car_that_may_be_on_it(line, offer):
    async with SimulatedHome(FUSED + SINGLE + line + METER, TUESDAY) as home:
        await start_all(home)
        await load(home, 4, 0, 28)
        await home.advance(60)
        assert offers(home) == [offer]


async def test_one_car_is_lowered_before_another_is_raised():
    async with SimulatedHome(HOME + "fuse_a = 20\n" + NIGHT + GARAGE + CARPORT + METER, TUESDAY) as home:
        home.broker.interfere = lambda message, _: [4 if message.topic.startswith("go-eCharger/1/amp/set") else 0]
        highest = watch_highest(home, lambda: sum(offers(home)) if home.chargers["carport"].power_kw else 0)
        await home.advance(20)
        await home.plug_in(0)
        await home.call("start", charger="garage")
        await home.advance(70)
        assert offers(home) == [16, 0]
        home.chargers["carport"].plug(Vehicle())
        await home.call("start", charger="carport")
        await home.advance(120)
        assert (offers(home), highest[0]) == ([10, 10], 20)


async def test_priority_is_served_first():
    async with SimulatedHome(FUSED + GARAGE + CARPORT + "priority = 1\n" + METER, TUESDAY) as home:
        await start_all(home)
        assert offers(home) == [9, 16]


async def test_a_full_car_gives_up_its_share():
    async with SimulatedHome(HOME + "fuse_a = 16\n" + NIGHT + GARAGE + CARPORT, "2027-01-12T22:00") as home:
        await home.plug_in(100)
        home.chargers["carport"].plug(Vehicle(percent=0))
        assert await energy_between(home, None, "02:00", "carport") > 0.9 * 4 * 11


async def test_a_circuit_limits_its_own_chargers():
    circuit = 'circuit = "barn"\n[circuits.barn]\nfuse_a = 10\n'
    async with SimulatedHome(FUSED + GARAGE + CARPORT + circuit + METER, TUESDAY) as home:
        await start_all(home)
        assert offers(home) == [15, 10]
        assert "the fuse of barn" in home.status("carport").reason


async def test_scenario_16_an_unreachable_charger_counts_at_its_maximum_and_is_reported_once():
    async with SimulatedHome(FUSED + GARAGE + CARPORT, TUESDAY) as home:
        await start_all(home)
        assert sorted(offers(home)) == [12, 13]
        home.charger.silent = True
        home.broker.restart()
        await home.advance(minutes=30)
        assert home.chargers["carport"].offered_a == 9
        assert [event.charger for event in told(home, "charger_unreachable")] == ["garage"]
        assert "cannot be reached" in (await home.call("stop", charger="garage"))["message"]
        assert not home.status("garage").confirmed


async def test_a_plug_runs_only_where_all_of_it_fits():
    async with SimulatedHome(FUSED + PLUG + METER, TUESDAY) as home:
        await start_all(home)
        assert offers(home) == [10]
        await load(home, 16, 0, 0)
        assert offers(home) == [0]


async def test_a_clean_shutdown_leaves_the_safe_current():
    async with SimulatedHome(FUSED + GARAGE + METER, TUESDAY) as home:
        await start_all(home)
        assert "Only nightwatt keeps garage" in home.core.charging.unguarded_fuse()
    assert offers(home) == [6]


@pytest.mark.parametrize("profile", ["go-e", "warp"])
async def test_a_restart_does_not_take_the_cars_for_the_house(tmp_path, profile):
    chargers = (GARAGE + CARPORT).replace('"go-e"', f'"{profile}"')
    async with SimulatedHome(FUSED + chargers + METER, TUESDAY, folder=tmp_path) as home:
        await start_all(home)
        await home.crash()
        await home.start()
        await home.advance(70)
        assert sum(offers(home)) == 25
        assert [charger.switches for charger in home.chargers.values()] == [1, 1]


async def test_a_clean_shutdown_lowers_every_charger_and_starts_none():
    async with SimulatedHome(FUSED + GARAGE + CARPORT + METER, TUESDAY) as home:
        await start_all(home)
        await home.call("stop", charger="carport")
        await home.advance(70)
    assert offers(home) == [6, 0]


async def test_safety_holds_for_a_charger_that_has_been_handed_back():
    async with SimulatedHome(FUSED + GARAGE + METER, TUESDAY) as home:
        await start_all(home)
        await home.call("release")
        await home.advance(30)
        await load(home, 17, 0, 0)
        assert offers(home) == [8]


@pytest.mark.parametrize(("setting", "on", "off"), [("", "4.2", "off"), ("limit_kw = 4.2", "1", "0")])
async def test_the_grid_operators_signal_is_one_more_cap(tmp_path, setting, on, off):
    config = HOME + NIGHT + GARAGE + f'[grid_signal]\ntopic = "dimming"\n{setting}'
    async with SimulatedHome(config, TUESDAY, folder=tmp_path) as home:
        await start_all(home)
        for payload, offer in ((on, 6), ("nan", 6), (off, 16)):
            home.outside.publish("dimming", payload)
            await home.advance(1)
            assert offers(home) == [offer]
            await home.crash()
            await home.start()
            assert offers(home) == [offer]
        assert "cannot be read" in told(home, "problem")[0].message


async def test_the_peak_guard_holds_each_quarter_hour_under_the_target():
    async with SimulatedHome(HOME + NIGHT + "peak_target_kw = 8\n" + GARAGE + METER, TUESDAY) as home:
        await start_all(home)
        await home.run_until("18:15")
        for house_a in (2, 6, 3):
            await load(home, house_a, house_a, house_a)
            before = home.charger.energy_kwh
            await home.advance(minutes=15)
            mean_kw = 4 * (home.charger.energy_kwh - before) + sum(home.house_kw)
            assert mean_kw <= 8
            assert mean_kw > 6.5 or house_a == 6


async def test_under_a_peak_fee_a_goal_is_met_at_a_lower_power():
    async with SimulatedHome(HOME + FLAT + "peak_fee = 5\n" + GARAGE + METER, "2027-01-13T05:00") as home:
        await load(home, 1, 1, 1)
        await home.call("set_goal", energy_kwh=7, by="07:00")
        await home.plug_in(0)
        await home.advance(1)
        highest = watch_highest(home, lambda: sum(home.grid_kw()))
        await home.run_until("07:00")
        assert home.charger.energy_kwh == pytest.approx(7, abs=0.1)
        assert highest[0] < 5
