from pathlib import Path

from daemon.config.load import parse_config
from daemon.interfaces.home_assistant.check import check_home_assistant
from tests.support.home_assistant import TOKEN, WEBHOOK_ID
from tests.support.homes import HOME, NIGHT

WALLBOX = """
[chargers.garage]
profile = "home-assistant"
options = { switch = "switch.box", power = "sensor.power", plugged = "sensor.status", current = "number.amps" }
"""


async def check(tables):
    findings = await check_home_assistant(parse_config(HOME + NIGHT + tables, Path()))
    return {finding.name: finding.message for finding in findings if not finding.ok}, len(findings)


async def test_nothing_is_asked_unless_it_is_configured():
    assert await check("") == ({}, 0)


async def test_a_sound_set_up_passes_and_nothing_is_sent(hass):
    hass.set("switch.box", "on")
    hass.set("sensor.power", 0, "W")
    hass.set("sensor.status", "off")
    hass.set("number.amps", 16, "A")
    hass.answers["calendar.get_events"] = lambda _: {"calendar.trips": {"events": []}}
    assert await check(f'{WALLBOX}{hass.settings}calendars = "calendar.trips"') == ({}, 4)
    assert (hass.news, [action for action, _ in hass.calls]) == ([], ["calendar.get_events"])


async def test_each_faulty_entity_is_named_by_its_option(hass):
    hass.set("sensor.power", 7, "kWh")
    hass.set("sensor.status", "Waiting")
    hass.set("number.amps", "unavailable")
    failures, _ = await check(f'{WALLBOX}{hass.settings}calendars = "calendar.trips"')
    for cause in (
        "switch: Home Assistant has no such",
        "power: its unit",
        "plugged: it is neither",
        "current: it is un",
    ):
        assert cause in failures["chargers.garage entities"]
    assert "home_assistant.calendars" in failures["calendar 1"]


async def test_wrong_secrets_are_named_and_not_shown(hass):
    failures, _ = await check(hass.settings.replace(TOKEN, "wrong-1").replace(WEBHOOK_ID, "wrong-2"))
    assert "refused home_assistant.token" in failures["Home Assistant"]
    assert "does not know the webhook's id" in failures["webhook"]
    assert "wrong-" not in str(failures)


async def test_a_stopped_home_assistant(hass):
    await hass.stop()
    failures, _ = await check(hass.settings)
    assert ["cannot be reached" in message for message in failures.values()] == [True, True]
