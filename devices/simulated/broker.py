"""An MQTT broker inside the process, on any clock."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from devices.contracts import Message, Ticker
from devices.routing import Router
from devices.topics import has_wildcard, overlap

# Gives the delay in seconds of each copy that the receiver gets: () drops a message, (0, 0) repeats it.
Interference = Callable[[Message, "MemoryLink"], Sequence[float]]


class MemoryBroker:
    """Messages arrive in order on a later turn of the ticker, never inside `publish`."""

    def __init__(self, ticker: Ticker) -> None:
        self.retained: dict[str, bytes] = {}
        self.interfere: Interference | None = None
        self.running = True
        self._ticker = ticker
        self._links: list[MemoryLink] = []
        self._queue: deque[Callable[[], None]] = deque()

    def link(self, name: str = "", *, will: tuple[str, str] | None = None) -> MemoryLink:
        """A connected client. Its will is a topic and a retained payload."""
        link = MemoryLink(self, name, will)
        link.connect()
        return link

    def stop(self, *, keep_retained: bool = True) -> None:
        self.running = False
        if not keep_retained:
            self.retained.clear()
        for link in list(self._links):
            link.follow_broker()

    def start(self) -> None:
        self.running = True
        for link in list(self._links):
            link.follow_broker()

    def restart(self, *, down_s: float = 1.0, keep_retained: bool = True) -> None:
        self.stop(keep_retained=keep_retained)
        self._ticker.call_later(down_s, self.start)

    def attach(self, link: MemoryLink, attached: bool) -> None:
        self._links = [other for other in self._links if other is not link] + [link] * attached

    def route(self, topic: str, payload: bytes, retain: bool) -> None:
        if retain and payload:
            self.retained[topic] = payload
        elif retain:
            self.retained.pop(topic, None)
        message = Message(topic, payload)
        for link in self._links:
            if link.wants(topic):
                self._send(link, message)

    def replay(self, link: MemoryLink, topic_filter: str) -> None:
        for topic in list(self.retained) if has_wildcard(topic_filter) else self.retained.keys() & {topic_filter}:
            if overlap(topic_filter, topic):
                self._send(link, Message(topic, self.retained[topic], retained=True))

    def _send(self, link: MemoryLink, message: Message) -> None:
        arrive = partial(link.receive, message, link.session)
        for delay_s in self.interfere(message, link) if self.interfere else (0,):
            if delay_s:
                self._ticker.call_later(delay_s, arrive)
                continue
            if not self._queue:
                self._ticker.call_later(0, self._drain)
            self._queue.append(arrive)

    def _drain(self) -> None:
        batch, self._queue = self._queue, deque()
        for arrive in batch:
            arrive()


class MemoryLink:
    """A `Link` that can stand in for `MqttLink`."""

    def __init__(self, broker: MemoryBroker, name: str, will: tuple[str, str] | None) -> None:
        self.name, self.will = name, will
        self.connected = False
        self.session = 0
        self._broker = broker
        self._router = Router()
        self._dialling = False

    async def __aenter__(self) -> Self:
        self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.disconnect(clean=True)

    @property
    def problem(self) -> str | None:
        return None if self.connected else "The MQTT broker cannot be reached."

    def connect(self) -> None:
        self._dialling = True
        self._broker.attach(self, True)
        self.follow_broker()

    def disconnect(self, *, clean: bool = False) -> None:
        """Stay away until `connect`. Unless it is clean, the broker publishes the will."""
        if self.connected and self.will and not clean:
            self.publish(*self.will, retain=True)
        self._dialling = False
        self._broker.attach(self, False)
        self.follow_broker()

    def subscribe(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        remove = self._router.add(topic_filter, handler)
        if self.connected:
            self._broker.replay(self, topic_filter)
        return remove

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        if self.connected:
            self._broker.route(topic, payload.encode() if isinstance(payload, str) else payload, retain)
        return self.connected

    def on_connection(self, listener: Callable[[bool], None]) -> Callable[[], None]:
        return self._router.on_connection(listener)

    def wants(self, topic: str) -> bool:
        return self.connected and bool(self._router.matches(topic))

    def receive(self, message: Message, session: int) -> None:
        if self.connected and session == self.session:
            self._router.deliver(message)

    def follow_broker(self) -> None:
        if (connected := self._dialling and self._broker.running) != self.connected:
            self.connected = connected
            self.session += 1
            for topic_filter in self._router.filters() if connected else ():
                self._broker.replay(self, topic_filter)
            self._router.connection_changed(connected)
