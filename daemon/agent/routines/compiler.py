"""A model turns a request into a plan, once. Code checks it, and the user approves it."""

import typing
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, NoReturn
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, ValidationError

from daemon.agent.models import Message, Models
from daemon.agent.routines.check import Checker, every_step, may_call
from daemon.agent.routines.config import Name, RoutineConfig, Steps
from daemon.agent.routines.describe import describe_routine, describe_steps
from daemon.agent.routines.functions import RUN_TIMEOUT_S, Report, Routines, report_of
from daemon.agent.routines.run import Run
from daemon.agent.routines.shapes import fields_of, item_of
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.events import EventKind
from daemon.domain.section import Section
from daemon.domain.validation import describe_invalid
from daemon.kernel.calls import Call
from daemon.kernel.functions import Function, function
from daemon.kernel.kernel import Kernel

ATTEMPTS = 2
LONGEST_QUESTION = 2000
INSTRUCTIONS = """Turn the request into one JSON object, in one of three forms.
Later or repeatedly: {"name":"short name","routine":{TRIGGER,"steps":[STEP]}}
Once, now: {"steps":[STEP]}
If the functions do not suffice: {"cannot":"what is missing"}
TRIGGER: "at":"HH:MM", with "days":"mon-fri" or "day_of_month":1 or "date":"YYYY-MM-DD" unless daily; or "on":EVENT
STEP: {"call":"plugin.function","arguments":{},"save":"x"}
or {"if":["$x.field","<",40],"then":[STEP],"else":[STEP]} with < <= > >= == != or "is","known"
or {"for_each":"$x.list","do":[STEP]} with $item
or {"tell":"text {{$x.message}}"}
Only where judgement is needed each time, a routine has "instruction":"text" instead of steps.
A time argument "07:00" means the next 07:00 after the run."""


class Proposal(Section):
    model_config = ConfigDict(defer_build=True)

    name: Name = "routine"
    routine: RoutineConfig | None = None
    steps: Steps = ()
    cannot: Annotated[str, Field(max_length=500)] | None = None


class Compiler:
    def __init__(
        self, routines: Routines, kernel: Kernel, checker: Checker, models: Models, clock: Clock, zone: ZoneInfo
    ) -> None:
        self._routines = routines
        self._kernel = kernel
        self._checker = checker
        self._models = models
        self._clock = clock
        self._zone = zone

    @function(acts=True, timeout_s=RUN_TIMEOUT_S)
    async def request(self, call: Call, text: Annotated[str, Field(min_length=1, max_length=2000)]) -> Report:
        """Set up a rule for a time or event, or do several dependent steps. Pass the user's words."""
        proposal = await self._compile(text)
        written = proposal.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        if proposal.cannot:
            raise NightwattError(f"My functions do not suffice for that, so nothing was done: {proposal.cannot}")
        if proposal.routine:
            self._ask(call, "routines.create", {"name": proposal.name, "routine": written["routine"]}, proposal)
        if any(step.call and self._kernel.find(step.call).acts for step in every_step(proposal.steps)):
            self._ask(call, "routines.run", {"steps": written["steps"]}, proposal)
        run = Run(self._kernel, replace(call.caller, trusted=False), by_model=True)
        await run.perform(proposal.steps, {})
        return report_of(run)

    def _ask(self, call: Call, name: str, arguments: dict[str, Any], proposal: Proposal) -> NoReturn:
        """Whoever asked, a model wrote the plan. It becomes the user's own call once they have approved it."""
        question = _question(proposal)
        approval = self._kernel.approvals.ask(Call(name, arguments, replace(call.caller, trusted=True)), question)
        message = f"Nothing has been done yet. {question} This needs the user's approval."
        raise NightwattError(message, code="approval_required", details={"approval_id": approval.id})

    async def _compile(self, text: str) -> Proposal:
        messages: list[Message] = [
            {"role": "system", "content": "\n".join(self._briefing())},
            {"role": "user", "content": text},
        ]
        for _ in range(ATTEMPTS):
            answer = await self._models.complete(messages, json_output=True, temperature=0, purpose="routine")
            try:
                return self._checked(answer.json())
            except NightwattError as error:
                mistake = error.message
            messages += [
                {"role": "assistant", "content": answer.text},
                {"role": "user", "content": f"{mistake} Send the corrected object."},
            ]
        raise NightwattError(f"The model wrote no usable plan, so nothing was done. {mistake}", code="unavailable")

    def _checked(self, written: dict[str, Any]) -> Proposal:
        try:
            proposal = Proposal.model_validate(written)
        except ValidationError as error:
            raise NightwattError(f"The plan is invalid: {describe_invalid(error, Proposal)}.") from None
        if sum(map(bool, (proposal.routine, proposal.steps, proposal.cannot))) != 1:
            raise NightwattError("Give exactly one of routine, steps and cannot.")
        if proposal.routine:
            self._routines.check_new(proposal.name, proposal.routine, by_model=True)
        self._checker.check(proposal.steps, by_model=True)
        if len(_question(proposal)) > LONGEST_QUESTION:
            raise NightwattError("The plan is too long for the user to read.")
        return proposal

    def _briefing(self) -> Iterator[str]:
        yield INSTRUCTIONS
        yield "EVENT: " + " ".join(kind for kind in typing.get_args(EventKind) if kind not in ("message", "reply"))
        yield "Functions (? is optional) and the fields of their results:"
        for each in self._kernel.functions.values():
            if may_call(each, by_model=True):
                yield _signature(each, self._checker.result_type(each))
        yield f"It is {self._clock.now().astimezone(self._zone):%A %Y-%m-%d %H:%M}."


def _question(proposal: Proposal) -> str:
    if proposal.routine:
        return f"This sets up the routine {proposal.name!r}. {describe_routine(proposal.routine)}"
    return f"The plan: {describe_steps(proposal.steps)}."


def _signature(function: Function, result_type: Any) -> str:
    schema = function.parameters.schema
    arguments = ",".join(
        name + "?" * (name not in schema.get("required", ())) + "".join(f"|{word}" for word in part.get("enum", ()))
        for name, part in schema["properties"].items()
    )
    if fields := fields_of(item_of(result_type)):
        result = f"[{','.join(fields)}]"
    else:
        result = "message" if function.acts else ",".join(fields_of(result_type) or ["message"])
    return f"{function.name}({arguments}) {function.description} -> {result}"
