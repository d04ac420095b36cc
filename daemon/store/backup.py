"""Consistent copies of a database that may be in use."""

import sqlite3
from contextlib import closing
from pathlib import Path


def read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def copy_database(source: Path, target: Path) -> None:
    """The target appears whole and checked, or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.touch(mode=0o600)
        with read_only(source) as original, closing(sqlite3.connect(partial)) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("the database is damaged")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
