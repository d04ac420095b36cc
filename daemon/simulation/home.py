"""The whole service on a virtual clock, among simulated devices that follow from its configuration."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

from daemon.app.service import Manner, Service, running_service
from daemon.config.load import parse_config
from daemon.config.model import Config
from daemon.control.replanner import in_place
from daemon.control.requests import Forecasts
from daemon.control.views import ChargerStatus
from daemon.domain.events import Event
from daemon.domain.times import parse_instant, parse_moment
from daemon.domain.virtual_clock import VirtualClock
from daemon.interfaces.core import Core
from daemon.kernel.calls import Caller
from daemon.store.backup import copy_database
from daemon.store.folder import FILE_NAME
from devices.simulated.broker import MemoryBroker
from devices.simulated.charger import SimulatedCharger
from devices.simulated.go_e import GoE
from devices.simulated.meters import ShellyPro3EM
from devices.simulated.openevse import OpenEvse
from devices.simulated.plugs import Shelly, Tasmota
from devices.simulated.teslamate import TeslaMate
from devices.simulated.vehicle import Vehicle
from devices.simulated.warp import Warp

CHARGERS: dict[str, type[SimulatedCharger]] = {
    "go-e": GoE,
    "openevse": OpenEvse,
    "shelly": Shelly,
    "tasmota": Tasmota,
    "warp": Warp,
}
USER = Caller("simulation", trusted=True)
STARTING_S = 1.0
METER_EVERY_S = 10.0
TIMERS_PER_TURN = 200


class SimulatedHome:
    """`async with` starts the service. Times are ISO 8601 or HH:MM, at home.

    Each charger, each car with the profile `teslamate` and each meter with the profile `shelly-pro-3em` gets a
    simulated counterpart. With a `folder`, the service keeps its state there and can be restarted.
    """

    def __init__(
        self,
        config: str,
        start: str,
        *,
        folder: Path | None = None,
        report_every_s: float = 60.0,
        forecasts: Forecasts | None = None,
    ) -> None:
        self.config = _prepared(parse_config(config, folder or Path("/nonexistent")), report_every_s)
        self.zone = self.config.home.timezone
        self.clock = VirtualClock(parse_instant(start, self.zone) - timedelta(seconds=STARTING_S))
        self.broker = MemoryBroker(self.clock)
        self.outside = self.broker.link("devices")
        self.events: list[Event] = []
        self.house_kw: Sequence[float] = (0.0, 0.0, 0.0)  # on L1 to L3, without the chargers; negative with sun
        self._manner = Manner(in_place, 10 * report_every_s, folder is not None, forecasts)
        self._running = AsyncExitStack()
        self._simulate(report_every_s)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def core(self) -> Core:
        return self.service.core

    @property
    def charger(self) -> SimulatedCharger:
        """The first."""
        return next(iter(self.chargers.values()))

    @property
    def vehicle(self) -> Vehicle:
        """The first car's, or else a visitor's."""
        return next(iter(self.vehicles.values()))

    async def start(self, *, observe: bool = False) -> None:
        self.clock.advance(0)
        self.link = self.broker.link("daemon")
        self.service: Service = await self._running.enter_async_context(
            running_service(self.config, self.clock, self.link, observe=observe, manner=self._manner)
        )
        self.core.events.listen(self.events.append)
        await self.advance(STARTING_S)
        for charger in self.chargers.values():
            charger.update()
        await self.advance(0)

    async def stop(self) -> None:
        await self._running.aclose()
        self.clock.advance(0)
        self.link.disconnect(clean=True)

    async def crash(self) -> None:
        """As `kill -9` would: no parting command, and nothing saved that was not on its way to the disk."""
        data_dir, left = self.config.data_dir, self.config.folder / "at-the-crash.db"
        self.link.disconnect()
        await self.core.database.flush()
        copy_database(data_dir / FILE_NAME, left)
        await self._running.aclose()
        shutil.move(left, data_dir / FILE_NAME)

    async def advance(self, seconds: float = 0, *, minutes: float = 0, hours: float = 0) -> None:
        until, fired = self.clock.time() + timedelta(0, seconds, 0, 0, minutes, hours).total_seconds(), 0
        while self.clock.fire_next(until):
            if (fired := fired + 1) % TIMERS_PER_TURN == 0:
                await asyncio.sleep(0)
        await asyncio.sleep(0)

    async def run_until(self, moment: str | datetime) -> None:
        await self.advance(
            ((self.at(moment) if isinstance(moment, str) else moment) - self.clock.now()).total_seconds()
        )

    def at(self, moment: str) -> datetime:
        return parse_moment(moment, self.clock.now(), self.zone)

    async def call(self, function: str, /, *, caller: Caller = USER, **arguments: Any) -> Any:
        """A name without a plugin is one of `car_charger`."""
        name = function if "." in function else f"car_charger.{function}"
        result = await self.core.kernel.call(name, arguments, caller)
        await self.advance(0)
        return result

    def status(self, charger: str | None = None) -> ChargerStatus:
        return self.core.charging.status(charger or next(iter(self.chargers)))

    async def plug_in(
        self, percent: float | None = None, *, charger: str | None = None, car: str | None = None
    ) -> None:
        """A car that reports does so just after, with its level."""
        vehicle = self.vehicles[car] if car else self.vehicle
        if percent is not None:
            vehicle.percent = percent
        (self.chargers[charger] if charger else self.charger).plug(vehicle)
        await self.advance(1)
        for feed in self.feeds.values():
            feed.update()
        await self.advance(0)

    async def unplug(self, charger: str | None = None) -> None:
        (self.chargers[charger] if charger else self.charger).unplug()
        await self.advance(1)

    def grid_kw(self) -> list[float]:
        """The truth on L1 to L3. A charger whose line the configuration leaves open starts on L1."""
        lines, voltage = list(self.house_kw), self.config.home.voltage
        for name, charger in self.chargers.items():
            first = int((self.config.chargers[name].line or "L1")[1]) - 1
            for terminal, current_a in enumerate(charger.currents_a):
                lines[(first + terminal) % 3] += current_a * voltage / 1000
        return lines

    def _simulate(self, every_s: float) -> None:
        config, link, clock, voltage = self.config, self.outside, self.clock, self.config.home.voltage
        self.chargers = {
            name: CHARGERS[own.profile](
                link,
                clock,
                own.topic,
                phases=own.phases,
                max_current_a=own.max_current_a,
                voltage=voltage,
                heartbeat_s=every_s,
            )
            for name, own in config.chargers.items()
        }
        self.vehicles = {
            name: Vehicle(car.capacity_kwh, efficiency=car.efficiency) for name, car in config.cars.items()
        } or {"visitor": Vehicle()}
        self.feeds = {
            name: TeslaMate(link, clock, self.vehicles[name], car.topic, heartbeat_s=every_s)
            for name, car in config.cars.items()
            if car.profile == "teslamate" and car.topic
        }
        load_kw: Callable[[], Sequence[float]] = self.grid_kw
        self.meters = {
            name: ShellyPro3EM(link, clock, load_kw, meter.topic, voltage=voltage, heartbeat_s=METER_EVERY_S)
            for name, meter in config.meters.items()
            if meter.profile == "shelly-pro-3em"
        }


def _prepared(config: Config, report_every_s: float) -> Config:
    """The simulated chargers report less often than real ones, and the state stays in the home's folder."""
    chargers = {
        name: own.model_copy(update={"options": {"silence_s": 2.5 * report_every_s, **own.options}})
        for name, own in config.chargers.items()
    }
    home = config.home if config.home.data_dir else config.home.model_copy(update={"data_dir": Path("state")})
    return config.model_copy(update={"chargers": chargers, "home": home})
