import json

import pytest

from daemon.interfaces.rate import BURST
from tests.support.doors import open_doors

CALL, REPLY, STATE = "nightwatt/call", "nightwatt/reply", "nightwatt/garage/state"


@pytest.fixture
async def doors(tmp_path):
    async with open_doors(tmp_path) as doors:
        yield doors


def request(request_id, function, **arguments):
    return json.dumps({"id": request_id, "function": f"car_charger.{function}", "arguments": arguments})


async def test_an_id_gets_its_stored_reply_for_a_day_and_across_a_restart(tmp_path):
    async with open_doors(tmp_path) as doors:
        first = await doors.ask(CALL, request("a", "set_mode", mode="off"))
        await doors.ask(CALL, request("b", "set_mode", mode="now"))
    async with open_doors(tmp_path) as doors:
        await doors.home.advance(23 * 3600)
        assert await doors.ask(CALL, request("a", "set_mode", mode="off")) == first
        assert doors.status().mode == "now"
        await doors.home.advance(2 * 3600)
        await doors.ask(CALL, request("a", "set_mode", mode="off"))
        assert doors.status().mode == "off"
        assert await doors.core.database.read("SELECT id FROM replies") == [('"a"',)]


async def test_a_repeat_that_overtakes_the_reply_runs_nothing(doors):
    for mode in ("off", "now"):
        doors.link.publish(CALL, request(7, "set_mode", mode=mode))
    first, second = await doors.hear(REPLY, count=2)
    assert first == second
    assert doors.status().mode == "off"


async def test_a_repeat_runs_nothing_even_when_replies_cannot_be_saved(doors):
    await doors.core.database.read("PRAGMA query_only = ON")
    first = await doors.ask(CALL, request(1, "set_mode", mode="off"))
    assert not first["result"]["saved"]
    assert await doors.ask(CALL, request(1, "set_mode", mode="now")) == first


async def test_requests_without_an_id_all_run_in_order(doors):
    for command in ("start", '"Resume"', " STOP\n"):
        doors.link.publish("nightwatt/garage/command", command)
    assert [json.loads(reply)["ok"] for reply in await doors.hear(REPLY, count=3)] == [True] * 3
    assert doors.status().order.kind == "stop"


REFUSALS = [
    (CALL, "start", None, "not valid JSON"),
    (CALL, '{"id": 1}', 1, "Name the function"),
    (CALL, '{"id": 2, "function": "car_charger.start", "args": {"only_if_off_peak": true}}', 2, "'arguments'"),
    (CALL, '{"id": 3, "function": "car_charger.start", "arguments": []}', 3, "JSON object"),
    (CALL, request(4, "start", energy_kwh=-1), 4, "energy_kwh"),
    (CALL, request("x" * 201, "start"), None, "200 characters"),
    (CALL, request({}, "start"), None, "The id"),
    (CALL, '{"id": 1e999, "function": "car_charger.start"}', None, "The id"),
    (CALL, request(5, "start") + " " * 65_536, None, "64 KiB"),
    ("nightwatt/garage/command", "on", None, "start, stop, resume"),
    ("nightwatt/garage/command", b"\xff", None, "UTF-8"),
    ("nightwatt/shed/command", "start", None, "shed"),
]


async def test_bad_input_is_refused_with_its_cause_and_changes_nothing(doors):
    for topic, payload, request_id, cause in REFUSALS:
        reply = await doors.ask(topic, payload)
        assert (reply["id"], reply["ok"]) == (request_id, False), payload[:80]
        assert cause in reply["error"]["message"]
    assert doors.status().order is None


async def test_a_flood_is_refused(doors):
    for _ in range(BURST + 1):
        doors.link.publish(CALL, '{"function": "time.now"}')
    replies = [json.loads(reply) for reply in await doors.hear(REPLY, count=BURST + 1)]
    assert [reply["error"]["code"] for reply in replies if not reply["ok"]] == ["rate_limited"]


async def test_chat_answers_in_text(doors):
    doors.link.publish("nightwatt/chat", "is it off-peak?")
    [answer] = await doors.hear("nightwatt/chat/reply")
    assert answer.startswith("It is not off-peak")


async def test_state_is_retained_sent_only_when_it_differs_and_restored_to_a_new_broker(doors):
    await doors.home.advance(60)
    doors.heard.clear()
    await doors.home.advance(600)
    assert doors.heard[STATE] == []
    doors.home.broker.restart(keep_retained=False)
    await doors.home.advance(60)
    state = json.loads(doors.home.broker.retained[STATE])
    assert (state["plugged"], state["charging"], state["power_kw"], state["mode"]) == (True, False, 0, "smart")
    assert state["reason"]


async def test_every_charger_of_a_large_garage_gets_its_state(tmp_path):
    others = "\n".join(f'chargers.bay{n} = {{ profile = "go-e", topic = "bay/{n}" }}' for n in range(24))
    async with open_doors(tmp_path, others) as doors:
        assert sum(topic.endswith("/state") for topic in doors.home.broker.retained) == 25
