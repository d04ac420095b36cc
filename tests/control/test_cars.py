import pytest

from daemon.control.cars import KnownCar
from daemon.control.config import CarConfig
from daemon.control.habits import Habits
from daemon.control.identity import possible_cars
from daemon.domain.errors import NightwattError
from daemon.simulation.home import SimulatedHome
from devices.simulated.vehicle import Vehicle
from tests.support.homes import (
    CAR,
    CARPORT,
    FLAT,
    GARAGE,
    HOME,
    NIGHT,
    SILENT_CAR,
    TUESDAY,
    VAN,
    energy_between,
    told,
)

NIGHTLY = HOME + NIGHT + GARAGE + CAR
WAKEABLE = f"""{SILENT_CAR}profile = "generic"
[cars.family.options]
read.battery = {{ topic = "car/battery" }}
write.wake = {{ topic = "car/wake", payload = "1" }}
"""


def overhear(home, topic):
    heard = []
    home.outside.subscribe(topic, heard.append)
    return heard


@pytest.mark.parametrize("tariff", [NIGHT, FLAT])
async def test_scenario_17_a_reading_from_before_the_trip_does_not_mean_done(tariff):
    async with SimulatedHome(HOME + tariff + GARAGE + CAR, "2027-01-12T07:00", report_every_s=300) as home:
        await home.call("set_goal", percent=80, by="07:00", repeat="daily")
        await home.plug_in(80)
        await home.advance(minutes=30)
        await home.unplug()
        await home.advance(minutes=2)
        home.feeds["family"].silent = True
        await home.run_until("18:00")
        await home.plug_in(35)
        assert "no battery reading from this stay" in home.status().message
        await home.run_until("07:00")
        assert home.vehicle.percent >= 80


async def test_without_a_reading_it_asks_and_goes_beyond_its_guess_off_peak_only():
    async with SimulatedHome(HOME + NIGHT + GARAGE + SILENT_CAR, TUESDAY, report_every_s=300) as home:
        await home.call("set_goal", percent=80, by="07:00")
        await home.plug_in(5)
        assert "tell me the level" in told(home, "message")[0].message
        await home.run_until("09:00")
        assert home.vehicle.percent >= 80
        assert home.status().stay_cost == pytest.approx(0.12 * home.charger.energy_kwh, abs=0.01)


@pytest.mark.parametrize("before_plug_in", [False, True])
async def test_the_drivers_word_is_a_reading(before_plug_in):
    async with SimulatedHome(HOME + NIGHT + GARAGE + SILENT_CAR, TUESDAY, report_every_s=300) as home:
        await home.call("set_goal", percent=80, by="07:00")
        steps = [lambda: home.plug_in(45), lambda: home.call("set_battery", percent=45)]
        for step in reversed(steps) if before_plug_in else steps:
            await step()
        await home.run_until("07:00")
        assert home.vehicle.percent == pytest.approx(80, abs=0.05)


async def test_scenario_18_a_sleeping_car_is_woken_a_few_times_and_reported_once():
    async with SimulatedHome(HOME + NIGHT + GARAGE + WAKEABLE, TUESDAY, report_every_s=300) as home:
        wakes = overhear(home, "car/wake")
        await home.call("set_goal", percent=80, by="07:00")
        await home.advance(minutes=30)
        assert wakes == []  # unplugged
        await home.plug_in(50)
        home.outside.publish("car/battery", "50")
        home.vehicle.asleep = True
        await home.run_until("21:02")
        await home.advance(5)
        assert len(wakes) == 1
        await home.run_until("01:00")
        [alert] = told(home, "car_asleep")
        assert (len(wakes), alert.urgent, "tried to wake it 3 times" in alert.message) == (3, True, True)
        home.vehicle.asleep = False
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == 80


async def test_scenario_19_the_cars_own_limit_is_planned_for_and_reported():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        home.vehicle.limit_percent = 80
        await home.plug_in(50)
        assert "own limit is 80 %" in (await home.call("set_goal", percent=100, by="07:00"))["message"]
        assert (await home.call("plan"))["energy_kwh"] == pytest.approx(18)
        await home.run_until("08:00")
        assert told(home, "car_asleep") == told(home, "goal_missed") == []


@pytest.mark.parametrize(("fallen_to", "kwh"), [(76, 2.4), (79, 0)])
async def test_scenario_23_a_fall_after_the_goal_is_made_up_but_jitter_is_not(fallen_to, kwh):
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.call("set_goal", percent=80, by="07:00")
        await home.run_until("06:30")
        home.vehicle.percent = fallen_to
        assert await energy_between(home, None, "07:00") == pytest.approx(kwh, abs=0.2)


