"""The whole picture for the page: once, or as a stream of server-sent events."""

import asyncio
from collections import deque
from contextlib import AsyncExitStack, ExitStack, suppress
from typing import Any

from aiohttp import web

from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.domain.serialise import jsonable
from daemon.interfaces.core import Core
from daemon.interfaces.http.bodies import open_stream, reply, server_event

MOST_STREAMS = 32
MOST_UNSENT_EVENTS = 100
PAUSE_S = 0.25
PAUSE_PER_CHARGER_S = 0.01  # a large garage's state takes longer to put together
HEARTBEAT_S = 15


def approvals_of(core: Core) -> list[dict[str, Any]]:
    return [
        {
            "id": approval.id,
            "question": approval.question,
            "function": approval.call.function,
            "arguments": approval.call.arguments,
            "door": approval.call.caller.door,
            "expires": approval.expires,
        }
        for approval in core.kernel.approvals.pending
    ]


def state_of(core: Core) -> Any:
    charging, home = core.charging, core.config.home
    state = {
        "now": core.clock.now(),
        "timezone": home.timezone.key,
        "currency": home.currency,
        "tariff": core.tariff.kind,
        "broker_connected": core.link.connected,
        "chargers": [charging.status(name) for name in charging.charger_names],
        "plans": [charging.plan(name) for name in charging.charger_names],
        "cars": charging.cars(),
        "goals": charging.goals(),
        "health": charging.health(),
        "approvals": approvals_of(core),
    }
    return jsonable(state, home.timezone)


class Live:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._streams: set[asyncio.Event] = set()
        self._closing = False

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/state", self._state), web.get("/api/events", self._events, allow_head=False)]

    def close_with(self, stack: AsyncExitStack) -> None:
        stack.callback(self._close)

    def _close(self) -> None:
        self._closing = True
        for news in self._streams:
            news.set()

    async def _state(self, _: web.Request) -> web.Response:
        return reply(state_of(self._core))

    async def _events(self, request: web.Request) -> web.StreamResponse:
        if len(self._streams) >= MOST_STREAMS:
            raise NightwattError(f"{MOST_STREAMS} event streams are open already.", code="rate_limited")
        core, news = self._core, asyncio.Event()
        unsent: deque[Event] = deque(maxlen=MOST_UNSENT_EVENTS)
        with ExitStack() as listening:
            self._streams.add(news)
            listening.callback(self._streams.discard, news)
            listening.callback(core.events.listen(unsent.append))
            listening.callback(core.link.on_connection(lambda _: news.set()))
            for signal in (
                core.events,
                core.charging.changed,
                core.kernel.approvals.asked,
                core.kernel.approvals.answered,
            ):
                listening.callback(signal.listen(lambda _: news.set()))
            stream = await open_stream(request, "text/event-stream")
            while not self._closing:
                news.clear()
                events = [server_event("event", jsonable(event, core.config.home.timezone)) for event in unsent]
                unsent.clear()
                await stream.write(b"".join([*events, server_event("state", state_of(core))]))
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), HEARTBEAT_S)
                await asyncio.sleep(max(PAUSE_S, PAUSE_PER_CHARGER_S * len(core.config.chargers)))
        return stream
