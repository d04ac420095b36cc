"""Each charger's status, retained on its state topic."""

from contextlib import AsyncExitStack

from daemon.domain.clock import Timer
from daemon.domain.serialise import jsonable
from daemon.interfaces.core import Core
from daemon.interfaces.topics import Topic
from daemon.interfaces.wire import dump

GATHER_S = 0.05  # keeps this work out of the way of a command, and makes one message of a burst of reports
MOST_AT_ONCE = 10  # the rest of a large garage waits its turn, so that no command has to


class States:
    def __init__(self, core: Core, stack: AsyncExitStack) -> None:
        self._core = core
        self._published: dict[str, str] = {}
        self._stale: dict[str, None] = {}  # in order of waiting
        self._timer: Timer | None = None
        stack.callback(self._cancel)
        stack.callback(core.charging.changed.listen(self._note))
        stack.callback(core.link.on_connection(self._on_connection))
        self._on_connection(core.link.connected)

    def _on_connection(self, connected: bool) -> None:
        if connected:  # a restarted broker may have lost what it retained
            self._published.clear()
            for name in self._core.charging.charger_names:
                self._note(name)

    def _note(self, name: str) -> None:
        self._stale[name] = None
        self._schedule()

    def _schedule(self) -> None:
        self._timer = self._timer or self._core.clock.call_later(GATHER_S, self._publish)

    def _publish(self) -> None:
        core, self._timer = self._core, None
        if len(self._stale) > MOST_AT_ONCE:
            self._schedule()
        for name in list(self._stale)[:MOST_AT_ONCE]:
            del self._stale[name]
            state = dump(jsonable(core.charging.status(name), core.config.home.timezone))
            topic = Topic.STATE.under(core.config.mqtt.base_topic, name)
            if state != self._published.get(name) and core.link.publish(topic, state, retain=True):
                self._published[name] = state

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
