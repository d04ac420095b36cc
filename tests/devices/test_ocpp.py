"""The central system's quirks and manners, on a virtual clock."""

import json
import math
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devices.build import Devices
from devices.config import ChargerDeviceConfig
from devices.contracts import DeviceSetupError, SetPoint
from devices.ocpp.central import CentralSystem
from devices.simulated.vehicle import Vehicle
from tests.support.bench import Bench
from tests.support.hostile import values
from tests.support.ocpp_charger import OcppCharger

OFF, ON = SetPoint(False), SetPoint(True, 8)


@pytest.fixture
def device(bench):
    return bench.simulate(OcppCharger)


async def commanded(bench, device, wanted, **options):
    charger = await bench.charger("ocpp", device.topic, **options)
    charger.command(wanted)
    bench.wait(5)
    device.plug(Vehicle(capacity_kwh=100, percent=10))
    bench.wait(45)
    return charger


def actions(device):
    return [action for action, _ in device.calls]


async def test_a_waiting_car_gets_a_transaction_that_pauses_leave_open(bench, device):
    device.free_vend = False
    charger = await commanded(bench, device, OFF)
    transaction = device.transaction
    assert (device.status, device.energy_kwh, charger.state.tag) == ("SuspendedEVSE", 0, None)
    for wanted, offered_a in (ON, 8), (OFF, 0), (ON, 8):
        charger.command(wanted)
        bench.wait(1)
        assert (device.offered_a, device.transaction) == (offered_a, transaction)
    assert actions(device).count("RemoteStartTransaction") == 1


async def test_no_transaction_is_begun_under_a_refused_limit(bench, device):
    device.free_vend, device.takes_profile = False, lambda _: False
    charger = await commanded(bench, device, ON)
    assert (device.status, charger.state.refusing) == ("Preparing", True)


def schedule(profile):
    return profile["chargingSchedule"]


@pytest.mark.parametrize(
    ("takes", "options"),
    [
        (lambda profile: profile["stackLevel"] == 8, {}),
        (lambda profile: profile["stackLevel"] == 0, {"stack_level": 0}),
        (lambda profile: "startSchedule" not in schedule(profile), {"profile_kind": "Relative"}),
        (lambda profile: schedule(profile)["chargingRateUnit"] == "W", {"rate_unit": "W"}),
        (lambda profile: "validTo" not in profile, {}),
    ],
    ids=["highest level", "level 0", "relative", "watts", "no expiry"],
)
async def test_a_fussy_charger_gets_the_profile_it_takes(bench, device, takes, options):
    device.takes_profile = takes
    charger = await commanded(bench, device, ON, **options)
    assert device.offered_a == 8
    charger.command(OFF)
    bench.wait(1)
    assert (device.offered_a, charger.state.confirmed) == (0, True)


@pytest.mark.parametrize("phases", [1, 3])
async def test_a_charger_that_asks_for_watts_gets_them(bench, phases):
    device = bench.simulate(OcppCharger, phases=phases)
    device.configuration["ChargingScheduleAllowedChargingRateUnit"] = "Power"
    await commanded(bench, device, ON, phases=phases)
    assert schedule(device.profiles[8])["chargingSchedulePeriod"][0]["limit"] == 1840 * phases
    assert device.offered_a == 8


async def test_a_charger_that_refuses_the_watchdog_is_limited_and_not_trusted_to_stop(bench, device):
    device.takes_profile = lambda profile: len(schedule(profile)["chargingSchedulePeriod"]) == 1
    charger = await commanded(bench, device, ON, watchdog=True)
    assert (device.offered_a, charger.abilities.stops_unattended) == (8, False)


@pytest.mark.parametrize("fuse_depends", [False, True])
async def test_a_pause_outlives_the_daemon_by_an_hour_unless_a_fuse_depends_on_it(bench, device, fuse_depends):
    device.heartbeat_s = 30
    await commanded(bench, device, OFF, watchdog=fuse_depends)
    bench.wait(4000)
    assert device.energy_kwh == 0
    await bench.crash()
    bench.wait(3700)
    assert device.offered_a == (0 if fuse_depends else 16)


@pytest.mark.parametrize("hours", [-24, 24])
async def test_limits_hold_after_our_clock_has_jumped(bench, device, hours):
    charger = await commanded(bench, device, ON, watchdog=True)
    bench.clock.jump(timedelta(hours=hours))
    charger.command(SetPoint(True, 7))
    for _ in range(40):
        bench.wait(10)
        assert device.offered_a == 7


