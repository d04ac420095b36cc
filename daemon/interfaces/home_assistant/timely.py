"""Chat that answers before Home Assistant gives up waiting, which it would report as "Done"."""

import asyncio
import logging
import secrets
from collections.abc import Callable

from daemon.agent.chat import Chat, ChatReply
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.interfaces.core import Core

log = logging.getLogger(__name__)

STILL_WORKING = {
    "en": "I am still working on that, and will send the answer as a notification.",
    "de": "Ich arbeite noch daran und schicke die Antwort als Benachrichtigung.",
}


class TimelyChat:
    def __init__(self, core: Core, chat: Chat) -> None:
        self._chat, self._events = chat, core.events
        self._within_s = core.config.home_assistant.reply_within_s
        self._late: set[asyncio.Task[ChatReply]] = set()

    async def answer(
        self,
        text: str,
        *,
        conversation_id: str | None = None,
        language: str | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> ChatReply:
        """Like `Chat.answer`. When time runs out the work goes on, and its answer is told as news."""
        conversation_id = conversation_id or secrets.token_hex(8)
        pieces: list[str] = []

        def relay(piece: str) -> None:
            if on_text and work not in self._late:
                pieces.append(piece)
                on_text(piece)

        work: asyncio.Task[ChatReply] = asyncio.create_task(
            self._chat.answer(text, conversation_id=conversation_id, language=language, on_text=on_text and relay)
        )
        try:
            await asyncio.wait([work], timeout=self._within_s)
        finally:
            if not work.done():
                self._late.add(work)
                work.add_done_callback(self._tell)
        if work.done():
            return work.result()
        excuse = (" ... " if pieces else "") + STILL_WORKING.get((language or "")[:2].lower(), STILL_WORKING["en"])
        if on_text:
            on_text(excuse)
        return ChatReply("".join(pieces) + excuse, conversation_id)

    def _tell(self, work: asyncio.Task[ChatReply]) -> None:
        self._late.discard(work)
        if work.cancelled():
            return
        if (error := work.exception()) is None:
            message = work.result().reply
        elif isinstance(error, NightwattError):
            message = error.message
        else:
            log.error("A chat message failed", exc_info=error)
            message = "Your request failed; the log has the details."
        self._events.emit(Event("reply", message, speak=True))
