"""What is kept for a limited time: decisions, prices and the audit of calls."""

from collections.abc import Iterable
from datetime import datetime

from daemon.domain.prices import Price
from daemon.store.database import Database, Statement
from daemon.store.history import instant

LONGEST_ARGUMENTS = 500


def record_decision(at: datetime, charger: str, enabled: bool, rule: str, reason: str) -> Statement:
    return "INSERT INTO decisions VALUES (?, ?, ?, ?, ?)", (int(at.timestamp()), charger, enabled, rule, reason)


async def read_decisions(database: Database, charger: str, limit: int) -> list[tuple[datetime, bool, str, str]]:
    """Newest first."""
    sql = "SELECT at, enabled, rule, reason FROM decisions WHERE charger = ? ORDER BY at DESC, rowid DESC LIMIT ?"
    return [(instant(at), bool(on), rule, why) for at, on, rule, why in await database.read(sql, (charger, limit))]


def record_call(at: datetime, door: str, function: str, arguments: str, outcome: str) -> Statement:
    row = int(at.timestamp()), door, function, arguments[:LONGEST_ARGUMENTS], outcome
    return "INSERT INTO audit VALUES (?, ?, ?, ?, ?)", row


def record_prices(source: str, prices: Iterable[Price]) -> Iterable[Statement]:
    for price in prices:
        start, end = int(price.start.timestamp()), int(price.end.timestamp())
        yield "DELETE FROM prices WHERE source = ? AND start > ? AND start < ?", (source, start, end)
        yield "REPLACE INTO prices VALUES (?, ?, ?, ?)", (source, start, end, price.price)


async def read_latest_prices(database: Database, source: str, days: int) -> list[Price]:
    """Counted back from the newest, so that they still serve after a long outage or with a wrong clock."""
    sql = (
        "SELECT start, end, price FROM prices WHERE source = ?1 "
        "AND start > (SELECT max(start) FROM prices WHERE source = ?1) - ?2 * 86400 ORDER BY start"
    )
    return [
        Price(instant(start), instant(end), price) for start, end, price in await database.read(sql, (source, days))
    ]


def forget_before(moment: datetime) -> list[Statement]:
    columns = {"decisions": "at", "audit": "at", "prices": "end"}
    return [(f"DELETE FROM {table} WHERE {column} < ?", (moment.timestamp(),)) for table, column in columns.items()]
