"""Chat conversations, each as one JSON document."""

from datetime import datetime

from daemon.store.database import Database, Statement


def save_conversation(conversation_id: str, document: str, now: datetime, *, most_kept: int) -> list[Statement]:
    # REPLACE gives the row a new, highest rowid, so the order of use does not depend on the wall clock.
    return [
        ("REPLACE INTO conversations VALUES (?, ?, ?)", (conversation_id, int(now.timestamp()), document)),
        (
            "DELETE FROM conversations WHERE rowid <= "
            "(SELECT rowid FROM conversations ORDER BY rowid DESC LIMIT 1 OFFSET ?)",
            (most_kept,),
        ),
    ]


async def read_conversation(database: Database, conversation_id: str) -> str | None:
    rows = await database.read("SELECT json FROM conversations WHERE id = ?", (conversation_id,))
    return str(rows[0][0]) if rows else None
