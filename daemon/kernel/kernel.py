"""The one way to call a function. Validation, approval and the filters sit here, so that no door bypasses them."""

import asyncio
import copy
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.serialise import jsonable
from daemon.domain.validation import nearest
from daemon.kernel.approvals import Approvals
from daemon.kernel.calls import Call, Caller, RiskError
from daemon.kernel.functions import Function, functions_of

log = logging.getLogger(__name__)

Proceed = Callable[[], Awaitable[Any]]
Filter = Callable[[Call, Function, Proceed], Awaitable[Any]]


def on_outcome(report: Callable[[Call, Function, str], object]) -> Filter:
    """A filter that tells how each call ended: `ok`, `cancelled` or the error's code."""

    async def watch(call: Call, function: Function, proceed: Proceed) -> Any:
        outcome = "cancelled"
        try:
            result = await proceed()
            outcome = "ok"
            return result
        except NightwattError as error:
            outcome = error.code
            raise
        finally:
            report(call, function, outcome)

    return watch


class Kernel:
    def __init__(self, clock: Clock, zone: ZoneInfo) -> None:
        self._zone = zone
        self._functions: dict[str, Function] = {}
        self._filters: list[Filter] = [self._ask_when_risky]
        self.approvals = Approvals(clock)

    @property
    def functions(self) -> Mapping[str, Function]:
        return self._functions

    def add(self, function: Function) -> None:
        if function.name in self._functions:
            raise NightwattError(f"Two functions are named {function.name}.")
        self._functions[function.name] = function

    def add_plugin(self, name: str, plugin: object) -> None:
        for function in functions_of(name, plugin):
            self.add(function)

    def add_filter(self, call_filter: Filter) -> None:
        """A filter runs around every call, outside those added before it."""
        self._filters.append(call_filter)

    def find(self, name: str) -> Function:
        if function := self._functions.get(name):
            return function
        message = f"There is no function {name[:80]!r}; the nearest is {nearest(name, self._functions)}."
        raise NightwattError(message, code="unknown_function")

    async def call(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> Any:
        """Return the result as JSON values. Every failure is a NightwattError."""
        if not isinstance(arguments, Mapping):
            raise NightwattError("The arguments must be a JSON object.", code="invalid_arguments")
        return await self._run(Call(name, arguments, caller))

    async def approve(self, approval_id: str) -> Any:
        """Run a waiting call. Only a door that has the user's own word may do this; it is never a function."""
        return await self._run(replace(self.approvals.take(approval_id).call, approved=True))

    def deny(self, approval_id: str) -> None:
        self.approvals.take(approval_id)

    async def _run(self, call: Call) -> Any:
        function = self.find(call.function)
        proceed: Proceed = partial(self._invoke, call, function)
        for call_filter in self._filters:
            proceed = partial(call_filter, call, function, proceed)
        return await proceed()

    async def _ask_when_risky(self, call: Call, function: Function, proceed: Proceed) -> Any:
        if function.user_only and not call.caller.trusted:
            raise NightwattError(f"Only the user can call {function.name}.", code="forbidden")
        try:
            return await proceed()
        except RiskError as risk:
            asked = replace(call, arguments=copy.deepcopy(call.arguments), moment=risk.moment)
            approval = self.approvals.ask(asked, str(risk))
            raise NightwattError(
                f"Nothing has been done yet. {risk} This needs the user's approval.",
                code="approval_required",
                details={"approval_id": approval.id},
            ) from None

    async def _invoke(self, call: Call, function: Function) -> Any:
        try:
            arguments = function.parameters.check(call.arguments)
            if function.risk:
                given = ", ".join(f"{name} = {value!r}" for name, value in call.arguments.items())
                call.declare_risk(f"{function.risk} ({function.name}{': ' if given else ''}{given})")
            async with asyncio.timeout(function.timeout_s):
                return jsonable(await function.run(call, arguments), self._zone)
        except NightwattError, RiskError:
            raise
        except TimeoutError:
            message = f"{function.name} did not answer within {function.timeout_s:g} seconds."
            raise NightwattError(message, code="timeout") from None
        except (Exception, SystemExit) as error:
            log.exception("%s failed", function.name)
            message = f"{function.name} failed with {type(error).__name__}; the log has the details."
            raise NightwattError(message, code="internal") from None
