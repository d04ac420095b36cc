"""Routines with the real chat and charging."""

import json
import tomllib
from datetime import timedelta

import pytest

from daemon.domain.events import Event
from daemon.store.history import Charge, save_charge
from tests.support.extensions import CAR, EXAMPLES, extended, llm
from tests.support.model_server import ModelServer, call

EXAMPLE = (EXAMPLES / "routines.toml").read_text()
REQUEST = "Every Sunday at 18:00, if the car is under 40 %, set 80 % for Monday 7:00 and tell me."


async def sunday_evening(home, battery_percent):
    await home.jump_to("2027-01-17T17:59")
    await home.call("car_charger.set_battery", percent=battery_percent)
    await home.jump_to("2027-01-17T18:00")
    return [(goal["percent"], goal["by"]) for goal in (await home.call("car_charger.goals"))["goals"]]


@pytest.mark.parametrize(("battery_percent", "goals"), [(35, [(80, "2027-01-18T07:00:00+01:00")]), (40, [])])
async def test_the_example_tops_up_a_low_car(tmp_path, battery_percent, goals):
    async with extended(tmp_path, CAR + EXAMPLE) as home:
        assert not home.problems
        assert await sunday_evening(home, battery_percent) == goals
        assert [told.startswith("The car is at 35 %.") for told in home.told] == [True] * len(goals)


async def test_a_sentence_and_a_yes_set_up_a_routine(tmp_path):
    plan = {"name": "top-up", "routine": tomllib.loads(EXAMPLE)["routines"]["Sunday top-up"]}
    script = call("routines.request", text=REQUEST), plan
    async with ModelServer(*script) as server, extended(tmp_path, CAR + llm(server)) as home:
        asked = await home.service.chat.answer(REQUEST, "talk")
        assert 'call car_charger.set_goal with percent 80, by "07:00"' in asked.reply
        assert "It next runs Sunday 18:00" in (await home.service.chat.answer("yes", "talk")).reply
        assert await sunday_evening(home, 35) == [(80, "2027-01-18T07:00:00+01:00")]
    assert len(server.requests) == 2
    assert "battery_percent" in server.requests[1]["messages"][0]["content"]


async def test_an_instruction_hands_the_event_to_the_model_under_the_same_approvals(tmp_path):
    config = '[routines.r]\non = "charger_fault"\ninstruction = "Note the fault."\n'
    async with (
        ModelServer(call("probe.note", value="fault")) as server,
        extended(tmp_path, config + llm(server), probe=True) as home,
    ):
        await home.emit(Event("charger_fault", "Too hot.", "garage"))
        assert "Too hot." in json.dumps(server.requests[0]["messages"])
        assert await home.call("probe.noted") == []
        await home.approve()
        assert await home.call("probe.noted") == ["fault"]


async def test_the_weekly_summary_is_written_from_the_last_seven_days(tmp_path):
    steps = '[{ call = "summary.week", save = "week" }, { tell = "$week.message" }]'
    config = f'[routines.week]\nat = "19:00"\nsteps = {steps}\n'
    async with ModelServer("A cheap week.") as server, extended(tmp_path, config + llm(server)) as home:
        ago = {days: home.clock.now() - timedelta(days=days) for days in (1, 6, 8)}
        await home.core.database.write(
            save_charge(Charge("garage", None, start, start, 10 * days, 1, 3, 0, 0)) for days, start in ago.items()
        )
        await home.jump_to("2027-01-12T19:00")
        assert home.told == ["A cheap week."]
    assert '"energy_kwh":70.0' in server.requests[0]["messages"][1]["content"]
