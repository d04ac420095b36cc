"""What every charger must do, judged by the current that really flows in its simulator."""

import random

import pytest

from devices.contracts import SetPoint
from devices.library import BUILT_IN, built_in_names, read_profile
from devices.simulated.vehicle import Vehicle
from tests.support.bench import SIMULATORS

PLUGS = ["shelly", "tasmota", "zigbee2mqtt"]
WALLBOXES = [name for name in SIMULATORS if name not in PLUGS]
OFF = SetPoint(False)
SETTLE_S = 45

every_charger = pytest.mark.parametrize("profile", SIMULATORS)
every_wallbox = pytest.mark.parametrize("profile", WALLBOXES)


class Rig:
    def __init__(self, bench, profile):
        self.bench, self.profile, self.wait = bench, profile, bench.wait
        self.phases = 1 if profile in PLUGS else 3
        self.device = bench.simulate(SIMULATORS[profile], phases=self.phases)
        self.car = Vehicle(capacity_kwh=100, percent=10)
        self.wait(1)

    async def start_daemon(self, **options):
        self.charger = await self.bench.charger(self.profile, self.device.topic, phases=self.phases, **options)

    async def charging(self, wanted, **options):
        await self.start_daemon(**options)
        self.device.plug(self.car)
        self.command(wanted)

    def command(self, wanted):
        self.charger.command(wanted)
        self.wait(SETTLE_S)

    def limited(self, current_a):
        return 16 if self.profile in PLUGS else current_a

    @property
    def flowing_a(self):
        return round(self.device.currents_a[0], 2)

    def record_currents(self):
        """Every current that flows from now on, however briefly."""
        currents, update = [], self.device.update

        def recording():
            update()
            currents.append(self.flowing_a)

        self.device.update = recording
        return currents


@pytest.fixture
def rig(bench, profile):
    return Rig(bench, profile)


def test_every_built_in_charger_is_in_this_suite():
    chargers = {name for name in built_in_names() if read_profile(BUILT_IN / f"{name}.toml")["kind"] == "charger"}
    assert chargers == SIMULATORS.keys() - {"ocpp"}


@every_charger
async def test_left_alone_it_starts_on_plug_in(rig):
    await rig.charging(None)
    assert rig.flowing_a == 16
    assert rig.charger.state.charging
    assert rig.charger.state.plugged is (None if rig.profile in PLUGS else True)


@every_charger
async def test_it_is_held_off_across_plug_ins(rig):
    await rig.start_daemon()
    rig.command(OFF)
    for _ in range(2):
        rig.device.plug(rig.car)
        rig.wait(SETTLE_S)
        assert rig.charger.state.enabled is False
        assert rig.charger.state.confirmed
        rig.device.unplug()
        rig.wait(SETTLE_S)
    assert rig.device.energy_kwh == 0
    assert rig.charger.state.outside_changes == 0


@every_charger
async def test_it_starts_reports_and_stops(rig):
    await rig.charging(SetPoint(True, 10))
    state = rig.charger.state
    assert rig.flowing_a == rig.limited(10)
    assert (state.reachable, state.enabled, state.charging, state.confirmed) == (True, True, True, True)
    assert state.power_kw == pytest.approx(rig.device.power_kw, abs=0.01)
    assert state.current_limit_a == (None if rig.profile in PLUGS else 10)
    rig.wait(600)
    rig.command(OFF)
    state = rig.charger.state
    assert rig.flowing_a == 0
    assert (state.enabled, state.charging, state.power_kw, state.confirmed) == (False, False, 0, True)
    assert state.energy_total_kwh == pytest.approx(rig.device.energy_kwh, abs=0.01)
    assert (state.outside_changes, state.refusing, state.fault) == (0, False, None)


@every_charger
async def test_a_stop_takes_no_time(rig):
    await rig.charging(SetPoint(True, 10))
    rig.charger.command(OFF)
    assert not rig.charger.state.confirmed
    rig.wait(0)
    assert rig.flowing_a == 0


