"""The one link to the MQTT broker, which outlasts its connections."""

import asyncio
import contextlib
import logging
import math
import os
import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

from devices.config import MqttConfig
from devices.contracts import DeviceSetupError, Message
from devices.mqtt_session import BrokerError, Session
from devices.routing import Router
from devices.topics import DisjointFilters

log = logging.getLogger(__name__)

NEXT_ADDRESS_S = 0.25  # for a host with several, of which one may be dead
ANSWER_TIMEOUT_S = 10.0
FLUSH_TIMEOUT_S = 2.0
FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 10.0
STEADY_S = 1.0  # a connection that ends sooner counts as a failed try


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
            steady_at = math.inf
            try:
                with contextlib.closing(await self._dial()) as session:
                    await session.wait_for(session.accepted, ANSWER_TIMEOUT_S)
                    steady_at = loop.time() + STEADY_S
                    await self._serve(session)
            except (BrokerError, OSError, ValueError) as error:
                self._note_outage(error)
            if loop.time() > steady_at:
                pause_s = FIRST_RETRY_S
            await asyncio.sleep(pause_s)
            pause_s = min(pause_s * 1.5, LONGEST_RETRY_S)

    async def _dial(self) -> Session:
        session = partial(Session, self._config, self._status_topic, self._router.deliver)
        async with asyncio.timeout(ANSWER_TIMEOUT_S):
            _, connected = await asyncio.get_running_loop().create_connection(
                session, self._config.host, self._port, ssl=self._tls, happy_eyeballs_delay=NEXT_ADDRESS_S
            )
        return connected

    async def _serve(self, session: Session) -> None:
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
        case TimeoutError():
            return "does not answer"
        case ConnectionError(errno=int(number)):  # asyncio words these by itself
            return f"cannot be reached: {os.strerror(number)}"
        case ConnectionError():
            return "closed the connection; check mqtt.port and mqtt.tls"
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
