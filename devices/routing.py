"""The half of a link that faces its users: who gets which message, and who hears of the connection."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ParamSpec

from devices.contracts import Message
from devices.topics import has_wildcard, is_filter, overlap

log = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")

MAX_TOPICS_REMEMBERED = 4096


def call_safely(callback: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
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
        self._listeners: dict[object, Callable[[bool], None]] = {}

    def filters(self) -> Iterable[str]:
        return (*self._wild, *self._exact)

    def wants(self, topic_filter: str) -> bool:
        candidates = self.filters() if has_wildcard(topic_filter) else self._wild
        return topic_filter in self._exact or any(overlap(topic_filter, other) for other in candidates)

    def add(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        if not is_filter(topic_filter):
            raise ValueError("Not a valid MQTT topic filter")
        table = self._wild if has_wildcard(topic_filter) else self._exact
        subscription = Subscription(topic_filter, handler)
        table[topic_filter] = (*table.get(topic_filter, ()), subscription)

        def remove() -> None:
            if rest := tuple(other for other in table.pop(topic_filter, ()) if other is not subscription):
                table[topic_filter] = rest

        return remove

    def deliver(self, message: Message) -> None:
        topic = message.topic
        matches = self._exact.get(topic, ())
        for topic_filter, subscriptions in self._wild.items():
            if overlap(topic_filter, topic):
                matches += subscriptions
        served = []
        for subscription in matches:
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
