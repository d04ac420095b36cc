"""Users' own profiles and generic devices, and whatever may arrive in a file, an option or a payload."""

import asyncio
import json
import math
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devices.build import Devices
from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.contracts import DeviceSetupError, SetPoint
from devices.library import BUILT_IN, Library, built_in_names, read_profile
from devices.simulated.go_e import GoE
from devices.simulated.vehicle import Vehicle
from tests.support.bench import Bench
from tests.support.hostile import payloads, values

MANUAL = (Path(__file__).parents[2] / "docs/devices.md").read_text()
OWN_PROFILE = re.search(r"```ini\n(.*?)```", MANUAL, re.DOTALL)[1]
KINDS = {name: read_profile(BUILT_IN / f"{name}.toml")["kind"] for name in built_in_names()}


def build(devices, kind, **config):
    if kind == "charger":
        return devices.charger("garage", ChargerDeviceConfig(**config), voltage=230)
    return getattr(devices, kind)("other", DeviceConfig(**config))


@pytest.mark.parametrize("fragment", re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL))
def test_the_devices_in_the_manual_can_be_built(bench, fragment):
    (bench.folder / "wallbox.toml").write_text(OWN_PROFILE)
    devices, tables = Devices(bench.link, bench.clock, bench.folder), tomllib.loads(fragment)
    wanted = [(kind, each) for kind in ("charger", "car", "meter") for each in tables.get(f"{kind}s", {}).values()]
    for kind, table in wanted:
        build(devices, kind, **{key: table[key] for key in table.keys() & ChargerDeviceConfig.model_fields.keys()})
    assert wanted or "mqtt" in tables


def test_the_manual_lists_every_profile():
    assert [name for name in [*KINDS, "ocpp", "generic"] if f"| `{name}` |" not in MANUAL] == []


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "notepad"])
async def test_the_manuals_own_profile_drives_a_charger(bench, saved):
    (bench.folder / "wallbox.toml").write_bytes(saved(OWN_PROFILE).encode())
    commands = bench.overhear("box/set/+")
    charger = await bench.charger("wallbox.toml", "box")
    bench.say("box/status", '{"car":"Charging","enabled":true,"limit":16,"meter":{"watts":"3680"},"error":0}')
    assert (charger.state.plugged, charger.state.power_kw, charger.state.fault) == (True, 3.68, None)
    charger.command(SetPoint(False, 8))
    bench.wait(0)
    assert [(each.topic, each.payload) for each in commands] == [("box/set/enabled", b"0"), ("box/set/limit", b"8")]


async def test_a_generic_charger_needs_only_topics(bench):
    device = bench.simulate(GoE, "box")
    device.plug(Vehicle())
    read = {"power": {"topic": "box/nrg", "path": 11, "unit": "W"}}
    write = {"on": {"topic": "box/frc/set", "payload": 2}, "off": {"topic": "box/frc/set", "payload": 1}}
    charger = await bench.charger("generic", read=read, write=write)
    assert (charger.abilities.current_step_a, charger.abilities.senses_plug) == (None, False)
    for enabled in False, True, False:
        charger.command(SetPoint(enabled))
        bench.wait(5)
        assert (device.power_kw > 0, charger.state.confirmed) == (enabled, True)
    device.reboot()
    bench.wait(65)
    assert device.power_kw == 0


async def test_a_generic_car_needs_only_a_battery_level(bench):
    car = await bench.car("generic", read={"battery": {"topic": "car", "path": "data.0.soc", "scale": 100}})
    bench.say("car", '{"data":[{"soc":0.57}]}')
    assert car.state.battery_percent == 57


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "charger"', 'kind = "Charger', r"wallbox\.toml: .*line 1"),
        ('kind = "charger"', "", "kind: "),
        ("silence_s", "silense_s", "Did you mean 'silence_s'"),
        ("silence_s = 60", "silence_s = nan", "silence_s: .*finite"),
        ("silence_s = 60", "silence_s = 1e400", "silence_s: .*finite"),
        ("silence_s = 60", "silence_s = " + "9" * 5000, r"wallbox\.toml"),
        ("silence_s = 60", "silence_s = " + "[" * 5000, "nested too deeply"),
        ("silence_s = 60", "#" * 300_000, "larger than 256 KiB"),
        ("plugged =", "pluged =", "Did you mean 'plugged'"),
        ('path = "limit"', 'pth = "limit"', r"read\.set_current\.pth: .*Did you mean 'path'"),
        (', unit = "W"', "", "read.power needs unit = 'W' or 'kW'"),
        ("{current_a}", "{current}", "Did you mean 'current_a'"),
        ("{current_a}", "16", r"write\.current .*\{current_a\}"),
        ("{topic}/set/limit", "{topic}/set/{current_a}", "only in a payload"),
        ("{topic}/set/limit", "{topic}/+", "without the wildcards"),
        ("off =", "query =", "needs write.on and write.off"),
    ],
    ids=lambda text: text[:20],
)
async def test_a_mistake_in_a_profile_is_named(bench, old, new, message):
    assert old in OWN_PROFILE
    (bench.folder / "wallbox.toml").write_text(OWN_PROFILE.replace(old, new))
    with pytest.raises(DeviceSetupError, match=rf"^chargers\.garage: .*{message}"):
        await bench.charger("wallbox.toml", "box")


