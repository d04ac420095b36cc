"""nightwatt as a conversation agent: OpenAI's chat format, and that of the webhook-conversation integration.

Only the user's newest words are taken. The caller's prompt, history, tools and list of entities are ignored.
"""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from daemon.agent.chat import Chat
from daemon.domain.errors import NightwattError
from daemon.interfaces.core import Core
from daemon.interfaces.home_assistant.timely import TimelyChat
from daemon.interfaces.http.bodies import open_stream, read_object, reply
from daemon.interfaces.wire import dump

MODEL = "nightwatt"
MOST_BODY_MIB = 4  # each request describes every entity that is exposed to Assist
FEWEST_TOKENS = 10


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    conversation_id: str
    language: str | None = None


def routes(core: Core, chat: Chat) -> list[web.RouteDef]:
    assist = Assist(core, chat)
    return [
        web.get("/v1/models", assist.models),
        web.post("/v1/chat/completions", assist.complete),
        web.post("/api/conversation", assist.converse),
    ]


class Assist:
    def __init__(self, core: Core, chat: Chat) -> None:
        self._clock = core.clock
        self._timely = TimelyChat(core, chat)

    async def models(self, _: web.Request) -> web.Response:
        return reply({"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]})

    async def complete(self, request: web.Request) -> web.StreamResponse:
        body = await _read(request)
        text, conversation_id = _newest_words(body.get("messages")), _conversation("openai", body.get("user"))
        most_tokens = body.get("max_completion_tokens") or body.get("max_tokens")
        # Home Assistant tests the connection this way. What leaves no room for the answer is not acted on.
        cut_short = isinstance(most_tokens, int) and most_tokens < FEWEST_TOKENS
        question, reason = (None, "length") if cut_short else (Question(text, conversation_id), "stop")
        head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(self._clock.now().timestamp()),
            "model": MODEL,
        }
        if not _is_streamed(body):
            message = {"role": "assistant", "content": await self._answer(question)}
            choice = {"index": 0, "message": message, "finish_reason": reason}
            return reply({**head, "object": "chat.completion", "choices": [choice]})

        def chunk(delta: Mapping[str, str], reason: str | None = None) -> str:
            choice = {"index": 0, "delta": delta, "finish_reason": reason}
            return f"data: {dump({**head, 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"

        stream = await open_stream(request, "text/event-stream")
        await stream.write(chunk({"role": "assistant", "content": ""}).encode())
        await self._stream(stream, question, lambda piece: chunk({"content": piece}))
        await stream.write(f"{chunk({}, reason)}data: [DONE]\n\n".encode())
        return stream

    async def converse(self, request: web.Request) -> web.StreamResponse:
        body = await _read(request)
        text, language = body.get("query"), body.get("language")
        if not isinstance(text, str):
            raise NightwattError('Send the message as {"query": "..."}.')
        conversation_id = _conversation("assist", body.get("conversation_id"))
        question = Question(text, conversation_id, language if isinstance(language, str) else None)
        if not _is_streamed(body):
            return reply({"output": await self._answer(question)})
        stream = await open_stream(request, "application/x-ndjson")
        await self._stream(stream, question, lambda piece: dump({"type": "item", "content": piece}) + "\n")
        await stream.write(f"{dump({'type': 'end'})}\n".encode())
        return stream

    async def _answer(self, question: Question | None, on_text: Callable[[str], None] | None = None) -> str:
        if question is None:
            return ""
        try:
            answer = await self._timely.answer(
                question.text, conversation_id=question.conversation_id, language=question.language, on_text=on_text
            )
        except NightwattError as error:  # as a reply it is spoken; as a status it would be "something went wrong"
            if on_text:
                on_text(error.message)
            return error.message
        return answer.reply

    async def _stream(self, stream: web.StreamResponse, question: Question | None, frame: Callable[[str], str]) -> None:
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        answer = asyncio.create_task(self._answer(question, pieces.put_nowait))
        answer.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                await stream.write(frame(piece).encode())
            answer.result()
        finally:
            answer.cancel()  # if the listener has left, the rest arrives as a notification


async def _read(request: web.Request) -> dict[str, Any]:
    return await read_object(request.clone(client_max_size=MOST_BODY_MIB << 20))


def _is_streamed(body: Mapping[str, Any]) -> bool:
    if not isinstance(streamed := body.get("stream"), bool | None):
        raise NightwattError("'stream' must be true or false.")
    return bool(streamed)


def _conversation(door: str, given: object) -> str:
    """Callers' ids come in any form, and some are account names."""
    return f"{door}-{hashlib.sha256(dump(given).encode()).hexdigest()[:24]}"


def _newest_words(messages: object) -> str:
    last = messages[-1] if isinstance(messages, list) and messages else None
    content = last.get("content") if isinstance(last, dict) and last.get("role") == "user" else None
    if isinstance(content, list) and content:
        # Further parts are attached files, whose text is not the user's word.
        content = content[0].get("text") if isinstance(content[0], dict) else None
    if not isinstance(content, str):
        raise NightwattError("The last of 'messages' must be the user's text.")
    return content
