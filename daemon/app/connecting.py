"""The link to the broker, with its failures in the user's terms."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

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


async def connection_problem(link: MqttLink) -> str | None:
    """Wait a little for the broker; None once it is connected."""
    with suppress(TimeoutError):
        await asyncio.wait_for(link.wait_connected(), CONNECT_WAIT_S)
    return link.problem


async def wait_for_devices(have_reported: Callable[[], bool], most_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(most_s):
            while not have_reported():
                await asyncio.sleep(LOOK_EVERY_S)
