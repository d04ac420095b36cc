"""What goes to a model, and what comes back."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from daemon.domain.errors import NightwattError

Message = Mapping[str, Any]  # in OpenAI's form: {"role": "user", "content": "..."}
OnText = Callable[[str], object]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # as the model wrote them


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: Sequence[Message]
    model: str
    purpose: str  # what the usage is booked under
    tools: Sequence[Tool] = ()
    json_output: bool = False
    temperature: float | None = None
    max_tokens: int | None = None
    on_text: OnText | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tool_calls: tuple[ToolCall, ...]
    model: str  # the configured name of the one that answered
    prompt_tokens: int
    completion_tokens: int
    truncated: bool = False  # it ran into max_tokens

    def json(self) -> dict[str, Any]:
        """The JSON object in the text, which small models like to wrap in a fence or a remark."""
        return read_object(self.text[self.text.find("{") : self.text.rfind("}") + 1])


PromptFilter = Callable[[Prompt, Callable[[Prompt], Awaitable[Completion]]], Awaitable[Completion]]


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def read_object(text: str) -> dict[str, Any]:
    """A JSON object that is safe to pass on: finite numbers and encodable text."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError, RecursionError:
        _refuse()
    return value if isinstance(value, dict) else _refuse()


def _refuse() -> NoReturn:
    raise NightwattError("The model's answer is not a valid JSON object.", code="unavailable") from None
