"""Calls, plain commands and chat over MQTT. The broker's accounts are the boundary."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from daemon.agent.chat import Chat
from daemon.domain.errors import NightwattError
from daemon.interfaces.core import Core
from daemon.interfaces.mqtt.states import States
from daemon.interfaces.rate import RateLimit
from daemon.interfaces.topics import Topic
from daemon.interfaces.wire import dump, failure, parse_object, refuse_unknown, success
from daemon.kernel.calls import Caller
from daemon.store.replies import Replies
from devices.contracts import Message

log = logging.getLogger(__name__)

MOST_PAYLOAD_KIB = 64
MOST_ID_CHARS = 200
MOST_AT_ONCE = 2000
FINISH_S = 2.0
COMMANDS = ("start", "stop", "resume")
CALLER = Caller("mqtt", trusted=True)
CONVERSATION_ID = "mqtt"

RequestId = str | int | float | None


async def start_mqtt(core: Core, chat: Chat, stack: AsyncExitStack) -> None:
    replies = Replies(core.database, core.clock)
    with suppress(NightwattError):  # the store reports its own trouble, and orders must still get through
        await replies.load()
    States(core, stack)
    MqttDoor(core, chat, replies).open(stack)


class MqttDoor:
    def __init__(self, core: Core, chat: Chat, replies: Replies) -> None:
        self._link, self._kernel, self._chat, self._replies = core.link, core.kernel, chat, replies
        self._base = core.config.mqtt.base_topic
        self._rate = RateLimit(core.clock)
        self._tasks: set[asyncio.Task[None]] = set()
        self._running: dict[str, int] = {}  # how many replies each id is owed

    def open(self, stack: AsyncExitStack) -> None:
        stack.push_async_callback(self._finish)
        handlers = {Topic.CALL: self._on_call, Topic.COMMAND: self._on_command, Topic.CHAT: self._on_chat}
        for topic, handler in handlers.items():
            stack.callback(self._link.subscribe(topic.under(self._base), partial(_if_fresh, handler)))

    def _on_call(self, message: Message) -> None:
        request_id: RequestId = None
        try:
            request = parse_object(_within_limit(message), "The payload")
            request_id = _id_of(request)
            refuse_unknown(request, ("id", "function", "arguments"))
            if not isinstance(function := request.get("function"), str):
                raise NightwattError('Name the function, such as "function": "car_charger.stop".')
            arguments = request.get("arguments")
            serve = self._call if request_id in (None, "") else self._call_once
            self._start(partial(serve, request_id, function, {} if arguments is None else arguments))
        except NightwattError as error:
            self._reply(dump({"id": request_id, **failure(error)}))

    def _on_command(self, message: Message) -> None:
        try:
            if (command := _text_of(message).strip('"').lower()) not in COMMANDS:
                raise NightwattError(f"A command is one of {', '.join(COMMANDS)}.")
            self._start(partial(self._call, None, f"car_charger.{command}", {"charger": message.topic.split("/")[-2]}))
        except NightwattError as error:
            self._reply(dump({"id": None, **failure(error)}))

    def _on_chat(self, message: Message) -> None:
        try:
            self._start(partial(self._converse, _text_of(message)))
        except NightwattError as error:
            self._say(error.message)

    async def _call(self, request_id: RequestId, function: str, arguments: Any) -> None:
        self._reply(await self._run(request_id, function, arguments))

    async def _call_once(self, request_id: RequestId, function: str, arguments: Any) -> None:
        key = dump(request_id)
        if key in self._running:
            self._running[key] += 1
            return
        self._running[key] = 1
        try:
            reply = await self._replies.recall(key) if self._replies.knows(key) else None
            if reply is None:
                reply = await self._run(request_id, function, arguments)
                await self._replies.keep(key, reply)
        except NightwattError as error:
            reply = dump({"id": request_id, **failure(error)})
        finally:
            owed = self._running.pop(key)
        for _ in range(owed):
            self._reply(reply)

    async def _run(self, request_id: RequestId, function: str, arguments: Any) -> str:
        try:
            outcome = success(await self._kernel.call(function, arguments, CALLER))
        except NightwattError as error:
            outcome = failure(error)
        return dump({"id": request_id, **outcome})

    async def _converse(self, text: str) -> None:
        try:
            self._say((await self._chat.answer(text, conversation_id=CONVERSATION_ID)).reply)
        except NightwattError as error:
            self._say(error.message)

    def _reply(self, reply: str) -> None:
        self._link.publish(Topic.REPLY.under(self._base), reply)

    def _say(self, text: str) -> None:
        self._link.publish(Topic.CHAT_REPLY.under(self._base), text.encode(errors="replace"))

    def _start(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._rate.admit()
        if len(self._tasks) >= MOST_AT_ONCE:
            raise NightwattError(f"{MOST_AT_ONCE} requests are waiting already.", code="rate_limited")
        task = asyncio.create_task(work(), eager_start=True)
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("An MQTT request failed", exc_info=error)

    async def _finish(self) -> None:
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=FINISH_S)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


def _if_fresh(handler: Callable[[Message], None], message: Message) -> None:
    """A retained request is an old one, and an empty payload only clears it from the broker."""
    if message.payload and not message.retained:
        handler(message)


def _within_limit(message: Message) -> bytes:
    if len(message.payload) > MOST_PAYLOAD_KIB * 1024:
        raise NightwattError(f"The payload is larger than the limit of {MOST_PAYLOAD_KIB} KiB.", code="too_large")
    return message.payload


def _text_of(message: Message) -> str:
    try:
        return _within_limit(message).decode().removeprefix("\ufeff").strip()
    except UnicodeDecodeError:
        raise NightwattError("The payload is not UTF-8 text.") from None


def _id_of(request: dict[str, Any]) -> RequestId:
    request_id = request.get("id")
    if request_id is None or (isinstance(request_id, str) and len(request_id) <= MOST_ID_CHARS):
        return request_id
    if isinstance(request_id, int | float) and not isinstance(request_id, bool) and abs(request_id) < 1e30:
        return request_id
    raise NightwattError(f"The id must be a number, or text of at most {MOST_ID_CHARS} characters.")
