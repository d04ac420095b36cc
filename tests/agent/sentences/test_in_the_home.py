import subprocess
import sys

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, CARPORT, GARAGE, HOME, NIGHT, TUESDAY, VAN
from tests.support.sentences import Talk

ONE_CAR = HOME + NIGHT + GARAGE + CAR
IF_OFF_PEAK = "Can you start charging it if it is an off-peak period?"


async def test_charging_starts_only_if_it_is_off_peak():
    async with SimulatedHome(ONE_CAR, TUESDAY) as home:
        await home.call("set_mode", mode="off")
        await home.plug_in(45)
        talk = Talk(home)
        assert "Off-peak starts Tuesday 21:00" in (await talk.say(IF_OFF_PEAK)).text
        await home.run_until("21:30")
        assert not home.status().charging

        await talk.say(IF_OFF_PEAK)
        await home.advance(minutes=2)
        assert home.status().charging
        assert home.status().order.until == home.at("07:00")


async def test_the_small_hours_belong_to_the_evening_before():
    async with SimulatedHome(ONE_CAR, "2027-01-13T01:30") as home:
        await home.plug_in(45)
        talk = Talk(home)
        assert "Wednesday 07:00" in (await talk.say("90% by tomorrow morning")).text
        assert await talk.acts("charge if it's past 10pm") == "start"
        await home.run_until("04:00")
        assert "Thursday 07:00" in (await talk.say("80% by tomorrow morning")).text


async def test_hours_are_real_hours_when_the_clocks_change():
    async with SimulatedHome(ONE_CAR, "2027-03-28T01:00") as home:
        talk = Talk(home)
        assert await talk.acts("pause for two hours") == "stop until=2027-03-28T04:00+02:00"
        assert await talk.acts("pause until 2:30 am") == "stop until=2027-03-28T03:30+02:00"


async def test_an_offer_expires():
    async with SimulatedHome(ONE_CAR, TUESDAY) as home:
        talk = Talk(home)
        assert "Shall I stop charging?" in (await talk.say("don't charge tonight")).text
        await home.advance(minutes=11)
        assert await talk.say("yes") is None


async def test_two_chargers_are_told_apart_by_name():
    config = f'{HOME}{NIGHT}{GARAGE}car = "family"\n{CARPORT}car = "van"\n{CAR}{VAN}'
    async with SimulatedHome(config, TUESDAY) as home:
        await home.plug_in(45, charger="garage", car="family")
        await home.plug_in(45, charger="carport", car="van")
        talk = Talk(home)
        assert "Which charger" in (await talk.say("start charging")).text
        assert await talk.acts("the carport") == "start charger=carport"
        assert await talk.acts("stop both cars") == "stop charger=garage; stop charger=carport"
        assert await talk.acts("the van to 90% and the family car to 70% by 7") == (
            "set_goal percent=90 by=13T07:00 car=van; set_goal percent=70 by=13T07:00 car=family"
        )
        assert await talk.acts("start the garage charger and stop the van") == "start charger=garage; stop car=van"
        assert await talk.acts("set garage mode to off") == "set_mode mode=off charger=garage"
        assert await talk.acts("add 12 kWh to garage by 06:30") == "set_goal energy_kwh=12 by=13T06:30 charger=garage"
        assert await talk.acts("set the van's reserve to 20%") == "set_limits min_percent=20 car=van"
        assert await talk.acts("switch the carport to solar") == "set_mode mode=solar charger=carport"
        assert await talk.acts("Wallbox Garage stoppen") == "stop charger=garage"
        assert await talk.acts("it's a guest on the carport") == "set_car car=guest charger=carport"


async def test_without_a_car_a_distance_becomes_energy_and_a_level_is_refused():
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY) as home:
        talk = Talk(home, distance_unit="mi")
        assert await talk.acts("100 km by 7") == "set_goal energy_kwh=20 by=13T07:00"
        assert "distance_km=193.1" in await talk.acts("I'm driving 120 on Friday")
        reply = await talk.say("80% by 7")
        assert "needs the battery's size" in reply.text
        assert reply.calls == []


@pytest.mark.parametrize(
    ("text", "warning"),
    [("Laden starten", "Achtung: Es ist kein Auto angesteckt."), ("Solarmodus", "Achtung: There is no grid meter")],
)
async def test_a_german_reply_keeps_the_warnings(text, warning):
    async with SimulatedHome(ONE_CAR, TUESDAY) as home:
        await home.advance(minutes=2)
        assert warning in (await Talk(home).say(text)).text


async def test_a_word_of_both_languages_is_answered_in_the_one_expected():
    async with SimulatedHome(ONE_CAR, TUESDAY) as home:
        talk = Talk(home, language="de")
        assert "Ladestopp" in (await talk.say("stop")).text
        assert "told the charger" in (await talk.say("stop", "en-GB")).text


def test_the_grammar_is_not_loaded_by_the_import():
    code = "import sys, daemon.agent.sentences; sys.exit(bool({'hassil', 'yaml', 'unicode_rbnf'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
