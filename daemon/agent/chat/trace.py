"""The opt-in trace: a log line for every prompt, answer and function call."""

import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from daemon.agent.models import Completion, Prompt
from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Call
from daemon.kernel.functions import Function
from daemon.kernel.kernel import on_outcome

log = logging.getLogger(__name__)


async def trace_prompt(prompt: Prompt, proceed: Callable[[Prompt], Awaitable[Completion]]) -> Completion:
    _write("prompt", model=prompt.model, purpose=prompt.purpose, messages=prompt.messages, tools=len(prompt.tools))
    try:
        completion = await proceed(prompt)
    except NightwattError as error:
        _write("answer", error=error.message)
        raise
    _write("answer", **asdict(completion))
    return completion


@on_outcome
def trace_call(call: Call, function: Function, outcome: str) -> None:
    _write("call", door=call.caller.door, function=function.name, arguments=call.arguments, outcome=outcome)


def _write(kind: str, **fields: object) -> None:
    # As JSON, so that no text can forge a line of the log.
    log.info("trace %s %s", kind, json.dumps(fields, default=str))
