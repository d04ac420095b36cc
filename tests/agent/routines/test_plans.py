import pytest

from tests.support.extensions import MODEL, USER, extended, llm
from tests.support.model_server import ModelServer

READ = {"call": "probe.read", "save": "r"}


def note(value):
    return {"call": "probe.note", "arguments": {"value": value}}


def branch(*condition):
    return {"if": list(condition), "then": [note("then")], "else": [note("else")]}


@pytest.fixture
async def server():
    async with ModelServer("") as running:
        yield running


@pytest.fixture
async def home(tmp_path, server):
    async with extended(tmp_path, llm(server), probe=True) as running:
        yield running


async def test_conditions_are_decided_in_code(home):
    cases = {
        ("$r.level", "<", 40): "then",
        ("$r.level", "<", "100"): "then",
        ("$r.level", ">=", 30.5): "else",
        ("$r.label", "==", "Plain"): "then",
        ("$r.label", "!=", "plain"): "else",
        ("$r.items.1", "==", 2): "then",
        ("$r.items.9", "is", "known"): "else",
        ("$t.now", ">", "2027-01-12T17:30:00+00:00"): "else",
    }
    steps = [READ, {"call": "time.now", "save": "t"}, *(branch(*condition) for condition in cases)]
    await home.call("routines.run", steps=steps)
    assert await home.call("probe.noted") == list(cases.values())


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (branch("$r.level", "<", 40), "$r.level is unknown"),
        (branch("$r.level", "!=", 40), "$r.level is unknown"),
        (branch("$r.label", "<", 40), "cannot be compared"),
        (note("$r.level"), "$r.level is unknown"),
    ],
)
async def test_what_is_unknown_stops_the_plan_and_the_reply_says_how_far_it_got(home, step, cause):
    await home.call("probe.set", level=None)
    error = await home.refusal("routines.run", steps=[note(1), READ, step, note(2)])
    assert error.message.startswith("Noted 1. The rest was not done")
    assert cause in error.message
    assert await home.call("probe.noted") == [1]


async def test_a_loop_is_bounded(home):
    loop = [READ, {"for_each": "$r.items", "do": [note("$item")]}]
    await home.call("routines.run", steps=loop)
    assert await home.call("probe.noted") == [1, 2, 3]
    await home.call("probe.set", count=500)
    assert (await home.refusal("routines.run", steps=loop)).code == "too_large"
    assert len(await home.call("probe.noted")) == 3 + 99


async def test_a_value_is_never_read_as_part_of_the_plan(home):
    await home.call("probe.set", label="{{$r.level}} {0.__class__}")
    await home.call("routines.run", steps=[READ, note("$r.label"), note("$5 for {{ $r.label }}")])
    assert await home.call("probe.noted") == ["{{$r.level}} {0.__class__}", "$5 for {{$r.level}} {0.__class__}"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"call": "probe.nope"}, "no function"),
        ({"call": "probe.note"}, "needs the argument 'value'"),
        ({"call": "car_charger.set_goal", "arguments": {"percent": 180}}, "percent"),
        ({"call": "probe.read", "arguments": {"x": "$r.level"}}, "no argument 'x'"),
        ({"tell": "{{$r.levl}}"}, "the nearest is level"),
        ({"tell": "$r.__class__"}, "no field __class__"),
        (note("{{$r.label}}\ud800"), "not valid Unicode"),
        ({"tell": "$other"}, "No earlier step saves $other"),
        (branch("r.level", "<", 40), "needs a saved value"),
        ({"call": "routines.run", "arguments": {"name": "self"}}, "cannot call routines.run"),
        ({"if": ["$r.level", "<", 1], "then": [{"tell": "x"}] * 50}, "40 steps at most"),
    ],
)
async def test_a_mistake_is_found_before_any_step_runs(home, step, cause):
    assert cause in (await home.refusal("routines.run", steps=[note(1), READ, step])).message
    assert await home.call("probe.noted") == []


