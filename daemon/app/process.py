"""The service as a process: starting, reloading and stopping."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from daemon.app.connecting import build_link, connection_problem
from daemon.app.doors import start_doors
from daemon.app.service import Manner, Service, running_service
from daemon.app.systemd import Systemd
from daemon.app.vetting import vet
from daemon.config.model import Config
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.domain.service_clock import ServiceClock
from devices.mqtt import MqttLink

log = logging.getLogger(__name__)


@asynccontextmanager
async def serving(
    config: Config, clock: Clock, link: MqttLink, *, observe: bool = False, manner: Manner | None = None
) -> AsyncIterator[Service]:
    """The service behind its doors. It starts without the broker too, which may come up later."""
    ready = asyncio.Event()
    async with AsyncExitStack() as connection, AsyncExitStack() as stack:
        service = await stack.enter_async_context(running_service(config, clock, link, observe=observe, manner=manner))
        await start_doors(service.core, service.chat, stack, ready.is_set)
        # Last in: a start that fails never marks a running instance offline. Last out: parting commands get through.
        await connection.enter_async_context(link)
        await connection_problem(link)
        ready.set()
        yield service


class Process:
    def __init__(self, load: Callable[[], Config], *, observe: bool) -> None:
        """`load` reads the configuration, at the start and on each SIGHUP."""
        self._load, self._observe = load, observe
        self._systemd = Systemd(os.environ)
        self._signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
        self._proven: Config | None = None  # the last one that started
        self._refusal: NightwattError | None = None

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._signals.put_nowait, number)
        config: Config | None = self._load()
        while config is not None:
            try:
                config = await self._serve(config)
            except NightwattError as error:  # such as a port that is taken, which no vetting shows
                if self._proven is None or self._proven is config:
                    raise
                config, self._refusal = self._proven, error
        log.info("Stopped")

    async def _serve(self, config: Config) -> Config | None:
        """Until told to stop, or until there is a configuration to take over."""
        link = build_link(config, announce=True)
        async with ServiceClock() as clock, serving(config, clock, link, observe=self._observe) as service:
            self._proven = config
            if self._refusal:
                self._tell_refusal(service, self._refusal)
            status = self._status(config)
            log.info("Ready. %s", status)
            self._systemd.ready(status)
            with self._systemd.watchdog(lambda: service.core.charging.last_pass_at):
                while await self._signals.get() == signal.SIGHUP:
                    self._systemd.reloading()
                    try:
                        vet(successor := self._load())
                    except NightwattError as error:
                        self._tell_refusal(service, error)
                        self._systemd.ready(status)
                    else:
                        log.info("Reloading the configuration")
                        return successor
            self._systemd.stopping()
            return None

    def _status(self, config: Config) -> str:
        role = "Observing, without commanding," if self._observe else "Controlling"
        count = len(config.chargers)
        return f"{role} {count} charger{'s' * (count != 1)}; HTTP on {config.http.host}:{config.http.port}."

    def _tell_refusal(self, service: Service, error: NightwattError) -> None:
        self._refusal = None
        message = f"The new configuration is refused, and the old one stays. {error.message}"
        log.error("%s", message)
        service.core.events.emit(Event("problem", message))
