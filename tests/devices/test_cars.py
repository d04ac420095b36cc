import pytest

from devices.contracts import DeviceSetupError, SetPoint, Wakeable
from devices.simulated.cars import Ovms, Saic
from devices.simulated.teslamate import TeslaMate
from devices.simulated.vehicle import Vehicle

HOME = {"latitude": 52.1, "longitude": 5.1}
TAKING_ORDERS = {"ovms": Ovms, "saic": Saic}
every_car = pytest.mark.parametrize("profile", ["teslamate", *TAKING_ORDERS])
every_car_that_takes_orders = pytest.mark.parametrize("profile", TAKING_ORDERS)


def parked(bench, profile, **settings):
    vehicle = Vehicle(**{"percent": 62, "limit_percent": 80, **settings})
    if profile == "teslamate":
        vehicle.plugged = True
        device = bench.simulate(TeslaMate, vehicle)
    else:
        device = bench.simulate(TAKING_ORDERS[profile])
        device.plug(vehicle)
    bench.wait(0)
    return device, vehicle


@every_car
async def test_a_retained_battery_level_has_no_age_and_a_live_one_has(bench, profile):
    device, vehicle = parked(bench, profile)
    car = await bench.car(profile, device.topic, **HOME)
    state = car.state
    assert (state.battery_percent, state.battery_read_at, state.limit_percent) == (62, None, 80)
    assert (state.plugged, state.at_home) == (True, True)
    vehicle.percent = 85
    bench.wait(61)
    assert car.state.battery_percent == 85
    assert 0 < car.state.battery_read_at <= 61


@every_car
async def test_a_car_elsewhere_is_not_at_home(bench, profile):
    device, vehicle = parked(bench, profile)
    car = await bench.car(profile, device.topic, **HOME)
    vehicle.at_home = False
    bench.wait(61)
    assert (car.state.plugged, car.state.at_home) == (True, False)


async def test_a_missing_geofence_never_means_home(bench):
    device, vehicle = parked(bench, "teslamate", at_home=False)
    car = await bench.car("teslamate", device.topic)
    assert car.state.at_home is None
    for at_home in True, False:
        vehicle.at_home = at_home
        bench.wait(61)
        assert car.state.at_home is at_home


async def test_teslamate_sees_sleep_and_cannot_wake_or_switch(bench):
    device, _ = parked(bench, "teslamate", asleep=True)
    car = await bench.car("teslamate", device.topic)
    assert car.state.asleep
    assert not isinstance(car, Wakeable)
    with pytest.raises(DeviceSetupError, match="cannot switch charging"):
        await bench.charger("teslamate", device.topic, **HOME)


@every_car_that_takes_orders
async def test_waking_is_rationed(bench, profile):
    device, vehicle = parked(bench, profile, asleep=True)
    car = await bench.car(profile, device.topic)
    for asleep_after in False, True:
        vehicle.asleep = True
        car.wake()
        bench.wait(10)
        assert vehicle.asleep is asleep_after


@every_car_that_takes_orders
async def test_charging_is_switched_through_the_car(bench, profile):
    device, vehicle = parked(bench, profile)
    charger = await bench.charger(profile, device.topic, **HOME)
    for enabled in False, True, False:
        charger.command(SetPoint(enabled))
        bench.wait(5)
        assert (vehicle.power_kw > 0, charger.state.charging, charger.state.confirmed) == (enabled, enabled, True)
    device.unplug()
    bench.wait(600)
    device.plug(vehicle)
    bench.wait(5)
    assert (vehicle.power_kw, charger.state.outside_changes) == (0, 0)


async def test_ovms_can_set_the_current(bench):
    device, _ = parked(bench, "ovms")
    charger = await bench.charger("ovms", device.topic, geofence="home", set_current=True)
    charger.command(SetPoint(True, 9.5))
    bench.wait(5)
    assert (device.offered_a, charger.state.confirmed) == (9, True)


@every_car_that_takes_orders
async def test_a_car_plugged_in_away_from_home_is_never_touched(bench, profile):
    device, vehicle = parked(bench, profile, at_home=False)
    charger = await bench.charger(profile, device.topic, **HOME)
    charger.command(SetPoint(False))
    bench.wait(300)
    charger.release()
    bench.wait(1)
    assert (device.commands, charger.state.plugged, charger.state.charging) == ([], False, False)
    assert vehicle.power_kw > 0


@every_car_that_takes_orders
async def test_a_car_that_will_not_start_is_not_nagged(bench, profile):
    device, _ = parked(bench, profile, asleep=True)
    charger = await bench.charger(profile, device.topic, **HOME)
    charger.command(SetPoint(True))
    bench.wait(3 * 3600)
    assert len(device.commands) == 4
    assert charger.state.refusing


@every_car_that_takes_orders
async def test_switching_a_car_needs_to_know_where_home_is(bench, profile):
    with pytest.raises(DeviceSetupError, match="latitude and longitude"):
        await bench.charger(profile, "car")
