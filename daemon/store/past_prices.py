"""The prices that the daemon has kept, for readers outside it."""

import sqlite3
from pathlib import Path

from daemon.domain.errors import NightwattError
from daemon.domain.prices import Price
from daemon.store.folder import FILE_NAME
from daemon.store.history import instant
from daemon.store.soundness import read_only


def read_past_prices(data_dir: Path, source: str) -> list[Price]:
    """Oldest first, before tax and fees."""
    if not (data_dir / FILE_NAME).exists():
        return []
    try:
        with read_only(data_dir / FILE_NAME) as connection:
            rows = connection.execute("SELECT start, end, price FROM prices WHERE source = ? ORDER BY 1", (source,))
            return [Price(instant(start), instant(end), price) for start, end, price in rows]
    except sqlite3.Error as error:
        raise NightwattError(f"Cannot read the prices in {data_dir}: {error}.") from None
