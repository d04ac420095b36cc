"""The `memory` functions: remembered facts, and search over them, the manual and past decisions."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field, StringConstraints

from daemon.agent.chat.manual import read_passages
from daemon.agent.chat.search import rank
from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Call
from daemon.kernel.functions import function
from daemon.store.database import Database, Statement
from daemon.store.facts import Fact, add_fact, delete_fact, read_facts
from daemon.store.history import instant

MOST_FACTS = 200
FACTS_IN_A_PROMPT = 10
DECISIONS_SEARCHED = 2000
FactText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


@dataclass(frozen=True, slots=True)
class Facts:
    facts: tuple[Fact, ...]
    message: str


@dataclass(frozen=True, slots=True)
class Noted:
    changed: bool
    message: str


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    text: str


@dataclass(frozen=True, slots=True)
class Found:
    manual: list[Passage]
    history: list[Passage]
    facts: list[Passage]


class Memory:
    def __init__(self, database: Database, zone: ZoneInfo, manual: Path) -> None:
        self._database = database
        self._zone = zone
        self._manual = manual
        self._changing = asyncio.Lock()

    @function(acts=True)
    async def remember(self, text: FactText) -> Noted:
        """Keep a lasting fact that the user states, such as a distance."""
        text = " ".join(text.split()).rstrip(".")
        if not (text and text.isprintable()):
            raise NightwattError("A fact must be plain text.", code="invalid_arguments")
        async with self._changing:
            known = await read_facts(self._database)
            if any(fact.text.casefold() == text.casefold() for fact in known):
                return Noted(False, f'I already remember "{text}".')
            if len(known) >= MOST_FACTS:
                raise NightwattError(f"I can keep {MOST_FACTS} facts; have me forget one first.", code="too_large")
            await self._save(add_fact(text))
        return Noted(True, f'I will remember "{text}".')

    @function
    async def facts(self) -> Facts:
        """List the remembered facts."""
        facts = await read_facts(self._database)
        listed = " ".join(f"({fact.id}) {fact.text}." for fact in facts)
        return Facts(tuple(facts), f"I remember: {listed}" if facts else "I have not been told anything to remember.")

    @function(acts=True)
    async def forget(self, call: Call, id: int) -> Noted:
        """Delete a remembered fact."""
        fact = next((fact for fact in await read_facts(self._database) if fact.id == id), None)
        if fact is None:
            raise NightwattError("No fact has that id; memory.facts lists them.", code="not_found")
        call.declare_risk(f'I would forget "{fact.text}".')
        await self._save(delete_fact(fact.id))
        return Noted(True, f'I have forgotten "{fact.text}".')

    @function
    async def search(self, query: Annotated[str, Field(max_length=300), "English keywords"]) -> Found:
        """Search the manual, past charging decisions and the facts."""
        rows = await self._database.read(
            "SELECT at, charger, reason FROM decisions ORDER BY rowid DESC LIMIT ?", (DECISIONS_SEARCHED,)
        )
        history = [
            (f"{instant(at).astimezone(self._zone):%A %Y-%m-%d %H:%M}, {charger}", reason)
            for at, charger, reason in rows
        ]
        facts = [(f"fact {fact.id}", fact.text) for fact in await read_facts(self._database)]

        def find() -> Found:
            manual = list(read_passages(self._manual))
            return Found(_best(query, manual, 3), _best(query, history, 4), _best(query, facts, 3))

        return await asyncio.to_thread(find)

    async def recall(self, text: str) -> dict[int, str]:
        """The facts for a prompt: those that bear on the text, then the newest."""
        facts = (await read_facts(self._database))[::-1]
        if len(facts) > FACTS_IN_A_PROMPT:
            facts = [facts[index] for index in rank(text, [("", fact.text) for fact in facts])] + facts
        return {fact.id: fact.text for fact in list(dict.fromkeys(facts))[:FACTS_IN_A_PROMPT]}

    async def _save(self, statement: Statement) -> None:
        if not await self._database.write([statement]):
            raise NightwattError(self._database.problem or "That could not be saved.", code="unavailable")


def _best(query: str, passages: list[tuple[str, str]], count: int) -> list[Passage]:
    return [Passage(*passages[index]) for index in rank(query, passages)[:count]]
