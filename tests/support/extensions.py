"""The real service with no devices behind it, and a plugin that records what it is asked."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from daemon.app.service import running_service
from daemon.config.load import parse_config
from daemon.domain.errors import NightwattError
from daemon.domain.virtual_clock import VirtualClock
from daemon.kernel.calls import Caller
from devices.simulated.broker import MemoryBroker

EXAMPLES = Path(__file__).parents[2] / "config" / "examples"
BERLIN = ZoneInfo("Europe/Berlin")
TUESDAY = "2027-01-12T18:00"
USER = Caller("http", trusted=True)
MODEL = Caller("chat", trusted=False, conversation_id="talk")
CAR = "[cars.family]\ncapacity_kwh = 60\nkwh_per_100km = 18\n"
HOME = """
[home]
timezone = "Europe/Berlin"
data_dir = "state"
[tariff]
price = 0.30
[[tariff.windows]]
hours = "21:00-07:00"
price = 0.12
[chargers.garage]
profile = "go-e"
topic = "go-eCharger/012345"
"""
PROBE = """
from dataclasses import dataclass
from daemon.api import Call, function

@dataclass
class Reading:
    level: float | None
    label: str
    items: list[int]

class Probe:
    def __init__(self):
        self.reading, self.notes = Reading(30, "plain", [1, 2, 3]), []

    @function
    async def read(self) -> Reading:
        return self.reading

    @function(user_only=True)
    async def set(self, level: float | None = 30, label: str = "plain", count: int = 3):
        self.reading = Reading(level, label, list(range(1, count + 1)))

    @function(acts=True)
    async def note(self, call: Call, value: int | str):
        call.declare_risk(f"This notes {value}.")
        self.notes.append(value)
        return {"message": f"Noted {value}."}

    @function(user_only=True)
    async def noted(self):
        return self.notes

def create(host):
    return Probe()
"""


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def llm(server):
    return f'[llm]\nbase_url = "{server.base_url}"\nmodel = "scripted"\n'


class Extended:
    def __init__(self, service, clock):
        self.service, self.clock = service, clock
        self.core, self.kernel = service.core, service.core.kernel
        self.problems = " ".join(service.problems)
        self.told = []
        self.core.events.listen(lambda event: event.kind == "message" and self.told.append(event.message))

    async def call(self, function, caller=USER, /, **arguments):
        return await self.kernel.call(function, arguments, caller)

    async def refusal(self, function, caller=USER, /, **arguments):
        with pytest.raises(NightwattError) as raised:
            await self.kernel.call(function, arguments, caller)
        return raised.value

    async def approve(self):
        [approval] = self.kernel.approvals.pending
        return await self.kernel.approve(approval.id)

    async def settle(self):
        while running := [task for task in asyncio.all_tasks() if task.get_name().startswith("routine ")]:
            await asyncio.wait(running)
        await asyncio.sleep(0)

    async def jump_to(self, local):
        self.clock.jump(datetime.fromisoformat(local).replace(tzinfo=BERLIN) - self.clock.now())
        self.clock.advance(0)
        await self.settle()

    async def emit(self, event):
        self.core.events.emit(event)
        await self.settle()


@asynccontextmanager
async def extended(folder, config="", *, at=TUESDAY, probe=False):
    if probe:
        write(folder, "plugins/probe.py", PROBE)
    clock = VirtualClock(datetime.fromisoformat(at).replace(tzinfo=BERLIN))
    async with running_service(parse_config(HOME + config, folder), clock, MemoryBroker(clock).link()) as service:
        home = Extended(service, clock)
        await home.settle()
        yield home
