"""The manual's examples work, its links lead somewhere, and its reference matches the code."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from daemon.cli.main import main
from daemon.config.model import Config
from daemon.simulation.home import SimulatedHome
from scripts import reference
from tests.support.extensions import extended, write
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
AROUND = {
    "home": {"timezone": "Europe/Berlin"},
    "tariff": {"price": 0.3},
    "meters": {"grid": {"profile": "shelly-pro-3em", "topic": "meter"}},
}


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M))
    ]


def without_references(value):
    if isinstance(value, dict):
        is_reference = len(value) == 1 and value.keys() <= {"env", "file", "credential"}
        return "secret" if is_reference else {key: without_references(item) for key, item in value.items()}
    return value


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("nightwatt ")]


@pytest.mark.parametrize("block", blocks("toml"))
def test_each_configuration_example_is_valid(block):
    given = without_references(tomllib.loads(block))
    tariff = given.get("tariff", {})
    has_source = tariff.keys() & {"preset", "feed", "urdb"}
    whole = given | {table: AROUND[table] | given.get(table, {}) for table in AROUND}
    assert Config.model_validate(whole | ({"tariff": tariff} if has_source else {})).model_fields_set >= given.keys()


@pytest.mark.parametrize("block", [block for block in blocks("sh") if commands_in(block.values[0])])
async def test_each_command_example_is_understood(block):
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY) as home:
        await home.plug_in(40)
        for name, *words in commands_in(block):
            command = main.get_command(click.Context(main), name)
            assert command, name
            known = {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}
            assert {word.split("=")[0] for word in words if word.startswith("--")} <= known
            if name == "call" and words and "." not in words[0]:
                assert await home.call(words[0], **dict(word.split("=", 1) for word in words[1:] if "=" in word))


async def test_the_plugin_example_runs(tmp_path):
    [example] = blocks("python")
    write(tmp_path, "plugins/petrol.py", example.values[0])
    async with extended(tmp_path, "[plugins.petrol]\nprice_per_km = 0.25") as home:
        assert await home.call("petrol.compare", distance_km=200) == 50


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert {page.name for page in PAGES[1:]} <= set(re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text()))


async def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == await reference.render(), "run python -m scripts.reference"
