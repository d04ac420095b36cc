"""What is particular to one make of charger, and what the conformance suite cannot ask of all."""

import pytest

from devices.contracts import DeviceSetupError, SetPoint
from devices.simulated.vehicle import Vehicle
from tests.support.bench import SIMULATORS

OFF = SetPoint(False)


async def plugged_in(bench, profile, wanted, *, prepare=lambda device: None, **options):
    device = bench.simulate(SIMULATORS[profile])
    prepare(device)
    device.plug(Vehicle(capacity_kwh=100, percent=10))
    bench.wait(1)
    charger = await bench.charger(profile, device.topic, **options)
    charger.command(wanted)
    bench.wait(45)
    return device, charger


@pytest.mark.parametrize("profile", ["go-e", "warp", "smartevse", "ocpp"])
async def test_phases_switch_both_ways_and_come_back_on_release(bench, profile):
    device, charger = await plugged_in(bench, profile, SetPoint(True, 6, 3), phase_switching=True)
    assert charger.abilities.switches_phases
    for wanted, currents_a in (SetPoint(True, 16, 1), (16, 0, 0)), (SetPoint(True, 7, 3), (7, 7, 7)):
        charger.command(wanted)
        for _ in range(45):
            bench.wait(1)
            assert device.power_kw < 4.9  # never the one-phase current on three phases
        assert device.currents_a == pytest.approx(currents_a)
        assert (charger.state.phases, charger.state.confirmed) == (wanted.phases, True)
    charger.command(SetPoint(False, 6, 1))
    bench.wait(45)
    charger.release()
    bench.wait(5)
    assert device.currents_a == pytest.approx((16, 16, 16))
    assert not getattr(device, "switched_under_load", False)


@pytest.mark.parametrize("profile", ["go-e", "warp", "smartevse", "ocpp"])
async def test_phases_are_not_switched_unasked(bench, profile):
    device, charger = await plugged_in(bench, profile, SetPoint(True, 8, 1))
    assert not charger.abilities.switches_phases
    assert device.currents_a == pytest.approx((8, 8, 8))


async def test_go_e_gets_back_the_settings_it_was_found_with(bench):
    device, _ = await plugged_in(
        bench, "go-e", SetPoint(True, 7, 1), prepare=lambda d: d.keys.update(amp=10, psm=2), phase_switching=True
    )
    await bench.crash()
    charger = await bench.charger("go-e", device.topic, phase_switching=True)
    charger.release()
    bench.wait(1)
    assert device.keys == {"frc": 0, "amp": 10, "psm": 2}


@pytest.mark.parametrize("content", [b"{", b"7", b"\xff"])
async def test_unreadable_notes_are_left_alone_and_do_not_stop_charging(bench, content):
    (bench.folder / "devices.json").write_bytes(content)
    device, _ = await plugged_in(bench, "go-e", SetPoint(True, 7))
    assert device.keys["amp"] == 7
    assert (bench.folder / "devices.json").read_bytes() == content


async def test_a_go_e_that_bars_writes_is_refusing_and_is_not_flooded(bench):
    device, charger = await plugged_in(bench, "go-e", OFF, prepare=lambda d: setattr(d, "read_only", True))
    assert (charger.state.refusing, charger.state.confirmed, charger.state.charging) == (True, False, True)
    bench.wait(600)
    assert len(device.commands) < 20
    device.read_only = False
    bench.wait(61)
    assert (charger.state.refusing, charger.state.confirmed, device.power_kw) == (False, True, 0)


@pytest.mark.parametrize("profile", ["go-e", "warp", "openwb"])
async def test_lost_reports_of_a_charger_that_speaks_only_on_change_are_fetched(bench, profile):
    device, charger = await plugged_in(bench, profile, SetPoint(True, 8))

    def unheard(action):
        bench.broker.interfere = lambda _, receiver: () if receiver is bench.link else (0,)
        action()
        bench.wait(0)
        bench.broker.interfere = None

    unheard(lambda: charger.command(OFF))
    bench.wait(20)
    assert (charger.state.confirmed, charger.state.charging) == (True, False)
    unheard(device.unplug)
    bench.wait(301)
    assert charger.state.plugged is False


async def test_a_change_in_the_app_is_undone_and_counted(bench):
    device, charger = await plugged_in(bench, "go-e", OFF)
    for count in 1, 2, 3:
        bench.say(f"{device.topic}/frc/set", "2")
        bench.wait(30)
        assert (device.power_kw, charger.state.outside_changes) == (0, count)


async def test_a_rival_that_undoes_each_command_starts_no_storm(bench):
    device, charger = await plugged_in(bench, "go-e", OFF)

    def undo(message):
        if message.payload == b"1" and len(device.commands) < 200:
            bench.device_link.publish(f"{device.topic}/frc/set", "2")

    end_rivalry = bench.device_link.subscribe(f"{device.topic}/frc", undo)
    bench.say(f"{device.topic}/frc/set", "2")
    bench.wait(25)
    assert len(device.commands) < 25
    assert charger.state.outside_changes >= 3
    end_rivalry()
    bench.wait(10)
    assert device.power_kw == 0


async def test_scenario_15_a_retained_start_left_on_the_broker_does_not_win(bench):
    device, charger = await plugged_in(bench, "go-e", OFF)
    bench.broker.retained[f"{device.topic}/frc/set"] = b"2"
    bench.broker.restart()
    bench.wait(3)
    assert (f"{device.topic}/frc/set", "2") in device.commands
    assert (device.power_kw, charger.state.confirmed) == (0, True)


