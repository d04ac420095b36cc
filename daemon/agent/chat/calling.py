"""Makes the calls that a model asks for, and keeps the record from which the user is told about them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from daemon.agent.chat.consent import awaited_by
from daemon.agent.chat.replies import Draft, MadeCall
from daemon.agent.chat.toolbox import FIND, Toolbox
from daemon.agent.models import Message, ToolCall
from daemon.agent.models.prompts import compact_json, read_object
from daemon.domain.errors import NightwattError
from daemon.kernel.approvals import Approval
from daemon.kernel.calls import Caller
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

MOST_CALLS_A_ROUND = 6
LONGEST_RESULT = 5000
LONGEST_ARGUMENTS = 20_000
UNKNOWN = ""  # stands for any function that does not exist


class Calling:
    def __init__(
        self, kernel: Kernel, toolbox: Toolbox, caller: Caller, draft: Draft, is_overtaken: Callable[[], bool]
    ) -> None:
        self._kernel = kernel
        self._draft = draft
        self._is_overtaken = is_overtaken
        self._results: dict[str, str] = {}  # of actions, so that none happens twice
        self.toolbox = toolbox
        self.caller = caller
        self.exchange: list[Message] = []  # the calls and their results
        self.failures: dict[str, str] = {}  # of actions, until the same function succeeds
        self.waiting: list[Approval] = []
        self.actions = 0
        self.tried_to_act = False
        self.has_looked = False
        self.dropped = False

    @property
    def changed_nothing(self) -> bool:
        """Not said of an action that failed, since it may have failed halfway."""
        return not self.actions and self.failures.keys() <= {UNKNOWN}

    async def make_round(self, tool_calls: Sequence[ToolCall]) -> bool:
        """In the model's order. Say whether the round held nothing but actions, all of which happened."""
        actions_before, written = self.actions, []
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
        return self.actions - actions_before == len(tool_calls) and not self.failures

    async def _make(self, name: str, arguments: dict[str, Any] | None) -> str:
        if name == FIND.name:
            self.toolbox.topic = str((arguments or {}).get("query"))
            return "The best matches are now among your functions."
        if (function := self.toolbox.find(name)) is None:
            self.tried_to_act, self.failures[UNKNOWN] = True, self._draft.phrases.invented
            return _error("There is no such function.")
        self.tried_to_act |= function.acts
        if arguments is None:
            return self._fail(function, "The arguments are not a valid JSON object.")
        if function.acts and self._is_overtaken():
            self.dropped = True
            return _error("Not made: the user has given a newer order.")
        key = compact_json([function.name, sorted(arguments.items())])
        if key in self._results:
            return self._results[key]
        try:
            result = await self._kernel.call(function.name, arguments, self.caller)
        except NightwattError as error:
            if approval := awaited_by(error, self._kernel):
                return self._wait_for(function, approval)
            failure = self._fail(function, error.message)
            if function.acts and error.code in ("timeout", "internal"):  # it may have happened all the same
                self._results[key] = failure
            return failure
        return await self._succeed(function, MadeCall(function.name, arguments), result, key)

    async def _succeed(self, function: Function, call: MadeCall, result: object, key: str) -> str:
        self._draft.calls.append(call)
        self.failures.pop(function.name, None)
        self.failures.pop(UNKNOWN, None)
        content = compact_json(result)
        if len(content) > LONGEST_RESULT:
            summary = result.get("message") if isinstance(result, dict) else None
            content = f"Cut short; ask for less. {summary or ''} {content}"[:LONGEST_RESULT]
        if function.acts:
            self.actions += 1
            self._results[key] = content
            await self._draft.state_result(call, result)
        else:
            self.has_looked = True
        return content

    def _wait_for(self, function: Function, approval: Approval) -> str:
        self.failures.pop(function.name, None)
        if approval not in self.waiting:
            self.waiting.append(approval)
        return _error("Not done. The user is being asked for approval.")

    def _fail(self, function: Function, reason: str) -> str:
        if function.acts:
            self.failures[function.name] = self._draft.phrases.failed.format(reason=reason)
        return _error(reason)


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
