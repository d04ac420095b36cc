"""When a goal or a trip is due. Where the words leave that open it asks, since too late means an empty car."""

from datetime import datetime, time, timedelta

from daemon.agent.sentences.moments import NIGHT_ENDS_HOUR, moment_of, readings_of_time, time_of_day
from daemon.agent.sentences.request import DAY, SPAN, Request
from daemon.agent.sentences.turn import Turn

PART_HOURS = {"morning": range(4, 12), "afternoon": range(12, 18), "evening": range(17, 24), "night": range(20, 24)}
_DAY = timedelta(days=1)


def deadline_of(
    request: Request, turn: Turn, repeat: str | None = None, old: datetime | None = None
) -> datetime | None:
    """`old` is the deadline that is being corrected. None means the usual departure."""
    usual = old.time() if old else turn.departure
    if repeat:
        at = time_of_day(request, turn.now, "morning") or usual
        return datetime.combine(turn.now.date(), at, turn.now.tzinfo)
    if old and not request.has(*DAY, *SPAN):
        return _corrected(old, request, turn)
    if not request.has("hour", "clock", *SPAN):
        part, is_today = request.peek("part"), request.peek("days_ahead") == 0
        says_when_to_charge = not old and _says_when_to_charge(request)
        if is_today and says_when_to_charge and part in ("evening", "night"):
            request.accept("days_ahead", "part")
            return None
        if part == "night" and not says_when_to_charge:
            raise turn.missing("which_time")
        if is_today and part is None and (usual <= turn.now.time() or request.has("by", "leaving")):
            raise turn.missing("which_time")
    by = moment_of(request, turn.now, "morning", usual)
    if by and by <= turn.now:
        raise turn.missing("time_has_passed")
    return by


def _says_when_to_charge(request: Request) -> bool:
    """As "charge to 80 % tonight" does, whereas "I need 80 % tonight" may say when the car is needed."""
    if request.has("by", "until", "leaving") or request.intent == "trip":
        return False
    if request.has("overnight"):
        return True
    if request.intent in ("charge", "start"):
        return not request.has("for") or request.peek("days_ahead") == 0
    return request.peek("days_ahead") == 0 and request.peek("part") == "night" and not request.has("want", "ready")


def _corrected(old: datetime, request: Request, turn: Turn) -> datetime:
    """A new time of day keeps the day."""
    if not (times := readings_of_time(request)):
        if (part := request.take("part")) and old.hour not in PART_HOURS[part]:
            raise turn.missing("which_time")
        return old

    def nearest(*days_later: int) -> datetime | None:
        near = (datetime.combine(old.date() + _DAY * days, at, old.tzinfo) for days in days_later for at in times)
        return min((each for each in near if each > turn.now), key=lambda each: abs(each - old), default=None)

    # The small hours belong to the evening before.
    before = [-1] if old.hour < NIGHT_ENDS_HOUR else []
    after = [1] if max(times) < time(NIGHT_ENDS_HOUR) else []
    by = nearest(0, *before, *after)
    if not request.has("day_named") and old - turn.now <= _DAY and (closest := nearest(-1, 0, 1)) != by:
        if by is None:
            by = closest
        elif closest and closest < by:
            request.doubt()  # "80 % by 7", then "no, 11pm": tonight or tomorrow?
            by = closest
    if by is None:
        raise turn.missing("time_has_passed")
    return by