@every_wallbox
async def test_the_current_is_set_before_the_start(rig):
    await rig.charging(OFF)
    currents = rig.record_currents()
    rig.command(SetPoint(True, 7))
    assert max(currents) == 7


@every_wallbox
@pytest.mark.parametrize("current_a", [0, 5.9])
async def test_too_little_current_means_stop_not_full_power(rig, current_a):
    await rig.charging(SetPoint(True, 8))
    currents = rig.record_currents()
    rig.command(SetPoint(True, current_a))
    assert rig.flowing_a == 0
    assert max(currents) <= 8
    assert rig.charger.state.confirmed


@every_wallbox
async def test_currents_are_rounded_down_and_capped(rig):
    await rig.charging(SetPoint(True, 9.99))
    assert rig.flowing_a == {1: 9, 0.1: 9.9}[rig.charger.abilities.current_step_a]
    rig.command(SetPoint(True, 63))
    assert rig.flowing_a == 16
    assert rig.charger.state.confirmed


@every_charger
async def test_the_last_of_quick_changes_wins(rig):
    await rig.charging(OFF)
    for wanted in SetPoint(True, 16), OFF, SetPoint(True, 12), OFF, SetPoint(True, 7):
        rig.charger.command(wanted)
    rig.wait(SETTLE_S)
    assert rig.flowing_a == rig.limited(7)
    assert (rig.charger.state.confirmed, rig.charger.state.outside_changes) == (True, 0)


@every_charger
@pytest.mark.parametrize("wanted", [OFF, SetPoint(True, 8)], ids=["off", "8A"])
async def test_what_a_reboot_forgets_is_said_again(rig, wanted):
    await rig.charging(wanted)
    rig.wait(60)
    rig.device.reboot()
    rig.wait(5)
    assert rig.flowing_a == (rig.limited(8) if wanted.enabled else 0)
    rig.wait(SETTLE_S)
    assert (rig.charger.state.confirmed, rig.charger.state.outside_changes) == (True, 0)


@every_charger
async def test_a_lost_command_is_repeated(rig):
    await rig.charging(SetPoint(True, 10))
    rig.device.silent = True
    rig.charger.command(OFF)
    rig.wait(2)
    rig.device.silent = False
    assert not rig.charger.state.confirmed
    rig.wait(SETTLE_S)
    assert rig.flowing_a == 0
    assert rig.charger.state.confirmed


@every_charger
async def test_a_healthy_idle_charger_stays_reachable(rig):
    await rig.start_daemon()
    rig.command(OFF)
    seen = set()
    rig.charger.watch(lambda: seen.add((rig.charger.state.reachable, rig.charger.state.confirmed)))
    rig.wait(700)
    assert rig.charger.state.reachable
    assert seen <= {(True, True)}


@every_charger
async def test_a_fault_is_reported_and_ends(rig):
    if rig.profile in ("tasmota", "zigbee2mqtt"):
        pytest.skip("it has no way to report a fault")
    await rig.charging(SetPoint(True, 10))
    for faulted in True, False:
        rig.device.faulted = faulted
        rig.device.update()
        rig.wait(1)
        assert bool(rig.charger.state.fault) is faulted


@every_charger
@pytest.mark.parametrize("wanted", [OFF, SetPoint(True, 8)], ids=["off", "8A"])
async def test_scenario_14_a_restart_of_the_daemon_causes_no_blip(rig, wanted):
    await rig.charging(wanted)
    before_a, currents = rig.flowing_a, rig.record_currents()
    await rig.bench.crash()
    rig.wait(5)
    await rig.start_daemon()
    rig.command(wanted)
    assert set(currents) == {before_a}
    assert rig.charger.state.confirmed


@every_charger
async def test_scenario_15_no_command_is_retained_or_replayed(rig):
    await rig.charging(SetPoint(True, 10))
    rig.bench.broker.stop()
    rig.charger.command(SetPoint(True, 16))
    rig.command(OFF)
    currents = rig.record_currents()
    rig.bench.broker.start()
    rig.wait(SETTLE_S)
    assert rig.flowing_a == 0
    assert max(currents) <= rig.limited(10)
    assert not {topic for topic, _ in rig.device.commands} & rig.bench.broker.retained.keys()


