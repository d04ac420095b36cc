"""A local stand-in for price and forecast services, and what the tariff tests share."""

import asyncio
import json
import tomllib
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from daemon.domain.prices import Price
from daemon.domain.virtual_clock import VirtualClock
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig

BERLIN = ZoneInfo("Europe/Berlin")
HOUR = timedelta(hours=1)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def local(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=zone).astimezone(UTC)


def series(start, values, step=HOUR):
    return [Price(start + step * index, start + step * (index + 1), value) for index, value in enumerate(values)]


def tariff_from(toml, zone=BERLIN, folder=Path()):
    return build_tariff(TariffConfig.model_validate(tomllib.loads(toml)), zone, folder)


class Service:
    """`answer` is a reply, or a function from the request to one. A reply is a web.Response, text or JSON."""

    def __init__(self):
        self.answer = None
        self.requests = []
        self.last_body = ""
        self.url = None

    async def handle(self, request):
        self.last_body = await request.text()
        self.requests.append(request)
        answer = self.answer(request) if callable(self.answer) else self.answer
        if isinstance(answer, web.Response):
            return answer
        return web.Response(text=answer if isinstance(answer, str) else json.dumps(answer))

    def fail_with(self, status, text="", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.answer = lambda _: web.Response(status=status, text=text, headers=named)


@asynccontextmanager
async def running_price_service():
    service = Service()
    async with RawTestServer(service.handle) as server:
        service.url = str(server.make_url("")).rstrip("/")
        yield service


class PollClock(VirtualClock):
    """Lets a test wait until a poller has finished one round, and go on to its next."""

    def __init__(self, start, poller):
        super().__init__(start)
        self._poller = poller
        self._due = asyncio.Queue()
        self.due = None

    def wake_at(self, key, when, callback):
        super().wake_at(key, when, callback)
        if key == self._poller and when not in (None, self.due):
            self._due.put_nowait(when)

    async def polled(self):
        """Gives the pause that the poller chose."""
        self.due = await asyncio.wait_for(self._due.get(), 60)
        return self.due - self.now()

    async def next_poll(self):
        self.advance((self.due - self.now()).total_seconds() + 0.001)
        return await self.polled()
