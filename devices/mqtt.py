"""The one connection to the MQTT broker, driven by the asyncio loop."""

import asyncio
import contextlib
import logging
import secrets
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, cast

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from devices.config import MqttConfig
from devices.contracts import DeviceSetupError, Message
from devices.routing import Router
from devices.topics import DisjointFilters

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 30
HOUSEKEEPING_S = 5.0
ANSWER_TIMEOUT_S = 10.0
FLUSH_TIMEOUT_S = 2.0
FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 10.0
PACKETS_PER_TURN = 128  # then the loop's other work gets its turn


class BrokerError(Exception):
    """Why there is no connection, as the end of a sentence about the broker."""


class Session:
    """One connection. Each has a paho client of its own, so nothing can be queued for the next."""

    def __init__(self, client: Client, deliver: Callable[[Message], None]) -> None:
        self._client = client
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._socket = cast(socket.socket, client.socket())
        self._inbox: list[Message] = []
        self._answers: dict[int | None, asyncio.Future[None]] = {}
        self._reason = "closed the connection"
        self.accepted = self._loop.create_future()
        self.ended: asyncio.Future[str] = self._loop.create_future()
        client.on_connect = self._on_connect
        client.on_message = self._on_message
        client.on_subscribe = client.on_unsubscribe = self._on_answer
        client.on_socket_close = self._on_close
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._loop.add_reader(self._socket, self._read)
        self._housekeeping = self._loop.call_later(HOUSEKEEPING_S, self._keep_house)
        self._watch_writes()

    def publish(self, topic: str, payload: str | bytes, retain: bool) -> bool:
        self._client.publish(topic, payload, retain=retain)
        self._watch_writes()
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
        self._on_close()
        self._socket.close()

    def _expect_answer(self, packet_id: int | None) -> asyncio.Future[None]:
        self._watch_writes()
        self._answers[packet_id] = self._loop.create_future()
        return self._answers[packet_id]

    def _read(self) -> None:
        # Handlers run outside paho's callbacks: there, what they publish would wait for the next turn.
        for _ in range(PACKETS_PER_TURN):
            try:
                self._client.loop_read()
            except Exception:  # paho's parser raises all sorts on bytes that are not MQTT
                self._reason = "sent something that is not MQTT"
                self.close()
            if not self._inbox:
                break
            while self._inbox:
                self._deliver(self._inbox.pop(0))
        self._watch_writes()
        if not self.ended.done() and isinstance(self._socket, ssl.SSLSocket) and self._socket.pending():
            self._loop.call_soon(self._read)

    def _watch_writes(self) -> None:
        if self._client.want_write() and not self.ended.done():
            self._loop.add_writer(self._socket, self._write)

    def _write(self) -> None:
        self._loop.remove_writer(self._socket)
        self._client.loop_write()
        self._watch_writes()

    def _keep_house(self) -> None:
        self._housekeeping = self._loop.call_later(HOUSEKEEPING_S, self._keep_house)
        self._client.loop_misc()
        self._watch_writes()

    def _on_connect(self, _client: Client, _data: object, _flags: object, code: ReasonCode, _more: object) -> None:
        if not code.is_failure:
            self.accepted.set_result(None)
        elif code in ("Not authorized", "Bad user name or password"):
            self._reason = "refused the user name or password"
        else:
            self._reason = f"refused the connection: {code}"

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        with contextlib.suppress(UnicodeDecodeError):
            self._inbox.append(Message(message.topic, bytes(message.payload), bool(message.retain)))

    def _on_answer(self, _client: Client, _data: object, mid: int, codes: list[ReasonCode], _more: object) -> None:
        if refused := sum(code.is_failure for code in codes):
            log.warning("The MQTT broker refused %d subscriptions; check the account's access rules", refused)
        if answer := self._answers.pop(mid, None):
            answer.set_result(None)

    def _on_close(self, *_: object) -> None:
        if not self.ended.done():
            self._housekeeping.cancel()
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            self.ended.set_result(self._reason)


