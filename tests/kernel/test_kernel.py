import asyncio
import threading
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import pytest

from daemon.domain.errors import NightwattError
from daemon.domain.virtual_clock import VirtualClock
from daemon.kernel.calls import Call, Caller
from daemon.kernel.functions import function
from daemon.kernel.kernel import Kernel

USER, MODEL = Caller("http", trusted=True), Caller("chat", trusted=False)
START = datetime(2027, 1, 12, 17, tzinfo=UTC)


class Gate:
    def __init__(self):
        self.opened = []
        self.let_go = threading.Event()

    @function(acts=True)
    async def open(self, call: Call, metres: Annotated[float, "How far"], side: str | None = None):
        """Open the gate."""
        call.declare_risk("The dog could get out." if metres > 1 else None)
        self.opened.append(metres)
        return {"at": START}

    @function(user_only=True)
    async def code(self):
        return 1234

    @function(timeout_s=0.02)
    def stick(self):
        self.let_go.wait()

    @function
    async def crash(self):
        raise RuntimeError("the secret is swordfish")


@pytest.fixture
def clock():
    return VirtualClock(START)


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.let_go.set()


@pytest.fixture
def kernel(clock, gate):
    kernel = Kernel(clock, ZoneInfo("Europe/Berlin"))
    kernel.add_plugin("gate", gate)
    return kernel


async def refusal(awaitable):
    with pytest.raises(NightwattError) as caught:
        await awaitable
    return caught.value


async def ask(kernel, arguments):
    return (await refusal(kernel.call("gate.open", arguments, MODEL))).details["approval_id"]


def test_the_signature_becomes_the_schema(kernel):
    assert kernel.find("gate.open").parameters.schema == {
        "type": "object",
        "properties": {"metres": {"type": "number", "description": "How far"}, "side": {"type": "string"}},
        "required": ["metres"],
    }


async def test_results_are_json_in_the_homes_zone(kernel):
    assert await kernel.call("gate.open", {"metres": 2}, USER) == {"at": "2027-01-12T18:00:00+01:00"}


@pytest.mark.parametrize(
    ("name", "arguments", "caller", "code", "cause"),
    [
        ("gate.opne", {}, USER, "unknown_function", "the nearest is gate.open"),
        ("gate.open", {}, USER, "invalid_arguments", "'metres' is missing"),
        ("gate.open", {"metres": 1, "sid": "a"}, USER, "invalid_arguments", "nearest valid one is 'side'"),
        ("gate.open", {"metres": float("nan")}, USER, "invalid_arguments", "finite"),
        ("gate.open", {"metres": 2, "call": {"approved": True}}, MODEL, "invalid_arguments", "unknown argument"),
        ("gate.open", [1], USER, "invalid_arguments", "JSON object"),
        ("gate.code", {}, MODEL, "forbidden", "Only the user"),
        ("gate.stick", {}, USER, "timeout", "did not answer"),
        ("gate.crash", {}, USER, "internal", "failed with RuntimeError; the log"),
    ],
)
async def test_each_failure_has_a_code_and_names_its_cause(kernel, gate, name, arguments, caller, code, cause):
    error = await refusal(kernel.call(name, arguments, caller))
    assert (error.code, cause in error.message, gate.opened) == (code, True, [])


async def test_an_approval_covers_the_exact_call_once(kernel, gate):
    await kernel.call("gate.open", {"metres": 1}, MODEL)
    arguments = {"metres": 2}
    approval_id = await ask(kernel, arguments)
    arguments["metres"] = 9
    assert gate.opened == [1]
    outcomes = await asyncio.gather(kernel.approve(approval_id), kernel.approve(approval_id), return_exceptions=True)
    assert (gate.opened, outcomes[1].code) == ([1, 2], "not_found")


async def test_an_approval_can_be_denied_and_expires(kernel, clock, gate):
    denied, forgotten = await ask(kernel, {"metres": 2}), await ask(kernel, {"metres": 3})
    kernel.deny(denied)
    clock.advance(1801)
    assert [(await refusal(kernel.approve(each))).code for each in (denied, forgotten)] == ["not_found"] * 2
    assert gate.opened == []


async def test_a_model_cannot_flood_the_user_with_approvals(kernel):
    errors = [await refusal(kernel.call("gate.open", {"metres": 2 + n}, MODEL)) for n in range(21)]
    assert [error.code for error in errors[-2:]] == ["approval_required", "rate_limited"]


async def test_a_filter_runs_around_every_call(kernel):
    seen = []

    async def watch(call, _function, proceed):
        seen.append(call.approved)
        return await proceed()

    kernel.add_filter(watch)
    await kernel.approve(await ask(kernel, {"metres": 2}))
    assert seen == [False, True]
