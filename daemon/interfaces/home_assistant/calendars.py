"""Keeps a goal for each coming calendar event that names a distance or a battery level."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter, ValidationError

from daemon.config.home_assistant import CalendarConfig
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.interfaces.core import Core
from daemon.interfaces.home_assistant.needs import Need, need_of
from daemon.interfaces.wire import dump
from daemon.kernel.calls import Caller
from devices.home_assistant.connection import Connection
from devices.home_assistant.session import HomeAssistantError, Session

log = logging.getLogger(__name__)

# Naming a calendar in the configuration is the user's word. Its events give numbers to fixed calls, nothing more.
CALLER = Caller("calendar", trusted=True)
AHEAD_DAYS = 7
EVERY_S = 300.0
MOST_NEEDS = 14  # of each calendar
LARGE_PERCENT = 60
LARGE_KWH = 30
EFFICIENCY = 0.9
DOCUMENT = "calendar-goals"
# By calendar and need: the id and due time of the goal that it made. It stays when the user clears that goal.
Made = dict[str, dict[str, tuple[int, float]]]


async def read_events(session: Session, entity_id: str) -> list[Mapping[str, Any]]:
    data = {"entity_id": entity_id, "duration": {"days": AHEAD_DAYS}}
    answer = await session.act("calendar.get_events", data, answers=True)
    try:
        return [event for event in answer[entity_id]["events"] if isinstance(event, dict)]
    except KeyError, TypeError:
        raise HomeAssistantError("Home Assistant has no such calendar, or it is unavailable.") from None


class Calendars:
    def __init__(self, core: Core, connection: Connection) -> None:
        self._core, self._connection = core, connection
        self._made: Made | None = None
        self._failing: set[str] = set()
        self._controlling = asyncio.Event()  # control has made its first pass
        core.charging.changed.listen(lambda _: self._controlling.set())

    async def refresh(self) -> float:
        """Say how long until the next look. A calendar that cannot be read keeps its goals."""
        await self._controlling.wait()
        await self._core.charging.settled()
        if self._made is None:
            self._made = await self._load()
        for number, calendar in enumerate(self._core.config.home_assistant.calendars, 1):
            try:
                events = await read_events(self._connection.session, calendar.entity)
            except HomeAssistantError as error:
                if calendar.entity not in self._failing:
                    log.warning("Calendar %d cannot be read. %s", number, error)
                self._failing.add(calendar.entity)
            else:
                self._failing.discard(calendar.entity)
                await self._follow(calendar, events, self._made.setdefault(_digest(calendar.entity), {}))
        return EVERY_S

    async def _follow(
        self, calendar: CalendarConfig, events: list[Mapping[str, Any]], made: dict[str, tuple[int, float]]
    ) -> None:
        core = self._core
        found = filter(None, (need_of(event, calendar, core.config.home.timezone) for event in events))
        needs = {_digest(calendar.car, need): need for need in sorted(found, key=lambda need: need.by)}
        coming = [key for key, need in needs.items() if need.by > core.clock.now()][:MOST_NEEDS]
        for key in made.keys() - needs.keys():
            goal_id, due = made.pop(key)
            if due > core.clock.now().timestamp():
                await self._clear(goal_id, due)
            await self._save()
        for key in coming:
            try:
                if key not in made and (goal := await self._set(calendar.car, needs[key])):
                    made[key] = goal["id"], datetime.fromisoformat(goal["by"]).timestamp()
                    await self._save()
            except NightwattError as error:
                message = f"An event in your calendar could not become a goal. {error.message}"
                core.events.emit(Event("problem", message, speak=True, key=f"calendar {key}"))

    async def _set(self, car: str | None, need: Need) -> Any:
        """Answer with the goal, if the need calls for one yet."""
        call, by = self._core.kernel.call, self._free_moment(need.by).isoformat()
        trip = {"car": car, "distance_km": need.distance_km, "leaving": by}
        estimate = need.distance_km and await call("trips.estimate", trip, CALLER)
        # Whichever needs more counts. With no car configured, only the distance can be used.
        if estimate and (estimate["goal_percent"] or 100) >= (need.percent or 0):
            if not self._calls_for_goal(car, need.by, estimate["goal_percent"], estimate["energy_kwh"]):
                return None
            result = await call("trips.plan", trip, CALLER)
        elif self._calls_for_goal(car, need.by, need.percent, 0):
            result = await call("car_charger.set_goal", {"car": car, "percent": need.percent, "by": by}, CALLER)
        else:
            return None
        if outcome := result.get("outcome", result):
            self._core.events.emit(Event("message", f"From your calendar: {result['message']}", speak=True))
        return outcome and outcome["goal"]

    def _free_moment(self, by: datetime) -> datetime:
        """A goal for the very same moment would replace the one that is there."""
        taken = {goal.by for goal in self._core.charging.goals()}
        while by in taken:
            by -= timedelta(minutes=1)
        return by

    def _calls_for_goal(self, car: str | None, by: datetime, percent: float | None, energy_kwh: float) -> bool:
        """Charging ends at a goal, so a small one is set only if it adds to what is planned anyway."""
        charging = self._core.charging
        if energy_kwh >= LARGE_KWH if percent is None else percent >= LARGE_PERCENT:
            return True
        if by > self._core.clock.now() + timedelta(days=1):
            return False
        if percent is None:
            charger, stored_kwh = charging.charger_for(None, None), None
        else:
            views = [view for view in charging.cars() if car is None or view.car.casefold() == car.casefold()]
            if len(views) != 1:
                return True  # setting it says what is wrong
            if views[0].charger is None:
                return False
            charger, level, capacity_kwh = views[0].charger, views[0].battery_percent, views[0].capacity_kwh
            energy_kwh, stored_kwh = capacity_kwh * percent / 100, level and capacity_kwh * level / 100
        status, slots = charging.status(charger), charging.plan(charger).slots
        hours = [(slot.kw, (min(slot.end, by) - slot.start) / timedelta(hours=1)) for slot in slots if slot.start < by]
        coming_kwh = EFFICIENCY * sum(kw * length for kw, length in hours)
        return bool(status.plugged is not False and (stored_kwh or status.stay_kwh) + coming_kwh < energy_kwh)

    async def _clear(self, goal_id: int, due: float) -> None:
        # Not if the user has moved it since, and so made it their own.
        if any(goal.id == goal_id and goal.by.timestamp() == due for goal in self._core.charging.goals()):
            with suppress(NightwattError):
                result = await self._core.kernel.call("car_charger.clear_goal", {"id": goal_id}, CALLER)
                self._core.events.emit(Event("message", f"Your calendar has changed. {result['message']}", speak=True))

    async def _load(self) -> Made:
        with suppress(NightwattError, ValidationError):
            for (text,) in await self._core.database.read("SELECT json FROM documents WHERE name = ?", (DOCUMENT,)):
                return TypeAdapter(Made).validate_json(text)
        return {}

    async def _save(self) -> None:
        await self._core.database.write([("REPLACE INTO documents VALUES (?, ?)", (DOCUMENT, dump(self._made)))])


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
