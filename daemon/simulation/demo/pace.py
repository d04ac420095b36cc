"""Moves a virtual clock as fast as a real broker can follow."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime

from daemon.domain.virtual_clock import VirtualClock
from devices.config import MqttConfig
from devices.mqtt import MqttLink

MARK_TOPIC = "demo/mark"
FRAME_S = 0.05


class PacedLink(MqttLink):
    """A link that can tell when all that it has sent has been delivered."""

    def __init__(self, config: MqttConfig, *, announce: bool) -> None:
        super().__init__(config, announce=announce)
        self.in_flight = False
        self.marked = asyncio.Event()
        self.subscribe(MARK_TOPIC, lambda _: self.marked.set())

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        self.in_flight = topic != MARK_TOPIC
        return super().publish(topic, payload, retain=retain)


class Pace:
    def __init__(self, clock: VirtualClock, links: list[PacedLink], settled: Callable[[], Awaitable[object]]) -> None:
        self._clock, self._links, self._settled = clock, links, settled

    async def run_until(self, moment: datetime, speed: float) -> None:
        """`speed` is the most simulated seconds to a real one."""
        while (left_s := (moment - self._clock.now()).total_seconds()) > 0.001:
            await self.step(min(left_s, speed * FRAME_S), speed)

    async def step(self, seconds: float, speed: float) -> None:
        loop, until = asyncio.get_running_loop(), self._clock.time() + seconds
        due = loop.time() + seconds / speed
        await self._catch_up()
        while self._clock.fire_next(until):
            await self._catch_up()
        await asyncio.sleep(due - loop.time())

    async def _catch_up(self) -> None:
        """The broker keeps order, so a mark that has reached everyone proves that all before it has."""
        await asyncio.sleep(0)
        await self._settled()
        while sender := next((link for link in self._links if link.in_flight), None):
            for link in self._links:
                link.marked.clear()
            sender.publish(MARK_TOPIC, "mark")
            for link in self._links:
                await link.marked.wait()
            await self._settled()
