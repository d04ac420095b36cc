"""Tells the user what is worth telling unasked: once, not at night unless it is urgent, and while it still holds."""

import asyncio
import hashlib
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter, ValidationError

from daemon.control.views import DeviceHealth
from daemon.domain.clock import Clock, sleep
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.domain.times import next_time_of_day
from daemon.kernel.approvals import Approval
from daemon.store.database import Database
from daemon.tariffs.window import HourRanges

log = logging.getLogger(__name__)

SHELF_LIFE = timedelta(hours=6)  # from the moment at which it could first be told
REPLY_SHELF_LIFE = timedelta(minutes=15)
FIRST_RETRY_S = 2.0
LONGEST_RETRY_S = 60.0
MOST_WAITING = 100
MOST_KEYS = 5000
MOST_CHARS = 4000
# For each event, the kinds of waiting news about the same charger that it makes untrue.
OVERTAKES = {
    "plugged_in": {"not_plugged_in", "swap_cable"},
    "unplugged": {"charge_finished", "goal_met", "car_asleep", "swap_cable", "dear_plan"},
    "charging_started": {"car_asleep", "charge_finished"},
    "goal_met": {"goal_at_risk"},
    "goal_missed": {"goal_at_risk", "not_plugged_in"},
}


@dataclass(frozen=True, slots=True)
class Notice:
    id: str
    kind: str  # an event's kind, `approval`, or `answered` to withdraw the approval with the same id
    message: str
    at: datetime
    stale_at: datetime
    charger: str | None = None
    urgent: bool = False
    quiet: bool = False  # it should make no sound: these are the quiet hours, or chat has just asked the same


# Answers whether the notice got through.
Channel = Callable[[Notice], Awaitable[bool]]
_FLEETING = ("approval", "answered", "reply")  # they answer the user, and mean nothing after a restart


