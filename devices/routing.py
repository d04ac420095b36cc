"""The half of a link that faces its users: who gets which message, and who hears of the connection."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from devices.contracts import Message
from devices.topics import has_wildcard, is_filter, overlap

log = logging.getLogger(__name__)
MAX_TOPICS_REMEMBERED = 4096


def call_safely[**Arguments](
    callback: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> None:
    try:
        callback(*args, **kwargs)
    except Exception:
        log.exception("A handler failed; the others carry on")


@dataclass(slots=True, eq=False)
class Subscription:
    topic_filter: str
    handler: Callable[[Message], None]
    # A broker repeats its retained messages whenever someone else on this link subscribes to them.
    heard: set[str] = field(default_factory=set)


class Router:
    def __init__(self) -> None:
        self._exact: dict[str, tuple[Subscription, ...]] = {}
        self._wild: dict[str, tuple[Subscription, ...]] = {}
        self._by_topic: dict[str, tuple[Subscription, ...]] = {}
        self._listeners: dict[object, Callable[[bool], None]] = {}

    def filters(self) -> Iterable[str]:
        return (*self._wild, *self._exact)

    def wants(self, topic_filter: str) -> bool:
        if has_wildcard(topic_filter):
            return any(overlap(topic_filter, other) for other in self.filters())
        return bool(self.matches(topic_filter))

    def matches(self, topic: str) -> tuple[Subscription, ...]:
        if not self._wild:
            return self._exact.get(topic, ())
        if (found := self._by_topic.get(topic)) is None:
            if len(self._by_topic) >= MAX_TOPICS_REMEMBERED:
                self._by_topic.clear()
            wild = (each for pattern, group in self._wild.items() if overlap(pattern, topic) for each in group)
            found = self._by_topic[topic] = (*self._exact.get(topic, ()), *wild)
        return found

    def add(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        if not is_filter(topic_filter):
            raise ValueError("Not a valid MQTT topic filter")
        table = self._wild if has_wildcard(topic_filter) else self._exact
        subscription = Subscription(topic_filter, handler)
        table[topic_filter] = (*table.get(topic_filter, ()), subscription)
        self._by_topic.clear()

        def remove() -> None:
            self._by_topic.clear()
            if rest := tuple(other for other in table.pop(topic_filter, ()) if other is not subscription):
                table[topic_filter] = rest

        return remove

    def deliver(self, message: Message) -> None:
        topic = message.topic
        served = []
        for subscription in self.matches(topic):
            if topic in subscription.heard:
                if message.retained:
                    continue
            elif len(subscription.heard) < MAX_TOPICS_REMEMBERED:
                subscription.heard.add(topic)
            if subscription.handler not in served:
                served.append(subscription.handler)
                call_safely(subscription.handler, message)

    def on_connection(self, listener: Callable[[bool], None]) -> Callable[[], None]:
        key = object()
        self._listeners[key] = listener

        def remove() -> None:
            self._listeners.pop(key, None)

        return remove

    def connection_changed(self, connected: bool) -> None:
        for subscriptions in (*self._exact.values(), *self._wild.values()):
            for subscription in subscriptions:
                subscription.heard.clear()
        for listener in list(self._listeners.values()):
            call_safely(listener, connected)