@pytest.mark.parametrize(
    ("profile", "topic", "options", "message"),
    [
        ("goe", "a", {}, "Did you mean 'go-e'"),
        ("missing.toml", "a", {}, "No such file"),
        ("go-e", None, {}, "needs a topic"),
        ("go-e", "a/+", {}, "without the wildcards"),
        ("go-e", "a", {"phase_switch": True}, "Did you mean 'phase_switching'"),
        ("go-e", "a", {"phase_switching": "no"}, "must be true or false"),
        ("dsmr-reader", "a", {}, "describes a meter"),
    ],
)
async def test_a_mistake_in_the_settings_is_named(bench, profile, topic, options, message):
    with pytest.raises(DeviceSetupError, match=message):
        await bench.charger(profile, topic, **options)


async def test_a_payload_is_never_logged_and_its_fault_is_logged_once(bench, caplog):
    car = await bench.car("teslamate", "private-account")
    for payload in "private", '{"private', "9" * 70_000:
        bench.say("private-account/usable_battery_level", payload)
    assert car.state.battery_percent is None
    assert len(caplog.records) == 1
    assert "private" not in caplog.text


def _places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [place for key, child in children for place in [(*path, key), *_places(child, (*path, key))]]


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps("" if value is None else value, ensure_ascii=False)


def exercise(bench, kind, messages=(), **config):
    async def run():
        devices = Devices(bench.link, bench.clock, bench.folder)
        device = build(devices, kind, **config)
        async with devices:
            if kind == "charger":
                device.command(SetPoint(True, 8))
            for topic, payload in messages:
                bench.say(topic, payload)
                flat = [x for field in device.state for x in (field if isinstance(field, tuple) else [field])]
                assert all(math.isfinite(x) and abs(x) <= 1e9 for x in flat if isinstance(x, float))
                assert all(len(x) <= 80 and x.isprintable() for x in flat if isinstance(x, str))
                assert 0 <= (getattr(device.state, "battery_percent", None) or 0) <= 100
            bench.wait(10)

    asyncio.run(run())


@settings(max_examples=150, deadline=None, suppress_health_check=["function_scoped_fixture"])
@given(data=st.data(), name=st.sampled_from(sorted(KINDS)), value=values)
def test_any_change_to_a_profile_loads_or_is_refused_with_a_message(bench, data, name, value):
    profile = node = read_profile(BUILT_IN / f"{name}.toml")
    *parents, last = data.draw(st.sampled_from(_places(profile)))
    for key in parents:
        node = node[key]
    node[last] = value
    (bench.folder / "own.toml").write_text("\n".join(f"{key} = {_toml(item)}" for key, item in profile.items()))
    with suppress(DeviceSetupError):
        exercise(Bench(bench.folder), KINDS[name], profile="own.toml", topic="a/b")


def _nested(path, value):
    for key in reversed(path.split(".") if path else []):
        value = [value] * (int(key) + 1) if key.isdecimal() else {key: value}
    return json.dumps(value).encode()


@settings(max_examples=150, deadline=None, suppress_health_check=["function_scoped_fixture"])
@given(data=st.data(), name=st.sampled_from(sorted(KINDS)))
def test_no_payload_breaks_a_device_or_gives_it_an_absurd_state(bench, data, name):
    profile = Library(Path(), []).load(DeviceConfig(profile=name, topic="a/b"), KINDS[name])
    sources = st.sampled_from([source for _, source in profile.sources()])
    drawn = data.draw(st.lists(st.tuples(sources, payloads | values), min_size=3, max_size=12))
    messages = [(s.topic.replace("+", "x"), p if isinstance(p, bytes) else _nested(s.path, p)) for s, p in drawn]
    exercise(Bench(bench.folder), KINDS[name], messages, profile=name, topic="a/b")
