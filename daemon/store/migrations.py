"""Schema versions. Each is a folder of SQL files under schema/, applied in one transaction."""

import asyncio
import sqlite3
from pathlib import Path

import aiosqlite

from daemon.domain.errors import NightwattError
from daemon.store.backup import copy_database

SCHEMA = Path(__file__).with_name("schema")


def latest_format(schema: Path = SCHEMA) -> int:
    return max(int(folder.name) for folder in schema.iterdir() if folder.name.isdigit())


def require_known_format(found: int, path: Path | None, schema: Path = SCHEMA) -> None:
    if found < 0:
        raise sqlite3.DatabaseError("the database is damaged")
    if found > (latest := latest_format(schema)):
        raise NightwattError(
            f"{path} was written by a newer nightwatt (format {found}; this one reads up to {latest}). "
            "Upgrade, or restore a backup.",
            code="conflict",
        )


async def format_of(connection: aiosqlite.Connection, path: Path | None, schema: Path = SCHEMA) -> int:
    [(found,)] = await connection.execute_fetchall("PRAGMA user_version")
    require_known_format(found, path, schema)
    return int(found)


async def migrate(connection: aiosqlite.Connection, path: Path | None, schema: Path = SCHEMA) -> None:
    found, latest = await format_of(connection, path, schema), latest_format(schema)
    if path and 0 < found < latest:
        await asyncio.to_thread(copy_database, path, path.parent / "backups" / f"before-format-{latest}.db")
    for version in range(found + 1, latest + 1):
        script = "\n".join(file.read_text() for file in sorted((schema / str(version)).glob("*.sql")))
        await connection.executescript(f"BEGIN;\n{script}\nPRAGMA user_version = {version};\nCOMMIT;")
