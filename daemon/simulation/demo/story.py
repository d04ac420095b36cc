"""An evening and a night in a house with a go-e charger and a night tariff."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from daemon.agent.config import LlmConfig
from daemon.app.process import serving
from daemon.app.service import Manner, Service
from daemon.config.load import parse_config
from daemon.domain.times import next_time_of_day
from daemon.domain.virtual_clock import VirtualClock
from daemon.kernel.calls import Caller
from daemon.simulation.demo.pace import FRAME_S, Pace, PacedLink
from devices.simulated.embedded import embedded_broker, free_port
from devices.simulated.go_e import GoE
from devices.simulated.teslamate import TeslaMate
from devices.simulated.vehicle import Vehicle

ZONE = ZoneInfo("America/New_York")
CHARGER = "garage"
REPORT_EVERY_S = 240
DAY_KWH = 27
FLAT_OUT = 1e9
CONFIG = """
home = {{ timezone = "{zone}", currency = "USD", voltage = 240, data_dir = "." }}
mqtt = {{ port = {broker_port} }}
http = {{ port = {http_port}, token = "{token}" }}
home_assistant = {{ discovery = false }}
tariff = {{ price = 0.30, windows = [{{ name = "off-peak", hours = "21:00-07:00", price = 0.12 }}] }}
cars.family = {{ capacity_kwh = 60, profile = "teslamate", topic = "teslamate/cars/1" }}

[chargers.garage]
profile = "go-e"
topic = "go-eCharger/012345"
max_current_a = 32
options = {{ silence_s = 600 }}
"""
SETTING = "A kWh costs 0.30 USD, or 0.12 USD from 21:00 to 07:00. The charger would start by itself on plug-in."

Narrator = Callable[[datetime, str, str], None]  # the time at home, who speaks, and what they say


class Story:
    def __init__(self, service: Service, pace: Pace, charger: GoE, car: TeslaMate, link: str, tell: Narrator) -> None:
        self.link = link
        self._service, self._pace, self._charger, self._car, self._narrator = service, pace, charger, car, tell
        self._last_told: object = None

    async def first_night(self, speed: float) -> dict[str, Any]:
        """Play it, and give the daemon's own account of it."""
        core, vehicle = self._service.core, self._car.vehicle
        stop_following = core.charging.changed.listen(lambda _: core.clock.call_later(5, self._tell_change))
        await self._come_home(speed)
        for at, text in (
            (time(18, 30), "Can you start charging it if it is an off-peak period?"),
            (time(19), "I need 80% by 7am"),
        ):
            await self._run_until(at, speed)
            self._tell("you", text)
            self._tell("nightwatt", await self.answer(text, alone=True))
        await self._run_until(time(7), speed)
        stop_following()
        self._tell("car", f"Leaves with {vehicle.percent:.0f} %.")
        self._charger.unplug()
        vehicle.at_home = False
        self._car.update()
        await self._run_until(time(7, 5), FLAT_OUT)
        [charge] = (await core.kernel.call("car_charger.history", {}, Caller("demo", trusted=True)))["charges"]
        return {"battery_percent": vehicle.percent, **charge}

    async def next_evening(self) -> None:
        await self._come_home(FLAT_OUT)
        await self._run_until(time(18, 5), FLAT_OUT)

    async def live(self, speed: float) -> None:
        while True:
            await self._pace.step(speed * FRAME_S, speed)

    async def answer(self, text: str, *, alone: bool = False) -> str:
        """`alone` says that nothing else is moving the clock, which an answer may need."""
        answering = asyncio.create_task(self._service.chat.answer(text, conversation_id="demo"))
        while alone and not answering.done():
            await self._pace.step(FRAME_S, 1)
        return (await answering).reply

    async def _come_home(self, speed: float) -> None:
        await self._run_until(time(18), speed)
        vehicle = self._car.vehicle
        vehicle.at_home = True
        vehicle.drive(DAY_KWH)
        self._tell("car", f"Plugs in with {vehicle.percent:.0f} %.")
        self._charger.plug(vehicle)
        await self._pace.step(1, speed)
        self._car.update()

    async def _run_until(self, at: time, speed: float) -> None:
        await self._pace.run_until(next_time_of_day(at, self._service.core.clock.now(), ZONE), speed)

    def _tell_change(self) -> None:
        status = self._service.core.charging.status(CHARGER)
        if status.plugged and status.confirmed and (doing := (status.rule, status.charging)) != self._last_told:
            self._last_told = doing
            self._tell("charger", status.message)

    def _tell(self, who: str, text: str) -> None:
        self._narrator(self._service.core.clock.now().astimezone(ZONE), who, text)


@asynccontextmanager
async def staged(tell: Narrator, llm: LlmConfig | None, http_port: int | None) -> AsyncIterator[Story]:
    """Everything lives on loopback and in a temporary folder, and goes when the block ends."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightwatt-demo-")))
        broker_port = await stack.enter_async_context(embedded_broker())
        token, http_port = secrets.token_urlsafe(16), http_port or free_port()
        text = CONFIG.format(zone=ZONE.key, broker_port=broker_port, http_port=http_port, token=token)
        config = parse_config(text, folder).model_copy(update={"llm": llm})
        clock = VirtualClock(next_time_of_day(time(17, 55), datetime.now(ZONE), ZONE))
        house, own = PacedLink(config.mqtt, announce=False), PacedLink(config.mqtt, announce=True)
        charger = GoE(house, clock, phases=1, max_current_a=32, voltage=240, heartbeat_s=REPORT_EVERY_S)
        car = TeslaMate(house, clock, Vehicle(percent=80, at_home=False), heartbeat_s=REPORT_EVERY_S)
        await stack.enter_async_context(house)
        service = await stack.enter_async_context(
            serving(config, clock, own, manner=Manner(heartbeat_s=REPORT_EVERY_S))
        )
        await asyncio.gather(house.wait_connected(), own.wait_connected())
        pace = Pace(clock, [house, own], service.core.charging.settled)
        yield Story(service, pace, charger, car, f"http://127.0.0.1:{http_port}/#token={token}", tell)
