"""Questions. None of these changes anything."""

from datetime import datetime, time, timedelta

from daemon.agent.sentences.amounts import car_of
from daemon.agent.sentences.goals import trip_arguments
from daemon.agent.sentences.moments import day_of, moment_of, period_of
from daemon.agent.sentences.request import DAY, ROLE, TIME, Request, Step, UnclearError
from daemon.agent.sentences.turn import Turn, iso, target_of

_ABOUT_NOTHING = ("car", "charger", "all", "now")


async def ask_time(request: Request, turn: Turn) -> list[Step]:
    request.accept(*_ABOUT_NOTHING, "days_ahead" if request.peek("days_ahead") == 0 else "now")
    return [Step("time.now")]


async def ask_price(request: Request, turn: Turn) -> list[Step]:
    request.accept(*_ABOUT_NOTHING, *ROLE)
    if request.has(*DAY, "part") and not request.has("hour", "clock"):
        return await ask_prices(request, turn)
    at = moment_of(request, turn.now, "soonest", turn.departure)
    return [Step("off_peak.is_off_peak", {"at": iso(at)} if at else {})]


async def ask_window(request: Request, turn: Turn) -> list[Step]:
    request.accept(*_ABOUT_NOTHING, "part")
    if request.has(*DAY) and request.take("days_ahead") != 0:
        return await ask_prices(request, turn)
    return [Step("off_peak.next_window")]


async def ask_prices(request: Request, turn: Turn) -> list[Step]:
    request.accept(*_ABOUT_NOTHING, "part", "for")
    if not request.has(*DAY) or request.take("days_ahead") == 0:
        return [Step("off_peak.prices")]
    start = datetime.combine(day_of(request, turn.now), time(0), turn.now.tzinfo)
    return [Step("off_peak.prices", {"start": iso(start), "end": iso(start + timedelta(days=1))})]


async def ask_status(request: Request, turn: Turn) -> list[Step]:
    if request.accept("elliptic") and request.has("want", "polite"):
        raise UnclearError  # "can you get the car charging?"
    request.accept("now", "all", "which", "percent", "days_ahead" if request.peek("days_ahead") == 0 else "now")
    return [Step("car_charger.status", target_of(request), request.take("view"))]


async def ask_range(request: Request, turn: Turn) -> list[Step]:
    request.accept("now")
    if (car := await car_of(request, turn)) is None or car["battery_percent"] is None:
        return turn.say("battery_unknown")
    request.accept("car", "charger")
    km = car["battery_percent"] * car["capacity_kwh"] / car["kwh_per_100km"]
    return turn.say(
        "range", percent=round(car["battery_percent"]), distance=turn.wording.distance(km, turn.distance_unit)
    )


async def ask_why(request: Request, turn: Turn) -> list[Step]:
    request.accept("now", "period", *TIME, *ROLE, "percent")
    return _for_each(request, turn, "explain")


async def ask_plan(request: Request, turn: Turn) -> list[Step]:
    request.accept("now", *TIME, *ROLE, "percent", "ready", "leaving")
    return _for_each(request, turn, "plan")


async def ask_goals(request: Request, turn: Turn) -> list[Step]:
    request.accept(*_ABOUT_NOTHING, *TIME, "for")
    return [Step("car_charger.goals")]


async def ask_history(request: Request, turn: Turn) -> list[Step]:
    request.accept("all", "for", "now")
    if request.accept("last_charge"):
        return [Step("car_charger.history", {"limit": 1, **target_of(request)}, "last_charge")]
    if request.peek("part") in ("night", "evening"):
        raise UnclearError
    start, end = period_of(request, turn.now) or (None, None)
    period = {name: iso(moment) for name, moment in (("start", start), ("end", end)) if moment}
    return [Step("car_charger.history", {**period, "limit": 0, **target_of(request)})]


async def ask_trip(request: Request, turn: Turn) -> list[Step]:
    request.accept("now", "leaving", *ROLE)
    return [Step("trips.estimate", trip_arguments(request, turn))]


async def ask_facts(request: Request, turn: Turn) -> list[Step]:
    return [Step("memory.facts")]


async def ask_small_talk(request: Request, turn: Turn) -> list[Step]:
    return turn.say(request.take("reply"))


def _for_each(request: Request, turn: Turn, function: str) -> list[Step]:
    if len(turn.chargers) > 1 and not request.has("car", "charger"):
        request.add([("all", True)])
    return turn.steps(request, function)
