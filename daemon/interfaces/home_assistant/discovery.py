"""Announces each charger as a device, again whenever the broker or Home Assistant has restarted."""

from contextlib import AsyncExitStack
from dataclasses import replace

from daemon.domain.clock import Timer
from daemon.domain.serialise import jsonable
from daemon.interfaces.core import Core
from daemon.interfaces.home_assistant.components import charger_devices, service_device, slug
from daemon.interfaces.topics import Topic
from daemon.interfaces.wire import dump
from devices.contracts import Message

GATHER_S = 1.0
MOST_AT_ONCE = 5  # so that a large garage's plans hold up no command
MOST_SLOTS = 96  # Home Assistant records no attributes beyond 16 KiB


class Discovery:
    def __init__(self, core: Core) -> None:
        self._core, config = core, core.config
        self._base, self._prefix = config.mqtt.base_topic, config.home_assistant.discovery_prefix
        devices = {"service": service_device(self._base)}
        for name in core.charging.charger_names:
            devices |= charger_devices(self._base, name, config.home.currency, has_cars=bool(config.cars))
        self._messages = {self._topic(key): dump(device) for key, device in devices.items()}
        self._plans: dict[str, str] = {}
        self._stale: dict[str, None] = {}  # in order of waiting
        self._timer: Timer | None = None

    def open(self, stack: AsyncExitStack) -> None:
        link = self._core.link
        stack.callback(self._cancel)
        stack.callback(link.subscribe(self._topic("+"), self._remove_if_gone))
        stack.callback(link.subscribe(f"{self._prefix}/status", self._on_status))
        stack.callback(link.on_connection(self._announce))
        stack.callback(self._core.charging.changed.listen(self._note))
        self._publish_devices()  # the plans follow control's first pass

    def _topic(self, key: str) -> str:
        return f"{self._prefix}/device/{slug(self._base)}/{key}/config"

    def _on_status(self, message: Message) -> None:
        self._announce(message.payload == b"online" and not message.retained)

    def _announce(self, connected: bool) -> None:
        if connected:
            self._publish_devices()
            self._plans.clear()
            for name in self._core.charging.charger_names:
                self._note(name)

    def _publish_devices(self) -> None:
        for topic, payload in self._messages.items():
            self._core.link.publish(topic, payload, retain=True)

    def _remove_if_gone(self, message: Message) -> None:
        """The broker still holds the announcement of a charger that has left the configuration."""
        if message.retained and message.payload and message.topic not in self._messages:
            self._core.link.publish(message.topic, "", retain=True)

    def _note(self, name: str) -> None:
        self._stale[name] = None
        self._timer = self._timer or self._core.clock.call_later(GATHER_S, self._publish_plans)

    def _publish_plans(self) -> None:
        core, names = self._core, list(self._stale)[:MOST_AT_ONCE]
        self._timer = core.clock.call_later(GATHER_S, self._publish_plans) if len(self._stale) > len(names) else None
        for name in names:
            del self._stale[name]
            plan = core.charging.plan(name)
            text = dump(jsonable(replace(plan, slots=plan.slots[:MOST_SLOTS]), core.config.home.timezone))
            if text != self._plans.get(name) and core.link.publish(
                Topic.PLAN.under(self._base, name), text, retain=True
            ):
                self._plans[name] = text

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
