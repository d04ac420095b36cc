"""What every simulated MQTT device does: speak when connected, at each heartbeat, and after each command."""

import json
from collections.abc import Callable
from typing import Any

from devices.contracts import Link, Message, Ticker


class SimulatedDevice:
    """It starts on the ticker's next turn, and runs until `close`."""

    def __init__(self, link: Link, ticker: Ticker, topic: str, heartbeat_s: float) -> None:
        self.topic, self.heartbeat_s = topic, heartbeat_s
        self.silent = False  # it neither hears nor speaks, as if its Wi-Fi were gone
        self.commands: list[tuple[str, str]] = []  # the latest that it heard
        self._link, self._ticker = link, ticker
        self._said: dict[str, str] = {}
        self._undo = [link.on_connection(self._on_connection)]
        self._timer = ticker.call_later(0, self._start)

    def close(self) -> None:
        self._timer.cancel()
        while self._undo:
            self._undo.pop()()

    def update(self) -> None:
        """Catch up with the clock, and publish what has changed."""
        raise NotImplementedError

    def _greet(self) -> None:
        """Publish what the device sends once on each connection."""

    def _beat(self) -> None:
        self.update()

    def _start(self) -> None:
        self._on_connection(self._link.connected)
        self._timer = self._ticker.call_later(self.heartbeat_s, self._tick)

    def _tick(self) -> None:
        self._timer = self._ticker.call_later(self.heartbeat_s, self._tick)
        self._beat()

    def _on_connection(self, connected: bool) -> None:
        if connected:
            self._said.clear()
            self._greet()
            self._beat()

    def _say(self, topic: str, value: Any, *, retain: bool = False, always: bool = False) -> None:
        payload = value if isinstance(value, str) else str(value) if type(value) is int else json.dumps(value)
        if not self.silent and (always or self._said.get(topic) != payload):
            self._said[topic] = payload
            self._link.publish(topic, payload, retain=retain)

    def _obey(self, topic: str, handler: Callable[[str], object], *, then_update: bool = True) -> None:
        def hear(message: Message) -> None:
            if not self.silent:
                text = message.payload.decode(errors="replace")
                self.commands.append((message.topic, text))
                del self.commands[:-1000]
                handler(text)
                if then_update:
                    self.update()

        self._undo.append(self._link.subscribe(topic, hear))


def json_object(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}
