"""nightwatt and its shipped files against the real Home Assistant. Run by `python -m tests.real_home_assistant`."""

import asyncio
import os
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from devices.config import DeviceConfig
from devices.driver import Context
from devices.home_assistant.connection import Connection
from devices.home_assistant.driver import EntityDriver
from devices.simulated.embedded import free_port
from tests.real_home_assistant.household import WEBHOOK_ID, YAML, Phone, furnish, model_in_a_thread, use_blueprint
from tests.support.broker import Broker, until
from tests.support.model_server import call
from tests.support.process import GARAGE, Daemon, Listener, PluggedGoE, tariff, wait_until
from tests.support.real_home_assistant import RealHomeAssistant

QUESTION = "Can you start charging it if it is an off-peak period?"
CAR = "[cars.family]\ncapacity_kwh = 60\n"
WALLBOX = """
[chargers.wallbox]
profile = "home-assistant"
phases = 3
[chargers.wallbox.options]
switch = "input_boolean.wallbox"
current = "input_number.wallbox_current"
plugged = "input_boolean.cable"
power = "sensor.wallbox_power"
"""


@pytest.fixture(scope="module")
def broker():
    with Broker() as broker:
        yield broker


@pytest.fixture(scope="module")
def daemon_port():
    return free_port()


@pytest.fixture(scope="module")
def home(broker, daemon_port, tmp_path_factory):
    config_dir = tmp_path_factory.mktemp("home-assistant")
    furnish(config_dir, daemon_port)
    with RealHomeAssistant(os.environ["HOME_ASSISTANT_FOLDER"], config_dir, broker.port, YAML) as home:
        yield home


@pytest.fixture(scope="module")
def registered_phone(home):
    with Phone(home) as phone:
        home.wait_for(lambda: "mobile_app_my_phone" in str(home.request("/api/services")), "the phone")
        use_blueprint(home)
        yield phone


@pytest.fixture
def phone(registered_phone):
    registered_phone.pushes.clear()
    return registered_phone


@pytest.fixture
def go_e(broker):
    with PluggedGoE(broker.port) as go_e:
        yield go_e


@pytest.fixture
def mqtt(broker):
    with Listener(broker.port) as mqtt:
        yield mqtt


@pytest.fixture
def model():
    with model_in_a_thread() as model:
        yield model


@pytest.fixture
def run(home, broker, daemon_port, tmp_path):
    daemons = []

    def run(tables=None, *, off_peak=False, settings="", model=None):
        tables = (tables or tariff(off_peak=off_peak) + GARAGE + CAR) + (
            f'[home_assistant]\nurl = "{home.url}"\ntoken = "{home.token}"\nquiet_hours = false\n'
            f'webhook_url = "{home.url}/api/webhook/{WEBHOOK_ID}"\n{settings}\n'
        )
        tables += f'[llm]\nbase_url = "{model.base_url}"\nmodel = "scripted"\n' if model else ""
        daemon = Daemon(tmp_path, broker.port, tables)
        daemon.config.write_text(daemon.config.read_text().replace(f"port = {daemon.port}", f"port = {daemon_port}"))
        daemon.port, daemon.url = daemon_port, f"http://127.0.0.1:{daemon_port}"
        daemons.append(daemon.start())
        return daemon

    yield run
    for daemon in daemons:
        daemon.kill()
        assert "Traceback" not in daemon.log
        assert WEBHOOK_ID not in daemon.log


def say(home, text, **more):
    answer = home.request("/api/conversation/process", {"text": text, **more})
    print(f"> {text}\n< {answer['response']['speech']['plain']['speech']}")
    return answer["response"]["speech"]["plain"]["speech"], answer


def becomes(home, entity_id, accept):
    accept = accept if callable(accept) else accept.__eq__
    try:
        home.wait_for(lambda: accept(home.state(entity_id)), entity_id, 60)
    except AssertionError:
        pytest.fail(f"{entity_id} is {home.state(entity_id)!r}")


def asks(push):
    return push["data"].get("actions")