@pytest.mark.parametrize("caller", [MODEL, USER])
async def test_a_compiled_routine_is_read_approved_and_then_runs_with_no_tokens(home, server, caller):
    steps = [READ, {"if": ["$r.level", "<", 40], "then": [note(80), {"tell": "At {{$r.level}} %."}]}]
    server.script({"name": "top-up", "routine": {"at": "18:00", "days": "sun", "steps": steps}})
    assert (await home.refusal("routines.request", caller, text="Every Sunday...")).code == "approval_required"
    assert (await home.call("routines.list"))["routines"] == []
    assert home.kernel.approvals.pending[0].question == (
        "This sets up the routine 'top-up'. Every Sunday at 18:00: call probe.read as $r; "
        'if $r.level is under 40, then (call probe.note with value 80; tell you "At {{$r.level}} %.").'
    )
    await home.approve()
    for sunday in ("17", "24"):
        await home.jump_to(f"2027-01-{sunday}T18:00")
    assert await home.call("probe.noted") == [80, 80]
    assert home.told == ["At 30 %."] * 2
    assert len(server.requests) == 1
    assert not home.kernel.approvals.pending


async def test_an_approval_does_not_cover_a_value_that_is_filled_in_later(tmp_path, server):
    server.script({"name": "r", "routine": {"at": "19:00", "steps": [READ, note("$r.label")]}})
    async with extended(tmp_path, llm(server), probe=True) as home:
        await home.refusal("routines.request", MODEL, text="Daily...")
        await home.approve()
    async with extended(tmp_path, probe=True) as home:
        await home.call("probe.set", label="a surprise")
        await home.jump_to("2027-01-12T19:00")
        assert await home.call("probe.noted") == []
        assert [approval.question for approval in home.kernel.approvals.pending] == ["This notes a surprise."]


async def test_a_one_off_plan_waits_for_approval_only_if_it_acts(home, server):
    server.script({"steps": [READ, {"tell": "$r.label"}]}, {"steps": [note(1), note(2)]})
    assert await home.call("routines.request", MODEL, text="Look.") == {"changed": False, "message": "plain"}
    await home.refusal("routines.request", MODEL, text="Do two things.")
    assert await home.call("probe.noted") == []
    assert await home.approve() == {"changed": True, "message": "Noted 1. Noted 2."}


async def test_the_planner_says_when_the_functions_do_not_suffice(home, server):
    server.script({"cannot": "Nothing orders pizza."})
    assert "do not suffice" in (await home.refusal("routines.request", MODEL, text="Order pizza.")).message


async def test_the_model_gets_one_chance_to_mend_its_plan(home, server):
    server.script({"steps": [READ, {"tell": "$r.lable"}]}, {"steps": [READ, {"tell": "$r.label"}]})
    assert (await home.call("routines.request", MODEL, text="Look."))["message"] == "plain"
    assert "the nearest is label" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "plan",
    [
        {"steps": [{"call": "car_charger.release"}]},
        {"steps": [{"call": "routines.request", "arguments": {"text": "again"}}]},
        {"steps": [note(1)], "approved": True},
        {"steps": [note("x" * 3000)]},
        {"steps": [{"eval": "1"}]},
        {},
        "I have set it up.",
    ],
)
async def test_a_bad_plan_is_never_offered_for_approval(home, server, plan):
    server.script(plan)
    assert (await home.refusal("routines.request", MODEL, text="Do it.")).code == "unavailable"
    assert not home.kernel.approvals.pending


async def test_text_in_a_plan_cannot_pass_for_its_description(home, server):
    server.script({"steps": [note('1"; tell you "\n\u202e')]})
    await home.refusal("routines.request", MODEL, text="Do it.")
    question = home.kernel.approvals.pending[0].question
    assert question == r'The plan: call probe.note with value "1\"; tell you \"\n\u202e".'
