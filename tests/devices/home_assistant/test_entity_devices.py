from contextlib import AsyncExitStack
from datetime import UTC, datetime

import pytest

from daemon.domain.virtual_clock import VirtualClock
from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.contracts import DeviceSetupError, SetPoint, Wakeable
from devices.driver import Context
from devices.home_assistant.connection import Connection
from devices.home_assistant.driver import EntityDriver
from tests.support.broker import until
from tests.support.home_assistant import TOKEN, FakeHomeAssistant

WALLBOX = {"switch": "switch.box", "current": "number.amps", "plugged": "binary_sensor.cable", "power": "sensor.power"}


class House:
    def __init__(self, home, stack):
        self.home, self.stack = home, stack
        self.clock = VirtualClock(datetime(2027, 1, 12, tzinfo=UTC))
        home.set("switch.box", "on")
        home.set("number.amps", 10, "A", max=16)
        home.set("binary_sensor.cable", "on")
        home.set("sensor.power", 0, "W")

    async def build(self, kind, *, observe=False, token=TOKEN, **options):
        self.connection = Connection(self.home.url, token)
        driver = EntityDriver(self.connection)
        config = DeviceConfig(profile="home-assistant", options=options)
        if kind == "charger":
            config = ChargerDeviceConfig(profile="home-assistant", options=options, max_current_a=32)
        device = getattr(driver, kind)(config, Context("garage", self.clock, self.clock.now, observe=observe))
        self.link = self.connection.watch([], lambda _: None)
        await self.stack.enter_async_context(driver)
        if token == TOKEN:
            await until(lambda: self.link.connected)
        return device

    async def settle(self):
        """Whatever either side has sent by now has arrived."""
        for _ in range(3):
            await self.connection.session.first_event({"type": "subscribe_entities", "entity_ids": ["sun.sun"]})

    def actions(self):
        return [action for action, _ in self.home.calls]


@pytest.fixture
async def house():
    async with FakeHomeAssistant() as home, AsyncExitStack() as stack:
        yield House(home, stack)


async def test_the_current_is_set_before_the_start_and_within_the_entitys_maximum(house):
    house.home.set("switch.box", "off")
    charger = await house.build("charger", **WALLBOX)
    charger.command(SetPoint(True, 32))
    await until(lambda: charger.state.confirmed)
    assert house.home.calls == [
        ("number.set_value", {"entity_id": "number.amps", "value": 16}),
        ("switch.turn_on", {"entity_id": "switch.box"}),
    ]


async def test_a_restart_sends_nothing_to_a_charger_that_agrees(house):
    charger = await house.build("charger", **WALLBOX)
    charger.command(SetPoint(True, 10))
    await house.settle()
    assert (house.home.calls, charger.state.confirmed) == ([], True)


async def test_success_without_a_change_of_state_confirms_nothing(house):
    house.home.obeys = False
    charger = await house.build("charger", **WALLBOX)
    charger.command(SetPoint(False))
    for _ in range(4):
        await house.settle()
        assert not charger.state.confirmed
        house.clock.advance(16)
    assert charger.state.refusing


async def test_observing_commands_nothing(house):
    charger = await house.build("charger", observe=True, **WALLBOX)
    charger.command(SetPoint(False))
    charger.release()
    await house.settle()
    assert house.home.calls == []


async def test_a_release_is_sent_before_the_connection_closes(house):
    house.home.set("switch.box", "off")
    (await house.build("charger", **WALLBOX)).release()
    await house.stack.aclose()
    assert house.home.states["switch.box"]["s"] == "on"