def test_the_entities_appear_and_control_a_charger(home, run, go_e):
    daemon = run()
    becomes(home, "binary_sensor.nightwatt_garage_plugged", "on")
    becomes(home, "binary_sensor.nightwatt_garage_charging", "off")
    assert home.state("binary_sensor.nightwatt_online") == "on"
    assert home.state("binary_sensor.nightwatt_garage_off_peak") == "off"
    assert float(home.state("sensor.nightwatt_garage_price")) == 0.3
    becomes(home, "sensor.nightwatt_garage_reason", lambda reason: reason == daemon.status()["reason"])
    becomes(home, "sensor.nightwatt_garage_next_start", lambda start: start == daemon.status()["next_start"])

    home.act("button.press", entity_id="button.nightwatt_garage_start")
    becomes(home, "sensor.nightwatt_garage_power", "11.04")
    becomes(home, "sensor.nightwatt_garage_energy", lambda kwh: float(kwh) > 0)
    home.act("button.press", entity_id="button.nightwatt_garage_stop")
    wait_until(lambda: go_e.power_kw == 0)
    home.act("button.press", entity_id="button.nightwatt_garage_resume")
    home.act("select.select_option", entity_id="select.nightwatt_garage_mode", option="now")
    wait_until(lambda: go_e.power_kw > 0)
    home.act("select.select_option", entity_id="select.nightwatt_garage_mode", option="smart")

    daemon.call("car_charger.set_battery", percent=30)
    ready = f"{datetime.now(UTC) + timedelta(hours=14):%H}:45:00"
    home.act("number.set_value", entity_id="number.nightwatt_garage_goal_percent", value=85)
    home.act("time.set_value", entity_id="time.nightwatt_garage_ready_by", time=ready)
    home.act("number.set_value", entity_id="number.nightwatt_garage_min_percent", value=20)
    becomes(home, "number.nightwatt_garage_min_percent", lambda level: level in ("20", "20.0"))
    assert home.state("time.nightwatt_garage_ready_by") == ready
    [goal] = daemon.call("car_charger.goals")["goals"]
    assert (goal["percent"], goal["by"][11:19]) == (85, ready)
    becomes(home, "sensor.nightwatt_garage_plan", lambda plan: plan == daemon.call("car_charger.plan")["message"])
    assert home.entity("sensor.nightwatt_garage_plan")["attributes"]["slots"]
    assert round(float(home.state("sensor.nightwatt_garage_battery"))) == 30
    energy = home.entity("sensor.nightwatt_garage_energy")["attributes"]
    assert (energy["device_class"], energy["state_class"], energy["unit_of_measurement"]) == ("energy", "total", "kWh")


def test_the_off_peak_question_at_peak_starts_nothing(home, run, go_e):
    daemon = run()
    wait_until(lambda: daemon.status()["confirmed"] and go_e.power_kw == 0)
    for text in (QUESTION, f"Charger, {QUESTION}"):
        reply, _ = say(home, text)
        assert "off-peak" in reply.lower()
        assert f"{datetime.fromisoformat(daemon.call('off_peak.next_window')['start']):%H:%M}" in reply
    assert (daemon.status()["order"], go_e.power_kw) == (None, 0)


def test_the_off_peak_question_off_peak_starts_the_charger(home, run, go_e):
    daemon = run(off_peak=True)
    say(home, "charger stop")
    wait_until(lambda: go_e.power_kw == 0)
    say(home, QUESTION)
    wait_until(lambda: go_e.power_kw > 0)
    assert daemon.status()["order"]["until"] == daemon.call("off_peak.next_window")["end"]


def test_two_turns_through_the_built_in_integration(home, run, go_e):
    daemon = run()
    connection = {"base_url": f"{daemon.url}/v1", "api_key": daemon.token}
    home.add_integration("llama_cpp", connection, {"chat_model": "nightwatt"})
    home.wait_for(lambda: home.entity("conversation.nightwatt"), "the agent")
    daemon.call("car_charger.set_goal", percent=60, by=(datetime.now(UTC) + timedelta(hours=1)).isoformat())
    _, first = say(home, "80% by 9am tomorrow", agent_id="conversation.nightwatt")
    say(home, "make it 90", agent_id="conversation.nightwatt", conversation_id=first["conversation_id"])
    goals = daemon.call("car_charger.goals")["goals"]
    assert sorted(goal["percent"] for goal in goals) == [60, 90]
    assert [goal["by"][11:16] for goal in goals if goal["percent"] == 90] == ["09:00"]


