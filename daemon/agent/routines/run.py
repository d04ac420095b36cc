"""Runs a plan's steps through the kernel. No model takes part."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from daemon.agent.routines.config import Step
from daemon.agent.routines.values import fill, fill_text, holds, references
from daemon.domain.errors import NightwattError
from daemon.kernel.calls import Caller
from daemon.kernel.kernel import Kernel

MOST_CALLS = 100
MOST_STEPS_RUN = 2000


@dataclass
class Run:
    kernel: Kernel
    caller: Caller
    by_model: bool
    told: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)  # what the calls that act have answered
    failure: NightwattError | None = None
    _calls: int = 0
    _steps: int = 0

    async def perform(self, steps: Sequence[Step], variables: dict[str, Any]) -> None:
        """The first failure ends the run, since later steps may rest on it."""
        try:
            await self._perform(steps, variables)
        except NightwattError as error:
            self.failure = error

    @property
    def summary(self) -> str:
        said = [*self.done, *(text for text in self.told if text not in self.done)]
        if self.failure:
            said.append(f"{'The rest' if self.done else 'It'} was not done: {self.failure.message}")
        return " ".join(said) or "There was nothing to do."

    async def _perform(self, steps: Sequence[Step], variables: dict[str, Any]) -> None:
        for step in steps:
            self._steps += 1
            self._calls += bool(step.call)
            if self._steps > MOST_STEPS_RUN or self._calls > MOST_CALLS:
                message = f"A run is limited to {MOST_CALLS} calls and {MOST_STEPS_RUN} steps."
                raise NightwattError(message, code="too_large")
            if step.call:
                result = await self._call(step.call, step.arguments, variables)
                if step.save:
                    variables[step.save] = result
            elif step.condition:
                await self._perform(step.then if holds(step.condition, variables) else step.otherwise, variables)
            elif step.for_each:
                if not isinstance(items := fill(step.for_each, variables), list):
                    raise NightwattError(f"{step.for_each} is not a list.")
                for item in items:
                    await self._perform(step.do, variables | {"item": item})
            elif step.tell:
                self.told.append(fill_text(step.tell, variables))

    async def _call(self, name: str, arguments: dict[str, Any], variables: dict[str, Any]) -> Any:
        # The user approved the values that they could read. One that is filled in later is not among them.
        unseen = self.by_model and any(references(arguments))
        caller = replace(self.caller, trusted=False) if unseen else self.caller
        result = await self.kernel.call(name, fill(arguments, variables), caller)
        if self.kernel.find(name).acts:
            message = result.get("message") if isinstance(result, dict) else None
            self.done.append(message if isinstance(message, str) else f"Called {name}.")
        return result
