"""The routines that exist, kept across restarts."""

import asyncio
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from daemon.agent.routines.config import RoutineConfig
from daemon.domain.errors import NightwattError
from daemon.domain.validation import nearest
from daemon.store.database import Database
from daemon.store.routines import delete_routine, read_routines, save_routine

Source = Literal["config", "plugin", "user", "model"]
MOST_ROUTINES = 100


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: str
    routine: RoutineConfig
    source: Source
    handled_until: AwareDatetime  # nothing that was due by then runs any more
    paused: bool = False
    last_run: AwareDatetime | None = None
    last_outcome: str | None = None
    heard: tuple[str, ...] = ()  # the keys of the latest events

    @property
    def deletable(self) -> bool:
        return self.source in ("user", "model")


class Book:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: dict[str, Entry] = {}
        self._undeclared: dict[str, Entry] = {}  # from the configuration or a plugin, as of the last start

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._entries.values()))

    def __contains__(self, entry: Entry) -> bool:
        return self._entries.get(_key(entry.name)) is entry

    async def load(self) -> list[str]:
        """Return the names of those that cannot be read. They stay in the database."""
        unreadable = []
        for key, document in (await read_routines(self._database)).items():
            try:
                entry = Entry.model_validate_json(document)
            except ValidationError:
                unreadable.append(key)
            else:
                (self._entries if entry.deletable else self._undeclared)[key] = entry
        return unreadable

    def find(self, name: str) -> Entry:
        if entry := self._entries.get(_key(name)):
            return entry
        hint = f"; the nearest is {self._entries[near].name!r}" if (near := nearest(name, self._entries)) else ""
        raise NightwattError(f"There is no routine {name[:60]!r}{hint}.", code="not_found")

    def check_room(self, name: str) -> None:
        if _key(name) in self._entries:
            raise NightwattError(f"A routine is already named {name!r}.", code="conflict")
        if len(self._entries) >= MOST_ROUTINES:
            raise NightwattError(f"There are already {MOST_ROUTINES} routines, which is the limit.", code="too_large")

    def add(self, name: str, routine: RoutineConfig, source: Source, now: datetime) -> asyncio.Future[bool]:
        self.check_room(name)
        entry = Entry(name=name, routine=routine, source=source, handled_until=now)
        if (before := self._undeclared.pop(_key(name), None)) and before.source == source:
            unchanged = before.routine.model_dump() == routine.model_dump()
            entry = before if unchanged else entry.model_copy(update={"paused": before.paused})
        self._entries[_key(name)] = entry
        return self.save(entry)

    def save(self, entry: Entry) -> asyncio.Future[bool]:
        document = entry.model_dump_json(by_alias=True, exclude_defaults=True)
        return self._database.write([save_routine(_key(entry.name), document)] if entry in self else [])

    def delete(self, entry: Entry) -> asyncio.Future[bool]:
        del self._entries[_key(entry.name)]
        return self._database.write([delete_routine(_key(entry.name))])


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
