"""Setting, changing, skipping and clearing goals, and trips."""

from datetime import datetime, timedelta
from typing import Any

from daemon.agent.sentences.amounts import amount_of, km_of, raised
from daemon.agent.sentences.deadlines import deadline_of
from daemon.agent.sentences.moments import day_of, readings_of_time, repeat_of
from daemon.agent.sentences.request import (
    AMOUNT,
    DAY,
    REPEAT,
    SPAN,
    TARGET,
    TIME,
    TIME_OF_DAY,
    Request,
    Step,
    UnclearError,
)
from daemon.agent.sentences.turn import Turn, iso, owner_of
from daemon.domain.times import parse_days

Goal = dict[str, Any]
_DEPARTURE_HOURS = range(5, 11)
_DAY = timedelta(days=1)


async def goal(request: Request, turn: Turn, *, told_to_charge: bool = False) -> list[Step]:
    _check_the_wording(request, turn, told_to_charge)
    may_be_start = told_to_charge and request.has("at") and not request.has("by", "until", "leaving", "ready")
    if not may_be_start and (old := await _goal_to_add_to(request, turn)):
        return await _added_to(old, request, turn)
    old = await _goal_to_build_on(request, turn)
    amount = await amount_of(request, turn)
    if not amount and old:
        amount = {name: old[name] for name in ("percent", "energy_kwh") if old[name] is not None}
        if not request.has(*TIME_OF_DAY, "by", "ready", "correction", "also", "change"):
            request.doubt()  # "I'm leaving on Friday"
    amends = old is not None and request.has("correction", "also", "change")
    repeat = repeat_of(request)
    if old and amends and not repeat and not request.has(*DAY, *SPAN):
        repeat = old["repeat"]
    by = deadline_of(request, turn, repeat, _due(old, turn) if old and amends else None)
    if not amount:
        request.check_all_used()
        raise turn.missing("which_level")
    if may_be_start and by and (request.has(*SPAN) or by.hour not in _DEPARTURE_HOURS):
        request.doubt()  # "charge at 22:00" names the start, not the end
    replaces = old["id"] if old and _is_replaced(old, request, repeat, by) else None
    if old and amends:
        _aim_at_its_owner(old, request, turn)
    when = f"{by:%H:%M}" if repeat and by else by
    return turn.steps(request, "set_goal", **amount, by=when, repeat=repeat, replaces=replaces)


async def trip(request: Request, turn: Turn) -> list[Step]:
    request.accept("leaving", "at", "by", "for", "ready", "glue", "event")
    if request.has("percent", "kwh"):
        request.accept("km", "miles", "distance", "round_trip")
        return await goal(request, turn)
    arguments = trip_arguments(request, turn)
    if "leaving" not in arguments:
        request.check_all_used()
        raise turn.missing("when_leaving")
    return [Step("trips.plan", arguments)]


def trip_arguments(request: Request, turn: Turn) -> dict[str, Any]:
    if (km := km_of(request, turn)) is None:
        request.accept(*TIME, "car")
        request.check_all_used()
        raise turn.missing("how_far")
    if request.intent != "trip" and not request.has("hour", "clock") and _is_vague(request):
        request.accept(*TIME)  # an estimate needs no hour
        leaving = None
    else:
        leaving = deadline_of(request, turn)
    arguments = {
        "distance_km": km,
        "leaving": iso(leaving),
        "round_trip": request.take("round_trip"),
        "car": request.take("car"),
    }
    return {name: value for name, value in arguments.items() if value is not None}


def _is_vague(request: Request) -> bool:
    return bool(request.peek("days_ahead") == 0 or request.peek("part") == "night")


async def undo(request: Request, turn: Turn) -> list[Step]:
    return [Step(**step) for step in request.take_all("undo_steps")]


