"""A typed, described method becomes a function that every door can call."""

import asyncio
import inspect
import threading
import typing
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Protocol, overload

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from daemon.domain.errors import NightwattError
from daemon.domain.section import Typed
from daemon.domain.validation import describe_invalid
from daemon.kernel.calls import Call

DEFAULT_TIMEOUT_S = 20.0
LONGEST_TEXT = 20_000


class Parameters(Protocol):
    @property
    def schema(self) -> dict[str, Any]:
        """JSON Schema of the arguments."""

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments that were given as typed values, or raise NightwattError."""


@dataclass(frozen=True)
class Function:
    name: str  # plugin.function
    description: str
    parameters: Parameters
    run: Callable[[Call, dict[str, Any]], Awaitable[Any]]
    acts: bool = False  # it changes something; otherwise it only answers
    risk: str | None = None  # what every call risks; a risk that depends on the call goes through Call.declare_risk
    user_only: bool = False  # never offered to a model or an MCP client
    timeout_s: float = DEFAULT_TIMEOUT_S


@overload
def function[Method: Callable[..., Any]](method: Method, /) -> Method: ...
@overload
def function[Method: Callable[..., Any]](
    *, acts: bool = ..., risk: str | None = ..., user_only: bool = ..., timeout_s: float = ...
) -> Callable[[Method], Method]: ...
def function(method: Any = None, /, **traits: Any) -> Any:
    """Mark a plugin's method. `async def` runs on the event loop and must not block; `def` runs in a thread."""

    def mark(method: Any) -> Any:
        method.function_traits = {"acts": bool(traits.get("risk")), **traits}
        return method

    return mark(method) if method else mark


def functions_of(plugin_name: str, plugin: object) -> Iterator[Function]:
    members = {name: member for base in reversed(type(plugin).__mro__) for name, member in vars(base).items()}
    for name, member in members.items():
        if (traits := getattr(member, "function_traits", None)) is not None:
            method = _BoundMethod(getattr(plugin, name))
            description = " ".join((inspect.getdoc(member) or name).split())
            yield Function(f"{plugin_name}.{name}", description, method, method.run, **traits)


class _BoundMethod:
    """Reads its parameters from the signature on first use, which keeps start-up short."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method
        self._is_async = inspect.iscoroutinefunction(method)

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self._method, include_extras=True)

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for name, parameter in inspect.signature(self._method).parameters.items():
            if (hint := self._hints.get(name, Any)) is not Call:
                notes = typing.get_args(hint)[1:] if typing.get_origin(hint) is Annotated else ()
                description = next((note for note in notes if isinstance(note, str)), None)
                default = ... if parameter.default is parameter.empty else parameter.default
                fields[name] = hint, Field(default, description=description)
        config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=LONGEST_TEXT)
        return create_model("Arguments", __base__=Typed, __config__=config, **fields)

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._model.model_json_schema()
        del schema["title"], schema["additionalProperties"]
        schema["properties"] = {name: _compact(part) for name, part in schema["properties"].items()}
        return schema

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            checked = self._model.model_validate(arguments)
        except ValidationError as error:
            message = describe_invalid(error, self._model, noun="argument")
            raise NightwattError(f"Bad arguments: {message}.", code="invalid_arguments") from None
        return {name: getattr(checked, name) for name in checked.model_fields_set}

    async def run(self, call: Call, arguments: dict[str, Any]) -> Any:
        arguments = arguments | {name: call for name, hint in self._hints.items() if hint is Call}
        if self._is_async:
            return await self._method(**arguments)
        return await in_own_thread(lambda: self._method(**arguments))


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop what costs a model tokens and tells it nothing: titles, and that an optional argument may be null."""
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        schema = options[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    needless = (("maxLength", LONGEST_TEXT), ("default", None))
    return {key: value for key, value in schema.items() if key != "title" and (key, value) not in needless}


def in_own_thread(work: Callable[[], Any]) -> Awaitable[Any]:
    """Not in a pool: a call that never returns must use up no shared thread, nor keep the process from exiting."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(type(error).__name__))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)