class MqttLink:
    """Stays connected for the length of an `async with` block. Entering does not wait for the broker."""

    def __init__(self, config: MqttConfig, *, announce: bool = True, config_dir: Path = Path()) -> None:
        self._config = config
        self._tls = _tls_context(config, config_dir)
        self._port = config.port or (8883 if self._tls else 1883)
        self._status_topic = f"{config.base_topic}/status" if announce else None
        self._router = Router()
        self._filters = DisjointFilters()
        self._session: Session | None = None
        self._ready = asyncio.Event()
        self._outage_logged = False
        self._broker = f"The MQTT broker at {config.host}:{self._port}"
        self.problem: str | None = f"{self._broker} has not answered yet."

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._stay_connected(), name="mqtt")
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if session := self._session:
                self._announce("offline")
                # The broker answers in order, so its answer to a no-op proves that it has all that came before.
                with contextlib.suppress(BrokerError):
                    await session.wait_for(session.unsubscribe([f"{self._config.base_topic}/flush"]), FLUSH_TIMEOUT_S)
        finally:
            self._task.cancel()
            await asyncio.wait([self._task])

    @property
    def connected(self) -> bool:
        return self._session is not None and not self._session.ended.done()

    async def wait_connected(self) -> None:
        """Wait until the broker has accepted the connection and the subscriptions made before it."""
        await self._ready.wait()

    def subscribe(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        remove = self._router.add(topic_filter, handler)
        covering, replaced = self._filters.add(topic_filter)
        if self._session:
            self._session.subscribe([covering])
            if replaced:
                self._session.unsubscribe(sorted(replaced))

        def unsubscribe() -> None:
            remove()
            for unused in self._filters.overlapping(topic_filter):
                if not self._router.wants(unused):
                    self._filters.discard(unused)
                    if self._session:
                        self._session.unsubscribe([unused])

        return unsubscribe

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        return self._session is not None and self._session.publish(topic, payload, retain)

    def on_connection(self, listener: Callable[[bool], None]) -> Callable[[], None]:
        return self._router.on_connection(listener)

    async def _stay_connected(self) -> None:
        loop = asyncio.get_running_loop()
        pause_s = FIRST_RETRY_S
        while True:
            began = loop.time()
            try:
                with contextlib.closing(Session(await asyncio.to_thread(self._dial), self._router.deliver)) as session:
                    await self._serve(session)
            except (BrokerError, OSError, ValueError) as error:
                self._note_outage(error)
            if loop.time() - began > KEEP_ALIVE_S:
                pause_s = FIRST_RETRY_S
            await asyncio.sleep(pause_s)
            pause_s = min(pause_s * 1.5, LONGEST_RETRY_S)

    def _dial(self) -> Client:
        """Name look-up and the TLS handshake block, so this step alone runs in a thread."""
        config = self._config
        client = Client(CallbackAPIVersion.VERSION2, f"nightwatt{secrets.token_hex(7)}", reconnect_on_failure=False)
        if config.username is not None:
            client.username_pw_set(config.username, config.password.get_secret_value() if config.password else None)
        if self._tls:
            client.tls_set_context(self._tls)
        if self._status_topic:
            client.will_set(self._status_topic, "offline", qos=1, retain=True)
        client.connect(config.host, self._port, KEEP_ALIVE_S)
        if client.socket() is None:
            raise BrokerError("closed the connection")
        return client

    async def _serve(self, session: Session) -> None:
        await session.wait_for(session.accepted, ANSWER_TIMEOUT_S)
        self._session = session
        self.problem = None
        try:
            filters = self._filters.all()
            subscribed = session.subscribe(filters) if filters else session.accepted
            self._router.connection_changed(True)
            await session.wait_for(subscribed, ANSWER_TIMEOUT_S)
            self._announce("online")
            self._ready.set()
            if self._outage_logged:
                log.info("%s is connected again", self._broker)
                self._outage_logged = False
            raise BrokerError(await asyncio.shield(session.ended))
        finally:
            self._session = None
            self.problem = f"{self._broker} is not connected."
            self._ready.clear()
            self._router.connection_changed(False)

    def _announce(self, status: str) -> None:
        if self._status_topic:
            self.publish(self._status_topic, status, retain=True)

    def _note_outage(self, error: Exception) -> None:
        self.problem = f"{self._broker} {_explain(error)}."
        if not self._outage_logged:
            log.warning("%s Trying again until it is back.", self.problem)
            self._outage_logged = True


def _explain(error: Exception) -> str:
    match error:
        case BrokerError():
            return str(error)
        case ssl.SSLCertVerificationError():
            return f"has a certificate that is not trusted ({error.verify_message}); check mqtt.ca_file and mqtt.host"
        case ssl.SSLError():
            return f"did not complete the TLS handshake ({error.reason}); check mqtt.port and the certificates"
        case OSError():
            return f"cannot be reached: {error.strerror or error}"
    return f"cannot be reached: {error}"


def _tls_context(config: MqttConfig, folder: Path) -> ssl.SSLContext | None:
    if not (config.tls or config.ca_file or config.cert_file):
        return None
    setting = "mqtt.ca_file"
    try:
        context = ssl.create_default_context(cafile=config.ca_file and folder / config.ca_file)
        if config.cert_file:
            setting = "mqtt.cert_file or mqtt.key_file"
            context.load_cert_chain(folder / config.cert_file, config.key_file and folder / config.key_file, "")
    except OSError as error:
        raise DeviceSetupError(f"Cannot use {setting}: {error.strerror}.") from None
    return context