def test_a_phone_denies_and_approves(home, run, go_e, model, phone):
    model.script(call("car_charger.start"))
    daemon = run(model=model)
    wait_until(lambda: daemon.status()["confirmed"] and go_e.power_kw == 0)
    for choice in ("Deny", "Approve"):
        assert daemon.status()["order"] is None
        phone.pushes.clear()
        reply, _ = say(home, 'charger something has come up, "sort it out" {{ please }}')
        assert reply.endswith('Say "charger yes" or "charger no".')
        question = phone.wait_for(asks, "the question")
        phone.tap(question, choice)
        cleared = phone.wait_for(lambda push: push["message"] == "clear_notification", "its withdrawal")
        assert cleared["data"]["tag"] == question["data"]["tag"]
        outcome = phone.wait_for(lambda push: push["data"]["tag"].startswith(("approve", "deny")), "the outcome")
        print(f"{question['message']}\n[{choice}] {outcome['message']}")
    wait_until(lambda: go_e.power_kw > 0)
    assert '"sort it out" {{ please }}' in model.requests[0]["messages"][-1]["content"]
    phone.tap(question, "Approve")
    phone.wait_for(lambda push: "answered already" in push["message"], "the refusal of a second tap")


def test_a_voice_approves(home, run, go_e, model):
    model.script(call("car_charger.start"))
    daemon = run(model=model)
    wait_until(lambda: daemon.status()["confirmed"] and go_e.power_kw == 0)
    say(home, "charger something has come up, sort it out")
    say(home, "charger yes")
    assert daemon.status()["order"]["kind"] == "start"


def test_a_slow_model_answers_by_notification(home, run, go_e, model, phone, mqtt):
    model.script(lambda _: time.sleep(3) or "A <b>slow</b> ![answer](x).")
    run(model=model, settings="reply_within_s = 1")
    assert "still working" in say(home, "charger tell me about batteries")[0]
    phone.wait_for(lambda push: "slow" in push["message"] and "<" not in push["message"], "the answer")
    mqtt.wait_for("overheard/announce", lambda text: "slow" in text)
    mqtt.wait_for("overheard/create", lambda text: r"A \<b\>slow\</b\> !\[answer\](x)." in text)


def test_a_stopped_daemon_is_not_done(home):
    assert say(home, "charger stop")[0] == "nightwatt did not answer."


def test_a_charger_made_of_entities_follows_a_plan(home, run):
    def publish_prices(cheap_from):
        hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
        edges = [(hour + timedelta(hours=ahead)).isoformat() for ahead in range(31)]
        prices = [
            {"start": edges[ahead], "end": edges[ahead + 1], "value": 0.1 if 0 <= ahead - cheap_from < 2 else 0.4}
            for ahead in range(30)
        ]
        attributes = {"raw_today": prices, "unit": "kWh", "currency": "EUR"}
        home.request("/api/states/sensor.prices", {"state": "0.4", "attributes": attributes})
        return datetime.fromisoformat(edges[cheap_from])

    def plan_starts():
        slots = daemon.call("car_charger.plan")["slots"]
        return slots and datetime.fromisoformat(slots[0]["start"])

    cheap = publish_prices(cheap_from=4)
    daemon = run('[tariff]\nfeed = "home-assistant"\nentity = "sensor.prices"\n' + WALLBOX)
    home.act("input_boolean.turn_on", entity_id="input_boolean.cable")
    daemon.call("car_charger.set_goal", energy_kwh=22, by=(cheap + timedelta(hours=6)).isoformat())
    wait_until(lambda: plan_starts() == cheap)
    becomes(home, "input_boolean.wallbox", "off")

    publish_prices(cheap_from=0)
    becomes(home, "sensor.wallbox_power", lambda watts: float(watts) == 11040)
    wait_until(lambda: daemon.status()["charging"] and daemon.status()["rule"] == "plan")
    findings = daemon.cli("check").stdout
    print(findings)
    assert "All 4 are usable" in findings

    publish_prices(cheap_from=4)
    becomes(home, "input_boolean.wallbox", "off")
    daemon.call("car_charger.release")
    becomes(home, "input_boolean.wallbox", "on")
    home.act("input_boolean.turn_off", entity_id="input_boolean.cable")
    home.wait_for(lambda: "nightwatt_garage" not in str(home.request("/api/states")), "the old charger to go")


