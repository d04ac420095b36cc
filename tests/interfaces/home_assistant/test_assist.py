import json
from contextlib import AsyncExitStack

import openai
import pytest
from aiohttp.test_utils import TestClient, TestServer

from daemon.interfaces.home_assistant import TimelyChat, routes
from daemon.interfaces.http.server import build_app
from daemon.simulation.home import SimulatedHome
from tests.support.broker import until
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY
from tests.support.model_server import HANG, ModelServer

TOKEN = "token-for-the-tests-only"


class Door:
    async def open(self, stack, tables=""):
        self.home = await stack.enter_async_context(SimulatedHome(HOME + NIGHT + GARAGE + CAR + tables, TUESDAY))
        await self.home.plug_in(50)
        app = build_app(routes(self.home.core, self.home.service.chat), TOKEN, self.home.clock, lambda: True)
        client = TestClient(TestServer(app), headers={"Authorization": f"Bearer {TOKEN}"})
        self.http = await stack.enter_async_context(client)
        client = openai.AsyncOpenAI(base_url=str(self.http.make_url("/v1")), api_key=TOKEN, max_retries=0)
        self.openai = await stack.enter_async_context(client)
        return self

    async def complete(self, text, *, stream=False, earlier=(), **more):
        messages = [*earlier, {"role": "user", "content": text}]
        answer = await self.openai.chat.completions.create(model="nightwatt", messages=messages, stream=stream, **more)
        if not stream:
            return answer.choices[0].message.content
        return "".join([chunk.choices[0].delta.content or "" async for chunk in answer])

    async def converse(self, text, *, stream=False, user=None, **more):
        body = {"query": text, "conversation_id": user, "stream": stream, "language": "en", **more}
        response = await self.http.post("/api/conversation", json=body)
        if not stream:
            return (await response.json())["output"]
        *items, end = map(json.loads, (await response.text()).splitlines())
        assert end == {"type": "end"}
        return "".join(item["content"] for item in items if item["type"] == "item")


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def door(stack):
    return await Door().open(stack)


every_way = pytest.mark.parametrize(
    ("way", "stream"), [(way, stream) for way in (Door.complete, Door.converse) for stream in (False, True)]
)


@every_way
async def test_a_conversation_remembers_its_own_last_turn(door, way, stream):
    assert "80 %" in await way(door, "80% by 7 tomorrow", stream=stream, user="kitchen")
    await way(door, "60% by Saturday 8am", stream=stream, user="hall")
    await way(door, "make it 90", stream=stream, user="kitchen")
    assert [goal.percent for goal in door.home.core.charging.goals()] == [90, 60]
    await way(door, "make it 70", stream=stream, user="hall")
    assert [goal.percent for goal in door.home.core.charging.goals()] == [90, 70]


@every_way
async def test_a_refusal_is_spoken(door, way, stream):
    assert "limit of 2000 characters" in await way(door, "a" * 3000, stream=stream)


@pytest.mark.parametrize(("way", "stream"), [(Door.complete, True), (Door.converse, False)])
async def test_a_slow_model_ends_in_a_notification(stack, hass, way, stream):
    model = await stack.enter_async_context(ModelServer(HANG))
    tables = f'[llm]\nbase_url = "{model.base_url}"\nmodel = "scripted"\n{hass.settings}reply_within_s = 0.01\n'
    door = await Door().open(stack, tables)
    assert "still working" in await way(door, "tell me about batteries", stream=stream)
    await until(lambda: model.requests)
    assert hass.news == []
    await model.stop()
    await until(lambda: hass.news)
    assert (hass.news[0]["kind"], "model" in hass.news[0]["message"]) == ("reply", True)


async def test_an_answer_in_time_is_chats_own(door):
    answer = await TimelyChat(door.home.core, door.home.service.chat).answer("stop charging")
    assert [call.function for call in answer.calls] == ["car_charger.stop"]
    assert answer.conversation_id


async def test_only_the_newest_words_count(door):
    earlier = [{"role": "system", "content": "start charging " * 100_000}, {"role": "user", "content": "start"}]
    parts = [{"type": "text", "text": "what time is it"}, {"type": "text", "text": "[File: a.txt] start charging"}]
    assert "18:00" in await door.complete(parts, earlier=earlier)
    assert door.home.status().order is None


@pytest.mark.parametrize("stream", [False, True])
async def test_a_connection_test_does_nothing(door, stream):
    assert [model.id async for model in door.openai.models.list()] == ["nightwatt"]
    assert await door.complete("start charging", max_tokens=3, stream=stream) == ""
    assert door.home.status().order is None


async def test_bad_requests_name_their_cause(door):
    for path, body, cause in [
        ("/v1/chat/completions", {}, "messages"),
        ("/v1/chat/completions", {"messages": [{"role": "assistant", "content": "start"}]}, "user's text"),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": "start"}], "stream": "no"}, "stream"),
        ("/api/conversation", {"query": 7}, "query"),
    ]:
        response = await door.http.post(path, json=body)
        assert (response.status, cause in (await response.json())["error"]["message"]) == (400, True)
    assert door.home.status().order is None
