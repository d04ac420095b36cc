"""Replies to requests that carry an id, so that a repeated request is answered again but not run again."""

from collections import OrderedDict

from daemon.domain.clock import Clock
from daemon.store.database import Database

KEPT_S = 24 * 3600
MOST_KEPT = 20_000
MOST_UNSAVED = 500


class Replies:
    """The ids stay in memory, so a new request never waits for the disk."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._answered_at: OrderedDict[str, int] = OrderedDict()
        self._unsaved: OrderedDict[str, str] = OrderedDict()

    async def load(self) -> None:
        self._answered_at.update(await self._database.read("SELECT id, at FROM replies ORDER BY at, rowid"))

    def knows(self, key: str) -> bool:
        return key in self._answered_at and self._answered_at[key] > self._now() - KEPT_S

    async def recall(self, key: str) -> str | None:
        if key in self._unsaved:
            return self._unsaved[key]
        rows = await self._database.read("SELECT json FROM replies WHERE id = ?", (key,))
        return rows[0][0] if rows else None

    async def keep(self, key: str, reply: str) -> None:
        now = self._now()
        self._answered_at.pop(key, None)
        self._answered_at[key] = now
        forgotten = [("DELETE FROM replies WHERE id = ?", (old,)) for old in self._forget_old(now)]
        saved = await self._database.write([*forgotten, ("REPLACE INTO replies VALUES (?, ?, ?)", (key, now, reply))])
        self._unsaved.pop(key, None)
        if not saved:
            self._unsaved[key] = reply
            if len(self._unsaved) > MOST_UNSAVED:
                self._answered_at.pop(self._unsaved.popitem(last=False)[0], None)

    def _forget_old(self, now: int) -> list[str]:
        old = []
        while len(self._answered_at) > MOST_KEPT or next(iter(self._answered_at.values())) <= now - KEPT_S:
            old.append(self._answered_at.popitem(last=False)[0])
        return old

    def _now(self) -> int:
        return int(self._clock.now().timestamp())
