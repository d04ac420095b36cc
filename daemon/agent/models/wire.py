"""Reads a chat completion, whole or streamed. The openai client validates nothing, and a server may say anything."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from daemon.agent.models.prompts import OnText, ToolCall, compact_json

MOST_BYTES = 8 << 20
THINKING_OPENS, THINKING_CLOSES = "<think>", "</think>"


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Function(_Part):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCall(_Part):
    index: int | None = None
    id: str | None = None
    function: _Function


class _Message(_Part):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(_Part):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Usage(_Part):
    prompt_tokens: int | None = Field(None, ge=0, lt=10**9)
    completion_tokens: int | None = Field(None, ge=0, lt=10**9)


class _Body(_Part):
    choices: list[_Choice]
    usage: _Usage | None = None


@dataclass
class Answer:
    """Gathers the pieces. Anything that is not a chat completion is a ValueError."""

    on_text: OnText | None
    text: str = ""
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    _content: str = ""
    _calls: list[ToolCall] = field(default_factory=list)
    _places: dict[int | None, int] = field(default_factory=dict)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(self._calls)

    async def read(self, chunks: AsyncIterator[bytes], *, streamed: bool) -> None:
        buffer, size, done = b"", 0, not streamed
        async for chunk in chunks:
            if (size := size + len(chunk)) > MOST_BYTES:
                raise ValueError("too long")
            buffer += chunk
            if streamed:
                *lines, buffer = buffer.split(b"\n")
                for line in lines:
                    done = self._read_line(line) or done
        if streamed:
            done = self._read_line(buffer) or done
        else:
            self._add(_Body.model_validate_json(buffer), whole=True)
        if not (done or self.finish_reason):
            raise ValueError("broken off")

    def _read_line(self, line: bytes) -> bool:
        data = line[5:].strip() if line.startswith(b"data:") else b""
        if data and data != b"[DONE]":
            self._add(_Body.model_validate_json(data), whole=False)
        return data == b"[DONE]"

    def _add(self, body: _Body, *, whole: bool) -> None:
        if body.usage:
            self.prompt_tokens, self.completion_tokens = body.usage.prompt_tokens, body.usage.completion_tokens
        for choice in body.choices[:1]:
            self.finish_reason = choice.finish_reason or self.finish_reason
            if message := choice.message or choice.delta:
                self._add_text(message.content or message.refusal or "")
                for call in message.tool_calls or ():
                    self._add_call(call, whole=whole)

    def _add_text(self, piece: str) -> None:
        self._content = visible = (self._content + piece).lstrip()
        if THINKING_OPENS.startswith(visible[: len(THINKING_OPENS)]):
            visible = visible.partition(THINKING_CLOSES)[2].lstrip()
        fresh, self.text = visible[len(self.text) :], visible
        if fresh and self.on_text:
            self.on_text(fresh)

    def _add_call(self, part: _ToolCall, *, whole: bool) -> None:
        given = part.function.arguments
        arguments = compact_json(given) if isinstance(given, dict) else given or ""
        place = None if whole else self._places.get(part.index)
        # Some servers number every streamed call 0, and only the id tells them apart.
        if place is None or (part.id and part.function.name and part.id != self._calls[place].id):
            self._places[part.index] = len(self._calls)
            self._calls.append(ToolCall(part.id or f"call_{len(self._calls)}", part.function.name or "", arguments))
        else:
            call = self._calls[place]
            self._calls[place] = ToolCall(call.id, call.name or part.function.name or "", call.arguments + arguments)
