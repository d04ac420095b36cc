import json

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.broker import until
from tests.support.homes import CAR, CARPORT, GARAGE, HOME, NIGHT, TUESDAY, clock_time, told

CONFIG = HOME + NIGHT + GARAGE + CAR
DEVICES = "homeassistant/device/"


def announced(home):
    return {topic: json.loads(text) for topic, text in home.broker.retained.items() if topic.startswith(DEVICES)}


def entities(home):
    found = [part for device in announced(home).values() for part in device["components"].values()]
    return {part["default_entity_id"]: part for part in found if "unique_id" in part}


async def use(home, entity_id, value):
    """Returns once it has been served, which is before the nonsense behind it is refused."""
    refusals = len(told(home, "reply"))
    home.outside.publish(entities(home)[entity_id]["command_topic"], value)
    home.outside.publish("nightwatt/garage/set/last", "x")
    await home.advance()
    await until(lambda: any("'last'" in event.message for event in told(home, "reply")[refusals:]))
    await home.advance(1)
    return [event.message for event in told(home, "reply")[refusals:-1]]


def goals(home):
    return [(goal.percent, clock_time(home, goal.by), goal.repeat) for goal in home.core.charging.goals()]


@pytest.fixture
async def home():
    async with SimulatedHome(CONFIG, TUESDAY) as home:
        await home.plug_in(50)
        yield home


async def test_the_buttons_and_the_mode_control_the_charger(home):
    for entity_id, value, charges in [
        ("button.nightwatt_garage_start", "PRESS", True),
        ("button.nightwatt_garage_resume", "PRESS", False),
        ("select.nightwatt_garage_mode", "now", True),
        ("button.nightwatt_garage_stop", "PRESS", False),
    ]:
        assert await use(home, entity_id, value) == []
        assert bool(home.charger.power_kw) is charges


async def test_a_goal_is_made_changed_and_cleared(home):
    assert await use(home, "time.nightwatt_garage_ready_by", "06:30:00") == [
        "Set the goal's level first, then the time."
    ]
    await use(home, "number.nightwatt_garage_goal_percent", "80")
    await use(home, "time.nightwatt_garage_ready_by", "23:45:10")
    await use(home, "number.nightwatt_garage_goal_percent", "82.5")
    assert goals(home) == [(82.5, "Tue 23:45", None)]
    assert json.loads(home.broker.retained["nightwatt/garage/plan"])["energy_kwh"] == pytest.approx(19.5, abs=0.3)
    await use(home, "number.nightwatt_garage_goal_percent", "0")
    assert goals(home) == []


@pytest.mark.parametrize(
    ("goal", "changed"),
    [
        ({"by": "2027-01-16T08:00"}, (90, "Sat 06:15", None)),
        ({"by": "08:00", "repeat": "thu-fri"}, (90, "Thu 06:15", "thu,fri")),
    ],
)
async def test_a_goal_keeps_its_days(home, goal, changed):
    await home.call("set_goal", percent=80, **goal)
    await use(home, "number.nightwatt_garage_goal_percent", "90")
    await use(home, "time.nightwatt_garage_ready_by", "06:15:00")
    assert goals(home) == [changed]


async def test_a_goal_that_cannot_be_met_is_told(home):
    await use(home, "number.nightwatt_garage_goal_percent", "100")
    assert await use(home, "time.nightwatt_garage_ready_by", "18:30:00")


async def test_limits_are_set_and_removed(home):
    await use(home, "number.nightwatt_garage_min_percent", "20")
    await use(home, "number.nightwatt_garage_fill_percent", "90")
    await use(home, "number.nightwatt_garage_min_percent", "0")
    assert (home.status().limits.min_percent, home.status().limits.fill_percent) == (None, 90)


@pytest.mark.parametrize("value", ["lots", "nan", "250", "-5", "8" * 1000, b"\xff"])
async def test_a_bad_value_is_refused_aloud(home, value):
    assert len(await use(home, "number.nightwatt_garage_goal_percent", value)) == 1
    assert goals(home) == []


async def test_scenario_15_a_retained_press_does_nothing(home):
    home.broker.retained["nightwatt/garage/set/start"] = b"PRESS"
    home.broker.restart()
    await home.advance(5)
    await use(home, "number.nightwatt_garage_min_percent", "20")
    assert home.status().order is None


async def test_everything_is_announced_again_when_either_side_restarts(home):
    await home.advance(5)
    before = announced(home)
    home.broker.restart(keep_retained=False)
    await home.advance(5)
    assert announced(home) == before
    assert "nightwatt/garage/plan" in home.broker.retained
    home.broker.retained.clear()
    home.outside.publish("homeassistant/status", "online")
    await home.advance()
    assert announced(home) == before


async def test_a_charger_that_has_gone_is_removed_and_others_devices_are_not():
    async with SimulatedHome(CONFIG + CARPORT, TUESDAY) as old:
        assert "sensor.nightwatt_carport_power" in entities(old)
    home = SimulatedHome(CONFIG, TUESDAY)
    home.broker.retained |= old.broker.retained | {f"{DEVICES}other/charger-carport/config": b'{"components": {}}'}
    async with home:
        assert [topic for topic in announced(home) if "carport" in topic] == [f"{DEVICES}other/charger-carport/config"]


async def test_names_that_look_alike_stay_apart():
    chargers = GARAGE.replace("garage", '"Große Box"') + CARPORT.replace("carport", '"Gro-e box"')
    async with SimulatedHome(HOME + NIGHT + chargers, TUESDAY) as home:
        assert len(announced(home)) == 5
        assert all(topic.isascii() and " " not in topic for topic in announced(home))
        assert len({part["unique_id"] for part in entities(home).values()}) == len(entities(home))
        assert not [entity_id for entity_id in entities(home) if "percent" in entity_id]


async def test_discovery_can_be_switched_off():
    async with SimulatedHome(f"{CONFIG}[home_assistant]\ndiscovery = false\n", TUESDAY) as home:
        assert announced(home) == {}


async def test_news_reaches_a_home_without_a_webhook(home):
    heard = []
    home.outside.subscribe("nightwatt/notify", heard.append)
    await home.call("start", percent=60)
    home.charger.faulted = True
    await home.advance(minutes=2)
    await home.advance(1)
    [news] = [json.loads(message.payload) for message in heard]
    assert (news["kind"], news["charger"], news["urgent"]) == ("charger_fault", "garage", True)
    assert "nightwatt/notify" not in home.broker.retained