async def clear_goal(request: Request, turn: Turn) -> list[Step]:
    every = request.accept("every_goal", "all")
    goals = await turn.goals(request)
    chosen = _described(request, turn, goals)
    if chosen == goals and (every or not goals) and len(turn.chargers) == 1 and not request.has(*TIME, *AMOUNT):
        return turn.steps(request, "clear_goal")  # which also ends a missed goal that is being caught up on
    if not chosen:
        return turn.say("no_such_goal" if goals else "no_goals")
    if not every and len(chosen) > 1:
        if meant := [each for each in chosen if each["id"] == request.peek("goal_id")]:
            chosen = meant
        elif not request.has(*TIME):
            request.doubt()
    once = request.has(*DAY) and not request.has(*REPEAT, "last_weekday")
    if once and any(each["repeat"] and len(parse_days(each["repeat"])) > 1 for each in chosen):
        return _skipped(chosen, request, turn)
    return [Step("car_charger.clear_goal", {"id": each["id"]}) for each in chosen]


async def skip_goal(request: Request, turn: Turn) -> list[Step]:
    goals = await turn.goals(request)
    chosen = _described(request, turn, goals)
    if not chosen:
        return turn.say("no_such_goal" if goals else "no_goals")
    return _skipped(chosen if request.has(*DAY) else chosen[:1], request, turn)


def _skipped(goals: list[Goal], request: Request, turn: Turn) -> list[Step]:
    if request.has(*DAY) and any(_due(each, turn).date() != day_of(request, turn.now) for each in goals):
        return turn.say("only_next_goal")
    return [Step("car_charger.skip_goal", {"id": each["id"]}) for each in goals]


def _described(request: Request, turn: Turn, goals: list[Goal]) -> list[Goal]:
    request.accept("for", "by", "at", "part", "now", "at_level")
    if (percent := request.take("percent")) is not None:
        goals = [each for each in goals if each["percent"] == percent]
    if times := readings_of_time(request):
        goals = [each for each in goals if _due(each, turn).time() in times]
    if repeat := repeat_of(request):
        return [each for each in goals if each["repeat"] and parse_days(each["repeat"]) <= parse_days(repeat)]
    if request.peek("part") == "night" and request.take("days_ahead") == 0:
        return [each for each in goals if _due(each, turn) - turn.now < _DAY]
    if request.has(*DAY):
        day = day_of(request, turn.now)
        return [
            each
            for each in goals
            if _due(each, turn).date() == day or (each["repeat"] and day.weekday() in parse_days(each["repeat"]))
        ]
    return goals


def _check_the_wording(request: Request, turn: Turn, told_to_charge: bool) -> None:
    if not request.has(*AMOUNT, *TIME):
        raise turn.missing("which_level") if request.has("want") and request.intent else UnclearError
    if request.accept("event") and not request.has("by", *AMOUNT):
        raise UnclearError  # a meeting at nine does not say when to leave
    request.accept("ready", "leaving", "by", "until", "at", "for", "cheaply", "anyway")
    if request.has(*TIME):
        request.accept("now", "at_level")
    if request.has(*TIME) and request.has("percent", "kwh", "km", "miles"):
        request.accept("glue")  # with both a level and a time, small words cannot change the sense
    if request.has("want") or not told_to_charge:
        request.accept("at_level")
    is_relative = request.has("add") and request.has("percent") and request.has("change", "correction")
    if (is_relative and (request.has("change") or not request.has("more"))) or (
        request.has(*SPAN) and not request.has("at", "by")
    ):
        raise UnclearError  # "10 % more" or "an hour later" than what?
    if request.accept("always") and not request.has(*REPEAT):
        if not request.has(*TIME):
            request.doubt()  # every morning, or just when it is cheap?
        request.add([("every", True)])
    _read_a_bare_hour(request)
    if request.has("number") and not request.has(*TIME, "goal_id", "correction", "change"):
        request.doubt()  # "charge at 32" may be amps


