import json

import pytest

from devices.contracts import DeviceSetupError, Holdable
from devices.simulated.meters import DsmrReader, ShellyPro3EM, TasmotaSml

LOAD_KW = (0.92, -2.3, 4.14)
METERS = {"shelly-pro-3em": ShellyPro3EM, "dsmr-reader": DsmrReader, "tasmota-sml": TasmotaSml}
BATTERY = {
    "read": {"power": {"topic": "{topic}/w", "unit": "W", "scale": -1}, "battery": {"topic": "{topic}/soc"}},
    "write": {"hold": {"topic": "{topic}/mode", "payload": "hold"}, "release": {"topic": "{topic}/mode", "payload": 0}},
}


async def metering(bench, profile, **settings):
    device = bench.simulate(METERS[profile], lambda: LOAD_KW, **settings)
    return device, await bench.meter(profile, device.topic)


@pytest.mark.parametrize("profile", METERS)
async def test_readings_are_signed_and_stay_fresh_until_the_meter_falls_silent(bench, profile):
    device, meter = await metering(bench, profile)
    bench.wait(100)
    assert meter.state.power_kw == pytest.approx(2.76)
    assert meter.state.currents_a == (None if profile == "tasmota-sml" else (4, -10, 18))
    assert meter.state.read_at > 90
    assert not isinstance(meter, Holdable)
    device.silent = True
    bench.wait(100)
    assert meter.state.read_at <= 100


async def test_a_shelly_under_a_steady_load_is_asked(bench):
    _, meter = await metering(bench, "shelly-pro-3em", heartbeat_s=3600)
    bench.wait(100)
    assert meter.state.read_at > 85


async def test_a_monophase_shelly_is_summed(bench):
    meter = await bench.meter("shelly-pro-3em", "em", monophase=True)
    for channel, power_kw in enumerate(LOAD_KW):
        bench.say(f"em/status/em1:{channel}", json.dumps({"act_power": power_kw * 1000, "voltage": 230}))
    assert (meter.state.power_kw, meter.state.currents_a) == (pytest.approx(2.76), (4, -10, 18))


@pytest.mark.parametrize("broken", ["NaN", "1e999", '"unavailable"', "null", "99999999"])
async def test_a_phase_that_turns_unreadable_makes_the_currents_unknown(bench, broken):
    meter = await bench.meter("shelly-pro-3em", "em")
    bench.say("em/status/em:0", '{"a_current":1,"b_current":2,"c_current":3}')
    assert meter.state.currents_a == (1, 2, 3)
    bench.say("em/status/em:0", f'{{"a_current":1,"b_current":2,"c_current":{broken}}}')
    assert meter.state.currents_a is None


@pytest.mark.parametrize("as_json", [False, True])
async def test_a_retained_reading_is_not_live(bench, as_json):
    device = bench.simulate(DsmrReader, lambda: LOAD_KW)
    device.as_json = as_json
    bench.wait(2)
    device.silent = True
    meter = await bench.meter("dsmr-reader", device.topic)
    assert (meter.state.power_kw, meter.state.read_at) == (pytest.approx(2.76), None)


@pytest.mark.parametrize("as_json", [False, True])
async def test_a_reading_that_sat_in_a_queue_counts_as_old(bench, as_json):
    device, meter = await metering(bench, "dsmr-reader")
    device.as_json = as_json
    bench.wait(10)
    device.queue_delay_s = 90
    bench.wait(10)
    assert bench.clock.time() - meter.state.read_at == pytest.approx(90, abs=2)


async def test_leftover_phase_readings_do_not_pass_for_live_ones(bench):
    bench.say("dsmr/reading/phase_power_current_l1", "2", retain=True)
    meter = await bench.meter("dsmr-reader", "dsmr")
    bench.say("dsmr/reading/electricity_currently_returned", "0")
    bench.say("dsmr/reading/electricity_currently_delivered", "9.2")
    assert (meter.state.power_kw, meter.state.currents_a, meter.state.read_at) == (9.2, None, 0)


async def test_the_first_readings_of_a_tasmota_are_not_believed(bench):
    _, meter = await metering(bench, "tasmota-sml")
    seen = {meter.state.power_kw}
    meter.watch(lambda: seen.add(meter.state.power_kw))
    bench.wait(30)
    assert seen == {None, 2.76}


async def test_a_tasmota_script_may_use_its_own_names(bench):
    meter = await bench.meter("tasmota-sml", "head", power_path="MT175.P", power_unit="kW")
    bench.say("tele/head/SENSOR", '{"MT175":{"P":-0.61}}')
    assert meter.state.power_kw == -0.61


async def test_a_home_battery_is_held_and_freed_when_the_daemon_stops(bench):
    orders = bench.overhear("battery/mode")
    battery = await bench.meter("generic", "battery", **BATTERY)
    bench.say("battery/w", "-1500")
    bench.say("battery/soc", "55")
    assert (battery.state.power_kw, battery.state.battery_percent) == (1.5, 55)
    battery.hold_discharge(True)
    battery.hold_discharge(True)
    bench.wait(70)
    await bench.shut_down()
    bench.wait(600)
    assert [order.payload for order in orders] == [b"hold", b"hold", b"0"]


async def test_a_battery_freed_during_an_outage_is_freed_after_it(bench):
    battery = await bench.meter("generic", "battery", **BATTERY)
    orders = bench.overhear("battery/mode")
    battery.hold_discharge(True)
    bench.broker.restart(down_s=100)
    battery.hold_discharge(False)
    bench.wait(200)
    assert [order.payload for order in orders] == [b"0"]


async def test_a_hold_that_cannot_be_lifted_is_refused(bench):
    with pytest.raises(DeviceSetupError, match=r"needs write\.release"):
        await bench.meter("generic", "battery", read=BATTERY["read"], write={"hold": BATTERY["write"]["hold"]})
