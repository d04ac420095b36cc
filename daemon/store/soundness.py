"""Whether a database file can be relied on, found out without changing it."""

import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from daemon.store.folder import LOCK_NAME

FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)
_GARBLED = ("Could not decode", "no such column", "no such table")
_LACK_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_only(path: Path) -> closing[sqlite3.Connection]:
    # Without a log nobody has it open. SQLite would make side files all the same, and leave them behind.
    in_use = _beside(path, "-wal").exists()
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable={not in_use:d}", uri=True))


def require_writable(path: Path) -> None:
    """SQLite opens a read-only file without a word, and gives its side files the same mode."""
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not os.path.isdir(folder):  # noqa: PTH112 (never raises)
        raise PermissionError(errno.ENOTDIR, f"{folder} is not a folder")
    for part in (folder, path, _beside(path, "-wal"), _beside(path, "-shm"), path.with_name(LOCK_NAME)):
        if os.path.lexists(part) and not os.access(part, os.R_OK | os.W_OK):
            raise PermissionError(errno.EACCES, f"{part} cannot be written")


def require_intact(path: Path) -> None:
    with read_only(path) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the database is damaged")


def is_damage(error: Exception) -> bool:
    """The sqlite3 module has a subclass for every other failure, but for a garbled text or schema."""
    return type(error) in (sqlite3.DatabaseError, UnicodeDecodeError) or str(error).startswith(_GARBLED)


def may_pass(error: Exception) -> bool:
    """Such as a full disk, which SQLite reports under several codes."""
    if isinstance(error, OSError):
        return error.errno in _LACK_OF_ROOM
    codes = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in codes


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return "the database is damaged" if is_damage(error) else str(error)


def remedy_for(error: Exception) -> str:
    if may_pass(error):
        return "Free some disk space"
    if isinstance(error, OSError):
        return "Mend its owner and mode, or home.data_dir"
    return "Move it away with any -wal and -shm files, and put a copy from backups/ in its place"


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")
