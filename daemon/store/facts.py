"""What the user has asked the agent to remember."""

from dataclasses import dataclass

from daemon.store.database import Database, Statement


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    text: str


def add_fact(text: str) -> Statement:
    return "INSERT INTO facts (text) VALUES (?)", (text,)


def delete_fact(fact_id: int) -> Statement:
    return "DELETE FROM facts WHERE id = ?", (fact_id,)


async def read_facts(database: Database) -> list[Fact]:
    return [Fact(*row) for row in await database.read("SELECT id, text FROM facts ORDER BY id")]
