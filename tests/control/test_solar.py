import json

import pytest

from daemon.control.requests import Forecasts
from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, METER, NIGHT, SINGLE, energy_between

NOON = "2027-06-15T12:00"
SOLAR = "[solar]\n"
BATTERY = """
[meters.battery]
profile = "generic"
[meters.battery.options]
read.power = { topic = "battery", path = "kw", unit = "kW" }
read.battery = { topic = "battery", path = "percent" }
write.hold = { topic = "battery/hold", payload = "1" }
write.release = { topic = "battery/hold", payload = "0" }
"""


async def shine(home, surplus_kw, seconds):
    home.house_kw = [-surplus_kw / 3] * 3
    await home.advance(seconds)


async def follow_the_sun(home):
    await home.call("set_mode", mode="solar")
    await home.plug_in(10)


async def test_it_follows_the_surplus_after_the_delays():
    async with SimulatedHome(HOME + NIGHT + SINGLE + METER + CAR, NOON) as home:
        await follow_the_sun(home)
        await shine(home, 2.4, 55)
        assert home.charger.offered_a == 0
        await shine(home, 2.4, 25)
        assert home.charger.offered_a == 10
        await shine(home, 3.3, 30)
        assert home.charger.offered_a == 14
        await shine(home, 0, 170)
        assert home.charger.offered_a == 6
        await shine(home, 0, 30)
        assert (home.charger.offered_a, home.status().rule) == (0, "no_surplus")


@pytest.mark.parametrize("is_on", [False, True])
async def test_scenario_22_a_flickering_surplus_switches_nothing(is_on):
    async with SimulatedHome(HOME + NIGHT + SINGLE + METER + CAR, NOON) as home:
        await follow_the_sun(home)
        await shine(home, 1.6 * is_on, 120)
        switches = home.charger.switches
        for _ in range(20):
            await shine(home, 0.9, 30)
            await shine(home, 1.6, 30)
        assert (home.charger.switches, home.charger.power_kw > 0) == (switches, is_on)
        await shine(home, 0, 900)
        assert home.charger.switches == switches + is_on


async def test_scenario_14_a_restart_enables_nothing(tmp_path):
    async with SimulatedHome(HOME + NIGHT + SINGLE + METER + CAR, NOON, folder=tmp_path) as home:
        await follow_the_sun(home)
        await shine(home, 1, 60)
        await home.crash()
        home.charger.commands.clear()
        await home.start()
        await home.advance(minutes=5)
        assert home.charger.commands == []


async def test_it_switches_between_one_and_three_phases():
    config = HOME + NIGHT + GARAGE + "options.phase_switching = true\n" + METER + CAR
    async with SimulatedHome(config, NOON) as home:
        await follow_the_sun(home)
        await shine(home, 2.4, 120)
        assert home.charger.currents_a == pytest.approx((10, 0, 0))
        await shine(home, 7, 3600)
        assert home.charger.currents_a == pytest.approx((10, 10, 10))
        await shine(home, 3, 300)
        assert home.charger.currents_a == pytest.approx((13, 0, 0))
        await home.call("start")
        await home.advance(30)
        assert home.charger.currents_a == pytest.approx((16, 16, 16))


async def test_the_solar_share_is_recorded_at_the_export_price():
    async with SimulatedHome(HOME + NIGHT + "export_price = 0.08\n" + GARAGE + METER + CAR, NOON) as home:
        await home.plug_in(10)
        await shine(home, 5.52, 20)
        await home.call("start")
        await home.advance(hours=1)
        await home.unplug()
        history = await home.call("history")
        assert history["solar_kwh"] == pytest.approx(5.52, abs=0.1)
        assert history["cost"] == pytest.approx(5.52 * (0.30 + 0.08), abs=0.03)


@pytest.mark.parametrize(
    ("battery_kw", "percent", "offer"), [(-3, 20, 0), (-3, 90, 13), (3, 90, 0)], ids=["first", "full enough", "giving"]
)
async def test_a_home_battery_may_go_first_and_is_never_drained(battery_kw, percent, offer):
    config = HOME + NIGHT + SINGLE + METER + CAR + SOLAR + "battery_first_percent = 50\n" + BATTERY
    async with SimulatedHome(config, NOON) as home:
        await follow_the_sun(home)
        for _ in range(9):
            # The battery balances the grid to zero, with or without the car.
            kw = battery_kw + home.charger.power_kw
            home.house_kw = [-home.charger.power_kw, 0, 0]
            home.outside.publish("battery", json.dumps({"kw": kw, "percent": percent}))
            home.meters["grid"].update()
            await home.advance(10)
        assert home.charger.offered_a == offer


@pytest.mark.parametrize(
    ("mode", "export_price", "offer"), [("smart", 0.08, 13), ("smart", 0.2, 0), ("solar", 0.2, 13)]
)
async def test_smart_leaves_sun_that_earns_more_than_the_night_costs(mode, export_price, offer):
    config = HOME + NIGHT + f"export_price = {export_price}\n" + SINGLE + METER + CAR + SOLAR
    async with SimulatedHome(config, NOON) as home:
        await home.call("set_mode", mode=mode)
        await home.plug_in(10)
        await shine(home, 3, 120)
        assert home.charger.offered_a == offer


async def test_a_plan_that_counts_on_the_sun_buys_nothing_at_peak_under_clouds():
    forecasts = Forecasts(lambda: [(home.at(NOON), home.at("2027-06-15T16:00"), 3.8)])
    config = HOME + NIGHT + "export_price = 0.08\n" + GARAGE + METER + SOLAR
    async with (home := SimulatedHome(config, NOON, forecasts=forecasts)):
        await home.call("set_goal", energy_kwh=15, by="07:00")
        await home.plug_in(0)
        assert await energy_between(home, None, "12:10") == 0
        await shine(home, 3.8, 120)
        assert home.charger.offered_a == 6


async def test_a_home_battery_is_held_while_the_car_buys():
    async with SimulatedHome(HOME + NIGHT + SINGLE + METER + CAR + BATTERY, NOON) as home:
        holds = []
        home.outside.subscribe("battery/hold", lambda message: holds.append(message.payload))
        await follow_the_sun(home)
        await home.call("start")
        assert holds[-1] == b"1"
        await home.call("stop")
        assert holds[-1] == b"0"


@pytest.mark.parametrize("sun_kw", [6, 0], ids=["as forecast", "clouds"])
async def test_scenario_29_night_charging_leaves_room_for_the_sun(sun_kw):
    forecasts = Forecasts(lambda: [(home.at("2027-06-15T07:00"), home.at("2027-06-15T09:00"), 6.0)])
    home = SimulatedHome(HOME + NIGHT + GARAGE + METER + SOLAR, "2027-06-15T06:00", forecasts=forecasts)
    async with home:
        await home.plug_in(0)
        await home.call("set_goal", energy_kwh=20, by="11:00")
        assert await energy_between(home, None, "07:00") == pytest.approx(8, abs=0.3)
        await shine(home, sun_kw, 7200)
        await shine(home, 0, 0)
        await home.run_until("11:00")
        assert home.charger.energy_kwh == pytest.approx(20, abs=0.3)
        assert (home.status().stay_cost < 1.5) == bool(sun_kw)
