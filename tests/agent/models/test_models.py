import json
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from daemon.agent.config import LlmConfig
from daemon.agent.models import Models, Tool
from daemon.domain.errors import NightwattError
from daemon.domain.virtual_clock import VirtualClock
from daemon.store.database import open_database
from tests.support.model_server import HANG, ModelServer, Raw, call

ZONE = ZoneInfo("Europe/Berlin")
HELLO = [{"role": "user", "content": "Hello"}]
STREAM = "text/event-stream"


@pytest.fixture
def clock():
    return VirtualClock(datetime(2027, 1, 12, 22, tzinfo=UTC))


@pytest.fixture
async def server():
    async with ModelServer("Hi there.") as running:
        yield running


@pytest.fixture
async def connect(server, clock):
    async with open_database(None) as database, AsyncExitStack() as stack:

        def build(**settings):
            models = Models(LlmConfig(**server.config | settings), clock, ZONE, database)
            stack.push_async_callback(models.close)
            return models

        yield build


@pytest.mark.parametrize("streamed", [False, True])
async def test_text_and_parallel_calls_arrive_whole(connect, server, streamed):
    server.script(["Let me see about that.", call("a.b", percent=80), call("c.d")])
    pieces = []
    tools = [Tool("a-b", "Does it", {"type": "object"})]

    answer = await connect().complete(HELLO, tools=tools, on_text=pieces.append if streamed else None)

    assert answer.text == "Let me see about that."
    assert [(made.name, json.loads(made.arguments)) for made in answer.tool_calls] == [
        ("a-b", {"percent": 80}),
        ("c-d", {}),
    ]
    assert (answer.prompt_tokens, answer.completion_tokens) == (100, 10)
    assert "".join(pieces) == (answer.text if streamed else "")
    assert server.requests[0]["tools"][0]["function"]["name"] == "a-b"


async def test_a_models_thinking_is_not_shown(connect, server):
    server.script("<think>I wonder.</think>\n\nFine.")
    pieces = []
    assert (await connect().complete(HELLO, on_text=pieces.append)).text == "".join(pieces) == "Fine."


async def test_azure_is_addressed_by_deployment_with_its_own_header(connect, server):
    endpoint = server.base_url.removesuffix("/v1")
    await connect(base_url=endpoint, api_version="2024-10-21", api_key="secret").complete(HELLO)

    path, headers = server.sent_to[0]
    assert path == "/openai/deployments/scripted/chat/completions?api-version=2024-10-21"
    assert headers["api-key"] == "secret"
    assert "max_completion_tokens" in server.requests[0]


async def test_the_environments_openai_account_never_reaches_another_server(connect, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "of-the-environment")
    await connect().complete(HELLO)
    assert "of-the-environment" not in str(server.sent_to[0][1])


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Raw("<html>Welcome</html>", content_type="text/html"), "not a chat completion"),
        (Raw('{"hello": 1}'), "not a chat completion"),
        (Raw(b"\xff\xfe\x00"), "not a chat completion"),
        (Raw("[" * 100_000), "not a chat completion"),
        (Raw('{"choices": [{"message": {"content": 7}}]}'), "not a chat completion"),
        (Raw('data: {"choices": [{"delta": {"content": "Hal"}}]}\n\n', content_type=STREAM), "not a chat completion"),
        (Raw('{"choices": []}'), "empty answer"),
        (Raw('{"choices": [{"message": {}, "finish_reason": "length"}]}'), "max_tokens"),
        (Raw("{}", 401), "refused the API key"),
        (Raw("{}", 404), "check base_url and model"),
        (Raw("{}", 429), "rate limit"),
        (Raw("oops", 500), "HTTP 500"),
        (Raw('{"error": {"message": "No tools for sk-secret"}}', 400), "No tools for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_answer_is_named_and_not_retried(connect, server, step, cause):
    server.script(step)
    with pytest.raises(NightwattError, match=cause) as failure:
        await connect(api_key="sk-secret").complete(HELLO)
    assert "sk-secret" not in failure.value.message
    assert len(server.requests) == 1


async def test_a_hung_server_times_out(connect, server):
    server.script(HANG)
    with pytest.raises(NightwattError, match=r"did not answer within 0\.05 seconds"):
        await connect(timeout_s=0.05).complete(HELLO)


async def test_an_option_that_the_server_refuses_is_left_out_from_then_on(connect, server):
    refusal = Raw('{"error": {"message": "Unsupported value: temperature"}}', 400)
    server.script(lambda body: refusal if "temperature" in body else "Fine.")
    models = connect()
    for _ in range(2):
        assert (await models.complete(HELLO, temperature=0)).text == "Fine."
    assert len(server.requests) == 3


async def test_only_a_listed_model_is_a_fallback_and_a_failed_one_rests(connect, server, clock):
    server.script(lambda body: Raw("", 500) if body["model"] == "scripted" else "From the spare.")
    spare = {"spare": server.config | {"model": "spare"}}
    with pytest.raises(NightwattError):
        await connect(models=spare).complete(HELLO)
    models = connect(models=spare, fallback="spare")
    server.requests.clear()

    assert (await models.complete(HELLO)).model == "spare"
    await models.complete(HELLO)
    clock.advance(61)
    await models.complete(HELLO)

    assert [body["model"] for body in server.requests] == ["scripted", "spare", "spare", "scripted", "spare"]


async def test_the_daily_limit_holds_across_a_restart_and_lifts_at_the_homes_midnight(connect, server, clock):
    models = connect(daily_tokens=200)
    for purpose in ("chat", "team"):
        await models.complete(HELLO, purpose=purpose)
    report = await models.usage.usage()
    assert [(use.purpose, use.tokens) for use in report.usage] == [("chat", 110), ("team", 110)]

    restarted = connect(daily_tokens=200)
    with pytest.raises(NightwattError, match="daily_tokens"):
        await restarted.complete(HELLO)
    assert len(server.requests) == 2
    clock.advance(3600)
    assert (await restarted.complete(HELLO)).text == "Hi there."


async def test_a_filter_sees_and_changes_both_prompt_and_answer(connect, server):
    async def shout(prompt, proceed):
        answer = await proceed(replace(prompt, messages=[{"role": "user", "content": "Changed"}]))
        return replace(answer, text=answer.text.upper())

    models = connect()
    models.add_filter(shout)

    assert (await models.complete(HELLO)).text == "HI THERE."
    assert server.requests[0]["messages"][0]["content"] == "Changed"


async def test_json_is_found_inside_a_fence_and_anything_else_is_refused(connect, server):
    server.script('Sure:\n```json\n{"approved": false}\n```', '{"amount": NaN}')
    models = connect()
    assert (await models.complete(HELLO, json_output=True)).json() == {"approved": False}
    with pytest.raises(NightwattError, match="not a valid JSON object"):
        await models.complete(HELLO, json_output=True)


async def test_check_asks_each_model_without_fallback(connect, server):
    server.script(lambda body: Raw("", 404) if body["model"] == "scripted" else "OK")
    checks = await connect(models={"spare": server.config | {"model": "spare"}}, fallback="spare").check()
    assert [(check.name, check.ok) for check in checks] == [("default", False), ("spare", True)]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "base_url for a server of your own"),
        ({"base_url": "localhost:11434"}, "should be an address"),
        ({"base_url": "http://me:pw@localhost/v1"}, "no password"),
        ({"api_key": "key", "api_version": "2024-10-21"}, "Azure needs its endpoint"),
        ({"api_key": "key", "fallback": "sparr"}, "is not a model"),
    ],
)
def test_bad_settings_name_the_cause(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        LlmConfig(model="any", **settings)
