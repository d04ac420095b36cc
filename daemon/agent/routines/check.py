"""Finds a plan's mistakes before anyone is asked to approve it."""

import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from daemon.agent.routines.config import Step
from daemon.agent.routines.shapes import follow, item_of
from daemon.agent.routines.values import is_reference, references
from daemon.domain.errors import NightwattError
from daemon.domain.events import Event
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

MOST_STEPS = 40


def every_step(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from every_step((*step.then, *step.otherwise, *step.do))


def may_call(function: Function, *, by_model: bool) -> bool:
    """A plan that made or ran plans could get round the approval of its own calls."""
    return not function.name.startswith("routines.") and not (by_model and function.user_only)


class Checker:
    def __init__(self, kernel: Kernel, plugins: Mapping[str, object]) -> None:
        self._kernel = kernel
        self._plugins = plugins

    def check(self, steps: Sequence[Step], *, by_model: bool, has_event: bool = False) -> None:
        if sum(1 for _ in every_step(steps)) > MOST_STEPS:
            raise NightwattError(f"A plan has {MOST_STEPS} steps at most.", code="too_large")
        self._check(steps, {"event": Event} if has_event else {}, by_model)

    def result_type(self, function: Function) -> Any:
        """Only a native function declares one."""
        plugin, _, name = function.name.partition(".")
        method = getattr(self._plugins.get(plugin), name, None)
        return typing.get_type_hints(method).get("return", Any) if callable(method) else Any

    def _check(self, steps: Sequence[Step], saved: dict[str, Any], by_model: bool) -> None:
        for step in steps:
            for path in references([step.arguments, step.condition, step.for_each, step.tell]):
                _type_at(path, saved)
            if step.call:
                function = self._kernel.find(step.call)
                if not may_call(function, by_model=by_model):
                    raise NightwattError(f"A plan cannot call {function.name}.", code="forbidden")
                _check_arguments(function, step.arguments)
                if step.save:
                    saved[step.save] = self.result_type(function)
            elif step.for_each:
                if not is_reference(step.for_each):
                    raise NightwattError('for_each takes a saved list, such as "$goals.goals".')
                self._check(step.do, saved | {"item": item_of(_type_at(step.for_each[1:], saved))}, by_model)
            elif step.condition:
                if not any(references(step.condition)):
                    raise NightwattError('A comparison needs a saved value, such as "$car.battery_percent".')
                self._check((*step.then, *step.otherwise), saved, by_model)


def _type_at(path: str, saved: dict[str, Any]) -> Any:
    name = path.partition(".")[0]
    if name not in saved:
        raise NightwattError(f"No earlier step saves ${name}.")
    return follow(saved[name], path)


def _check_arguments(function: Function, arguments: dict[str, Any]) -> None:
    schema = function.parameters.schema
    if unknown := [name for name in arguments if name not in schema["properties"]]:
        known = ", ".join(schema["properties"]) or "none"
        raise NightwattError(f"{function.name} has no argument {unknown[0][:60]!r}; it has: {known}.")
    if missing := [name for name in schema.get("required", ()) if name not in arguments]:
        raise NightwattError(f"{function.name} needs the argument {missing[0]!r}.")
    fixed = {name: value for name, value in arguments.items() if not any(references(value))}
    if set(schema.get("required", ())) <= set(fixed):
        try:
            function.parameters.check(fixed)
        except NightwattError as error:
            raise NightwattError(f"{function.name}: {error.message}", code=error.code) from None
