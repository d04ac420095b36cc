"""A fragment such as "make it 90" or "and last month?" builds on the turn before it."""

from collections.abc import Mapping
from typing import Any

from daemon.agent.sentences.clauses import is_question
from daemon.agent.sentences.request import (
    AMOUNT,
    DAY,
    PERIOD,
    REPEAT,
    SPAN,
    TARGET,
    TIME,
    TIME_OF_DAY,
    Request,
    UnclearError,
)

_UNITS = ("kwh", "km", "miles", "cents", *SPAN)
_UNDONE_BY_RESUME = ("start", "charge", "stop", "away")


def continued(requests: list[Request], context: Mapping[str, Any]) -> list[Request]:
    earlier = [Request.from_json(saved) for saved in context.get("requests", ())]
    goal_id, is_open = context.get("goal_id"), context.get("open")
    if len(requests) != 1 or not earlier or len(requests[0].slots.get("number", ())) > 1:
        return requests
    [new], last = requests, earlier[-1]
    if new.intent == "undo":
        return [_undone(last, context)]
    if new.intent == "anyway":
        return [last.without(*(name for name in last.slots if name.startswith(("if_", "limit_", "test_", "only"))))]
    is_new_distance = last.intent == "trip" and (new.has("km", "miles") or (new.peek("number") or 0) > 100)
    if goal_id is not None and not is_new_distance and new.intent in (None, "goal", "charge", "clear_goal", "skip"):
        return [_about_the_goal(new, last, goal_id)]
    if new.intent not in (None, "goal" if is_open else None):
        return requests
    is_whole = new.has(*AMOUNT) and new.has(*TIME)
    if is_open and not (is_whole and not last.has(*TARGET)):
        answered = _merged(last, new, answering=True)
        if context.get("doubt"):
            answered.doubt()
        return [*earlier[:-1], answered]
    if is_question(last):
        return [_merged(last, new)] if new.has_only(*TIME, *PERIOD, *TARGET, "at", "for", "now") else requests
    if new.has_only(*TARGET):
        return [_merged(last, new)] if new.has("also") else requests
    fits = new.has("until", "for") or any(new.has(*group) and last.has(*group) for group in (AMOUNT, TIME))
    fits = fits or (new.has("number") and last.has(*TIME))
    return [_merged(last, new)] if fits and not is_whole and not new.has("by", "leaving") else requests


def _about_the_goal(new: Request, last: Request, goal_id: int) -> Request:
    new.add([("goal_id", goal_id)])
    if new.intent is None and not (new.has(*AMOUNT) and new.has(*TIME)) and not new.has("correction", "also"):
        new.add([("also" if new.has(*DAY, *TARGET) else "correction", True)])
    if new.has("also") and new.has_only(*TARGET):
        return _merged(last, new)
    if new.has("number") and not new.has("percent", *_UNITS) and last.has(*_UNITS[:3]):
        _give_unit(new, last)
    return new


def _undone(last: Request, context: Mapping[str, Any]) -> Request:
    if context.get("added_goal"):
        return Request("clear_goal", {"undone_goal": [context["goal_id"]]})
    if context.get("changed") and context.get("goal_id") is None and last.intent in _UNDONE_BY_RESUME:
        return Request("resume", {name: last.slots[name] for name in TARGET if last.has(name)})
    raise UnclearError


def _merged(last: Request, new: Request, *, answering: bool = False) -> Request:
    if new.has("number") and answering and last.has(*AMOUNT):
        new.rename("number", "hour")
    elif new.has("number") and last.intent == "trip":
        new.rename("number", "distance")
    elif new.has("number") and last.has(*_UNITS):
        _give_unit(new, last)
    elif new.has("number") and last.has("hour", "clock") and not last.has(*AMOUNT) and not answering:
        new.rename("number", "hour")
    if new.has("hour") and new.peek("hour") not in range(25):
        raise UnclearError
    groups = [AMOUNT, TARGET, TIME_OF_DAY, SPAN, (*DAY, *REPEAT, *PERIOD)]
    replaced = [name for group in groups if new.has(*group) for name in group]
    if new.has(*SPAN) or (new.has(*TIME) and last.has(*SPAN)):
        replaced += [*TIME, "until", "for"]
    merged = last.without(*replaced)
    merged.absorb(new.without("also"))
    if answering and merged.has(*TIME):
        merged.add([("until" if merged.intent == "away" else "want", True)])
    return merged


def _give_unit(new: Request, last: Request) -> None:
    """A bare number has the unit of the figure that it corrects."""
    units = [name for name in _UNITS if last.has(name)]
    if len(units) > 1 or (last.has("hour", "clock") and new.peek("number") <= 12):
        raise UnclearError
    if units[0] in ("km", "miles") and new.peek("number") <= 100:
        new.doubt()  # it may be a level
    new.rename("number", units[0])
    new.add([("add", True)] if last.has("add") else [])
