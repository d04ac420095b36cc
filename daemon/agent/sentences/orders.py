"""Start, stop and the other requests that take effect at once."""

from datetime import datetime, time

from daemon.agent.sentences.amounts import LEAST_BARE_PERCENT, amount_of, percent_of
from daemon.agent.sentences.goals import goal, skip_goal
from daemon.agent.sentences.limits import standing_rule
from daemon.agent.sentences.moments import moment_of, readings_of_time
from daemon.agent.sentences.request import (
    AMOUNT,
    DAY,
    REPEAT,
    ROLE,
    SPAN,
    TIME,
    TIME_OF_DAY,
    Request,
    Step,
    UnclearError,
)
from daemon.agent.sentences.turn import Turn, iso, target_of

_MOST_ON_TOP = 50  # percent


async def charge(request: Request, turn: Turn) -> list[Step]:
    if rule := await standing_rule(request, turn):
        return rule
    if request.accept("fill") and not request.has(*AMOUNT):
        request.add([("percent", 100)])
    if _is_a_goal(request):
        if await _may_be_on_top(request, turn):
            request.add([("add", True)])
            request.doubt()
        return await goal(request, turn, told_to_charge=True)
    return await _start(request, turn)


async def _may_be_on_top(request: Request, turn: Turn) -> bool:
    """With 45 % in the battery, "charge 20 %" is hardly a goal of 20 %."""
    percent = request.peek("percent")
    if percent is None or percent > _MOST_ON_TOP or request.has("aim", "until", "add", "more", "all", *REPEAT, *DAY):
        return False
    return bool(percent <= ((await turn.status(request))["battery_percent"] or 0))


def _is_a_goal(request: Request) -> bool:
    """To charge is an order, unless it comes with a level or a deadline and no urgency."""
    is_urgent = request.intent == "start" or request.has("now", "or")
    if request.has("leaving") and (request.has("now") or (is_urgent and not request.has(*AMOUNT))):
        if request.has("until", "for"):
            raise UnclearError
        request.accept("leaving", "event", *TIME, *ROLE)  # only the reason for the hurry
        return False
    if not request.has(*TIME):
        return request.has(*AMOUNT) and not (is_urgent or request.conditions or request.has("until", "anyway"))
    if request.has("until"):
        return not is_urgent and (request.has(*AMOUNT, "ready") or _may_be_deadline(request))
    if request.has(*SPAN) and not request.has("at", "by"):
        return False
    if request.has("now") or (is_urgent and request.has("at") and not request.has("leaving")):
        raise UnclearError
    return request.has(*AMOUNT, "by", "ready", "leaving") or not request.has("at", "clock", "hour")


def _may_be_deadline(request: Request) -> bool:
    """German says "bis" for both "until" and "by"."""
    is_morning = any(at.hour < 12 for at in readings_of_time(request.without())) or request.peek("part") == "morning"
    return request.has("maybe_by") and (is_morning or request.has(*DAY))


async def _start(request: Request, turn: Turn) -> list[Step]:
    _check_it_is_about_charging(request)
    request.accept("now", "ready", "or", "anyway")
    if request.has("number") or (request.accept("carry_on") and not request.has("until", *SPAN, *AMOUNT)):
        request.doubt()
    off_peak_only = request.peek("if_off_peak") is True
    if off_peak_only:
        request.accept("only", "during")
        if request.conditions == ["if_off_peak"]:
            request.accept("when")
    elif request.conditions:
        request.accept("only")
    until = _end(request, turn)
    if until and request.has("longer") and not request.has("extends", "all"):
        order = (await turn.status(request))["order"]
        if order and order["kind"] == "start" and datetime.fromisoformat(order["until"]) > until:
            request.doubt()  # "one more hour" would end it sooner
    amount = await amount_of(request, turn)
    return turn.steps(request, "start", only_if_off_peak=off_peak_only or None, until=until, **amount)


