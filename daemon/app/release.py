"""Hands the chargers back while the service is not running."""

from contextlib import AsyncExitStack, suppress

from daemon.app.connecting import build_link, connection_problem, is_on_mqtt, wait_until
from daemon.app.equipment import build_equipment
from daemon.app.home_assistant import HomeAssistant
from daemon.config.model import Config
from daemon.domain.errors import NightwattError
from daemon.domain.service_clock import ServiceClock
from daemon.store.folder import claim
from devices.contracts import DeviceSetupError


async def release_chargers(config: Config, wait_s: float) -> dict[str, bool]:
    """Say of each charger whether it could be reached."""
    link = build_link(config, announce=False)
    async with AsyncExitStack() as stack:
        with suppress(OSError):  # a service that runs after all would take them straight back
            claim(config.data_dir, stack)
        clock = await stack.enter_async_context(ServiceClock())
        drivers = HomeAssistant(config, clock).drivers
        devices, equipment = build_equipment(config, clock, link, drivers, data_dir=config.data_dir)
        await stack.enter_async_context(link)
        if (problem := await connection_problem(link)) and all(
            is_on_mqtt(each.profile) for each in config.chargers.values()
        ):
            raise NightwattError(problem, code="unavailable")
        try:
            await stack.enter_async_context(devices)
        except DeviceSetupError as error:
            raise NightwattError(str(error)) from None
        chargers = equipment.chargers
        await wait_until(lambda: all(each.state.reachable is not None for each in chargers.values()), wait_s)
        for charger in chargers.values():
            charger.release()
        return {name: bool(charger.state.reachable) for name, charger in chargers.items()}
