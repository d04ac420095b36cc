"""Routines and how far each has got, as one document apiece."""

from daemon.store.database import Database, Statement


async def read_routines(database: Database) -> dict[str, str]:
    return dict(await database.read("SELECT name, json FROM routines ORDER BY name"))


def save_routine(name: str, document: str) -> Statement:
    return "REPLACE INTO routines VALUES (?, ?)", (name, document)


def delete_routine(name: str) -> Statement:
    return "DELETE FROM routines WHERE name = ?", (name,)
