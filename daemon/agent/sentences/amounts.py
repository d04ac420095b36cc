"""How much to charge, and at what price."""

import math
from collections.abc import Mapping
from typing import Any

from daemon.agent.sentences.request import Request, UnclearError
from daemon.agent.sentences.turn import Turn
from daemon.agent.sentences.wording import KM_PER_MILE

TYPICAL_KWH_PER_100KM = 20
LEAST_BARE_PERCENT = 24  # a smaller number with no unit may as well be an hour or kWh
_CENTS_RATIO = 10


def percent_of(request: Request, least_bare: int = 0) -> float | None:
    percent: float | None = request.take("percent")
    if percent is None and (percent := request.take("number")) is not None and not least_bare <= percent <= 100:
        raise UnclearError
    return percent


def km_of(request: Request, turn: Turn) -> float | None:
    for name, km in ("km", 1), ("miles", KM_PER_MILE), ("distance", KM_PER_MILE if turn.distance_unit == "mi" else 1):
        if request.has(name):
            return round(float(request.take(name) * km), 1)
    return None


async def car_of(request: Request, turn: Turn) -> dict[str, Any] | None:
    cars: list[dict[str, Any]] = await turn.call("car_charger.cars")
    if len(cars) < 2:
        return next(iter(cars), None)
    if (name := request.take("car") or (await turn.status(request))["car"]) is None:
        raise turn.missing("which_car", names=", ".join(car["car"] for car in cars))
    return next((car for car in cars if car["car"] == name), None)


async def amount_of(request: Request, turn: Turn) -> dict[str, float]:
    """As `percent` or `energy_kwh`; empty if none was said."""
    added = request.accept("add", "more")
    if (kwh := request.take("kwh")) is not None:
        return {"energy_kwh": kwh}
    if (km := km_of(request, turn)) is not None:
        car = await car_of(request, turn)
        kwh = km * (car["kwh_per_100km"] if car else TYPICAL_KWH_PER_100KM) / 100
        if car is None or added:
            return {"energy_kwh": round(kwh, 1)}
        if (needed := math.ceil(round(100 * kwh / car["capacity_kwh"], 6))) > 100:
            turn.remarks += turn.say("beyond_range")
        return {"percent": min(needed, 100)}
    if added and not request.has("percent"):
        raise UnclearError
    if (percent := percent_of(request, LEAST_BARE_PERCENT)) is None:
        return {}
    if added:
        if (level := (await turn.status(request))["battery_percent"]) is None:
            raise turn.missing("level_unknown")
        percent = min(round(level + percent), 100)
    return {"percent": percent}


async def raised(goal: Mapping[str, Any], request: Request, turn: Turn) -> dict[str, float]:
    """The goal's amount with the request's on top, in the goal's unit."""
    request.accept("add", "more")
    percent = request.take("percent")
    kwh = (await amount_of(request, turn))["energy_kwh"] if percent is None else None
    if (percent is None) != (goal["percent"] is None):
        if (car := await car_of(request, turn)) is None:
            raise UnclearError
        per_percent = car["capacity_kwh"] / 100
        percent, kwh = (math.ceil(round(kwh / per_percent, 6)), None) if kwh else (None, (percent or 0) * per_percent)
    if goal["percent"] is None:
        return {"energy_kwh": round(goal["energy_kwh"] + kwh, 1)}
    return {"percent": min(goal["percent"] + percent, 100)}


async def price_of(request: Request, turn: Turn) -> float | None:
    """Per kWh. A number with no unit is cents when it is far above what power costs."""
    sign = -1 if request.accept("minus") else 1
    if (cents := request.take("cents")) is not None:
        return round(float(sign * cents / 100), 6)
    if request.has("price"):
        return float(sign * request.take("price"))
    if (number := request.take("number")) is None:
        return None
    if number > 1 and number > _CENTS_RATIO * abs((await turn.call("off_peak.is_off_peak"))["price"]):
        number /= 100
    return round(float(sign * number), 6)
