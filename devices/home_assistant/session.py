"""One authenticated connection to Home Assistant's WebSocket API."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import aiohttp

from devices.routing import call_safely

ANSWER_TIMEOUT_S = 30.0
HEARTBEAT_S = 20.0
MAX_MESSAGE_BYTES = 8 << 20
NETWORK_ERRORS = (OSError, UnicodeError, aiohttp.ClientError)  # the second for a host name that DNS cannot hold
NOT_CONNECTED = "Home Assistant is not connected."


class HomeAssistantError(Exception):
    """What went wrong, as a sentence that holds no secret."""


class TokenRefusedError(HomeAssistantError):
    pass


class Session:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._answers: dict[int, asyncio.Future[Mapping[str, Any] | None]] = {}
        self._subscribers: dict[int, Callable[[Any], object]] = {}
        self.ended = asyncio.create_task(self._read(), name="home-assistant-reader")

    async def subscribe(self, command: Mapping[str, Any], on_event: Callable[[Any], object]) -> int:
        number = next(self._ids)
        self._subscribers[number] = on_event
        await self._ask(number, command)
        return number

    async def first_event(self, command: Mapping[str, Any]) -> Any:
        events: asyncio.Queue[Any] = asyncio.Queue()
        number = await self.subscribe(command, events.put_nowait)
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                event = await events.get()
        except TimeoutError:
            raise HomeAssistantError("Home Assistant does not answer.") from None
        del self._subscribers[number]
        await self._ask(next(self._ids), {"type": "unsubscribe_events", "subscription": number})
        return event

    async def act(self, action: str, data: Mapping[str, Any], *, answers: bool = False) -> Any:
        """Success proves little: Home Assistant reports it for a missing or unavailable entity too."""
        domain, _, service = action.partition(".")
        command = {"type": "call_service", "domain": domain, "service": service, "service_data": dict(data)}
        result = await self._ask(next(self._ids), command | {"return_response": answers})
        return result.get("response") if isinstance(result, dict) else None

    async def _ask(self, number: int, command: Mapping[str, Any]) -> Any:
        if self.ended.done():
            raise HomeAssistantError(NOT_CONNECTED)
        waiting = self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                await self._socket.send_json({"id": number, **command})
                answer = await waiting
        except TimeoutError:
            raise HomeAssistantError("Home Assistant does not answer.") from None
        except NETWORK_ERRORS:
            answer = None
        finally:
            del self._answers[number]
        if answer is None:
            raise HomeAssistantError(NOT_CONNECTED)
        if not answer.get("success"):
            self._subscribers.pop(number, None)
            # Its message may quote an account or an address; the code does not.
            code = answer["error"].get("code") if isinstance(answer.get("error"), dict) else None
            raise HomeAssistantError(f"Home Assistant refused it ({code!r:.40}); its log has the details.")
        return answer.get("result")

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                message = _decode(frame)
                if not isinstance(number := message.get("id"), int):
                    continue
                if message.get("type") == "event" and number in self._subscribers:
                    call_safely(self._subscribers[number], message.get("event"))
                elif (waiting := self._answers.get(number)) and not waiting.done():
                    waiting.set_result(message)
        finally:
            for waiting in self._answers.values():
                if not waiting.done():
                    waiting.set_result(None)


@asynccontextmanager
async def open_session(url: str, token: str) -> AsyncIterator[Session]:
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(aiohttp.ClientSession())
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S / 3):
                socket = await client.ws_connect(
                    f"{url}/api/websocket",
                    heartbeat=HEARTBEAT_S,
                    max_msg_size=MAX_MESSAGE_BYTES,
                    timeout=aiohttp.ClientWSTimeout(ws_close=1),
                )
                stack.push_async_callback(socket.close)
                await _authenticate(socket, token)
        except NETWORK_ERRORS as error:
            raise HomeAssistantError(f"Home Assistant {explain(error)}; check home_assistant.url.") from None
        session = Session(socket)
        stack.callback(session.ended.cancel)
        yield session


def explain(error: Exception) -> str:
    """Never aiohttp's own words, which quote the address, and a webhook's address is a secret."""
    match error:
        case TimeoutError():
            return "does not answer"
        case aiohttp.ClientSSLError():
            return "has a certificate that is not trusted, or does not speak https"
        case aiohttp.ClientResponseError():
            return f"answered with HTTP status {error.status}"
    return "cannot be reached"


async def _authenticate(socket: aiohttp.ClientWebSocketResponse, token: str) -> None:
    if _decode(await socket.receive()).get("type") != "auth_required":
        raise HomeAssistantError("What answers at home_assistant.url is not Home Assistant.")
    await socket.send_json({"type": "auth", "access_token": token})
    verdict = _decode(await socket.receive()).get("type")
    if verdict == "auth_invalid":
        raise TokenRefusedError("Home Assistant refused home_assistant.token; make a new long-lived access token.")
    if verdict != "auth_ok":
        raise HomeAssistantError("Home Assistant closed the connection.")


def _decode(frame: aiohttp.WSMessage) -> Mapping[str, Any]:
    with suppress(ValueError, RecursionError):
        if frame.type is aiohttp.WSMsgType.TEXT and isinstance(message := frame.json(), dict):
            return message
    return {}
