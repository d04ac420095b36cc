"""The link to the broker, with its failures in the user's terms."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from daemon.config.home_assistant import PROFILE
from daemon.config.model import Config
from daemon.domain.errors import NightwattError
from devices.contracts import DeviceSetupError
from devices.mqtt import MqttLink

CONNECT_WAIT_S = 2.0
LOOK_EVERY_S = 0.05


def build_link(config: Config, *, announce: bool) -> MqttLink:
    try:
        return MqttLink(config.mqtt, announce=announce, config_dir=config.folder)
    except DeviceSetupError as error:
        raise NightwattError(str(error)) from None


def is_on_mqtt(profile: str) -> bool:
    return profile not in ("ocpp", PROFILE)


def needs_broker(config: Config) -> bool:
    """A home whose devices all speak OCPP or come from Home Assistant can do without one."""
    devices = (*config.chargers.values(), *config.meters.values(), *(car.device for car in config.cars.values()))
    by_mqtt = any(device and is_on_mqtt(device.profile) for device in devices)
    return by_mqtt or bool("mqtt" in config.model_fields_set or config.tariff.topic or config.grid_signal)


async def connection_problem(link: MqttLink) -> str | None:
    """Wait a little for the broker; None once it is connected."""
    with suppress(TimeoutError):
        await asyncio.wait_for(link.wait_connected(), CONNECT_WAIT_S)
    return link.problem


async def wait_until(holds: Callable[[], bool], most_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(most_s):
            while not holds():
                await asyncio.sleep(LOOK_EVERY_S)
