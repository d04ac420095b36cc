"""Connections to the database file, and to what stands in for it."""

import asyncio
from contextlib import ExitStack, suppress
from pathlib import Path

import aiosqlite

from daemon.store.migrations import format_of, migrate
from daemon.store.soundness import FAILURES, read_only, require_intact, require_writable


async def connect(path: Path) -> aiosqlite.Connection:
    require_writable(path)
    if not path.exists():
        path.touch(mode=0o600)
    return await aiosqlite.connect(path).__aenter__()


async def prepare_for_writing(connection: aiosqlite.Connection, path: Path) -> None:
    await asyncio.to_thread(require_intact, path)
    await migrate(connection, path)
    await connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")


async def in_memory(original: Path | None = None) -> aiosqlite.Connection:
    """Empty, or a copy of a file that nobody is writing."""
    connection = await aiosqlite.connect(":memory:").__aenter__()
    try:
        if original and original.exists():
            # Without locks and shared memory, reading takes no room on the disk.
            async with aiosqlite.connect(f"{original.resolve().as_uri()}?mode=ro&vfs=unix-none", uri=True) as file:
                await file.executescript("PRAGMA locking_mode = EXCLUSIVE")
                await format_of(file, original)
                await file.backup(connection)
        await migrate(connection, None)
    except BaseException:
        await close(connection)
        raise
    return connection


async def with_legible_documents(damaged: Path | None) -> aiosqlite.Connection:
    """In memory. Damage to the history must not cost tonight's orders and goals."""
    connection = await in_memory()
    with suppress(*FAILURES):
        rows = await asyncio.to_thread(_documents_in, damaged) if damaged else []
        await connection.executemany("REPLACE INTO documents VALUES (?, ?)", rows)
    await connection.commit()
    return connection


def _documents_in(path: Path) -> list[tuple[str, str]]:
    with read_only(path) as file:
        return file.execute("SELECT name, json FROM documents").fetchall()


async def close(connection: aiosqlite.Connection, *, sparing: Path | None = None) -> None:
    """The last one to close a file moves the log into it. To spare the file that, a reader stays longer."""
    with ExitStack() as stack:
        if sparing:
            with suppress(*FAILURES):
                stack.enter_context(read_only(sparing)).execute("PRAGMA user_version")
        await connection.__aexit__(None, None, None)
