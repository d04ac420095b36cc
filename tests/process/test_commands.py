"""The commands that talk to a running service."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from daemon.cli.main import main
from devices.simulated.embedded import free_port
from tests.support.broker import Broker
from tests.support.process import GARAGE, Daemon, PluggedGoE, clean_environment, tariff, wait_until


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    tables = tariff(off_peak=False) + GARAGE.replace("garage", "1")
    with (
        Broker() as broker,
        PluggedGoE(broker.port),
        Daemon(tmp_path_factory.mktemp("commands"), broker.port, tables, token=None) as daemon,
    ):
        wait_until(lambda: daemon.status()["plugged"])
        yield daemon


@pytest.fixture
def run(daemon):
    daemon.call("car_charger.resume")
    return lambda command, *words, **more: CliRunner().invoke(
        main, [command, "--config", str(daemon.config), *words], catch_exceptions=False, **more
    )


def test_status_reports_in_words_and_as_json(run):
    assert run("status").stdout.startswith("1 (smart): ")
    assert json.loads(run("status", "--json").stdout)["plugged"] is True


def test_status_imports_nothing_slow(daemon):
    line = [sys.executable, "-X", "importtime", "-m", "daemon", "status", "--config", daemon.config]
    done = subprocess.run(line, capture_output=True, text=True, env=clean_environment(), check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pydantic", "asyncio", "aiohttp", "rich", "sqlite3"}


@pytest.mark.parametrize(
    "words",
    [
        ["start", "energy_kwh=5", "charger=1", "only_if_off_peak=false"],
        ["car_charger.start", '{"energy_kwh": 5}'],
    ],
)
def test_call_takes_pairs_or_json(daemon, run, words):
    assert json.loads(run("call", *words, "--json").stdout)["ok"]
    assert daemon.status()["order"]["energy_kwh"] == 5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["call", "stpo"], "car_charger.stop"),
        (["call", "start", "now"], "NAME=VALUE"),
        (["call", "start", "energy_kwh=1", "energy_kwh=2"], "once"),
        (["call", "start", "energy_kwh=NaN"], "energy_kwh"),
        (["call", "start", "{oops"], "not valid JSON"),
        (["call", "../../metrics"], "no function"),
        (["status", "shed"], "shed"),
        (["chat", " "], "empty"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(daemon, run, words, cause):
    result = run(*words)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert daemon.status()["order"] is None


def test_call_alone_lists_the_functions(run):
    assert "car_charger.set_mode(mode, charger, car)" in run("call").stdout


def test_chat_takes_words_or_lines(daemon, run):
    assert json.loads(run("chat", "--json", "stop", "charging").stdout)["calls"][0]["function"] == "car_charger.stop"
    assert len(run("chat", input="is it off-peak?\n\nstart charging\n").stdout.splitlines()) == 2
    assert daemon.status()["order"]["kind"] == "start"


@pytest.mark.parametrize(
    ("typed", "offer"),
    [
        ("sta", "status"),
        ("call {config} car_charger.set_m", "car_charger.set_mode"),
        ("call {config} stop u", "until="),
    ],
)
def test_the_shell_completes_commands_functions_and_arguments(daemon, typed, offer):
    words = f"nightwatt {typed.format(config=f'--config {daemon.config}')}"
    env = {"_NIGHTWATT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert CliRunner().invoke(main, env=env).stdout.split() == [f"plain,{offer}"]


def test_a_service_that_is_not_running_is_said_so(tmp_path):
    (config := tmp_path / "nightwatt.toml").write_text(f"[http]\nport = {free_port()}")
    result = CliRunner().invoke(main, ["status", "--config", str(config)])
    assert result.exit_code == 1
    assert "nightwatt run" in result.stderr
