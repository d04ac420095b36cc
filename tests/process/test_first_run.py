"""`nightwatt init` and `nightwatt check`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from daemon.app.vetting import vet
from daemon.cli.main import main
from daemon.config.load import load_config
from devices.simulated.embedded import free_port
from tests.support.process import GARAGE, Daemon, tariff

OFFLINE = ["--listen-s", "0", "--timezone", "Europe/Berlin"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "nightwatt.toml"


def run(command, path, *words, **more):
    return CliRunner().invoke(main, [command, "--config", str(path), *map(str, words)], catch_exceptions=False, **more)


def findings(result):
    return {finding["name"]: finding for finding in json.loads(result.stdout)["checks"]}


def test_init_with_flags_finds_the_wallbox_leaves_a_plug_alone_and_check_passes(path, broker, mqtt, go_e):
    mqtt.publish("zigbee2mqtt/freezer", {"state": "ON", "power": 80, "energy": 3, "linkquality": 90}, retain=True)
    mqtt.wait_for("zigbee2mqtt/freezer")
    flags = ["--port", broker.port, "--listen-s", 1, "--timezone", "America/New_York", "--preset", "pseg-ev"]
    assert run("init", path, *flags, "--phases", 3).exit_code == 0
    config = load_config(path)
    assert [(each.profile, each.topic, each.phases) for each in config.chargers.values()] == [("go-e", go_e.topic, 3)]
    assert (config.home.currency, config.home.voltage) == ("USD", 240)
    assert '# topic = "zigbee2mqtt/freezer"' in path.read_text()

    checked = run("check", path, "--json")
    assert checked.exit_code == 0, checked.output
    assert findings(checked)["chargers.garage"]["ok"]
    assert go_e.commands == []
    assert [message.topic for message in mqtt.heard if message.topic.startswith(("nightwatt", "homeassistant"))] == []


def test_init_asks_again_after_a_bad_answer_and_keeps_text_as_text(path):
    password = 'a"b\\c # [x]'
    answers = ["", "", "me", password, "4", "3", "81", "11", "0", "77", "own", "0,30", "4pm-9", "9pm-7am", "0.12"]
    answers += ["Berlin", "GMT", "Europe/Berlin", "euro", "", "", "3", "35"]
    result = run("init", path, "--ask", "--listen-s", 0, "--charger", "go-e:go-e/1", input="\n".join(answers) + "\n")
    assert result.exit_code == 0, result.output
    config = load_config(path)
    assert config.mqtt.password.get_secret_value() == password
    assert password not in result.output
    assert "two ways" in result.output
    assert path.stat().st_mode & 0o077 == 0
    assert (config.tariff.price, config.tariff.windows[0].price, config.home.fuse_a) == (0.3, 0.12, 35)
    assert (config.chargers["garage"].max_current_a, config.cars["family"].capacity_kwh) == (11, 77)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (OFFLINE, "--price, --preset or --feed"),
        (["--listen-s", "0", "--price", "0.3"], "--timezone"),
        ([*OFFLINE, "--price", "30"], "0.30"),
        ([*OFFLINE, "--price", "nan"], "price"),
        ([*OFFLINE, "--preset", "pseg"], "pseg-ev"),
        ([*OFFLINE, "--feed", "nordpool"], "--area"),
        ([*OFFLINE, "--price", "0.3", "--off-peak-price", "0.1"], "--off-peak-hours"),
        ([*OFFLINE, "--price", "0.3", "--off-peak-price", "0.1", "--off-peak-hours", "4pm-9"], "two ways"),
        ([*OFFLINE, "--price", "0.3", "--charger", "goe:x"], "go-e"),
    ],
)
def test_init_writes_nothing_that_would_not_run(path, flags, cause):
    result = run("init", path, *flags)
    assert (result.exit_code, path.exists()) == (2, False)
    assert cause in result.stderr


def test_init_replaces_a_file_only_when_forced(path):
    path.write_text("mine")
    assert run("init", path, *OFFLINE, "--price", 0.3).exit_code == 2
    assert path.read_text() == "mine"
    assert run("init", path, *OFFLINE, "--price", 0.3, "--force").exit_code == 0


def test_check_says_how_to_mend_each_failure(tmp_path, broker):
    model = f'[llm]\nbase_url = "http://127.0.0.1:{free_port()}/v1"\nmodel = "any"\n'
    tables = '[tariff]\nfeed = "file"\nfile = "missing.csv"\n' + GARAGE + model
    result = run("check", Daemon(tmp_path, broker.port, tables).config, "--json", "--wait-s", 0)
    found = findings(result)
    assert result.exit_code == 1
    assert {name for name, finding in found.items() if not finding["ok"]} == {"chargers.garage", "prices", "llm"}
    assert "topic" in found["chargers.garage"]["remedy"]
    assert "missing.csv" in found["prices"]["message"]


def test_check_refuses_a_bad_configuration_as_bad_input(tmp_path):
    result = run("check", Daemon(tmp_path, free_port(), tariff(off_peak=True) + "prize = 1").config)
    assert result.exit_code == 2
    assert "'price'" in result.stderr


@pytest.mark.parametrize(
    "example", sorted(Path(__file__).parents[2].glob("config/nightwatt*.toml")), ids=lambda p: p.name
)
def test_the_examples_would_run(example):
    config = load_config(example)
    vet(config)
    assert "garage" in config.chargers


def test_check_reports_a_broker_that_is_away(tmp_path):
    found = findings(run("check", Daemon(tmp_path, free_port()).config, "--json"))
    assert not found["broker"]["ok"]
    assert "[mqtt]" in found["broker"]["remedy"]