async def test_a_charger_that_accepts_and_ignores_profiles_is_refusing(bench, device):
    device.applies_profiles = False
    charger = await commanded(bench, device, OFF)
    bench.wait(30)
    assert (charger.state.confirmed, charger.state.refusing) == (False, True)


@pytest.mark.parametrize("leaves_finishing", [True, False])
async def test_remote_stop_pauses_such_a_charger_even_after_a_restart(bench, device, leaves_finishing):
    device.applies_profiles = device.free_vend = False
    device.leaves_finishing = leaves_finishing
    options = {"pause_with": "remote_stop", "reset_when_finishing": True}
    await commanded(bench, device, SetPoint(True, 16), **options)
    await bench.crash()
    charger = await bench.charger("ocpp", device.topic, **options)
    for wanted, offered_a in (OFF, 0), (SetPoint(True, 16), 16):
        charger.command(wanted)
        bench.wait(150)
        assert (device.offered_a, charger.state.confirmed) == (offered_a, True)
    assert actions(device).count("Reset") == (not leaves_finishing)


async def test_readings_that_do_not_come_are_asked_for(bench, device):
    device.samples_unasked = False
    charger = await commanded(bench, device, ON, configure_meter=False)
    bench.wait(300)
    assert charger.state.power_kw == pytest.approx(5.52)
    assert charger.state.energy_total_kwh == pytest.approx(device.energy_kwh, abs=0.03)
    assert "ChangeConfiguration" not in actions(device)


async def test_a_stations_fault_does_not_outlast_a_reboot(bench, device):
    charger = await commanded(bench, device, ON)
    device.call("StatusNotification", {"connectorId": 0, "status": "Unavailable", "errorCode": "NoError"})
    bench.wait(1)
    assert charger.state.fault
    device.reboot()
    bench.wait(60)
    assert charger.state.fault is None


async def test_a_pause_of_the_chargers_own_is_told_from_ours(bench, device):
    charger = await commanded(bench, device, OFF)
    assert (device.status, charger.state.holds_back) == ("SuspendedEVSE", False)
    charger.command(ON)
    bench.wait(5)
    device.call("StatusNotification", {"connectorId": 1, "status": "SuspendedEVSE", "errorCode": "NoError"})
    bench.wait(0.5)
    assert charger.state.holds_back


async def test_a_stop_by_card_is_respected_until_the_car_is_unplugged(bench, device):
    charger = await commanded(bench, device, ON)
    device.end_transaction("Local")
    bench.wait(300)
    assert (device.power_kw, charger.state.manual_override, charger.state.enabled) == (0, True, False)
    device.unplug()
    bench.wait(1)
    assert (charger.state.manual_override, charger.state.tag) == (False, None)


class Line:
    """A charger's end of a connection, driven by hand. It never answers a call."""

    def __init__(self, central):
        self.heard, self.open = [], True
        self.talk = central.stations["CP1"].attach(self)

    def send(self, text):
        self.heard.append(json.loads(text))

    def close(self):
        self.open = False

    def call(self, action, **payload):
        self.talk.receive(json.dumps([2, "id", action, payload]))
        return next(message for message in reversed(self.heard) if message[1] == "id")[2]

    def status(self, status, connector=1, **more):
        return self.call("StatusNotification", connectorId=connector, status=status, errorCode="NoError", **more)

    def samples(self, *samples, connector=1):
        return self.call("MeterValues", connectorId=connector, meterValue=[{"sampledValue": samples}])


async def on_the_line(bench, **options):
    charger = await bench.charger("ocpp", "CP1", **options)
    line = Line(bench.central)
    bench.wait(15)
    return charger, line


async def test_an_overtaken_status_is_dropped_but_a_wrong_clock_bars_nothing(bench):
    charger, line = await on_the_line(bench)
    for status, at, plugged in [
        ("Charging", "2026-01-15T00:00:10Z", True),
        ("Available", "2026-01-15T00:00:05Z", True),
        ("Preparing", "2036-01-01T00:00:00Z", True),
        ("Available", "2026-01-15T00:00:15Z", False),
        ("Preparing", "yesterday", True),
    ]:
        line.status(status, timestamp=at)
        assert charger.state.plugged is plugged
    line.status("Available", connector=0)
    assert charger.state.plugged


