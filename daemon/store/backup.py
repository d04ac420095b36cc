"""Consistent copies of a database that may be in use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from daemon.store.folder import hand_over
from daemon.store.soundness import read_only, require_intact


def copy_database(source: Path, target: Path) -> None:
    """The target appears whole and checked, or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    for ending in ("", "-journal", "-wal", "-shm"):  # as a power cut may have left them
        Path(f"{partial}{ending}").unlink(missing_ok=True)
    try:
        partial.touch(mode=0o600)
        hand_over(partial, source.parent)
        with read_only(source) as original, closing(sqlite3.connect(partial)) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        require_intact(partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
