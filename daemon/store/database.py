"""The SQLite file: opening it safely, and durable writes."""

import asyncio
import fcntl
import logging
import sqlite3
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from daemon.domain.errors import NightwattError
from daemon.store.migrations import migrate

log = logging.getLogger(__name__)

FILE_NAME = "nightwatt.db"
Statement = tuple[str, Sequence[Any]]


class Database:
    def __init__(self, connection: aiosqlite.Connection, *, unusable: str | None = None) -> None:
        self._connection = connection
        self._unusable = unusable
        self._write_failure: str | None = None
        self._queue: list[tuple[Sequence[Statement], asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None

    @property
    def problem(self) -> str | None:
        return self._unusable or self._write_failure

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return list(await self._connection.execute_fetchall(sql, parameters))
        except sqlite3.Error as error:
            raise NightwattError(f"The database cannot be read: {error}.", code="unavailable") from None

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

    async def _write_queue(self) -> None:
        # Whatever queued up during one sync shares the next, which spares an SD card.
        while self._queue:
            batch, self._queue = self._queue, []
            together = await self._commit([statement for statements, _ in batch for statement in statements])
            for statements, done in batch:
                saved = together or (len(batch) > 1 and await self._commit(statements))
                if not done.done():
                    done.set_result(saved and self._unusable is None)

    async def _commit(self, statements: Sequence[Statement]) -> bool:
        try:
            for sql, parameters in statements:
                await self._connection.execute_fetchall(sql, parameters)
            await self._connection.commit()
        except (sqlite3.Error, OverflowError, UnicodeError) as error:
            if self._write_failure is None:
                log.error("Cannot write to the database: %s", error)
            self._write_failure = f"Nothing can be saved ({error}), so changes will not survive a restart."
            with suppress(sqlite3.Error):
                await self._connection.rollback()
            return False
        if self._write_failure:
            log.info("The database can be written again")
            self._write_failure = None
        return True


@asynccontextmanager
async def open_database(data_dir: Path | None) -> AsyncIterator[Database]:
    """Without a folder, or where the file is unusable, the database is in memory and the file is left alone."""
    async with AsyncExitStack() as stack:
        connection, unusable = None, None
        if data_dir:
            try:
                claim(data_dir, stack)
                connection = await _open_file(data_dir / FILE_NAME, stack)
            except (sqlite3.Error, OSError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                unusable = (
                    f"The database {data_dir / FILE_NAME} is unusable ({cause}) and has been left as it is. "
                    "Charging follows the configuration alone, and changes will not survive a restart."
                )
                log.error("%s", unusable)
        if connection is None:
            connection = await stack.enter_async_context(aiosqlite.connect(":memory:"))
            await migrate(connection, None)
        database = Database(connection, unusable=unusable)
        stack.push_async_callback(database.flush)
        yield database


def claim(data_dir: Path, stack: AsyncExitStack) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = stack.enter_context((data_dir / "lock").open("a"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise NightwattError(f"Another nightwatt is already running on {data_dir}.", code="conflict") from None


async def _open_file(path: Path, stack: AsyncExitStack) -> aiosqlite.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    async with AsyncExitStack() as attempt:
        connection = await attempt.enter_async_context(aiosqlite.connect(path))
        await migrate(connection, path)
        await connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN IMMEDIATE; COMMIT")
        stack.push_async_exit(attempt.pop_all())
    return connection