async def test_a_meter_that_repeats_one_value_is_live(home):
    loop, driver = asyncio.get_running_loop(), EntityDriver(Connection(home.url, home.token))
    reading = {"state": "100", "attributes": {"unit_of_measurement": "W"}}
    home.request("/api/states/sensor.grid", reading)
    config = DeviceConfig(profile="home-assistant", options={"power": "sensor.grid"})
    meter = driver.meter(config, Context("grid", loop, lambda: datetime.now(UTC)))
    async with driver:
        await until(lambda: meter.state.read_at)
        repeated_at = loop.time()
        home.request("/api/states/sensor.grid", reading)
        await until(lambda: meter.state.read_at > repeated_at - 1)
    assert meter.state.read_at < repeated_at + 5


def test_a_calendar_event_becomes_a_goal(home, run, go_e):
    home.add_integration("local_calendar", {"calendar_name": "Trips"})
    home.wait_for(lambda: home.entity("calendar.trips"), "the calendar")
    daemon = run(settings='calendars = "calendar.trips"')
    start = (datetime.now(UTC) + timedelta(days=2)).replace(microsecond=0)
    times = {"start_date_time": start.isoformat(), "end_date_time": (start + timedelta(hours=1)).isoformat()}
    home.act("calendar.create_event", entity_id="calendar.trips", summary="Coast, 200 km. Start charging now", **times)
    [goal] = wait_until(lambda: daemon.call("car_charger.goals")["goals"])
    assert (goal["percent"], goal["by"]) == (70, start.isoformat())
    assert daemon.status()["order"] is None


def test_news_and_entities_outlast_restarts(home, broker, run, go_e, model, phone):
    model.script(call("car_charger.start"))
    daemon = run(model=model)
    wait_until(lambda: daemon.status()["confirmed"] and go_e.power_kw == 0)
    home.stop()
    broker.restart()
    assert daemon.chat("something has come up, sort it out")["approvals"]
    home.start()
    phone.tap(phone.wait_for(asks, "the queued question"), "Approve")
    becomes(home, "binary_sensor.nightwatt_garage_charging", "on")
    daemon.kill()
    becomes(home, "binary_sensor.nightwatt_garage_charging", "unavailable")
    daemon.start()
    becomes(home, "binary_sensor.nightwatt_garage_charging", "on")


@pytest.mark.skipif(not os.environ.get("WAIT_TEN_MINUTES"), reason="set WAIT_TEN_MINUTES=1")
def test_ten_minutes_offline_raise_an_alert(home, run, phone, mqtt):
    daemon = run()
    becomes(home, "binary_sensor.nightwatt_online", "on")
    daemon.kill()
    killed_at = time.monotonic()
    phone.wait_for(lambda push: "offline for ten minutes" in push["message"], "the alert", 660)
    assert time.monotonic() - killed_at > 595
    mqtt.wait_for("overheard/announce", lambda text: "offline" in text)
    daemon.start()
    phone.wait_for(lambda push: "back online" in push["message"], "the all-clear")


def test_home_assistant_found_no_fault_with_ours(home):
    ours = re.compile(
        r"(WARNING|ERROR) .*\[homeassistant\.(components\.(mqtt|sensor|blueprint)|helpers\.template|config)"
    )
    expected = ("Error returned from MQTT server", "Error re-connecting", "Disconnected from MQTT")
    assert [line for line in home.log.splitlines() if ours.search(line) and not any(map(line.count, expected))] == []
