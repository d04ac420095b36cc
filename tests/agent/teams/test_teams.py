import json

import pytest

from daemon.agent.models import Completion
from daemon.agent.teams.verdict import read_verdict
from tests.support.extensions import CAR, EXAMPLES, MODEL, extended, llm
from tests.support.model_server import ModelServer, Raw

YES = {"approved": True, "reason": "Good."}
NO = {"approved": False, "reason": "Too curt."}
EDITORS = (EXAMPLES / "email.toml").read_text()
TRIP = {"distance_km": 200, "leaving": "2027-01-16T08:00"}


def material(server, number):
    return json.loads(server.requests[number]["messages"][1]["content"])


async def goals(home):
    return [goal["percent"] for goal in (await home.call("car_charger.goals"))["goals"]]


@pytest.mark.parametrize(
    ("text", "approved"),
    [
        ('{"approved": true, "reason": "Fine."}', True),
        ('```json\n{"approved": true}\n```', True),
        ("approved", False),
        ("not approved", False),
        ('Not approved. With more reserve I would say {"approved": true}', False),
        ('{"approved": "false"}', False),
        ('{"approved": "not approved"}', False),
        ('{"approved": 1}', False),
        ('{"approved": false, "approved": true}', False),
        ('{"approved": true, "reason": "This is NOT approved."}', False),
        ('{"draft": {"approved": true}}', False),
        ('[["approved", true]]', False),
        ("", False),
    ],
)
def test_only_a_plain_yes_is_approval(text, approved):
    assert read_verdict(Completion(text, (), "default", 0, 0)).approved is approved


async def test_the_editors_take_turns_until_the_chief_approves(tmp_path):
    script = "Helo.", "Hello.", NO, "Helo, and thanks.", "Hello, and thanks.", YES
    async with ModelServer(*script) as server, extended(tmp_path, llm(server) + EDITORS) as home:
        result = await home.call("teams.editors", MODEL, input="yo")
    assert (result["approved"], result["rounds"], result["result"]) == (True, 2, "Hello, and thanks.")
    speakers = [request["messages"][0]["content"].split(".")[0] for request in server.requests]
    assert speakers == ["You are the editor", "You are the speller", "You are the chief editor"] * 2
    remarks = [{"chief editor": "Not approved. Too curt."}]
    assert material(server, 3) == {"request": "yo", "work": "Hello.", "remarks": remarks}


async def test_the_round_limit_ends_it_without_a_result(tmp_path):
    async with ModelServer("not approved") as server, extended(tmp_path, llm(server) + EDITORS) as home:
        result = await home.call("teams.editors", input="yo")
    assert (result["approved"], result["result"], len(server.requests)) == (False, None, 9)
    assert result["message"].startswith("The team did not approve within 3 rounds")


async def test_the_trip_team_adjusts_and_code_does_the_sums(tmp_path):
    planner = {"extra_percent": 20, "distance_km": 1, "goal_percent": 5, "reason": "Frost."}
    async with ModelServer(planner, "Nothing is wasted.", YES) as server:
        config = f'{llm(server)}[llm.models.big]\nbase_url = "{server.base_url}"\nmodel = "large"\n'
        async with extended(tmp_path, f'{CAR}{config}[teams.trip]\nmodels = {{ reviewer = "big" }}') as home:
            result = await home.call("teams.trip", **TRIP, circumstances="It is freezing.")
            assert (result["result"]["goal_percent"], await goals(home)) == (82, [82])
    assert [request["model"] for request in server.requests] == ["scripted", "scripted", "large"]
    assert material(server, 0)["request"] == "It is freezing."
    assert material(server, 2)["work"]["goal_percent"] == 82


async def test_a_planner_cannot_take_the_reserve_away(tmp_path):
    script = {"reserve_percent": 0}, "Fine.", YES
    async with ModelServer(*script) as server, extended(tmp_path, CAR + llm(server)) as home:
        await home.call("teams.trip", **TRIP)
        assert await goals(home) == [70]


async def test_no_goal_is_set_without_the_reviewers_approval(tmp_path):
    async with ModelServer(NO) as server, extended(tmp_path, CAR + llm(server)) as home:
        assert (await home.call("teams.trip", **TRIP))["approved"] is False
        server.script(Raw("down", 500))
        assert (await home.refusal("teams.trip", **TRIP)).code == "unavailable"
        assert await goals(home) == []


async def test_what_a_team_has_changed_still_needs_the_users_approval(tmp_path):
    team = """
[teams.sums]
facts = "math.calculate"
adjustable = ["expression"]
action = "till.charge"
members = [{ name = "a", instructions = "Choose." }, { name = "b", instructions = "Judge." }]
"""
    code = "class Till:\n @function(risk='Spends.')\n def charge(self, expression: str): return expression\n"
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/till.py").write_text(f"from daemon.api import function\n{code}create = lambda host: Till()")
    async with ModelServer({"expression": "99"}, YES) as server, extended(tmp_path, llm(server) + team) as home:
        assert (await home.refusal("teams.sums", expression="1")).code == "approval_required"
        assert await home.approve() == "99"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("[teams.solo]", "two members or more"),
        ('[teams.trip]\nmodels = { reviewer = "absent" }', "no model 'absent'"),
        ('[teams.trip]\nmodels = { judge = "default" }', "the members are: planner, critic, reviewer"),
        ('[teams.trip]\nfacts = "car_charger.start"', "only answers"),
        ('[teams.trip]\nadjustable = ["speed"]', "no argument 'speed'"),
    ],
)
async def test_a_broken_team_is_left_out_and_named(tmp_path, table, cause):
    async with ModelServer("") as server, extended(tmp_path, llm(server) + table) as home:
        assert cause in home.problems
