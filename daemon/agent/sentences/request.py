"""One thing that was asked for. It is understood only when each of its slots has been put to use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

AMOUNT = ("percent", "kwh", "km", "miles", "distance", "number", "price", "cents", "add", "more", "minus")
TIME_OF_DAY = ("clock", "hour", "minute", "minutes_to", "half", "part", "literal")
DAY = ("days_ahead", "weekday", "last_weekday", "next", "next_week", "date", "day", "month", "year")
SPAN = ("span_minutes", "span_hours", "span_days", "span_weeks")
REPEAT = ("repeat", "every", "except")
TIME = (*TIME_OF_DAY, *DAY, *SPAN, *REPEAT)
ROLE = ("by", "until", "at", "for")
PERIOD = ("period", "past_days", "past_weeks", "past_months", "since")
TARGET = ("car", "charger", "all")
MANNER = (
    "polite",
    "question",
    "doubt",
    "want",
    "aim",
    "vehicle",
    "bare",
    "correction",
    "also",
    "goal_id",
    "maybe_when",
    "maybe_by",
    "place",
    "overnight",
    "until_day",
    "day_named",
    "longer",
    "extends",
)
BUILDS_ON = ("goal_id", "correction", "also", "day_named")  # how a follow-up relates to the goal before it
LISTS = ("weekday", "repeat", "except")


class UnclearError(Exception):
    """This reading makes no sense, or asks for more than sentences can do."""


class MissingError(Exception):
    """The request is clear but lacks something. The argument is the question back."""


@dataclass(slots=True)
class Request:
    intent: str | None = None
    slots: dict[str, list[Any]] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)

    def add(self, slots: Iterable[tuple[str, Any]]) -> None:
        for name, value in slots:
            if name == "intent":
                self.intent = value
            elif value not in self.slots.setdefault(name, []):
                self.slots[name].append(value)

    def absorb(self, other: Request) -> None:
        self.intent = self.intent or other.intent
        self.add((name, value) for name, values in other.slots.items() for value in values)

    def contradicts(self, other: Request) -> bool:
        shared = self.slots.keys() & other.slots.keys()
        return any(self.slots[name] != other.slots[name] for name in shared if name not in LISTS)

    def has(self, *names: str) -> bool:
        return not self.slots.keys().isdisjoint(names)

    def has_only(self, *names: str) -> bool:
        return self.slots.keys() <= {*names, *MANNER}

    @property
    def conditions(self) -> list[str]:
        return [name for name in self.slots if name.startswith("if_") and name not in self.used]

    def peek(self, name: str) -> Any:
        values = self.slots.get(name, [None])
        if len(values) > 1:
            raise UnclearError
        return values[0]

    def take(self, name: str) -> Any:
        self.used.add(name)
        return self.peek(name)

    def take_all(self, name: str) -> list[Any]:
        self.used.add(name)
        return self.slots.get(name, [])

    def accept(self, *names: str) -> bool:
        """Allow these slots, and say whether any is there."""
        self.used.update(names)
        return self.has(*names)

    def rename(self, old: str, new: str) -> None:
        self.add((new, value) for value in self.slots.pop(old))

    def doubt(self) -> None:
        """Have the user confirm it first."""
        self.slots["doubt"] = [True]

    def without(self, *names: str) -> Request:
        return Request(self.intent, {name: [*values] for name, values in self.slots.items() if name not in names})

    def check_all_used(self) -> None:
        if not self.has_only(*self.used):
            raise UnclearError

    def to_json(self) -> dict[str, Any]:
        return {"intent": self.intent, "slots": self.without(*MANNER).slots}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Request:
        return cls(saved["intent"], saved["slots"]).without()


@dataclass(frozen=True, slots=True)
class Step:
    """A call to make, or with no function just something to say."""

    function: str | None
    arguments: dict[str, Any] = field(default_factory=dict)
    view: str | None = None  # which part of the result was asked for
    note: str = ""
