"""One connection to the MQTT broker. asyncio moves the bytes, and paho reads and writes them in memory.

On a socket of its own, paho makes three system calls for each message that it reads and one for each that it sends,
and each call hands the interpreter to any busy thread.
"""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import Callable
from typing import Any, cast, override

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from devices.config import MqttConfig
from devices.contracts import Message

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 30
HOUSEKEEPING_S = 5.0
BYTES_PER_TURN = 16 * 1024  # then the loop's other work gets its turn
REPORTS_PER_TURN = 32
MOST_REPORTS_WAITING = 2000  # more stay with the broker
PACKETS_SENT_SINGLY = 4  # in one turn of the loop
PACKETS_PER_BATCH = 16  # after those; the broker passes one batch on while the next is made


class BrokerError(Exception):
    """Why there is no connection, as the end of a sentence about the broker."""


class _Pipe:
    """What paho takes for its socket."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self.unread = bytearray()
        self._transport, self._loop = transport, asyncio.get_running_loop()
        self._unsent: list[bytes] = []
        self._sent_this_turn = 0

    def recv(self, size: int) -> bytearray:
        if not (data := self.unread[:size]):
            raise BlockingIOError
        del self.unread[:size]
        return data

    def send(self, packet: bytes) -> int:
        self._unsent.append(packet)
        self._sent_this_turn += 1
        if self._sent_this_turn <= PACKETS_SENT_SINGLY or len(self._unsent) == PACKETS_PER_BATCH:
            self.flush()
        if self._sent_this_turn == 1:
            self._loop.call_soon(self._end_turn)
        return len(packet)

    def flush(self) -> None:
        if self._unsent and not self._transport.is_closing():
            self._transport.write(b"".join(self._unsent))
        self._unsent.clear()

    def close(self) -> None:
        self.flush()
        self._transport.abort()  # closing would wait for a dead broker to take what is left

    def setblocking(self, _flag: bool) -> None:
        """It never blocks."""

    def _end_turn(self) -> None:
        self._sent_this_turn = 0
        self.flush()


class _PipedClient(Client):
    pipe: _Pipe

    @override
    def _create_socket(self) -> Any:
        return self.pipe


class Session(asyncio.BufferedProtocol):
    """Each has a paho client of its own, so nothing can be queued for the next."""

    def __init__(self, config: MqttConfig, will_topic: str | None, deliver: Callable[[Message], None]) -> None:
        self._host, self._deliver = config.host, deliver
        self._loop = asyncio.get_running_loop()
        self._buffer = memoryview(bytearray(BYTES_PER_TURN))
        self._arrived: MQTTMessage | None = None
        self._own_topics = f"{config.base_topic}/"
        self._reports: deque[Message] = deque()
        self._next_turn: asyncio.Handle | None = None
        self._answers: dict[int | None, asyncio.Future[None]] = {}
        self._reason = "closed the connection"
        self.accepted = self._loop.create_future()
        self.ended: asyncio.Future[str] = self._loop.create_future()
        identity = f"nightwatt{secrets.token_hex(7)}"
        self._client = client = _PipedClient(CallbackAPIVersion.VERSION2, identity, reconnect_on_failure=False)
        if config.username is not None:
            client.username_pw_set(config.username, config.password.get_secret_value() if config.password else None)
        if will_topic:
            client.will_set(will_topic, "offline", qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_message = self._on_message
        client.on_subscribe = client.on_unsubscribe = self._on_answer
        client.on_socket_close = self._end

    def publish(self, topic: str, payload: str | bytes, retain: bool) -> bool:
        self._client.publish(topic, payload, retain=retain)
        return not self.ended.done()

    def subscribe(self, filters: list[str]) -> asyncio.Future[None]:
        return self._expect_answer(self._client.subscribe([(each, 0) for each in filters])[1])

    def unsubscribe(self, filters: list[str]) -> asyncio.Future[None]:
        return self._expect_answer(self._client.unsubscribe(filters)[1])

    async def wait_for(self, answer: asyncio.Future[None], timeout_s: float) -> None:
        either: list[asyncio.Future[Any]] = [answer, self.ended]
        await asyncio.wait(either, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise BrokerError(self.ended.result() if self.ended.done() else "does not answer")

    def close(self) -> None:
        self._client.disconnect()
        self._pipe.close()
        self._end()

    @override
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._client.pipe = self._pipe = _Pipe(self._transport)
        self._housekeeping = self._loop.call_later(HOUSEKEEPING_S, self._keep_house)
        self._client.connect(self._host, keepalive=KEEP_ALIVE_S)

    @override
    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    @override
    def buffer_updated(self, nbytes: int) -> None:
        self._pipe.unread += self._buffer[:nbytes]
        while self._pipe.unread and not self.ended.done():
            if (message := self._read_packet()) is None:
                continue
            if message.topic.startswith(self._own_topics):  # a request does not wait behind a flood of reports
                if len(self._reports) <= REPORTS_PER_TURN:
                    self._deliver_reports()
                self._deliver(message)
            else:
                self._reports.append(message)
        if self._next_turn is None:
            self._take_turn()

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        while self._reports:
            self._deliver_reports()
        self._end()

    def _take_turn(self) -> None:
        self._deliver_reports()
        self._next_turn = self._loop.call_soon(self._take_turn) if self._reports else None
        if len(self._reports) > MOST_REPORTS_WAITING:
            self._transport.pause_reading()
        elif not self.ended.done():
            self._transport.resume_reading()

    def _deliver_reports(self) -> None:
        for _ in range(REPORTS_PER_TURN):
            if not self._reports:
                return
            self._deliver(self._reports.popleft())
            self._pipe.flush()

    def _read_packet(self) -> Message | None:
        """Handlers run outside paho's callbacks: there, what they publish would be held back."""
        try:
            self._client.loop_read()
            arrived, self._arrived = self._arrived, None
            if arrived:
                return Message(arrived.topic, bytes(arrived.payload), bool(arrived.retain))
        except UnicodeDecodeError:
            pass
        except Exception:  # paho's parser raises all sorts on bytes that are not MQTT
            self._reason = "sent something that is not MQTT"
            self.close()
        return None

    def _expect_answer(self, packet_id: int | None) -> asyncio.Future[None]:
        self._answers[packet_id] = self._loop.create_future()
        return self._answers[packet_id]

    def _keep_house(self) -> None:
        self._housekeeping = self._loop.call_later(HOUSEKEEPING_S, self._keep_house)
        self._client.loop_misc()

    def _on_connect(self, _client: Client, _data: object, _flags: object, code: ReasonCode, _more: object) -> None:
        if not code.is_failure:
            self.accepted.set_result(None)
        elif code in ("Not authorized", "Bad user name or password"):
            self._reason = "refused the user name or password"
        else:
            self._reason = f"refused the connection: {code}"

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self._arrived = message

    def _on_answer(self, _client: Client, _data: object, mid: int, codes: list[ReasonCode], _more: object) -> None:
        if refused := sum(code.is_failure for code in codes):
            log.warning("The MQTT broker refused %d subscriptions; check the account's access rules", refused)
        if answer := self._answers.pop(mid, None):
            answer.set_result(None)

    def _end(self, *_: object) -> None:
        if not self.ended.done():
            self._housekeeping.cancel()
            self._reports.clear()
            self.ended.set_result(self._reason)
