"""Wires up what faces Home Assistant: its entities as devices, news, discovery, prices and calendars."""

import asyncio
from collections.abc import Coroutine, Mapping
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from daemon.agent.notifier import Channel, Notifier
from daemon.config.home_assistant import PROFILE
from daemon.config.model import Config
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.interfaces.core import Core
from daemon.interfaces.home_assistant.calendars import Calendars
from daemon.interfaces.home_assistant.channels import Webhook, mqtt_channel
from daemon.interfaces.home_assistant.controls import Controls
from daemon.interfaces.home_assistant.discovery import Discovery
from daemon.interfaces.home_assistant.polling import poll
from daemon.interfaces.home_assistant.prices import ask_action, follow_entities
from daemon.tariffs.updater import PriceUpdater
from devices.driver import Driver
from devices.home_assistant.connection import Connection
from devices.home_assistant.driver import EntityDriver


class HomeAssistant:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._settings, self._clock = config.home_assistant, clock
        url, token = self._settings.url, self._settings.token
        self._connection = Connection(url, token.get_secret_value()) if url and token else None
        if config.tariff.feed == PROFILE and self._connection is None:
            raise NightwattError("The feed home-assistant needs url and token in [home_assistant].")
        self.drivers: Mapping[str, Driver] = {PROFILE: EntityDriver(self._connection)}

    async def start(self, core: Core, prices: PriceUpdater | None, stack: AsyncExitStack) -> None:
        """It all ends with the stack. Nothing here waits for the network."""
        await self._start_news(core, stack)
        if self._settings.discovery:
            Discovery(core).open(stack)
            Controls(core).open(stack)
        if self._connection:
            await self._start_reading(self._connection, core, prices, stack)

    async def _start_reading(
        self, connection: Connection, core: Core, prices: PriceUpdater | None, stack: AsyncExitStack
    ) -> None:
        tariff, calendars = core.config.tariff, [calendar.entity for calendar in self._settings.calendars]
        if calendars or tariff.feed == PROFILE:
            await stack.enter_async_context(connection)
        if calendars:
            _run(poll(connection, self._clock, calendars, Calendars(core, connection).refresh), stack)
        if prices and tariff.entity:
            follow_entities(connection, tariff.entity, prices)
        if prices and tariff.action:
            _run(poll(connection, self._clock, (), partial(ask_action, core, connection, prices)), stack)

    async def _start_news(self, core: Core, stack: AsyncExitStack) -> None:
        zone, webhook_url = core.config.home.timezone, self._settings.webhook_url
        channels: dict[str, Channel] = {"mqtt": mqtt_channel(core.link, core.config.mqtt.base_topic, zone)}
        if webhook_url:
            channels["webhook"] = Webhook(webhook_url.get_secret_value(), zone)
        notifier = Notifier(
            self._clock, zone, core.database, self._settings.quiet_hours, channels, core.charging.health
        )
        await stack.enter_async_context(notifier)
        stack.callback(core.events.listen(notifier.hear))
        stack.callback(core.kernel.approvals.asked.listen(notifier.ask))
        stack.callback(core.kernel.approvals.answered.listen(notifier.answered))


def _run(work: Coroutine[Any, Any, None], stack: AsyncExitStack) -> None:
    task = asyncio.create_task(work)
    stack.push_async_callback(asyncio.wait, [task])
    stack.callback(task.cancel)