async def test_losses_and_a_slow_on_board_charger_are_learned():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=120) as home:
        home.vehicle.efficiency, home.vehicle.phases = 0.8, 1
        await home.call("set_goal", percent=70, by="07:00", repeat="daily")
        await home.plug_in(30)
        await home.run_until("07:00")
        assert int(home.vehicle.percent) == 70
        await home.unplug()
        await home.run_until("18:00")
        await home.plug_in(40)
        plan = await home.call("plan")
        assert plan["energy_kwh"] == pytest.approx(18 / 0.8, rel=0.03)
        assert plan["slots"][0]["kw"] == pytest.approx(3.68, abs=0.05)


async def test_a_taper_is_learned():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=120) as home:
        home.vehicle.taper_from_percent = 80
        await home.call("set_goal", percent=98, by="07:00", repeat="daily")
        hours = []
        for _ in range(2):
            await home.plug_in(60)
            slots = home.core.charging.plan("garage").slots
            hours.append((slots[-1].end - slots[0].start).total_seconds() / 3600)
            await home.run_until("07:00")
            assert int(home.vehicle.percent) == 98
            await home.unplug()
            await home.run_until("18:00")
        assert hours[1] > hours[0] + 0.3


async def test_preheating_gets_a_little_power_even_at_peak():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        home.outside.publish("teslamate/cars/1/is_preconditioning", "true")
        await home.advance(1)
        assert (home.status().rule, home.charger.offered_a) == ("preheating", 6)
        home.outside.publish("teslamate/cars/1/is_preconditioning", "false")
        await home.advance(1)
        assert home.charger.offered_a == 0


async def test_the_car_that_reports_being_plugged_in_gets_its_own_goal():
    async with SimulatedHome(NIGHTLY + VAN, TUESDAY) as home:
        await home.call("set_goal", percent=90, by="07:00", car="family")
        await home.call("set_goal", percent=60, by="07:00", car="van")
        await home.plug_in(40, car="van")
        await home.run_until("07:00")
        assert (home.status().car, int(home.vehicles["van"].percent)) == ("van", 60)
        [warning] = told(home, "swap_cable")
        assert "family needs its turn on garage" in warning.message


async def test_two_cars_are_told_apart_by_the_order_of_their_arrival():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CARPORT + CAR + VAN, TUESDAY, report_every_s=300) as home:
        await home.plug_in(40, car="van", charger="garage")
        await home.plug_in(50, car="family", charger="carport")
        assert [home.status(name).car for name in ("garage", "carport")] == ["van", "family"]


async def test_of_two_possible_cars_it_assumes_the_needier_until_told():
    config = HOME + NIGHT + GARAGE + SILENT_CAR + SILENT_CAR.replace("family", "van")
    async with SimulatedHome(config, TUESDAY, report_every_s=300) as home:
        await home.call("set_goal", percent=50, by="07:00", car="family")
        await home.call("set_goal", percent=90, by="07:00", car="van")
        await home.plug_in(40)
        assert home.status().car == "van"
        with pytest.raises(NightwattError, match="Which car: family or van"):
            await home.call("set_battery", percent=40)
        await home.call("set_car", car="family")
        assert home.status().goal.percent == 50


def test_a_tag_names_the_car():
    configs = {"family": CarConfig(capacity_kwh=60), "van": CarConfig(capacity_kwh=90, tags=["04a1b2"])}
    cars = {name: KnownCar(name, config, None, Habits()) for name, config in configs.items()}
    for tag, names in (("04A1B2", ["van"]), ("unknown", ["family", "van"])):
        found = possible_cars(cars, said=None, tag=tag, own=None, so_far=None, elsewhere=())
        assert [car.name for car in found] == names


async def test_a_car_that_is_away_is_not_taken_for_the_guest_on_the_charger():
    async with SimulatedHome(NIGHTLY, TUESDAY) as home:
        await home.call("set_goal", percent=100, by="20:00")
        await home.advance(minutes=2)
        home.vehicle.at_home, home.vehicle.plugged = False, True
        await home.advance(minutes=2)
        home.charger.plug(Vehicle())
        assert await energy_between(home, None, "21:00") == 0
        assert home.status().car is None
        assert await energy_between(home, None, "22:00") > 10


async def test_a_car_with_a_goal_that_is_not_plugged_in_by_evening_is_reported_once():
    async with SimulatedHome(NIGHTLY, TUESDAY, report_every_s=300) as home:
        await home.call("set_goal", percent=80, by="07:00", repeat="daily")
        await home.run_until("20:59")
        assert told(home, "not_plugged_in") == []
        await home.run_until("21:01")
        assert len(told(home, "not_plugged_in")) == 1
        await home.plug_in()
        await home.run_until("06:30")
        await home.unplug()
        home.vehicle.percent = 60
        await home.run_until("12:00")
        assert len(told(home, "not_plugged_in")) == 1