@every_charger
async def test_scenario_16_a_charger_that_stays_away_is_unreachable_and_unconfirmed(rig):
    await rig.charging(SetPoint(True, 16))
    rig.device.silent = True
    rig.bench.broker.restart()
    rig.wait(2)
    rig.charger.command(OFF)
    rig.wait(250)
    state = rig.charger.state
    assert (state.reachable, state.confirmed, state.refusing) == (False, False, False)
    assert (state.charging, state.power_kw) == (None, None)
    assert state.current_limit_a == (None if rig.profile in PLUGS else 16)
    rig.device.silent = False
    rig.wait(130)
    assert rig.flowing_a == 0
    assert (rig.charger.state.reachable, rig.charger.state.confirmed) == (True, True)


@every_charger
async def test_retained_reports_do_not_make_a_dead_charger_reachable(rig):
    rig.device.silent = True
    await rig.start_daemon()
    rig.command(OFF)
    assert not rig.charger.state.reachable
    assert not rig.charger.state.confirmed
    rig.wait(250)
    assert rig.charger.state.reachable is False


@every_charger
async def test_release_hands_it_back(rig):
    await rig.charging(SetPoint(True, 7))
    rig.command(OFF)
    rig.charger.release()
    rig.wait(0)
    await rig.bench.shut_down()
    rig.wait(600)
    assert rig.flowing_a == 16


@every_charger
async def test_release_works_from_a_fresh_process(rig):
    await rig.charging(SetPoint(True, 7))
    rig.command(OFF)
    await rig.bench.crash()
    await rig.start_daemon()
    rig.wait(SETTLE_S)
    rig.charger.release()
    rig.wait(SETTLE_S)
    assert rig.flowing_a == 16


@every_charger
async def test_an_observer_changes_nothing(rig):
    await rig.charging(OFF, observe=True)
    rig.charger.release()
    rig.wait(SETTLE_S)
    assert rig.flowing_a == 16
    assert rig.device.switches == 1
    assert rig.charger.state.charging


@every_charger
async def test_stops_unattended_is_true_of_the_device(rig):
    await rig.charging(SetPoint(True, 10), watchdog=True)
    switches = rig.device.switches
    rig.wait(700)
    assert rig.device.switches == switches
    await rig.bench.crash()
    rig.wait(700)
    assert (rig.flowing_a == 0) is rig.charger.abilities.stops_unattended


@every_charger
@pytest.mark.parametrize("seed", range(4))
async def test_after_any_muddle_the_last_set_point_holds(rig, seed):
    chance, broker = random.Random(seed), rig.bench.broker
    await rig.charging(OFF)
    broker.interfere = lambda *_: chance.choice([(0,), (0,), (0,), (0, 0), (2,), ()])
    wanted = OFF
    for _ in range(30):
        match chance.choice(["command", "command", "command", "plug", "reboot", "broker", "daemon"]):
            case "command":
                wanted = chance.choice([OFF, SetPoint(False, 6), SetPoint(True, 7), SetPoint(True, 12)])
            case "plug":
                rig.device.unplug()
                rig.wait(chance.choice([0, 3]))
                rig.device.plug(rig.car)
            case "reboot":
                rig.device.reboot()
            case "broker":
                broker.restart(down_s=3, keep_retained=chance.random() < 0.5)
            case "daemon":
                await rig.bench.crash()
                await rig.start_daemon()
        rig.charger.command(wanted)
        rig.wait(chance.choice([0, 0.5, 4, 20]))
    broker.interfere = None
    rig.wait(400)
    assert rig.flowing_a == (rig.limited(wanted.current_a) if wanted.enabled else 0)
    assert (rig.charger.state.confirmed, rig.charger.state.refusing) == (True, False)