async def test_an_outage_is_told_after_a_minute_and_no_old_command_is_replayed(house):
    charger = await house.build("charger", **WALLBOX)
    await house.home.stop()
    await until(lambda: not house.link.connected)
    charger.command(SetPoint(False))
    house.clock.advance(59)
    assert (charger.state.reachable, charger.state.confirmed) == (True, False)
    house.clock.advance(2)
    assert (charger.state.reachable, charger.state.power_kw) == (False, None)
    charger.command(SetPoint(True, 10))
    await house.home.start()
    await until(lambda: charger.state.reachable and charger.state.confirmed)
    assert "switch.turn_off" not in house.actions()
    assert charger.state.outside_changes == 0


async def test_a_missing_switch_is_unreachable(house):
    charger = await house.build("charger", switch="switch.typo")
    house.clock.advance(61)
    assert charger.state.reachable is False


async def test_a_select_and_a_status_sensor(house):
    house.home.set("select.force", "Neutral", options=["Neutral", "Don't charge", "Charge"])
    house.home.set("sensor.status", "Waiting")
    charger = await house.build(
        "charger",
        switch="select.force",
        on_state="charge",
        off_state="don't charge",
        plugged="sensor.status",
        plugged_states=["waiting", "charging"],
    )
    assert (charger.state.plugged, charger.state.enabled) == (True, None)
    charger.command(SetPoint(False))
    await until(lambda: charger.state.confirmed)
    assert house.home.states["select.force"]["s"] == "Don't charge"
    house.home.set("sensor.status", "unknown")
    await until(lambda: charger.state.plugged is None)


async def test_a_pause_switch_works_the_other_way_round(house):
    charger = await house.build("charger", switch="switch.box", on_state="off", off_state="on")
    assert charger.state.enabled is False
    charger.command(SetPoint(True))
    await until(lambda: charger.state.confirmed)
    assert house.actions() == ["switch.turn_off"]


async def test_buttons_are_confirmed_by_power_and_a_full_car_is_not_nagged(house):
    charger = await house.build("charger", start="button.go", stop="script.halt", power="sensor.power")
    charger.command(SetPoint(True))
    for _ in range(10):
        await house.settle()
        house.clock.advance(16)
    assert house.actions() == ["button.press"] * 4
    assert (charger.state.charging, charger.state.refusing) == (False, False)
    house.home.set("sensor.power", 7000)
    await until(lambda: charger.state.charging)
    charger.command(SetPoint(False))
    await until(lambda: house.actions()[-1] == "script.turn_on")


@pytest.mark.parametrize("place", ["not_home", "Work", "unknown", "unavailable"])
async def test_a_cars_own_switch_is_left_alone_away_from_home(house, place):
    house.home.set("device_tracker.car", place)
    charger = await house.build("charger", switch="switch.box", at_home="device_tracker.car")
    charger.command(SetPoint(False))
    charger.release()
    charger.command(SetPoint(False))
    await house.settle()
    assert house.home.calls == []
    house.home.set("device_tracker.car", "home")
    await until(lambda: house.actions() == ["switch.turn_off"])


@pytest.mark.parametrize(
    ("state", "unit", "power_kw"),
    [(7400, "W", 7.4), (7.4, "kW", 7.4), (0, "W", 0), (7.4, "kWh", None), ("nan", "W", None), ("unknown", "W", None)],
)
async def test_units(house, state, unit, power_kw):
    house.home.set("sensor.power", state, unit)
    assert (await house.build("charger", **WALLBOX)).state.power_kw == power_kw


async def test_scenario_17_only_a_changed_battery_level_is_fresh(house, caplog):
    house.home.set("sensor.vin123_battery", 80, "%")
    car = await house.build("car", battery="sensor.vin123_battery")
    assert (car.state.battery_percent, car.state.battery_read_at) == (80, None)
    house.clock.advance(5)
    house.home.set("sensor.vin123_battery", 35)
    await until(lambda: car.state.battery_percent == 35)
    assert car.state.battery_read_at == 5
    house.clock.advance(5)
    for state in ("unavailable", 35, 350):
        house.home.set("sensor.vin123_battery", state)
    await house.settle()
    assert (car.state.battery_percent, car.state.battery_read_at) == (35, 5)
    assert "out of range" in caplog.text
    assert "vin123" not in caplog.text


