"""Small records that are read once at the start, and written whenever they change."""

import asyncio
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from daemon.store.database import Database, Statement

log = logging.getLogger(__name__)


class Documents:
    """What a failed write left unsaved goes with the next one, so that a full disk only delays it."""

    def __init__(self, database: Database, stored: dict[str, str]) -> None:
        self._database, self._stored = database, stored
        self._changed: dict[str, object] = {}
        self._unsaved: dict[object, Statement] = {}
        self._others: list[Statement] = []
        self._saving: asyncio.Future[bool] | None = None
        self.unreadable: list[str] = []

    @classmethod
    async def read(cls, database: Database) -> Documents:
        return cls(database, dict(await database.read("SELECT name, json FROM documents")))

    @property
    def has_changes(self) -> bool:
        return bool(self._changed or self._others)

    @property
    def is_behind(self) -> bool:
        return self._saving is not None and self._saving.done() and bool(self._unsaved)

    def get[Record](self, name: str, kind: type[Record]) -> Record | None:
        if name not in self._stored:
            return None
        try:
            record: Record = _adapter(kind).validate_json(self._stored[name])
        except ValidationError:
            log.error("The stored record %r cannot be read", name)
            self.unreadable.append(name)
            return None
        return record

    def put(self, name: str, record: object | None) -> None:
        """It is saved as it stands at the next `save`. None deletes it."""
        self._changed[name] = record

    def add(self, statement: Statement, key: object = None) -> None:
        """Without a key it is tried once; with one, until it is saved or replaced."""
        if key is not None:
            self._unsaved[key] = statement
        self._others.append(statement)

    def save(self) -> asyncio.Future[bool]:
        if self._saving and not self.has_changes and not self.is_behind:
            return self._saving
        changed, self._changed, others, self._others = self._changed, {}, self._others, []
        for name, record in changed.items():
            if record is None:
                self._unsaved[name] = "DELETE FROM documents WHERE name = ?", (name,)
            else:
                text = _adapter(type(record)).dump_json(record).decode()
                self._unsaved[name] = "REPLACE INTO documents VALUES (?, ?)", (name, text)
        sent = dict(self._unsaved)

        def forget(done: asyncio.Future[bool]) -> None:
            if not done.cancelled() and done.result():
                self._unsaved = {key: each for key, each in self._unsaved.items() if sent.get(key) is not each}

        self._saving = self._database.write([*others, *sent.values()])
        self._saving.add_done_callback(forget)
        return self._saving


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
