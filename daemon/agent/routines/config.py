"""A routine, as the configuration file, a plugin or a model writes it."""

import datetime
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from daemon.domain.events import EventKind
from daemon.domain.section import Days, Section, TimeOfDay

DEEPEST_DATA = 16

Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w %'.:,&-]*$", max_length=60)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=40)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Operand = bool | int | float | Annotated[str, Field(max_length=200)]
COMPARISONS = {
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
    "==": "is",
    "!=": "is not",
    "is": "is",  # known or unknown
}


def _plain_data(value: object, depth: int = 0) -> Any:
    """JSON's values only, so that what is stored is what was approved. TOML's dates and times become text."""
    if depth > DEEPEST_DATA:
        raise ValueError("is nested too deeply")
    match value:
        case dict():
            return {_plain_data(key): _plain_data(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [_plain_data(item, depth + 1) for item in value]
        case datetime.date() | datetime.time():
            return value.isoformat()
        case int() | float() if not abs(value) < 1e15:
            raise ValueError("holds a number that is too large or not a number")
        case str() if re.search("[\ud800-\udfff]", value):
            raise ValueError("holds text that is not valid Unicode")
        case None | str() | int() | float():
            return value
    raise ValueError(f"holds a {type(value).__name__}, which is not plain data")


def _comparison(condition: tuple[Operand, str, Operand]) -> tuple[Operand, str, Operand]:
    _, comparison, right = condition
    if comparison not in COMPARISONS:
        raise ValueError(f"the comparison should be one of {' '.join(COMPARISONS)}")
    if comparison == "is" and right not in ("known", "unknown"):
        raise ValueError('after "is" comes "known" or "unknown"; compare values with "=="')
    return condition


Condition = Annotated[tuple[Operand, str, Operand], AfterValidator(_comparison)]


class Step(Section):
    call: Annotated[str, Field(max_length=130)] | None = None
    """The function to call, such as car_charger.set_goal."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """The call's arguments. "$name.field" stands for a saved result."""
    save: Variable | None = None
    """The name under which later steps find the call's result."""
    condition: Condition | None = Field(default=None, alias="if")
    """A comparison, such as ["$car.battery_percent", "<", 40]."""
    then: tuple[Step, ...] = ()
    """The steps for when the comparison holds."""
    otherwise: tuple[Step, ...] = Field(default=(), alias="else")
    """The steps for when it does not."""
    for_each: Annotated[str, Field(max_length=200)] | None = None
    """A saved list to go through. Each entry in turn is $item."""
    do: tuple[Step, ...] = ()
    """The steps for each entry."""
    tell: Text | None = None
    """A message for the user, in which {{$name.field}} is filled in."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = {
            "call": (self.call, self.arguments or self.save, "arguments and save"),
            "if": (self.condition, self.then or self.otherwise, "then and else"),
            "for_each": (self.for_each, self.do, "do"),
            "tell": (self.tell, None, ""),
        }
        if sum(bool(head) for head, _, _ in kinds.values()) != 1:
            raise ValueError("a step has exactly one of call, if, for_each and tell")
        for kind, (head, body, keys) in kinds.items():
            if body and not head:
                raise ValueError(f"only a step with {kind} can have {keys}")
            if head and not body and kind in ("if", "for_each"):
                raise ValueError(f"a step with {kind} needs {keys.split()[0]}")
        return self


Steps = Annotated[tuple[Step, ...], BeforeValidator(lambda steps: _plain_data(steps))]


class RoutineConfig(Section):
    at: TimeOfDay | None = None
    """The time of day at which it runs, in the home's zone."""
    days: Days | None = None
    """The days of the week on which it runs; by default all."""
    day_of_month: Annotated[int, Field(ge=1, le=31)] | None = None
    """Run monthly on this day, or on the last day of a month that is shorter."""
    date: datetime.date | None = None
    """Run once, on this date."""
    on: EventKind | None = None
    """The event at which it runs, instead of a time."""
    charger: Name | None = None
    """Only for events at this charger."""
    steps: Steps = ()
    """What it does. These need no model."""
    instruction: Text | None = None
    """What to ask of the model, instead of steps."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.at is None) == (self.on is None):
            raise ValueError("give either at (a time of day) or on (an event)")
        if bool(self.steps) == bool(self.instruction):
            raise ValueError("give either steps or instruction")
        if sum(value is not None for value in (self.days, self.day_of_month, self.date)) > 1:
            raise ValueError("give only one of days, day_of_month and date")
        if self.date and not 1970 < self.date.year < 2200:
            raise ValueError("the year of date is out of range")
        if self.charger and not self.on:
            raise ValueError("charger goes with on; in a step, it is one of the arguments")
        if self.on == "message":
            raise ValueError("routines send messages, so a message cannot start one")
        return self
