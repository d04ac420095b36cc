"""A fragment such as "make it 90" or "and last month?" builds on the turn before it."""

from collections.abc import Mapping
from typing import Any

from daemon.agent.sentences.clauses import is_question
from daemon.agent.sentences.deadlines import PART_HOURS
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
    Step,
    UnclearError,
)
from daemon.agent.sentences.turn import owner_of

_UNITS = ("kwh", "km", "miles", "cents", *SPAN)
_UNDONE_BY_RESUME = ("start", "charge", "stop", "away")
_STARTS = {"start", "charge"}


def to_remember(step: Step, result: Any, saved: Mapping[str, Any]) -> dict[str, Any]:
    """What a follow-up needs to know of a call. `saved` is the same for the message's earlier calls."""
    if not isinstance(result, Mapping) or not (outcome := result.get("outcome") or result).get("changed"):
        return {}
    if step.function in ("car_charger.set_goal", "trips.plan") and outcome["goal"]:
        undo = [*_undoing(outcome["goal"]["id"], outcome["replaced"]), *saved.get("undo", ())]
        return {"goal_id": outcome["goal"]["id"], "several_goals": "goal_id" in saved, "undo": undo}
    return {"changed": True, "until": outcome.get("until")}


def _undoing(goal_id: int, replaced: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not replaced:
        return [{"function": "car_charger.clear_goal", "arguments": {"id": goal_id}}]
    terms = ("percent", "energy_kwh", "by", "repeat")
    goals = [{name: old[name] for name in terms if old[name] is not None} | owner_of(old) for old in replaced]
    goals[0]["replaces"] = goal_id
    return [{"function": "car_charger.set_goal", "arguments": goal} for goal in goals]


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
        about = _about_the_goal(new, last, goal_id)
        if context.get("several_goals") and about.has("correction", "more") and not about.has(*TARGET):
            about.doubt()  # it would change only the last of them
        return [about]
    is_same_order = new.intent in (None, last.intent) or {new.intent, last.intent} <= _STARTS
    if new.has("longer") and is_same_order and last.has(*TIME) and context.get("until") and not new.has(*TARGET):
        new.add([("extends", context["until"])])
        return [_merged(last, new)]
    if new.has("more") and is_same_order and last.has(*AMOUNT) and not is_open and not new.has(*TARGET):
        _add_up(new, last)
        return [_merged(last, new)]
    if new.intent not in (None, "goal" if is_open else None):
        return requests
    is_whole = new.has(*AMOUNT) and new.has(*TIME)
    if is_open and not (is_whole and not last.has(*TARGET)):
        answered = _merged(last, new, answering=True)
        answered.slots |= context.get("builds_on", {})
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
    is_fragment = new.intent is None and not (new.has(*AMOUNT) and new.has(*TIME))
    if is_fragment and not new.has("correction", "also", "add", "more"):
        new.add([("also" if new.has(*DAY, *TARGET) else "correction", True)])
    if last.has(*DAY, *SPAN):
        new.add([("day_named", True)])
    if new.has("correction") and _settles_the_hour(new, last):
        new.add((name, last.peek(name)) for name in ("hour", "clock", "minute", "minutes_to") if last.has(name))
    if new.has("also") and new.has_only(*TARGET):
        return _merged(last, new)
    if new.has("number") and not new.has("percent", *_UNITS) and last.has(*_UNITS[:3]):
        _give_unit(new, last)
    return new


def _settles_the_hour(new: Request, last: Request) -> bool:
    """After "by 6", "today" and "in the evening" say which six o'clock was meant."""
    if new.has("hour", "clock", "number", *SPAN) or not last.has("hour", "clock") or last.has("half", "part"):
        return False
    if (part := new.peek("part")) is None:
        return bool(new.peek("days_ahead") == 0)
    said = str(last.peek("clock") or last.peek("hour"))
    hour = int(said.partition(":")[0])
    is_open = hour <= 12 and not said.startswith("0") and (new.peek("days_ahead") == 0 or not new.has(*DAY))
    return is_open and any(each % 12 == hour % 12 for each in PART_HOURS[part])


def _add_up(new: Request, last: Request) -> None:
    """Turn "another 5 kWh" into the total."""
    unit = next((name for name in ("percent", "kwh", "km", "miles") if new.has(name) and last.has(name)), None)
    if unit is None:
        raise UnclearError
    total = new.peek(unit) + last.peek(unit)
    new.slots = new.without("add", "more").slots | {unit: [min(total, 100) if unit == "percent" else total]}
    new.add([("add", True)] if last.has("add", "more") else [])


def _undone(last: Request, context: Mapping[str, Any]) -> Request:
    if context.get("undo"):
        return Request("undo", {"undo_steps": context["undo"]})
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
    if answering and last.peek("part") == "night" and not new.has("part", *DAY, *SPAN):
        replaced = [name for name in replaced if name != "part"]  # "Friday night", then "at 10"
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
