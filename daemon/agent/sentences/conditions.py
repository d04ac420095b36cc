"""Conditions are evaluated here, in code, against the present state."""

from datetime import datetime, time, timedelta

from daemon.agent.sentences.amounts import price_of
from daemon.agent.sentences.moments import NIGHT_ENDS_HOUR, readings_of_time
from daemon.agent.sentences.request import Request, Step, UnclearError
from daemon.agent.sentences.turn import Turn

_SUBJECT_SLOTS = {"limit_cents": "cents", "limit_price": "price", "limit_number": "number", "limit_minus": "minus"}
_CLOCK_SLOTS = {f"test_{name}": name for name in ("clock", "hour", "minute", "half", "part", "literal")}
_EVENING_ENDS = timedelta(hours=6)  # at two in the morning it is still "past ten"
_RECENT = timedelta(hours=4)


def threshold_of(request: Request, renamed: dict[str, str]) -> Request:
    """A condition's figures have slots of their own, so that they are never taken for the request's."""
    return Request(None, {new: request.take_all(old) for old, new in renamed.items() if request.has(old)})


async def price_threshold(request: Request, turn: Turn) -> float:
    return await price_of(threshold_of(request, _SUBJECT_SLOTS), turn) or 0


async def objection(request: Request, turn: Turn) -> list[Step]:
    """What to say instead of acting, when a condition does not hold."""
    if not (conditions := request.conditions):
        return []
    if request.has("when") and "when" not in request.used:
        raise UnclearError  # a trigger for later is a routine's job
    objections = [await _object(name, request, turn) for name in conditions]
    return next((said + turn.say("unchanged") for said in objections if said), [])


async def _object(name: str, request: Request, turn: Turn) -> list[Step]:
    wanted = request.take(name)
    if name == "if_time":
        return [] if _is_past(request, turn.now) == (wanted == "after") else turn.say("time_is", at=turn.now.time())
    if name in ("if_off_peak", "if_price"):
        now = await turn.call("off_peak.is_off_peak")
        if name == "if_off_peak":
            return [] if now["off_peak"] == wanted else [Step("off_peak.is_off_peak")]
        holds = _compare(now["price"], wanted, await price_threshold(request, turn))
        return [] if holds else [Step("off_peak.is_off_peak")]
    status = await turn.status(request)
    if name in ("if_plugged", "if_charging"):
        fact = name.removeprefix("if_")
        return [] if status[fact] == wanted else turn.say(f"{fact}_{str(status[fact]).lower()}")
    if (level := status["battery_percent"]) is None:
        return turn.say("battery_unknown")
    holds = _compare(level, name.removeprefix("if_battery_"), wanted)
    return [] if holds else turn.say("battery", percent=round(level))


def _compare(value: float, relation: str, threshold: float) -> bool:
    relations = {"below": value < threshold, "to": value <= threshold, "above": value > threshold}
    return relations.get(relation, value >= threshold)


def _is_past(request: Request, now: datetime) -> bool:
    readings = readings_of_time(threshold_of(request, _CLOCK_SLOTS))
    if len(readings) == 2:
        # "Past ten" is the ten that has just gone by, and otherwise the one to come.
        return any(
            (now - datetime.combine(now.date(), at, now.tzinfo)) % timedelta(days=1) <= _RECENT for at in readings
        )
    shift = timedelta(0) if time(NIGHT_ENDS_HOUR) <= readings[0] < time(12) else _EVENING_ENDS
    return (now - shift).time() >= (datetime.combine(now.date(), readings[0]) - shift).time()
