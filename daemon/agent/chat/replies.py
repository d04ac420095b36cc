"""A reply, and how one is put together."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from daemon.agent.chat.phrases import Phrases
from daemon.agent.models import OnText
from daemon.kernel.approvals import Approval

LONGEST_STATEMENT = 4000
TRANSLATED = ("car_charger.", "trips.", "memory.")
Translate = Callable[[str, Mapping[str, Any], Any], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class MadeCall:
    function: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ChatReply:
    reply: str
    conversation_id: str
    calls: tuple[MadeCall, ...] = ()  # only those that ran
    approvals: tuple[Approval, ...] = ()  # what a "yes" would now approve
    problem: str | None = None  # why the model gave no answer; `reply` says so too

    @property
    def approval(self) -> Approval | None:
        return self.approvals[0] if self.approvals else None

    def to_json(self) -> dict[str, Any]:
        return {
            "reply": self.reply,
            "conversation_id": self.conversation_id,
            "calls": [{"function": call.function, "arguments": dict(call.arguments)} for call in self.calls],
            "approvals": [{"id": approval.id, "question": approval.question} for approval in self.approvals],
        }


@dataclass(slots=True)
class Draft:
    """The reply so far. What is said is passed on at once, so the streamed pieces add up to the reply."""

    phrases: Phrases
    translate: Translate | None  # results come in English
    on_text: OnText | None = None
    text: str = ""
    calls: list[MadeCall] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)
    problem: str | None = None

    def say(self, words: str, gap: str = " ") -> None:
        if not (words := words.strip()):
            return
        piece = (gap if self.text else "") + words
        self.text += piece
        if self.on_text:
            self.on_text(piece)

    async def state_result(self, call: MadeCall, result: object) -> None:
        message = result.get("message") if isinstance(result, dict) else None
        if not (isinstance(message, str) and message.strip()):
            message = self.phrases.done.format(function=call.function)
        elif self.translate and call.function.startswith(TRANSLATED):
            message = await self.translate(call.function, call.arguments, result)
        self.say(message[:LONGEST_STATEMENT])

    def ask_approval(self, opening: str, approvals: Sequence[Approval]) -> None:
        self.approvals = list(approvals)
        self.say(" ".join([opening, *(approval.question for approval in approvals), self.phrases.go_ahead]))

    def finish(self, conversation_id: str) -> ChatReply:
        return ChatReply(self.text, conversation_id, tuple(self.calls), tuple(self.approvals), self.problem)
