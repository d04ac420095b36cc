"""What can be checked without Home Assistant. `python -m tests.real_home_assistant` runs the files."""

import re
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

from daemon.config.home_assistant import HomeAssistantConfig
from daemon.interfaces.home_assistant.components import service_device

SHIPPED = Path(__file__).parents[3] / "config/home-assistant"
PACKAGE = (SHIPPED / "packages/nightwatt.yaml").read_text()
SECRETS = yaml.safe_load((SHIPPED / "secrets.example.yaml").read_text())


def test_the_package_needs_just_the_examples_secrets():
    assert set(re.findall(r"!secret (\w+)", PACKAGE)) == set(SECRETS)


def test_home_assistant_waits_longer_than_chat_may_take():
    timeout_s = yaml.load(PACKAGE, yaml.BaseLoader)["rest_command"]["nightwatt"]["timeout"]
    with pytest.raises(ValidationError, match="reply_within_s"):
        HomeAssistantConfig(reply_within_s=int(timeout_s) - 1)


def test_the_offline_alert_watches_the_announced_entity():
    announced = service_device("any/topic")["components"]["online"]["default_entity_id"]
    assert set(re.findall(r"binary_sensor\.\w+", PACKAGE)) == {announced}


def test_the_examples_webhook_id_is_refused():
    with pytest.raises(ValidationError, match="make up a webhook id"):
        HomeAssistantConfig(webhook_url=f"http://127.0.0.1:8123/api/webhook/{SECRETS['nightwatt_webhook_id']}")
