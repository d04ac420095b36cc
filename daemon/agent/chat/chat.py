"""A turn: code matches a "yes" or "no" first, then the sentences try, and only then does a model see the text."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from functools import partial
from typing import Any

from daemon.agent.chat.briefing import Briefing
from daemon.agent.chat.calling import Calling
from daemon.agent.chat.consent import Consent
from daemon.agent.chat.conversations import Conversation, Conversations, Thread
from daemon.agent.chat.model_turn import ModelTurn
from daemon.agent.chat.phrases import phrases_for
from daemon.agent.chat.replies import ChatReply, Draft, MadeCall
from daemon.agent.chat.toolbox import Toolbox
from daemon.agent.models import Message, Models, OnText
from daemon.agent.sentences import Sentences
from daemon.agent.sentences.answers import yes_or_no
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.kernel.calls import Call, Caller
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel, Proceed

LONGEST_TEXT = 2000
LONGEST_ID = 128
MOST_MODEL_TURNS = 4  # at one time
WORDS_IN_A_FRAGMENT = 3
ORDERS = frozenset(f"car_charger.{name}" for name in ("start", "stop", "resume", "set_mode", "skip_tonight", "suspend"))


class Chat:
    def __init__(
        self, kernel: Kernel, models: Models, sentences: Sentences, briefing: Briefing, conversations: Conversations
    ) -> None:
        self._kernel = kernel
        self._models = models
        self._sentences = sentences
        self._briefing = briefing
        self._conversations = conversations
        self._consent = Consent(kernel)
        self._model_turns = 0
        self._orders = 0  # that the user has given, through any door
        kernel.add_filter(self._count_orders)

    async def answer(
        self,
        text: str,
        conversation_id: str | None = None,
        language: str | None = None,
        on_text: OnText | None = None,
        *,
        model_only: bool = False,
    ) -> ChatReply:
        """Turns hold no lock, so that "stop" never waits behind a slow model. `model_only` skips the sentences."""
        text = _checked_text(text)
        if conversation_id:
            conversation = await self._conversations.open(_checked_id(conversation_id))
        else:
            conversation = Conversation(secrets.token_hex(12))
        if language:
            conversation.language = re.split("[-_]", language[:20].lower())[0]
        draft = self._draft(conversation.language, on_text)
        thread, exchange = await self._respond(text, conversation, draft, model_only)
        thread.approval_ids = [approval.id for approval in draft.approvals]
        turn = [{"role": "user", "content": text}, *exchange, {"role": "assistant", "content": draft.text}]
        self._conversations.add_turn(conversation, turn, thread)
        self._consent.note(draft)
        return draft.finish(conversation.id)

    async def instruct(self, instruction: str, event: Event | None = None) -> ChatReply:
        """Hand a routine's instruction to the model, under the same approvals as a chat message."""
        if not self._models.configured:
            raise NightwattError("An instruction needs a language model under [llm].", code="unavailable")
        draft = self._draft(None, None)
        happened = event and {"kind": event.kind, "charger": event.charger, "message": event.message}
        await self._ask_model(_checked_text(instruction), Caller("routine", trusted=False), draft, (), happened)
        return draft.finish("")

    def _draft(self, language: str | None, on_text: OnText | None) -> Draft:
        language = language or self._briefing.config.language
        translate = partial(self._sentences.tell, language=language) if language != "en" else None
        return Draft(phrases_for(language), translate, on_text)

    async def _respond(
        self, text: str, conversation: Conversation, draft: Draft, model_only: bool
    ) -> tuple[Thread, Sequence[Message]]:
        if (agreed := yes_or_no(text)) is not None:
            fresh = self._conversations.is_idle(conversation)
            asked_back = not fresh and conversation.ends_in_question
            if await self._consent.answer(agreed, conversation.thread, draft, fresh=fresh, asked_back=asked_back):
                return Thread(), ()
            if fresh:
                self._conversations.take_over_question(conversation)
        thread = conversation.thread
        # "45%" in reply to the model's question is an answer to it, whatever it would mean on its own.
        fragment = agreed is not None or (len(text.split()) <= WORDS_IN_A_FRAGMENT and re.search(r"\d", text))
        if not (self._models.configured and (model_only or (thread.model_asked and fragment))):
            heard = await self._sentences.answer(text, thread.context, conversation.language)
            if heard and (heard.understood or not self._models.configured):
                draft.calls += [MadeCall(call["function"], call["arguments"]) for call in heard.calls]
                draft.say(heard.text)
                return Thread(context=heard.context), ()
        if not self._models.configured:
            draft.say(draft.phrases.not_understood)
            return Thread(), ()
        caller = Caller("chat", trusted=False, conversation_id=conversation.id)
        outcome = await self._ask_model(text, caller, draft, conversation.messages)
        self._consent.withdraw_revised(draft, conversation.id)
        return outcome

    async def _ask_model(
        self, text: str, caller: Caller, draft: Draft, history: Sequence[Message], event: object = None
    ) -> tuple[Thread, Sequence[Message]]:
        assert self._models.config
        if self._model_turns >= MOST_MODEL_TURNS:
            draft.problem = draft.phrases.busy
            draft.say(draft.problem)
            return Thread(), ()
        orders = self._orders
        topic = " ".join([text, *(said["content"] for said in reversed(history) if said["role"] == "user")])
        self._model_turns += 1
        try:
            # In a thread, because the first turn builds every function's schema.
            toolbox = await asyncio.to_thread(Toolbox, self._kernel, self._briefing.needless_arguments, topic)
            calling = Calling(self._kernel, toolbox, caller, draft, lambda: self._orders > orders)
            turn = ModelTurn(self._models, self._models.config, self._briefing, calling, draft)
            await turn.run(text, history, event)
        finally:
            self._model_turns -= 1
        return Thread(model_asked=turn.asked), calling.exchange

    async def _count_orders(self, call: Call, function: Function, proceed: Proceed) -> Any:
        self._orders += function.name in ORDERS and not call.guarded
        return await proceed()


def _checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise NightwattError(f"The message is longer than the limit of {LONGEST_TEXT} characters.", code="too_large")
    if re.search("[\ud800-\udfff]", text):
        raise NightwattError("The message is not valid Unicode text.")
    if not text.strip():
        raise NightwattError("The message is empty.")
    return text.strip()


def _checked_id(conversation_id: str) -> str:
    if len(conversation_id) > LONGEST_ID or not conversation_id.isprintable():
        raise NightwattError(f"A conversation_id is printable text of up to {LONGEST_ID} characters.")
    return conversation_id
