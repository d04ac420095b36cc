"""Functions, chat, approvals and the history over HTTP."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from aiohttp import web

from daemon.agent.chat import Chat, ChatReply
from daemon.domain.errors import NightwattError
from daemon.domain.serialise import jsonable
from daemon.domain.times import parse_instant
from daemon.interfaces.core import Core
from daemon.interfaces.home_assistant import TimelyChat
from daemon.interfaces.http.bodies import open_stream, read_object, reply, server_event
from daemon.interfaces.http.live import approvals_of
from daemon.interfaces.wire import failure, refuse_unknown, success
from daemon.kernel.calls import Caller
from daemon.store.history import ChargeQuery
from daemon.store.spreadsheet import charges_csv

CALLER = Caller("http", trusted=True)
MOST_CSV_ROWS = 100_000


class Api:
    def __init__(self, core: Core, chat: Chat) -> None:
        self._core, self._chat = core, chat
        self._zone = core.config.home.timezone
        self._timely = TimelyChat(core, chat)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/functions", self._functions),
            web.post("/api/call/{function}", self._call),
            web.post("/api/chat", self._answer),
            web.get("/api/approvals", self._approvals),
            web.post("/api/approvals/{id}/approve", self._approve),
            web.post("/api/approvals/{id}/deny", self._deny),
            web.get("/api/history.csv", self._history),
        ]

    async def _functions(self, _: web.Request) -> web.Response:
        listed = [
            {"name": each.name, "description": each.description, "acts": each.acts, "arguments": each.parameters.schema}
            for each in self._core.kernel.functions.values()
        ]
        return reply(success(listed))

    async def _call(self, request: web.Request) -> web.Response:
        if request.query:  # ignoring ?only_if_off_peak=true would start a charge at peak
            raise NightwattError("Send the arguments as a JSON body, not in the address.", code="invalid_arguments")
        arguments = await read_object(request)
        return reply(success(await self._core.kernel.call(request.match_info["function"], arguments, CALLER)))

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        body = await read_object(request)
        refuse_unknown(body, ("text", "conversation_id", "language", "stream"))
        streamed = body.pop("stream", False)
        if not isinstance(streamed, bool):
            raise NightwattError("'stream' must be true or false.")
        if not isinstance(text := body.pop("text", None), str):
            raise NightwattError('Send the message as {"text": "..."}.')
        for key, value in body.items():
            if not isinstance(value, str | None):
                raise NightwattError(f"{key!r} must be text.")
        answer = partial(
            (self._chat if streamed else self._timely).answer,
            text,
            conversation_id=body.get("conversation_id") or None,
            language=body.get("language") or None,
        )
        return await _stream(request, answer) if streamed else reply((await answer()).to_json())

    async def _approvals(self, _: web.Request) -> web.Response:
        return reply(success(jsonable(approvals_of(self._core), self._zone)))

    async def _approve(self, request: web.Request) -> web.Response:
        return reply(success(await self._core.kernel.approve(request.match_info["id"])))

    async def _deny(self, request: web.Request) -> web.Response:
        self._core.kernel.deny(request.match_info["id"])
        return reply(success({"message": "Denied; nothing has been done."}))

    async def _history(self, request: web.Request) -> web.Response:
        given = request.query
        refuse_unknown(given, ("start", "end", "charger", "car"))
        charger = given.get("charger")
        query = ChargeQuery(
            self._instant(given.get("start")), self._instant(given.get("end")), charger, given.get("car")
        )
        await self._core.charging.history(None, None, None, None, 0)  # this stores the stays that are under way
        charges = await query.charges(self._core.database, MOST_CSV_ROWS + 1)
        if len(charges) > MOST_CSV_ROWS:
            raise NightwattError(f"That is over {MOST_CSV_ROWS} charges; give start and end.", code="too_large")
        table = await asyncio.to_thread(charges_csv, charges, self._zone, self._core.config.home.currency)
        headers = {"Content-Disposition": 'attachment; filename="nightwatt-charges.csv"'}
        return web.Response(text=table, content_type="text/csv", headers=headers)

    def _instant(self, text: str | None) -> datetime | None:
        try:
            return None if text is None else parse_instant(text[:40], self._zone)
        except ValueError as error:
            raise NightwattError(f"{error}.") from None


async def _stream(request: web.Request, ask: Callable[..., Awaitable[ChatReply]]) -> web.StreamResponse:
    events: asyncio.Queue[bytes | None] = asyncio.Queue()
    answer = asyncio.ensure_future(ask(on_text=lambda piece: events.put_nowait(server_event("text", {"text": piece}))))
    answer.add_done_callback(lambda _: events.put_nowait(None))
    try:
        event = await events.get()
        if event is None:
            answer.result()  # a refused message gets its status before any stream opens
        stream = await open_stream(request, "text/event-stream")
        while event is not None:
            await stream.write(event)
            event = await events.get()
    except ConnectionError:
        await answer  # what was asked is still done, though the reader has left
        raise
    except asyncio.CancelledError:
        answer.cancel()
        raise
    try:
        await stream.write(server_event("done", answer.result().to_json()))
    except NightwattError as error:
        await stream.write(server_event("error", failure(error)))
    return stream
