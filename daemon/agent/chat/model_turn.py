"""One message's trip through a model: rounds of calls, then an account of them that code writes."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from typing import Any

from daemon.agent.chat.briefing import Briefing
from daemon.agent.chat.claims import Gate, asks_for_action, count_clauses
from daemon.agent.chat.consent import awaited_by
from daemon.agent.chat.replies import Draft, MadeCall
from daemon.agent.chat.toolbox import FIND, Toolbox
from daemon.agent.config import LlmConfig
from daemon.agent.models import Completion, Message, Models, ToolCall
from daemon.agent.models.prompts import compact_json, read_object
from daemon.domain.errors import NightwattError
from daemon.kernel.approvals import Approval
from daemon.kernel.calls import Caller
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

MOST_CALLS_A_ROUND = 6
LONGEST_RESULT = 5000
LONGEST_ARGUMENTS = 20_000
LONGEST_ANSWER = 6000
UNKNOWN = ""  # stands for any function that does not exist


class ModelTurn:
    def __init__(
        self,
        kernel: Kernel,
        models: Models,
        limits: LlmConfig,
        briefing: Briefing,
        caller: Caller,
        draft: Draft,
        is_overtaken: Callable[[], bool],
    ) -> None:
        self._kernel = kernel
        self._models = models
        self._limits = limits
        self._briefing = briefing
        self._caller = caller
        self._draft = draft
        self._is_overtaken = is_overtaken
        self._toolbox = Toolbox(kernel, briefing.needless_arguments)
        self._topic = ""
        self._results: dict[str, str] = {}  # by function and arguments, so that no action happens twice
        self._failures: dict[str, str] = {}  # of actions, until the same function succeeds
        self._waiting: list[Approval] = []
        self._actions = 0
        self._tried_to_act = False
        self._has_looked = False
        self._dropped = False
        self.exchange: list[Message] = []  # the calls and their results
        self.asked = False  # the model's last word was a question

    async def run(self, text: str, history: Sequence[Message] = (), event: object = None) -> None:
        state = await self._briefing.state(text, event)
        opening = [self._briefing.rules, *history, *state, {"role": "user", "content": text}]
        self._topic = " ".join([text, *(said["content"] for said in history[::-1] if said["role"] == "user")])
        try:
            await self._converse(opening, text)
        except NightwattError as error:
            self._draft.problem = error.message
            self._state_loose_ends()
            self._draft.say(f"{error.message} {self._draft.phrases.carries_on}")
            self._state_no_change()

    async def _converse(self, opening: list[Message], text: str) -> None:
        phrases, deadline = self._draft.phrases, time.monotonic() + self._limits.longest_turn_s
        for _ in range(self._limits.max_rounds):
            # After an action, the model's words wait until the account of it has been given.
            live = self._gate(self._draft.say) if self._draft.on_text and not self._tried_to_act else None
            completion = await self._ask([*opening, *self.exchange], live, deadline)
            if not completion.tool_calls:
                self._close(completion.text[:LONGEST_ANSWER], live, text)
                return
            if await self._make_calls(completion.tool_calls) and self._actions >= count_clauses(text):
                return
            if self._waiting or self._dropped:
                self._state_loose_ends()
                if self._waiting:
                    self._draft.ask_approval(phrases.needs_approval, self._waiting)
                return
        raise NightwattError(phrases.went_round.format(rounds=self._limits.max_rounds))

    async def _ask(self, messages: list[Message], live: Gate | None, deadline: float) -> Completion:
        tools, on_text = self._toolbox.offer(self._topic), live.feed if live else None
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await self._models.complete(
                    messages, tools=tools, temperature=0, on_text=on_text, purpose=self._caller.door
                )
        except TimeoutError:
            raise NightwattError(self._draft.phrases.too_slow.format(seconds=self._limits.longest_turn_s)) from None

    async def _make_calls(self, tool_calls: Sequence[ToolCall]) -> bool:
        """In the model's order. Say whether the round held nothing but actions, all of which happened."""
        actions_before, written = self._actions, []
        results: list[Message] = []
        for number, tool_call in enumerate(tool_calls[: 2 * MOST_CALLS_A_ROUND]):
            arguments = _read_arguments(tool_call)
            if number < MOST_CALLS_A_ROUND:
                result = await self._make(tool_call.name, arguments)
            else:
                result = _error(f"Not made: at most {MOST_CALLS_A_ROUND} calls at once.")
            # Servers refuse a history with a malformed name or arguments, or with a repeated id.
            taken = [message.get("tool_call_id") for message in (*self.exchange, *results)]
            usable = re.fullmatch(r"[\w-]{1,64}", tool_call.id, re.ASCII) and tool_call.id not in taken
            call_id = tool_call.id if usable else f"call{len(taken):05}"
            name = re.sub(r"[^A-Za-z0-9_-]", "-", tool_call.name)[:64] or "unnamed"
            made = {"name": name, "arguments": compact_json(arguments or {})}
            written.append({"id": call_id, "type": "function", "function": made})
            results.append({"role": "tool", "tool_call_id": call_id, "content": result})
        self.exchange += [{"role": "assistant", "content": None, "tool_calls": written}, *results]
        return self._actions - actions_before == len(tool_calls) and not self._failures

    async def _make(self, name: str, arguments: dict[str, Any] | None) -> str:
        if name == FIND.name:
            self._topic = str((arguments or {}).get("query"))
            return "The best matches are now among your functions."
        if (function := self._toolbox.find(name)) is None:
            self._tried_to_act, self._failures[UNKNOWN] = True, self._draft.phrases.invented
            return _error("There is no such function.")
        self._tried_to_act |= function.acts
        if arguments is None:
            return self._fail(function, "The arguments are not a valid JSON object.")
        if function.acts and self._is_overtaken():
            self._dropped = True
            return _error("Not made: the user has given a newer order.")
        key = compact_json([function.name, sorted(arguments.items())])
        if key in self._results:
            return self._results[key]
        try:
            result = await self._kernel.call(function.name, arguments, self._caller)
        except NightwattError as error:
            if (approval := awaited_by(error, self._kernel)) is None:
                failure = self._fail(function, error.message)
                if function.acts and error.code in ("timeout", "internal"):  # it may have happened all the same
                    self._results[key] = failure
                return failure
            self._failures.pop(function.name, None)
            self._waiting += [approval] if approval not in self._waiting else []
            return _error("Not done. The user is being asked for approval.")
        return await self._succeed(function, arguments, result, key)

    async def _succeed(self, function: Function, arguments: dict[str, Any], result: object, key: str) -> str:
        self._draft.calls.append(MadeCall(function.name, arguments))
        self._failures.pop(function.name, None)
        self._failures.pop(UNKNOWN, None)
        content = compact_json(result)
        if len(content) > LONGEST_RESULT:
            summary = result.get("message") if isinstance(result, dict) else None
            content = f"Cut short; ask for less. {summary or ''} {content}"[:LONGEST_RESULT]
        if function.acts:
            self._actions += 1
            self._results[key] = content
            await self._draft.state_result(self._draft.calls[-1], result)
        else:
            self._has_looked = True
        return content

    def _fail(self, function: Function, reason: str) -> str:
        if function.acts:
            self._failures[function.name] = self._draft.phrases.failed.format(reason=reason)
        return _error(reason)

    def _close(self, answer: str, live: Gate | None, text: str) -> None:
        draft = self._draft
        self._state_loose_ends()
        told_before = draft.text
        gate = live or self._gate(self._say_question if self._has_only_to_ask else draft.say)
        if not live:
            gate.feed(answer)
        gate.flush()
        self.asked = draft.text.endswith("?") and draft.text != told_before and not gate.shut
        if gate.shut and not self._tried_to_act:
            self._state_no_change()
            if len(statuses := self._briefing.statuses) == 1:
                draft.say(statuses[0].message)
        elif not draft.text or (asks_for_action(text) and not self.asked):
            self._state_no_change()

    @property
    def _has_only_to_ask(self) -> bool:
        """Code has told all that there is to tell, unless the model has also looked something up."""
        return bool(self._failures) or (self._actions > 0 and not self._has_looked)

    def _say_question(self, sentence: str, _gap: str) -> None:
        if sentence.rstrip().endswith("?"):
            self._draft.say(sentence)

    def _gate(self, say: Callable[[str, str], object]) -> Gate:
        return Gate(say, charging=any(status.charging for status in self._briefing.statuses))

    def _state_loose_ends(self) -> None:
        for failure in self._failures.values():
            self._draft.say(failure)
        if self._dropped:
            self._draft.say(self._draft.phrases.overtaken)

    def _state_no_change(self) -> None:
        if not self._actions and self._failures.keys() <= {UNKNOWN}:
            self._draft.say(self._draft.phrases.unchanged)


def _read_arguments(tool_call: ToolCall) -> dict[str, Any] | None:
    """Models write null for what they mean to leave out, whereas to a function it can mean "remove this"."""
    if len(tool_call.arguments) > LONGEST_ARGUMENTS:
        return None
    try:
        given = read_object(tool_call.arguments.strip() or "{}")
    except NightwattError:
        return None
    return {name: value for name, value in given.items() if value is not None}


def _error(message: str) -> str:
    return compact_json({"error": message})
