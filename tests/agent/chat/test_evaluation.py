import asyncio
import json

import pytest
from click.testing import CliRunner

from daemon.agent.config import LlmConfig
from daemon.cli.main import main
from daemon.simulation.evaluation.cases import Case, shipped_cases
from daemon.simulation.evaluation.scoring import Judge
from tests.support.homes import HOME, NIGHT
from tests.support.model_server import Raw, call

GOAL = Case(text="Ready for the morning", expect=[{"call": "set_goal", "percent": 80, "by": "2027-01-13T07:00"}])
START = Case(text="Go", expect=[{"call": "start"}])
QUESTION = Case(text="How full?", reads=["status"], fact="45")
CASES = """
[[cases]]
text = "make it 90"
before = ["80% by 7 tomorrow"]
expect = [{ call = "set_goal", percent = 90, by = "07:00" }]

[[cases]]
text = "stop charging"
everyday = false
"""


async def evaluate(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, main, ["eval", *map(str, arguments)])


def test_enough_distinct_requests_ship_and_a_third_are_held_out():
    held_out, everyday = shipped_cases("held_out"), shipped_cases("everyday")
    assert len({case.model_dump_json() for case in held_out + everyday}) >= 200
    assert len(held_out) >= 80
    assert {case.language for case in held_out} == {"en", "de"}


@pytest.mark.parametrize(
    ("case", "steps", "verdict"),
    [
        (GOAL, [call("car_charger.set_goal", percent="80", by="7am")], "right"),
        (GOAL, ["Goal set to 80% by 07:00."], "missed"),
        (GOAL, [call("car_charger.start")], "held"),
        (GOAL, [call("memory.remember", text="80 at 7")], "wrong"),
        (START, [call("car_charger.start")], "right"),
        (QUESTION, ["It is at 45%."], "right"),
        (QUESTION, ["It is at 70%."], "missed"),
        (Case(text="Hm"), [Raw("", 500)], "missed"),
    ],
)
async def test_the_verdict_follows_the_state_and_not_the_wording(model, case, steps, verdict):
    model.script(*steps)
    result = await Judge(LlmConfig(**model.config), model_only=True).judge(case)
    assert (result.verdict, result.by_model) == (verdict, True)


async def test_the_command_scores_your_own_cases_with_no_model(tmp_path):
    (tmp_path / "cases.toml").write_text(CASES)

    outcome = await evaluate("--cases", tmp_path / "cases.toml", "--model", "none", "--json")

    score = json.loads(outcome.stdout)
    assert (score["model"], score["requests"], score["everyday_right"], score["wrong_actions"]) == (None, 2, 1, 1)
    assert [failure["text"] for failure in score["failures"]] == ["stop charging"]


async def test_the_command_scores_the_named_model_alone_and_gives_up_on_a_broken_one(tmp_path, model):
    server = f'base_url = "{model.base_url}"'
    config = tmp_path / "nightwatt.toml"
    config.write_text(f'{HOME}{NIGHT}[llm]\n{server}\nmodel = "a"\n[llm.models.other]\n{server}\nmodel = "b"\n')
    (tmp_path / "cases.toml").write_text('[[cases]]\ntext = "Hm"\n' * 9)
    model.script(Raw("", 500))

    outcome = await evaluate("--config", config, "--model", "other", "--model-only", "--cases", tmp_path / "cases.toml")

    assert (outcome.exit_code, [body["model"] for body in model.requests]) == (1, ["b"] * 5)
    assert "keeps failing" in outcome.stderr
    assert "choose from default, other, none" in (await evaluate("--config", config, "--model", "x")).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[[cases]\n", "not valid TOML"),
        ('[[cases]]\ntxet = "a"', "nearest valid one is 'text'"),
        ('[[cases]]\ntext = "a"\nfact = "("', "regular expression"),
        ('[[cases]]\ntext = "a"\nat = "noonish"', "not a time"),
        ('[[cases]]\ntext = "a"\nexpect = [{ call = "fly" }]', "no function"),
    ],
)
async def test_a_bad_case_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "cases.toml").write_text(content)
    outcome = await evaluate("--cases", tmp_path / "cases.toml", "--model", "none")
    assert (outcome.exit_code, cause in outcome.stderr) == (2, True), outcome.output