def _read_a_bare_hour(request: Request) -> None:
    """In "Friday 7, 80 %" and "make it 8", the number is the hour."""
    numbers = request.slots.get("number", [])
    hours = [number for number in numbers if isinstance(number, int) and number <= 12]
    has_level = len(numbers) > len(hours) or request.has("percent", "kwh", "km", "miles", "goal_id")
    if len(hours) == 1 and has_level and not request.has("hour", "clock"):
        numbers.remove(hours[0])
        request.add([("hour", hours[0])])
        if not numbers:
            del request.slots["number"]


async def _goal_to_build_on(request: Request, turn: Turn) -> Goal | None:
    goal_id = request.take("goal_id")
    if not request.accept("change") and not request.has("correction", "also") and request.has(*AMOUNT):
        return None
    goals = await turn.goals(request if not request.has("also") else Request())
    if meant := [each for each in goals if each["id"] == goal_id]:
        return meant[0]
    if len(goals) > 1 and request.has(*DAY, *REPEAT):
        goals = _described(request.without(*AMOUNT, *TIME_OF_DAY), turn, goals) or goals
    is_partial = not (request.has(*AMOUNT) and request.has(*TIME))
    if len(goals) > 1 and is_partial and request.has("correction", "change") and not request.has(*DAY):
        raise turn.missing("which_goal")
    is_fragment = is_partial and request.intent is None and not request.has("want", "change", "leaving")
    if not goals and is_fragment and request.has("correction", "also"):
        raise UnclearError  # "make it 90", with nothing to refer to
    return next(iter(goals), None)


async def _goal_to_add_to(request: Request, turn: Turn) -> Goal | None:
    """The goal that a request for more is about, and would otherwise overwrite with less."""
    if not request.has("more") and (not request.has("add") or request.has("correction", "change")):
        return None
    if request.has("all", "change") or repeat_of(request.without()):
        if request.has("more"):
            request.doubt()  # more than which goal?
        return None
    goals = await turn.goals(request)
    meant = [each for each in goals if each["id"] == request.peek("goal_id")]
    if request.has(*TIME):
        by = deadline_of(request.without(), turn)
    elif meant:
        return meant[0]
    else:
        by = None
    goals = [each for each in goals if not each["repeat"]]
    goals = [each for each in goals if (_due(each, turn) == by if by else _due(each, turn) - turn.now <= _DAY)]
    if len(cars := sorted({each["car"] for each in goals if each["car"]})) > 1:
        raise turn.missing("which_car", names=", ".join(cars))
    return next(iter(goals), None)


async def _added_to(old: Goal, request: Request, turn: Turn) -> list[Step]:
    request.accept(*TIME, "glue")
    _aim_at_its_owner(old, request, turn)
    amount = {} if request.has("more") else await amount_of(request, turn)
    if not any(old[name] is not None and value >= old[name] for name, value in amount.items()):
        if amount:
            request.doubt()  # "add 10 kWh" may be meant instead of the goal
        amount = await raised(old, request, turn)
    when = f"{_due(old, turn):%H:%M}" if old["repeat"] else _due(old, turn)
    return turn.steps(request, "set_goal", **amount, by=when, repeat=old["repeat"], replaces=old["id"])


def _aim_at_its_owner(old: Goal, request: Request, turn: Turn) -> None:
    if not request.has(*TARGET) and len(turn.chargers) > 1:
        request.add(owner_of(old).items())


def _is_replaced(old: Goal, request: Request, repeat: str | None, by: datetime | None) -> bool:
    if request.has("also") or (old["repeat"] and not repeat):
        return False
    if request.has("change") or (request.has("correction") and request.peek("goal_id") == old["id"]):
        return True
    if repeat:
        return bool(old["repeat"]) and parse_days(old["repeat"]) == parse_days(repeat)
    return by is not None and by.date() == datetime.fromisoformat(old["by"]).date()


def _due(goal: Goal, turn: Turn) -> datetime:
    return datetime.fromisoformat(goal["by"]).astimezone(turn.now.tzinfo)
