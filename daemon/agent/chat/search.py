"""Ranks passages against a question with SQLite's full-text search."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

MOST_WORDS = 40
_FILLERS = (
    "a an and are at be can could did do does for from how i if in is it me my of on or please the this to was what "
    "when where which why will with you your das der die ein ich ist und was wie"
)


def rank(query: str, passages: Sequence[tuple[str, str]]) -> list[int]:
    """The indexes of the (title, text) pairs that share a word with the query, best first."""
    fillers = _FILLERS.split()
    words = [word for word in dict.fromkeys(re.findall(r"[^\W_]+", query.lower())) if word not in fillers]
    if not (words and passages):
        return []
    # Quoted, so that no word is read as an operator of the query language.
    match = " OR ".join(f'"{word}"' for word in words[:MOST_WORDS])
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE passages USING fts5(title, text, tokenize='porter unicode61')")
        rows = ((number, *passage) for number, passage in enumerate(passages))
        index.executemany("INSERT INTO passages (rowid, title, text) VALUES (?, ?, ?)", rows)
        found = index.execute("SELECT rowid FROM passages(?) ORDER BY bm25(passages, 4, 1), rowid", (match,))
        return [number for (number,) in found]
