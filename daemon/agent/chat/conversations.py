"""Conversations, kept as whole turns so that trimming never parts a tool's result from its call."""

import json
import logging
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from daemon.agent.models import Message
from daemon.agent.models.prompts import compact_json
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.store.conversations import read_conversation, save_conversation
from daemon.store.database import Database

log = logging.getLogger(__name__)

MOST_TURNS = 12
MOST_CHARACTERS = 8000
MOST_STORED = 200
MOST_IN_MEMORY = 32
FOLLOW_UP_S = 1800  # after this, "yes" and "make it 90" no longer refer to the last reply
VOICE_ANSWER_S = 120


@dataclass(slots=True)
class Thread:
    """What the last reply left open for the next message."""

    context: Any = None  # the sentences' own
    approval_ids: list[str] = field(default_factory=list)
    model_asked: bool = False


@dataclass(slots=True)
class Conversation:
    id: str
    turns: list[list[Message]] = field(default_factory=list)
    thread: Thread = field(default_factory=Thread)
    updated: float = 0.0  # Unix seconds
    language: str | None = None

    @property
    def messages(self) -> list[Message]:
        return [message for turn in self.turns for message in turn]

    @property
    def ends_in_question(self) -> bool:
        return bool(self.turns) and self.turns[-1][-1]["content"].endswith("?")


class Conversations:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._recent: OrderedDict[str, Conversation] = OrderedDict()
        self._latest: Conversation | None = None

    async def open(self, conversation_id: str) -> Conversation:
        conversation = self._recent.get(conversation_id) or await self._load(conversation_id)
        conversation = self._keep(self._recent.get(conversation_id, conversation))
        if self.is_idle(conversation):
            conversation.thread = Thread()
        return conversation

    def is_idle(self, conversation: Conversation, after_s: float = FOLLOW_UP_S) -> bool:
        return abs(self._clock.now().timestamp() - conversation.updated) > after_s

    def take_over_question(self, conversation: Conversation) -> None:
        """A voice assistant opens a new conversation for the answer to what has just been asked in another."""
        if (latest := self._latest) and latest.ends_in_question and not self.is_idle(latest, VOICE_ANSWER_S):
            conversation.turns = [*conversation.turns, latest.turns[-1]]
            conversation.thread, latest.thread = latest.thread, Thread()

    def add_turn(self, conversation: Conversation, turn: Sequence[Message], thread: Thread) -> None:
        now = self._clock.now()
        conversation.turns = _trimmed([*conversation.turns, list(turn)])
        conversation.thread, conversation.updated = thread, now.timestamp()
        self._latest = self._keep(conversation)
        document = {
            "turns": conversation.turns,
            "thread": asdict(thread),
            "updated": conversation.updated,
            "language": conversation.language,
        }
        self._database.write(save_conversation(conversation.id, json.dumps(document), now, most_kept=MOST_STORED))

    def _keep(self, conversation: Conversation) -> Conversation:
        self._recent[conversation.id] = conversation
        self._recent.move_to_end(conversation.id)
        if len(self._recent) > MOST_IN_MEMORY:
            self._recent.popitem(last=False)
        return conversation

    async def _load(self, conversation_id: str) -> Conversation:
        try:
            if stored := await read_conversation(self._database, conversation_id):
                document = json.loads(stored)
                return Conversation(conversation_id, **document | {"thread": Thread(**document["thread"])})
        except (NightwattError, ValueError, TypeError, KeyError) as error:
            log.warning("A stored conversation cannot be read, so it starts afresh: %s", error)
        return Conversation(conversation_id)


def _trimmed(turns: list[list[Message]]) -> list[list[Message]]:
    """The newest turns that fit. One that is too long as a whole keeps only what the user and the agent said."""
    kept: list[list[Message]] = []
    room = MOST_CHARACTERS
    for turn in reversed(turns[-MOST_TURNS:]):
        if (size := len(compact_json(turn))) > room:
            turn = [turn[0], turn[-1]]
            size = len(compact_json(turn))
        if size > room and kept:
            break
        kept.append(turn)
        room -= size
    return kept[::-1]
