"""The reserve, the fill level and the price limits."""

from datetime import datetime, time
from typing import Any

from daemon.agent.sentences.amounts import percent_of, price_of
from daemon.agent.sentences.conditions import price_threshold
from daemon.agent.sentences.moments import moment_of
from daemon.agent.sentences.request import AMOUNT, TIME, Request, Step, UnclearError
from daemon.agent.sentences.turn import Turn

_LIMITS = ("min_percent", "fill_percent", "max_price", "fill_below_price", "off_peak_only")


async def limit(request: Request, turn: Turn) -> list[Step]:
    request.accept("always", "only", "now")
    name = request.take("limit")
    until = _until(request, turn)
    if request.accept("clear"):
        return turn.steps(request, "set_limits", clear=list(_LIMITS) if name == "all" else [name], until=until)
    value: Any
    if name == "off_peak_only":
        value = request.take("enabled")
    else:
        value = percent_of(request) if name.endswith("percent") else await price_of(request, turn)
    if value is None:
        raise UnclearError
    return turn.steps(request, "set_limits", **{name: value}, until=until)


async def standing_rule(request: Request, turn: Turn) -> list[Step]:
    """With "whenever" or "only when", a condition sets a limit. With "if", it is about now."""
    if len(conditions := request.conditions) != 1 or request.has("now"):
        return []
    [condition] = conditions
    is_off_peak = condition == "if_off_peak" and request.peek(condition) and not request.has(*AMOUNT)
    is_only_then = request.has("only") and request.has("when", "maybe_when", "during", "always")
    if not (request.has("always", "when") or is_only_then) or (is_off_peak and request.intent == "start"):
        return []
    limits: dict[str, Any] = {}
    if is_off_peak and request.has("only"):
        limits["off_peak_only"] = True
    elif is_off_peak and request.has("always"):
        request.accept(condition, "always", "when", "during")
        return turn.steps(request, "set_mode", mode="smart")
    elif condition == "if_price" and request.peek(condition) in ("below", "to"):
        name = "max_price" if request.has("only") else "fill_below_price"
        limits = {name: await price_threshold(request, turn), "fill_percent": percent_of(request)}
    elif condition in ("if_battery_below", "if_battery_to") and not request.has("only"):
        limits["min_percent"] = request.peek(condition)
    else:
        return []
    request.accept(condition, "always", "only", "when", "during")
    return turn.steps(request, "set_limits", **limits, until=_until(request, turn))


def _until(request: Request, turn: Turn) -> datetime | None:
    if not request.has(*TIME):
        return None
    if request.has("by", "at") and not request.has("until"):
        raise UnclearError
    request.accept("for", "at")
    if not request.accept("until") and request.peek("days_ahead") == 0 and not request.has("hour", "clock"):
        request.accept("days_ahead", "part")
        return moment_of(Request(None, {"part": ["night"]}), turn.now, "morning", turn.departure)
    if not request.has("until", "for"):
        raise UnclearError
    return moment_of(request, turn.now, "soonest", turn.departure if request.has("days_ahead", "part") else time(0))
