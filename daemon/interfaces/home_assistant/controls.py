"""What the announced entities do when they are used. An entity shows no reply, so trouble is told as news."""

import asyncio
import re
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import Any

from daemon.control.views import GoalView
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.domain.times import local_instant, parse_time_of_day
from daemon.interfaces.core import Core
from daemon.interfaces.topics import Topic
from daemon.kernel.calls import Caller
from devices.contracts import Message

CALLER = Caller("home-assistant", trusted=True)
MOST_WAITING = 100
MOST_PAYLOAD_BYTES = 100
Order = tuple[str, dict[str, Any]]


class Controls:
    """One order at a time, since a script may set a goal's level and then its time."""

    def __init__(self, core: Core) -> None:
        self._core, self._zone = core, core.config.home.timezone
        self._waiting: asyncio.Queue[Message] = asyncio.Queue(MOST_WAITING)

    def open(self, stack: AsyncExitStack) -> None:
        stack.callback(asyncio.create_task(self._serve(), name="home-assistant-controls").cancel)
        stack.callback(self._core.link.subscribe(Topic.SET.under(self._core.config.mqtt.base_topic), self._hear))

    def _hear(self, message: Message) -> None:
        if message.payload and not message.retained:
            if self._waiting.full():  # the newest order is the one that the user means
                self._waiting.get_nowait()
            self._waiting.put_nowait(message)

    async def _serve(self) -> None:
        while True:
            message = await self._waiting.get()
            *_, charger, _, entity = message.topic.split("/")
            if charger not in self._core.charging.charger_names:
                continue  # another device's topic, or another nightwatt's below ours
            try:
                function, arguments = self._order(charger, entity, _text_of(message))
                outcome = await self._core.kernel.call(f"car_charger.{function}", arguments, CALLER)
                trouble = outcome["message"] if outcome["warnings"] or not outcome["saved"] else None
            except NightwattError as error:
                trouble = error.message
            if trouble:
                self._core.events.emit(Event("reply", trouble, charger, speak=True))

    def _order(self, charger: str, entity: str, text: str) -> Order:
        here = {"charger": charger}
        goal = self._core.charging.status(charger).goal
        match entity:
            case "start" | "stop" | "resume" if text == "PRESS":
                return entity, here
            case "mode":
                return "set_mode", here | {"mode": text}
            case "min_percent" | "fill_percent":
                return "set_limits", here | {entity: _number(text) or None}
            case "goal_percent" | "goal_kwh" if _number(text) == 0:
                if goal is None:
                    raise NightwattError("There is no goal to clear.")
                return "clear_goal", {"id": goal.id}
            case "goal_percent" | "goal_kwh":
                level = {"percent" if entity == "goal_percent" else "energy_kwh": _number(text)}
                return "set_goal", here | level | (self._timing(goal) if goal else {})
            case "ready_by":
                if goal is None:
                    raise NightwattError("Set the goal's level first, then the time.")
                same_level = {"percent": goal.percent, "energy_kwh": goal.energy_kwh}
                return "set_goal", here | same_level | self._timing(goal, text)
        raise NightwattError(f"{entity[:40]!r} is not an entity that takes that value.")

    def _timing(self, goal: GoalView, new_time: str | None = None) -> dict[str, Any]:
        """A goal that is days away keeps its day. For a nearer one, a new time means the next such time."""
        by = goal.by.isoformat()
        if new_time:
            try:
                at = parse_time_of_day(re.sub(r"(?<=:\d\d):\d\d$", "", new_time))
            except ValueError as error:
                raise NightwattError(f"{error}.") from None
            is_near = goal.repeat or goal.by <= self._core.clock.now() + timedelta(days=1)
            day = goal.by.astimezone(self._zone).date()
            by = f"{at:%H:%M}" if is_near else local_instant(day, at, self._zone).isoformat()
        return {"by": by, "repeat": goal.repeat, "replaces": goal.id}


def _text_of(message: Message) -> str:
    if len(message.payload) > MOST_PAYLOAD_BYTES:
        raise NightwattError(f"An entity's value may have {MOST_PAYLOAD_BYTES} bytes at most.", code="too_large")
    return message.payload.decode(errors="replace").strip()


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise NightwattError(f"{text!r} is not a number.") from None
