"""One device under test and its simulated counterpart, on a virtual clock."""

import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from daemon.domain.virtual_clock import VirtualClock
from devices.build import Devices
from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.ocpp.central import CentralSystem
from devices.simulated.broker import MemoryBroker
from devices.simulated.go_e import GoE
from devices.simulated.openevse import OpenEvse
from devices.simulated.openwb import OpenWb
from devices.simulated.plugs import Shelly, Tasmota, ZigbeePlug
from devices.simulated.smartevse import SmartEvse
from devices.simulated.warp import Warp
from tests.support.ocpp_charger import OcppCharger

START = datetime(2026, 1, 15, tzinfo=UTC)
SIMULATORS = {
    "go-e": GoE,
    "openevse": OpenEvse,
    "warp": Warp,
    "smartevse": SmartEvse,
    "openwb": OpenWb,
    "shelly": Shelly,
    "tasmota": Tasmota,
    "zigbee2mqtt": ZigbeePlug,
    "ocpp": OcppCharger,
}


class Bench:
    """Each of `charger`, `car` and `meter` starts a daemon's worth of devices; `crash` and `shut_down` end them."""

    def __init__(self, folder):
        self.clock = VirtualClock(START)
        self.broker = MemoryBroker(self.clock)
        self.folder = folder
        self.link = self.broker.link("daemon")
        self.device_link = self.broker.link("device")
        self.central = None
        self._running = AsyncExitStack()

    def wait(self, seconds):
        self.clock.advance(seconds)

    def simulate(self, kind, *arguments, **settings):
        device = kind(self.device_link, self.clock, *arguments, **settings)
        if kind is OcppCharger:
            device.dial = lambda: self.central and self.central.stations.get(device.topic)
        return device

    def say(self, topic, payload, *, retain=False):
        self.device_link.publish(topic, payload, retain=retain)
        self.wait(0)

    def overhear(self, topic_filter="#"):
        heard = []
        self.broker.link().subscribe(topic_filter, heard.append)
        return heard

    async def charger(self, profile, topic=None, *, phases=3, watchdog=False, observe=False, options=(), **more):
        options = dict(options, **more)
        if profile == "ocpp":
            options = {"identity": topic, "password": "correct horse", **options}
        config = ChargerDeviceConfig(profile=profile, topic=topic, phases=phases, options=options)
        return await self._start(lambda d: d.charger("garage", config, voltage=230, watchdog=watchdog), observe)

    async def car(self, profile, topic=None, **options):
        return await self._start(lambda d: d.car("family", DeviceConfig(profile=profile, topic=topic, options=options)))

    async def meter(self, profile, topic=None, **options):
        return await self._start(lambda d: d.meter("grid", DeviceConfig(profile=profile, topic=topic, options=options)))

    async def shut_down(self):
        self.central = None
        closing = asyncio.ensure_future(self._running.aclose())
        while not (await asyncio.wait([closing], timeout=0.03))[0]:
            self.wait(2)
        await closing

    async def crash(self):
        self.link.disconnect()
        await self.shut_down()
        self.link = self.broker.link("daemon")

    async def _start(self, build, observe=False):
        self.central = CentralSystem()
        drivers = {"ocpp": self.central}
        devices = Devices(self.link, self.clock, self.folder, drivers=drivers, observe=observe, data_dir=self.folder)
        device = build(devices)
        await self._running.enter_async_context(devices)
        self.wait(0)
        return device
