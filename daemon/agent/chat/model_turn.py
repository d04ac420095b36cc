"""One message's trip through a model: rounds of calls, then an account of them that code writes."""

import asyncio
import time
from collections.abc import Callable, Sequence

from daemon.agent.chat.briefing import Briefing
from daemon.agent.chat.calling import Calling
from daemon.agent.chat.claims import Gate, asks_for_action, count_clauses
from daemon.agent.chat.replies import Draft
from daemon.agent.config import LlmConfig
from daemon.agent.models import Completion, Message, Models
from daemon.domain.errors import NightwattError


class ModelTurn:
    def __init__(self, models: Models, limits: LlmConfig, briefing: Briefing, calling: Calling, draft: Draft) -> None:
        self._models = models
        self._limits = limits
        self._briefing = briefing
        self._calling = calling
        self._draft = draft
        self.asked = False  # the model's last word was a question

    async def run(self, text: str, history: Sequence[Message] = (), event: object = None) -> None:
        state = await self._briefing.state(text, event)
        try:
            await self._converse([self._briefing.rules, *history, *state, {"role": "user", "content": text}], text)
        except NightwattError as error:
            self._draft.problem = error.message
            self._state_loose_ends()
            self._draft.say(error.message)
            self._state_no_change()
            self._draft.say(self._draft.phrases.carries_on)

    async def _converse(self, opening: list[Message], text: str) -> None:
        calling, draft, deadline = self._calling, self._draft, time.monotonic() + self._limits.longest_turn_s
        for _ in range(self._limits.max_rounds):
            # After an action, the model's words wait until the account of it has been given.
            live = self._gate(draft.say) if draft.on_text and not calling.tried_to_act else None
            completion = await self._ask([*opening, *calling.exchange], live, deadline)
            if not completion.tool_calls:
                self._close(completion.text, live, text)
                return
            # The results speak for themselves, which spares a request, unless the message may hold more to do.
            if await calling.make_round(completion.tool_calls) and calling.actions >= count_clauses(text):
                return
            if calling.waiting or calling.dropped:
                self._state_loose_ends()
                if calling.waiting:
                    draft.ask_approval(draft.phrases.needs_approval, calling.waiting)
                return
        raise NightwattError(draft.phrases.went_round.format(rounds=self._limits.max_rounds))

    async def _ask(self, messages: list[Message], live: Gate | None, deadline: float) -> Completion:
        tools, on_text = self._calling.toolbox.offer(), live.feed if live else None
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await self._models.complete(
                    messages, tools=tools, temperature=0, on_text=on_text, purpose=self._calling.caller.door
                )
        except TimeoutError:
            raise NightwattError(self._draft.phrases.too_slow.format(seconds=self._limits.longest_turn_s)) from None

    def _close(self, answer: str, live: Gate | None, text: str) -> None:
        calling, draft = self._calling, self._draft
        self._state_loose_ends()
        told_before = draft.text
        # Code has told all that there is to tell, unless the model has also looked something up.
        has_only_to_ask = calling.failures or (calling.actions and not calling.has_looked)
        gate = live or self._gate(self._say_question if has_only_to_ask else draft.say)
        if not live:
            gate.feed(answer)
        gate.flush()
        self.asked = draft.text.endswith("?") and draft.text != told_before and not gate.shut
        if gate.shut and not calling.tried_to_act:
            self._state_no_change()
            if len(statuses := self._briefing.statuses) == 1:
                draft.say(statuses[0].message)
        elif not draft.text or (asks_for_action(text) and not self.asked):
            self._state_no_change()

    def _say_question(self, sentence: str, _gap: str) -> None:
        if sentence.rstrip().endswith("?"):
            self._draft.say(sentence)

    def _gate(self, say: Callable[[str, str], object]) -> Gate:
        return Gate(say, charging=any(status.charging for status in self._briefing.statuses))

    def _state_loose_ends(self) -> None:
        for failure in self._calling.failures.values():
            self._draft.say(failure)
        if self._calling.dropped:
            self._draft.say(self._draft.phrases.overtaken)

    def _state_no_change(self) -> None:
        if self._calling.changed_nothing:
            self._draft.say(self._draft.phrases.unchanged)
