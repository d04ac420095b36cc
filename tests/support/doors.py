"""A simulated home, at peak and with a car plugged in, behind the real doors."""

import asyncio
import json
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp

from daemon.app.doors import start_doors
from daemon.simulation.home import SimulatedHome
from devices.simulated.embedded import free_port

TOKEN, MCP_TOKEN = "token-for-the-tests-only", "another-token-for-the-tests"


class Doors:
    def __init__(self, home, app, http):
        self.home, self.app, self.http = home, app, http
        self.core, self.status = home.core, home.status
        self.link, self.heard = home.broker.link("user"), defaultdict(list)
        self.link.subscribe("nightwatt/#", lambda message: self.heard[message.topic].append(message.payload.decode()))

    async def hear(self, topic, count=1):
        async with asyncio.timeout(60):
            while len(self.heard[topic]) < count:
                await self.home.advance(0)
                await asyncio.sleep(0.001)
        return self.heard.pop(topic)

    async def ask(self, topic, payload):
        self.link.publish(topic, payload)
        [reply] = await self.hear("nightwatt/reply")
        return json.loads(reply)


@asynccontextmanager
async def open_doors(folder, tables="", *, charger="garage"):
    port = free_port()
    config = f"""
        home.timezone = "Europe/Berlin"
        http = {{ port = {port}, token = "{TOKEN}" }}
        tariff = {{ price = 0.30, windows = [{{ name = "night", hours = "21:00-07:00", price = 0.12 }}] }}
        chargers.{json.dumps(charger)} = {{ profile = "go-e", topic = "go-e/1" }}
        {tables}
    """
    async with SimulatedHome(config, "2027-01-12T18:00", folder=folder) as home, AsyncExitStack() as stack:
        app = await start_doors(home.core, home.service.chat, stack)
        await home.plug_in()
        session = aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {TOKEN}"})
        yield Doors(home, app, await stack.enter_async_context(session))