async def test_a_car_is_woken_at_most_once_a_minute(house):
    assert not isinstance(await house.build("car", battery="sensor.battery"), Wakeable)
    car = await house.build("car", battery="sensor.battery", wake="button.wake")
    for _ in range(2):
        car.wake()
        await house.settle()
    assert house.actions() == ["button.press"]


async def test_scenario_27_a_steady_meter_is_alive_and_a_frozen_one_is_not(house):
    house.home.set("sensor.export", 0.5, "kW")
    meter = await house.build("meter", power="sensor.power", export="sensor.export")
    assert (meter.state.power_kw, meter.state.read_at) == (-0.5, None)
    house.home.reported_s_ago = 2
    house.clock.advance(10.5)
    await until(lambda: meter.state.read_at == 8.5)
    house.home.reported_s_ago = 12
    house.clock.advance(10)
    await house.settle()
    assert (house.home.templates, meter.state.read_at) == (2, 8.5)
    house.home.set("sensor.power", 2000)
    await until(lambda: (meter.state.power_kw, meter.state.read_at) == (1.5, 20.5))
    house.home.set("sensor.export", "unavailable")
    await until(lambda: (meter.state.power_kw, meter.state.read_at) == (None, None))


async def test_the_total_exposes_one_frozen_phase(house):
    phases = ["sensor.l1", "sensor.l2", "sensor.l3"]
    for phase in phases:
        house.home.set(phase, 10, "A")
    meter = await house.build("meter", power="sensor.power", currents=phases)
    house.clock.advance(11)
    house.home.set("sensor.power", 46 * 230)
    house.home.set("sensor.l2", 11, "A")
    house.home.set("sensor.l3", 9, "A")
    await until(lambda: meter.state.currents_a == (26, 11, 9))


async def test_a_lively_power_sensor_does_not_vouch_for_frozen_currents(house):
    house.home.set("sensor.l1", 12, "A")
    meter = await house.build("meter", power="sensor.power", currents="sensor.l1")
    house.home.set("sensor.power", 5000)
    await until(lambda: meter.state.power_kw == 5)
    assert meter.state.read_at is None


async def test_nonsense_from_the_server_is_passed_over(house):
    charger = await house.build("charger", **WALLBOX)
    for text in ("{", "[]", '{"id": []}', '{"id": 1, "type": "event", "event": {"a": 7}}', "[" * 100_000):
        house.home.send_raw(text)
    house.home.set("binary_sensor.cable", "off")
    await until(lambda: charger.state.plugged is False)
    assert house.home.logins == 1


async def test_a_refused_token_is_named_and_never_logged(house, caplog):
    await house.build("charger", token="wrong-secret", **WALLBOX)
    await until(lambda: "refused home_assistant.token" in caplog.text)
    assert "wrong-secret" not in caplog.text


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("charger", {}, "either a switch, or both start and stop"),
        ("charger", {"switch": "sensor.box"}, "of the kind switch"),
        ("charger", {"switch": "Garage switch"}, "such as switch.garage"),
        ("charger", {"switch": "switch.box", "curent": "number.amps"}, "Did you mean 'current'"),
        ("charger", {"switch": "select.box"}, "on_state and off_state"),
        ("charger", {"start": "button.a", "stop": "button.b"}, "need charging or power"),
        ("car", {}, "battery"),
        ("meter", {"export": "sensor.export"}, "needs power"),
    ],
)
async def test_bad_options_name_their_cause(house, kind, options, cause):
    with pytest.raises(DeviceSetupError, match=cause):
        await house.build(kind, **options)


def test_entities_need_an_address():
    with pytest.raises(DeviceSetupError, match="needs url and token"):
        EntityDriver(None).meter(DeviceConfig(profile="home-assistant", options={"power": "sensor.grid"}), None)