async def test_scenario_14_nothing_is_sent_before_the_charger_has_been_read(bench):
    commands = bench.overhear("go-e/+/set")
    charger = await bench.charger("go-e", "go-e")
    charger.command(SetPoint(True, 8))
    bench.wait(10)
    assert not commands
    for key, value in ("rbt", "1000"), ("car", "2"), ("amp", "8"), ("frc", "2"):
        bench.say(f"go-e/{key}", value)
    bench.wait(10)
    assert not commands
    assert charger.state.confirmed


async def test_the_owners_override_on_an_openevse_is_reported_not_fought(bench):
    device, charger = await plugged_in(bench, "openevse", OFF)
    device.override = {"state": "active"}
    device.commands.clear()
    device.update()
    bench.wait(1)
    charger.command(None)  # as control does, unless safety forbids it
    bench.wait(600)
    assert (charger.state.manual_override, charger.state.enabled, charger.state.refusing) == (True, True, False)
    assert not device.commands


async def test_power_alone_shows_that_a_limit_was_forgotten_unheard(bench):
    device, charger = await plugged_in(bench, "openevse", SetPoint(True, 7))
    bench.broker.interfere = lambda *_: ()
    device.reboot()
    bench.broker.interfere = None
    bench.wait(30)
    assert (device.offered_a, charger.state.confirmed) == (16, False)
    bench.wait(62)
    assert (device.offered_a, charger.state.confirmed) == (7, True)


async def test_only_its_own_last_will_makes_an_openevse_unreachable(bench):
    device, charger = await plugged_in(bench, "openevse", OFF)
    for name, reachable in ("openevse-0000", True), (device.topic, False):
        bench.say(f"openevse/announce/{name[-4:]}", f'{{"state":"disconnected","name":"{name}"}}')
        assert charger.state.reachable is reachable


@pytest.mark.parametrize("mode", ["Smart", "Normal"])
async def test_a_smartevse_starts_in_its_own_mode_even_after_a_restart(bench, mode):
    def prepare(device):
        device.mode, device.has_mains_meter = mode, mode == "Smart"

    device, _ = await plugged_in(bench, "smartevse", OFF, prepare=prepare)
    await bench.crash()
    charger = await bench.charger("smartevse", device.topic)
    charger.command(SetPoint(True, 8))
    bench.wait(15)
    assert (device.mode, device.offered_a) == (mode, 8)


@pytest.mark.parametrize(("profile", "mode"), [("smartevse", "Solar"), ("openwb", "pv_charging")])
async def test_a_chargers_solar_mode_is_replaced_and_comes_back_on_release(bench, profile, mode):
    device, charger = await plugged_in(bench, profile, SetPoint(True, 8), prepare=lambda d: setattr(d, "mode", mode))
    assert device.offered_a == 8
    charger.release()
    bench.wait(10)
    assert device.mode == mode


async def test_a_smartevse_with_no_second_contactor_still_charges(bench):
    device, charger = await plugged_in(
        bench, "smartevse", SetPoint(True, 8, 1), prepare=lambda d: setattr(d, "has_c2", False), phase_switching=True
    )
    bench.wait(120)
    assert device.currents_a == pytest.approx((8, 8, 8))
    assert (charger.state.phases, charger.state.confirmed) == (3, False)


@pytest.mark.parametrize("profile", ["warp", "shelly", "tasmota", "zigbee2mqtt", "ocpp"])
async def test_a_watchdog_is_fed_and_then_ends_the_charge(bench, profile):
    device = bench.simulate(SIMULATORS[profile])
    device.watchdog_rule = True
    device.plug(Vehicle(capacity_kwh=100, percent=10))
    charger = await bench.charger(profile, device.topic, options={"watchdog": True})
    charger.command(SetPoint(True, 8))
    bench.wait(900)
    assert charger.abilities.stops_unattended
    assert device.switches == 1
    await bench.crash()
    bench.wait(610)
    assert device.power_kw == 0


@pytest.mark.parametrize("profile", ["shelly", "tasmota", "zigbee2mqtt", "ocpp"])
async def test_release_disarms_the_watchdog(bench, profile):
    device, charger = await plugged_in(bench, profile, SetPoint(True, 8), options={"watchdog": True})
    charger.release()
    await bench.shut_down()
    bench.wait(700)
    assert device.power_kw > 0


async def test_a_shelly_as_shipped_is_polled(bench):
    device, charger = await plugged_in(bench, "shelly", OFF, prepare=lambda d: setattr(d, "status_updates", False))
    assert (device.power_kw, charger.state.confirmed) == (0, True)


async def test_a_tasmota_may_call_its_relay_power1(bench):
    device, charger = await plugged_in(bench, "tasmota", OFF, prepare=lambda d: setattr(d, "relay_name", "POWER1"))
    assert (device.power_kw, charger.state.confirmed) == (0, True)


async def test_a_welded_relay_is_refusing(bench):
    charger = await bench.charger("zigbee2mqtt", "zigbee2mqtt/plug")
    charger.command(OFF)
    for confirmed in True, True, False, False:  # at first it may be the bridge's cached figure
        bench.say("zigbee2mqtt/plug", '{"state":"OFF","power":2290}')
        assert charger.state.confirmed is confirmed
        bench.wait(60)
    assert (charger.state.refusing, charger.state.power_kw) == (True, 2.29)


async def test_a_least_current_that_the_charger_cannot_give_is_refused(bench):
    with pytest.raises(DeviceSetupError, match=r"chargers\.garage: .*must be 8 A or more"):
        await bench.charger("go-e", "go-e", least_current_a=8)