class Notifier:
    """Each channel has a queue of its own, so one that is down holds up no other."""

    def __init__(
        self,
        clock: Clock,
        zone: ZoneInfo,
        database: Database,
        quiet_hours: HourRanges,
        channels: Mapping[str, Channel],
        health: Callable[[], Iterable[DeviceHealth]],
    ) -> None:
        self._clock, self._zone, self._database, self._quiet_hours = clock, zone, database, quiet_hours
        self._channels, self._health = channels, health
        self._queues: dict[str, list[Notice]] = {name: [] for name in channels}
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._told: dict[str, None] = {}
        self._json = TypeAdapter(Notice)

    async def __aenter__(self) -> Self:
        try:
            self._told = {key: None for (key,) in await self._database.read("SELECT key FROM told ORDER BY rowid")}
            for name, text in await self._database.read("SELECT channel, json FROM outbox ORDER BY rowid"):
                if name in self._queues:
                    self._queues[name].append(self._json.validate_json(text))
        except NightwattError, ValidationError:
            log.warning("Stored notifications cannot be read, so some may be repeated or missed")
        self._deliver()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._clock.wake_at("quiet-hours", None, self._deliver)
        for worker in self._workers.values():
            worker.cancel()
        await asyncio.gather(*self._workers.values(), return_exceptions=True)

    def hear(self, event: Event) -> None:
        if untrue := OVERTAKES.get(event.kind):
            self._withdraw(lambda notice: notice.kind in untrue and notice.charger == event.charger)
        if not event.speak or not self._is_new(event.key):
            return
        now, message = self._clock.now(), event.message[:MOST_CHARS].encode(errors="replace").decode()
        if event.kind == "reply":
            stale_at = now + REPLY_SHELF_LIFE
        else:
            log.log(logging.WARNING if event.urgent else logging.INFO, "News: %s", " ".join(message.split()))
            stale_at = (now if event.urgent else self._quiet_until() or now) + SHELF_LIFE
        self._queue(Notice(secrets.token_hex(8), event.kind, message, now, stale_at, event.charger, event.urgent))

    def ask(self, approval: Approval) -> None:
        # Not cut short: the user must see all of what they agree to.
        notice = Notice(approval.id, "approval", approval.question, self._clock.now(), approval.expires)
        self._queue(replace(notice, quiet=approval.call.caller.door == "chat"))

    def answered(self, approval: Approval) -> None:
        self._withdraw(lambda notice: notice.id == approval.id)
        self._queue(Notice(approval.id, "answered", "", self._clock.now(), approval.expires))

    def _is_new(self, key: str | None) -> bool:
        if key is None:
            return True
        if (digest := hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]) in self._told:
            return False
        self._told[digest] = None
        statements = [("INSERT OR IGNORE INTO told VALUES (?)", (digest,))]
        if len(self._told) > MOST_KEYS:
            del self._told[oldest := next(iter(self._told))]
            statements.append(("DELETE FROM told WHERE key = ?", (oldest,)))
        self._database.write(statements)
        return True

    def _queue(self, notice: Notice) -> None:
        if notice.kind not in _FLEETING:
            text = self._json.dump_json(notice).decode()
            self._database.write(("INSERT INTO outbox VALUES (?, ?, ?)", (notice.id, to, text)) for to in self._queues)
        for name, queue in self._queues.items():
            queue.append(notice)
            if len(queue) > MOST_WAITING:
                self._remove(name, min(queue, key=lambda waiting: waiting.urgent))
        self._deliver()

    def _withdraw(self, is_untrue: Callable[[Notice], bool]) -> None:
        for name, queue in self._queues.items():
            for notice in [notice for notice in queue if is_untrue(notice)]:
                self._remove(name, notice)

    def _remove(self, name: str, notice: Notice) -> None:
        if notice in self._queues[name]:
            self._queues[name].remove(notice)
            if notice.kind not in _FLEETING:
                self._database.write([("DELETE FROM outbox WHERE id = ? AND channel = ?", (notice.id, name))])

    def _deliver(self) -> None:
        for name, queue in self._queues.items():
            if queue and (name not in self._workers or self._workers[name].done()):
                self._workers[name] = asyncio.create_task(self._work(name), name=f"notify-{name}")

    async def _work(self, name: str) -> None:
        retry_s = FIRST_RETRY_S
        while notice := self._next_due(name):
            quiet = self._quiet_until() is not None and not notice.urgent and notice.kind != "reply"
            if await self._channels[name](replace(notice, quiet=notice.quiet or quiet)):
                self._remove(name, notice)
                retry_s = FIRST_RETRY_S
            else:
                await sleep(self._clock, retry_s)
                retry_s = min(retry_s * 2, LONGEST_RETRY_S)

    def _next_due(self, name: str) -> Notice | None:
        now, quiet_until = self._clock.now(), self._quiet_until()
        self._withdraw(lambda notice: notice.stale_at <= now or self._has_mended(notice))
        queue = self._queues[name]
        due = [notice for notice in queue if quiet_until is None or notice.urgent or notice.kind in _FLEETING]
        if len(due) < len(queue):
            self._clock.wake_at("quiet-hours", quiet_until, self._deliver)
        return max(due, key=lambda notice: notice.urgent, default=None)

    def _has_mended(self, notice: Notice) -> bool:
        if notice.kind == "meter_lost":
            return all(device.ok for device in self._health() if device.kind == "meter")
        return notice.kind in ("charger_unreachable", "charger_fault") and any(
            device.ok for device in self._health() if (device.kind, device.name) == ("charger", notice.charger)
        )

    def _quiet_until(self) -> datetime | None:
        """The end of the quiet hours that are on now, with any that follow at once."""
        until = now = self._clock.now()
        for _ in self._quiet_hours:
            at = until.astimezone(self._zone).time()
            for start, end in self._quiet_hours:
                if (start <= at < end) if start < end else (at >= start or at < end):
                    until = next_time_of_day(end, until, self._zone)
                    break
        return None if until == now else until
