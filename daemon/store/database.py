"""Reads and durable writes, which go on in memory where the file fails."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from daemon.domain.errors import NightwattError
from daemon.store.connections import close, connect, in_memory, prepare_for_writing, with_legible_documents
from daemon.store.folder import FILE_NAME, claim
from daemon.store.migrations import format_of, latest_format
from daemon.store.soundness import FAILURES, cause_of, is_damage, may_pass, remedy_for

log = logging.getLogger(__name__)

CHECK_WAIT_S = 0.03  # enough to check a home's file; a fleet's is checked after the launch
Statement = tuple[str, Sequence[Any]]


class Database:
    def __init__(self, empty: aiosqlite.Connection, path: Path | None) -> None:
        self._connection, self._path = empty, path
        self._unusable: str | None = None
        self._write_failure: str | None = None
        self._is_on_file = self._is_claimed = False
        self._claim = AsyncExitStack()
        self._changing = asyncio.Lock()  # the data, or the connection
        self._queue: list[tuple[Sequence[Statement], asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._checker: asyncio.Task[None] | None = None

    @property
    def problem(self) -> str | None:
        return self._unusable or self._write_failure

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return list(await self._connection.execute_fetchall(sql, parameters))
        except FAILURES as error:
            if not is_damage(error):
                message = f"The database {self._path} cannot be read ({cause_of(error)}). {remedy_for(error)}."
                raise NightwattError(message, code="unavailable") from None
            await self.abandon(error)
        return list(await self._connection.execute_fetchall(sql, parameters))

    def write(self, statements: Iterable[Statement]) -> asyncio.Future[bool]:
        """Queue one transaction, in order. Await the answer, if it matters: True once it is safely on disk."""
        done: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._queue.append((list(statements), done))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_queue())
        return done

    async def flush(self) -> None:
        if self._writer:
            await asyncio.shield(self._writer)

    async def abandon(self, error: Exception) -> None:
        """Leave the file as it is until a restart, and go on in memory, with no history."""
        async with self._changing:
            await self._abandon(error)

    async def _write_queue(self) -> None:
        if self._checker:
            await self._checker
        # Whatever queued up during one sync shares the next, which spares an SD card.
        while self._queue:
            batch, self._queue = self._queue, []
            async with self._changing:
                together = await self._commit([statement for statements, _ in batch for statement in statements])
                for statements, done in batch:
                    saved = together or (len(batch) > 1 and await self._commit(statements))
                    if not done.done():
                        done.set_result(saved and self._unusable is None)

    async def _commit(self, statements: Sequence[Statement]) -> bool:
        try:
            if self._path and not (self._is_on_file or self._unusable):
                await self._return_to(self._path)
            for sql, parameters in statements:
                await self._connection.execute_fetchall(sql, parameters)
            await self._connection.commit()
        except (*FAILURES, OverflowError, UnicodeError, NightwattError) as error:
            with suppress(sqlite3.Error):
                await self._connection.rollback()
            if is_damage(error):
                await self._abandon(error)
            else:
                self._note_failure(error)
            return False
        if self._write_failure and not self._unusable:
            log.info("The database can be written again")
        self._write_failure = None
        return True

    def _note_failure(self, error: Exception) -> None:
        if self._write_failure is None:
            log.error("Cannot write to the database: %s", cause_of(error))
        self._write_failure = f"Nothing can be saved ({cause_of(error)}), so changes will not survive a restart."

    async def _start(self) -> None:
        if path := self._path:
            try:
                await self._use(await self._connect(path), is_file=True)
                can_be_read = await format_of(self._connection, path) == latest_format()
            except FAILURES as error:
                await self._stand_in(error)
            else:
                self._checker = asyncio.create_task(self._check(path))
                await asyncio.wait([self._checker], timeout=CHECK_WAIT_S if can_be_read else None)

    async def _check(self, path: Path) -> None:
        async with self._changing:
            try:
                await prepare_for_writing(self._connection, path)
            except FAILURES as error:
                await self._stand_in(error)

    async def _connect(self, path: Path) -> aiosqlite.Connection:
        if not self._is_claimed:
            claim(path.parent, self._claim)
            self._is_claimed = True
        return await connect(path)

    async def _stand_in(self, error: Exception) -> None:
        """On a full disk, a copy answers reads until a write finds room."""
        if not may_pass(error):
            return await self._abandon(error)
        try:
            await self._use(await in_memory(self._path))
        except FAILURES as failure:
            return await self._abandon(failure)
        return self._note_failure(error)

    async def _return_to(self, path: Path) -> None:
        connection = await self._connect(path)
        try:
            await format_of(connection, path)  # fails sooner than the check
            await prepare_for_writing(connection, path)
        except BaseException:
            await close(connection, sparing=path)
            raise
        await self._use(connection, is_file=True)

    async def _abandon(self, error: Exception) -> None:
        if self._unusable is None:
            await self._use(await with_legible_documents(self._path))
            self._unusable = (
                f"The database {self._path} is unusable ({cause_of(error)}) and has been left as it is. "
                f"Charging goes on, but changes will not survive a restart. {remedy_for(error)}; then restart."
            )
            log.error("%s", self._unusable)

    async def _use(self, connection: aiosqlite.Connection, *, is_file: bool = False) -> None:
        former, spared = self._connection, self._path if self._is_on_file else None
        self._connection, self._is_on_file = connection, is_file
        await close(former, sparing=spared)

    async def _stop(self) -> None:
        async with self._claim:
            try:
                await self.flush()
                if self._checker:
                    await self._checker
            finally:
                await close(self._connection)


@asynccontextmanager
async def open_database(data_dir: Path | None) -> AsyncIterator[Database]:
    """Without a folder, or where the file is unusable, the database is in memory and the file is left alone."""
    database = Database(await in_memory(), data_dir and data_dir / FILE_NAME)
    try:
        await database._start()
        yield database
    finally:
        await database._stop()