async def test_a_reading_after_the_end_counts_as_energy_not_power(bench):
    charger, line = await on_the_line(bench)
    line.status("Finishing")
    assert line.call("StopTransaction", transactionId=12345, meterStop=1000) == {}
    line.samples({"value": "1.5", "unit": "kWh"}, {"value": "11000", "measurand": "Power.Active.Import"})
    assert (charger.state.energy_total_kwh, charger.state.power_kw, charger.state.charging) == (1.5, 0, False)


async def test_only_listed_tags_may_charge(bench):
    charger, line = await on_the_line(bench, tags=["04a1b2"])
    line.status("Preparing")
    for tag, verdict in ("other", "Invalid"), ("nightwatt", "Invalid"), ("04A1B2", "Accepted"):
        assert line.call("Authorize", idTag=tag) == {"idTagInfo": {"status": verdict}}
    first, repeated, second = (
        line.call("StartTransaction", connectorId=1, idTag="04A1B2", meterStart=wh)["transactionId"] for wh in (5, 5, 6)
    )
    assert first == repeated != second
    assert charger.state.tag == "04A1B2"


async def test_a_silent_connection_is_closed_and_a_new_one_replaces_the_old(bench):
    charger, first = await on_the_line(bench)
    second = Line(bench.central)
    bench.wait(100)
    assert (first.open, second.open, charger.state.reachable) == (False, True, True)
    bench.wait(70)
    assert (second.open, charger.state.reachable) == (False, False)


async def test_two_connectors_share_a_station(bench):
    central = CentralSystem()
    devices = Devices(bench.link, bench.clock, bench.folder, drivers={"ocpp": central})

    def connector(number):
        options = {"identity": "CP1", "password": "correct horse", "connector": number}
        return devices.charger(f"bay{number}", ChargerDeviceConfig(profile="ocpp", options=options), voltage=230)

    left, right = connector(1), connector(2)
    with pytest.raises(DeviceSetupError, match="same identity and connector"):
        connector(2)
    async with devices:
        line = Line(central)
        bench.wait(15)
        line.status("Available")
        line.status("Charging", connector=2)
        line.samples({"value": "10", "measurand": "Current.Import"}, connector=2)
        line.samples({"value": "99000"}, connector=0)
        assert (left.state.plugged, left.state.power_kw, left.state.energy_total_kwh) == (False, 0, None)
        assert (right.state.plugged, right.state.power_kw) == (True, 2.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"password": "secret"}, "8 characters"), ({"identity": "a/b"}, "identity"), ({"stack": 0}, "'stack_level'")],
)
async def test_a_mistake_in_the_options_is_named(bench, options, message):
    with pytest.raises(DeviceSetupError, match=message) as raised:
        await bench.charger("ocpp", "CP1", **options)
    assert "secret" not in str(raised.value)


def either(*usual):
    return st.sampled_from(usual) | values


STAMP = either("2026-01-15T00:00:00Z", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00")
SAMPLE = st.fixed_dictionaries(
    {"value": values, "measurand": either("Power.Active.Import", "Current.Import")},
    optional={"unit": either("kW", "Wh"), "phase": either("L1", "L2-N")},
)
FIELDS = st.fixed_dictionaries(
    {
        "connectorId": st.just(1),
        "status": either("Charging", "Faulted"),
        "timestamp": STAMP,
        "meterValue": st.lists(st.fixed_dictionaries({"sampledValue": st.lists(SAMPLE, max_size=3)}), max_size=1),
    },
    optional=dict.fromkeys(["idTag", "meterStart", "meterStop", "transactionId", "errorCode"], values),
)
ACTION = either("StatusNotification", "MeterValues", "StartTransaction", "StopTransaction", "Authorize", "Reset")


@settings(max_examples=60, deadline=None, suppress_health_check=["function_scoped_fixture"])
@given(calls=st.lists(st.tuples(ACTION, FIELDS | values), min_size=1, max_size=4), noise=values)
async def test_every_call_gets_an_answer_whatever_it_holds(bench, calls, noise):
    charger, line = await on_the_line(Bench(bench.folder))
    for text in json.dumps(noise), json.dumps([3, line.heard[-1][1], noise]), "[" * 20_000:
        line.talk.receive(text)
    for action, payload in calls:
        line.heard.clear()
        line.talk.receive(json.dumps([2, "id", action, payload]))
        assert line.heard[0][:2] in ([3, "id"], [4, "id"])
        state = charger.state
        assert math.isfinite(sum([state.power_kw or 0, state.energy_total_kwh or 0, *(state.currents_a or ())]))