async def stop(request: Request, turn: Turn) -> list[Step]:
    _check_it_is_about_charging(request)
    request.accept("now", "anyway", *([] if request.has(*TIME) else ["leaving"]))
    if _is_tonight(request):
        return turn.steps(request, "stop")
    level = percent_of(request, LEAST_BARE_PERCENT)
    for name in ("if_battery_from", "if_battery_above"):
        if level is None and request.has(name) and request.has("when", "maybe_when"):
            level = request.take(name)
            request.accept("when")
    if level is not None:
        if request.has("until") or (request.has("number") and not request.has("at_level", "correction")):
            raise UnclearError  # "pause 30" may be minutes
        request.accept("at", "at_level")
        if request.accept("always"):
            return turn.steps(request, "set_limits", fill_percent=level)
        return turn.steps(request, "stop", at_percent=level)
    if request.peek("if_off_peak") is False and request.accept("during"):
        request.accept("if_off_peak")
        request.add([("until_off_peak", True)])
    if request.accept("until_off_peak"):
        request.accept("until")
        window = await turn.call("off_peak.next_window")
        if window["active"] or window["start"] is None:
            return [Step("off_peak.next_window"), *turn.say("unchanged")]
        return turn.steps(request, "stop", until=datetime.fromisoformat(window["start"]))
    until = _end(request, turn)
    if until is None and request.peek("if_off_peak") is False:  # it is the peak that is unwanted, not the night
        window = await turn.call("off_peak.next_window")
        if window["start"] and not window["active"]:
            until = datetime.fromisoformat(window["start"])
    return turn.steps(request, "stop", until=until)


async def resume(request: Request, turn: Turn) -> list[Step]:
    _check_it_is_about_charging(request)
    request.accept("now")
    return turn.steps(request, "resume")


async def mode(request: Request, turn: Turn) -> list[Step]:
    request.accept("now", "only", "always")
    return turn.steps(request, "set_mode", mode=request.take("mode"))


async def skip(request: Request, turn: Turn) -> list[Step]:
    if _is_tonight(request):
        return turn.steps(request, "skip_tonight")
    return await skip_goal(request, turn)


async def away(request: Request, turn: Turn) -> list[Step]:
    if request.has(*REPEAT) or (request.has(*DAY, *TIME_OF_DAY) and not request.has("until")):
        raise UnclearError
    request.accept("until", "for", "at", "now")
    if (until := moment_of(request, turn.now, "morning", time(0))) is None:
        raise turn.missing("away_until")
    if until.date() == turn.now.date() or not request.has(*DAY, *SPAN):
        raise UnclearError
    request.accept("all")
    return [Step("car_charger.suspend", {"until": iso(until), **target_of(request)})]


async def battery(request: Request, turn: Turn) -> list[Step]:
    if request.has("want"):
        raise UnclearError  # "I need the car at 80 %" is a goal
    return turn.steps(request, "set_battery", percent=percent_of(request))


async def set_car(request: Request, turn: Turn) -> list[Step]:
    return turn.steps(request, "set_car", car="guest" if request.accept("guest") else None)


def _check_it_is_about_charging(request: Request) -> None:
    if request.has("bare") and request.has("vehicle") and not request.has("car", *AMOUNT) and not request.conditions:
        request.doubt()  # "start the car"


def _is_tonight(request: Request) -> bool:
    if request.peek("days_ahead") != 0 or request.has("until", "clock", "hour", *AMOUNT):
        return False
    if request.peek("part") not in (None, "evening", "night"):
        return False
    request.accept("days_ahead", "part", "for")
    return True


def _end(request: Request, turn: Turn) -> datetime | None:
    if not request.has(*TIME) or request.has("leaving"):
        request.accept("until")
        return None
    if request.has(*SPAN) and request.has("at", "by"):
        raise UnclearError
    if not (request.accept("until") or request.has(*SPAN)):
        raise UnclearError
    request.accept("for", "at")
    overnight = request.peek("days_ahead") == 1 or request.peek("part") in ("morning", "night")
    until = moment_of(request, turn.now, "soonest", turn.departure if overnight else time(0))
    if until is None or until <= turn.now:
        raise UnclearError
    return until
