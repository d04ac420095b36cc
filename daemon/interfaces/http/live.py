"""The whole picture for the page: once, or as a stream of server-sent events."""

import asyncio
from collections import deque
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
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


@dataclass(eq=False, slots=True)
class _Reader:
    due: asyncio.Event = field(default_factory=asyncio.Event)
    unsent: deque[bytes] = field(default_factory=lambda: deque(maxlen=MOST_UNSENT_EVENTS))


class Live:
    """All streams are woken together, and share one rendering of the state."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._readers: set[_Reader] = set()
        self._rendered: bytes | None = None
        self._pause: asyncio.TimerHandle | None = None
        self._closing = False

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/state", self._state), web.get("/api/events", self._events, allow_head=False)]

    def follow(self, stack: AsyncExitStack) -> None:
        core = self._core
        stack.callback(self._close)
        stack.callback(core.events.listen(self._pass_on))
        stack.callback(core.link.on_connection(self._note))
        for signal in core.charging.changed, core.kernel.approvals.asked, core.kernel.approvals.answered:
            stack.callback(signal.listen(self._note))

    def _close(self) -> None:
        self._closing = True
        self._wake()

    def _pass_on(self, event: Event) -> None:
        if self._readers:
            rendered = server_event("event", jsonable(event, self._core.config.home.timezone))
            for reader in self._readers:
                reader.unsent.append(rendered)
            self._note()

    def _note(self, _: object = None) -> None:
        if self._readers and self._pause is None:
            pause_s = max(PAUSE_S, PAUSE_PER_CHARGER_S * len(self._core.config.chargers))
            self._pause = asyncio.get_running_loop().call_later(pause_s, self._wake)

    def _wake(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._pause = self._rendered = None
        for reader in self._readers:
            reader.due.set()

    async def _state(self, _: web.Request) -> web.Response:
        return reply(state_of(self._core))

    async def _events(self, request: web.Request) -> web.StreamResponse:
        if len(self._readers) >= MOST_STREAMS:
            raise NightwattError(f"{MOST_STREAMS} event streams are open already.", code="rate_limited")
        self._readers.add(reader := _Reader())
        try:
            stream = await open_stream(request, "text/event-stream")
            self._rendered = None  # a newcomer starts from the present
            while not self._closing:
                await stream.write(self._take(reader))
                try:
                    await asyncio.wait_for(reader.due.wait(), HEARTBEAT_S)
                except TimeoutError:
                    self._wake()
        finally:
            self._readers.discard(reader)
        return stream

    def _take(self, reader: _Reader) -> bytes:
        self._rendered = self._rendered or server_event("state", state_of(self._core))
        news = b"".join([*reader.unsent, self._rendered])
        reader.unsent.clear()
        reader.due.clear()
        return news
