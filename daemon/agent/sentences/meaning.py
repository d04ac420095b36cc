"""From a request to the calls that carry it out. Nothing here changes anything."""

from collections.abc import Awaitable, Callable

from daemon.agent.sentences import goals, limits, orders, questions
from daemon.agent.sentences.clauses import is_question
from daemon.agent.sentences.conditions import objection
from daemon.agent.sentences.request import AMOUNT, REPEAT, TIME, Request, Step, UnclearError
from daemon.agent.sentences.turn import Turn

Handler = Callable[[Request, Turn], Awaitable[list[Step]]]


async def _implied(request: Request, turn: Turn) -> list[Step]:
    """A sentence with no verb of ours: "80 % by 7", "I need it charged now"."""
    is_wish = request.has("want", "aim", "add", "more", "leaving", "correction", "also")
    if request.has("now") and request.has("want", "aim", "add", "more") and request.has(*AMOUNT, "ready"):
        return await orders.charge(request, turn)
    if request.has(*AMOUNT) and not is_wish and not request.has(*TIME):
        if not request.has_only(*AMOUNT, "car", "charger", "at_level") or request.has("number", "price", "cents"):
            raise UnclearError
        raise turn.missing("which_time")
    if request.has(*AMOUNT) or (request.has(*TIME) and (is_wish or request.has("ready"))):
        return await goals.goal(request, turn)
    raise UnclearError


_HANDLERS: dict[str | None, Handler] = {
    None: _implied,
    "start": orders.charge,
    "charge": orders.charge,
    "stop": orders.stop,
    "resume": orders.resume,
    "mode": orders.mode,
    "skip": orders.skip,
    "away": orders.away,
    "battery": orders.battery,
    "set_car": orders.set_car,
    "goal": goals.goal,
    "clear_goal": goals.clear_goal,
    "trip": goals.trip,
    "undo": goals.undo,
    "limit": limits.limit,
    **{name: handler for name, handler in vars(questions).items() if name.startswith("ask_")},
}


async def steps_for(request: Request, turn: Turn) -> list[Step]:
    if (handler := _HANDLERS.get(request.intent)) is None:
        raise UnclearError
    if is_question(request):
        request.accept("glue", "at_level")
    if request.has("want", "polite", "leaving") or is_question(request):
        request.accept("verb", "participle")
    elif request.has("by", "until", *REPEAT) or request.intent:
        request.accept("participle")  # otherwise "charged to 80 % on Monday" may be a report
    steps = await handler(request, turn)
    instead = await objection(request, turn)
    request.check_all_used()
    return instead or steps
