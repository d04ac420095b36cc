"""The `routines` plugin."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter, ValidationError

from daemon.agent.routines.book import Book, Entry, Source
from daemon.agent.routines.check import Checker
from daemon.agent.routines.config import Name, RoutineConfig, Steps
from daemon.agent.routines.describe import describe_routine
from daemon.agent.routines.run import Run
from daemon.agent.routines.runner import Runner
from daemon.agent.routines.schedule import next_due
from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.domain.times import speak_moment
from daemon.domain.validation import describe_invalid
from daemon.kernel.calls import Call
from daemon.kernel.functions import function
from daemon.kernel.kernel import Kernel

RUN_TIMEOUT_S = 600


@dataclass(frozen=True, slots=True)
class RoutineView:
    name: str
    description: str
    paused: bool
    source: Source
    deletable: bool
    next_run: datetime | None
    last_run: datetime | None
    last_outcome: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    routines: tuple[RoutineView, ...]
    message: str


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    saved: bool
    message: str


@dataclass(frozen=True, slots=True)
class Report:
    changed: bool
    message: str


def report_of(run: Run) -> Report:
    if run.failure:
        raise NightwattError(run.summary, code=run.failure.code, details=run.failure.details)
    return Report(bool(run.done), run.summary)


class Routines:
    """`create` and `run` are the user's own word, or else a model's plan that the user has approved."""

    def __init__(
        self,
        book: Book,
        runner: Runner,
        kernel: Kernel,
        checker: Checker,
        clock: Clock,
        zone: ZoneInfo,
        *,
        chargers: tuple[str, ...],
        has_model: bool,
    ) -> None:
        self._book = book
        self._runner = runner
        self._kernel = kernel
        self._checker = checker
        self._clock = clock
        self._zone = zone
        self._chargers = chargers
        self._has_model = has_model

    def declare(self, name: str, routine: RoutineConfig | Mapping[str, Any], source: Source) -> None:
        """Add a routine of the configuration or a plugin."""
        try:
            name, routine = TypeAdapter(Name).validate_python(name), RoutineConfig.model_validate(routine)
        except ValidationError as error:
            raise NightwattError(f"{describe_invalid(error, RoutineConfig)}.") from None
        self._check(routine, by_model=False)
        self._book.add(name, routine, source, self._clock.now())

    def check_new(self, name: str, routine: RoutineConfig, *, by_model: bool) -> None:
        self._book.check_room(name)
        self._check(routine, by_model=by_model)
        if routine.date and not next_due(routine, self._clock.now(), self._zone):
            raise NightwattError("That date and time have already passed.", code="invalid_arguments")

    @function
    async def list(self) -> Listing:
        """List the routines."""
        views = tuple(map(self._view, self._book))
        lines = [f"{view.name}{' (paused)' * view.paused}. {view.description}" for view in views]
        return Listing(views, "\n".join(lines) or "There are no routines.")

    @function(acts=True, user_only=True)
    async def create(
        self, call: Call, name: Name, routine: Annotated[RoutineConfig, "Written as in the configuration file"]
    ) -> Change:
        """Add a routine."""
        self.check_new(name, routine, by_model=call.approved)
        saved = await self._book.add(name, routine, "model" if call.approved else "user", self._clock.now())
        return self._changed(name, saved, "is set up")

    @function(acts=True)
    async def pause(self, call: Call, name: str) -> Change:
        """Pause a routine."""
        entry = self._book.find(name)
        call.declare_risk(f"This pauses the routine {entry.name!r}.")
        entry.paused = True
        return self._changed(entry.name, await self._book.save(entry), "is paused")

    @function(acts=True)
    async def resume(self, call: Call, name: str) -> Change:
        """Resume a routine."""
        entry = self._book.find(name)
        if entry.paused:
            call.declare_risk(f"This resumes the routine {entry.name!r}. {describe_routine(entry.routine)}")
            entry.paused, entry.handled_until = False, self._clock.now()
        return self._changed(entry.name, await self._book.save(entry), "is active")

    @function(acts=True)
    async def delete(self, call: Call, name: str) -> Change:
        """Delete a routine."""
        entry = self._book.find(name)
        if not entry.deletable:
            origin = "the configuration file" if entry.source == "config" else "a plugin"
            raise NightwattError(f"{entry.name!r} comes from {origin}. Remove it there, or pause it.", code="conflict")
        call.declare_risk(f"This deletes the routine {entry.name!r}.")
        return self._changed(entry.name, await self._book.delete(entry), "is deleted")

    @function(acts=True, user_only=True, timeout_s=RUN_TIMEOUT_S)
    async def run(self, call: Call, name: str | None = None, steps: Steps = ()) -> Report:
        """Run a routine now, or some steps once."""
        if (name is None) == (not steps):
            raise NightwattError("Give either name or steps.", code="invalid_arguments")
        if name is not None:
            return report_of(await self._runner.run(self._book.find(name), None))
        self._checker.check(steps, by_model=call.approved)
        run = Run(self._kernel, call.caller, by_model=call.approved)
        await run.perform(steps, {})
        return report_of(run)

    def _check(self, routine: RoutineConfig, *, by_model: bool) -> None:
        if routine.instruction and not self._has_model:
            raise NightwattError("An instruction needs a language model, and none is configured under [llm].")
        if routine.charger and routine.charger not in self._chargers:
            raise NightwattError(f"There is no charger {routine.charger!r}; there is: {', '.join(self._chargers)}.")
        self._checker.check(routine.steps, by_model=by_model, has_event=routine.on is not None)

    def _view(self, entry: Entry) -> RoutineView:
        return RoutineView(
            entry.name,
            describe_routine(entry.routine),
            entry.paused,
            entry.source,
            entry.deletable,
            self._runner.next_run(entry),
            entry.last_run,
            entry.last_outcome,
        )

    def _changed(self, name: str, saved: bool, state: str) -> Change:
        self._runner.reconcile()
        message = f"The routine {name!r} {state}."
        if due := next((self._runner.next_run(entry) for entry in self._book if entry.name == name), None):
            message += f" It next runs {speak_moment(due, self._clock.now(), self._zone)}."
        return Change(name, saved, message if saved else f"{message} This will not survive a restart.")
