"""From the words for a time to the time itself. All times here are wall-clock times at home."""

from datetime import date, datetime, time, timedelta
from typing import Literal

from daemon.agent.sentences.request import DAY, SPAN, TIME_OF_DAY, Request, UnclearError
from daemon.domain.times import DAY_NAMES, EVERY_DAY, format_days, parse_days

Leaning = Literal["morning", "soonest"]  # how to read an hour that comes without am or pm

NIGHT_ENDS_HOUR = 4  # until then, "tomorrow" is the day that has already begun
_LAST_SMALL_HOUR = 5
_LAST_EARLY_HOUR = 9
_NEAR_DAYS = 120  # further off than this, "7.10" is a time
_PART_STARTS = {"afternoon": time(14), "evening": time(18)}
_DAY = timedelta(days=1)


def span_of(request: Request) -> timedelta | None:
    if not request.has(*SPAN):
        return None
    span = timedelta(**{name.removeprefix("span_"): request.take(name) or 0 for name in SPAN})
    if not span:
        raise UnclearError
    return span


def readings_of_time(request: Request) -> list[time]:
    """One time of day, or two where the words leave morning or evening open; none if no time was said."""
    clock, hour, minute = request.take("clock"), request.take("hour"), request.take("minute") or 0
    literal = request.accept("literal")
    if clock is not None:
        if hour is not None:
            raise UnclearError
        literal = literal or clock.startswith("0")
        hour, minute = map(int, clock.split(":"))
    if hour is None:
        return []
    half, part = request.take("half"), request.take("part")
    if part and not half:
        half = "am" if part == "morning" or (part == "night" and _is_after_midnight(request, hour)) else "pm"
    if not 0 < hour <= 12:
        hours = [hour % 24]
        if half == "am" and hours[0] > 12 and part != "night":
            raise UnclearError
    elif half:
        hours = [hour % 12 + (12 if half == "pm" else 0)]
    else:
        hours = [hour] if literal else [hour, (hour + 12) % 24]
    earlier = request.take("minutes_to") or 0
    return [time(*divmod((each * 60 + minute - earlier) % 1440, 60)) for each in hours]


def _is_after_midnight(request: Request, hour: int) -> bool:
    """The hour in "by 7 tonight" is 19:00, but "tonight, 80 % by 7" and "every night by 7" end in the morning."""
    if hour % 12 <= _LAST_SMALL_HOUR or hour > _LAST_EARLY_HOUR:
        return hour % 12 <= _LAST_SMALL_HOUR
    is_another_day = request.has(*DAY) and request.peek("days_ahead") != 0
    if is_another_day and request.intent not in ("charge", "start") and not request.has("overnight", "every", "repeat"):
        return False  # "leaving Friday night at 8"
    if request.has("overnight", "literal", "every", "repeat"):
        return True
    names = list(request.slots)
    is_deadline = request.has("by", "until", "leaving", "ready")
    if is_deadline and names.index("part") < names.index("hour" if request.has("hour") else "clock"):
        request.doubt()
        return True
    return False


def time_of_day(request: Request, now: datetime, leaning: Leaning) -> time | None:
    readings = readings_of_time(request)
    if len(readings) < 2:
        return readings[0] if readings else _PART_STARTS.get(request.take("part"))
    said, other = readings
    if request.peek("days_ahead") == 0:
        return min((each for each in readings if each > now.time()), default=said)
    on_a_named_day = request.has(*DAY, "repeat")
    if not on_a_named_day and (leaning == "soonest" or not _LAST_SMALL_HOUR < said.hour < 12):
        if leaning == "morning" and said.hour == _LAST_SMALL_HOUR and now.hour >= 15:
            return said
        return min(readings, key=lambda each: _next(each, now))
    return other if said.hour < NIGHT_ENDS_HOUR else said


def moment_of(request: Request, now: datetime, leaning: Leaning, usual: time) -> datetime | None:
    """`usual` is the time of a day that is named without one."""
    if (span := span_of(request)) is not None:
        if span < _DAY or not request.has(*TIME_OF_DAY):
            end = request.peek("extends")
            return _after(max(now, datetime.fromisoformat(end).astimezone(now.tzinfo)) if end else now, span)
        return datetime.combine(now.date() + span, time_of_day(request, now, "morning") or usual, now.tzinfo)
    if not request.has(*DAY, *TIME_OF_DAY):
        return None
    at = time_of_day(request, now, leaning)
    overnight = request.peek("part") == "night" and (at is None or at.hour < 12)
    runs_over = overnight or at == time(0)  # Friday night and Friday midnight end on Saturday
    at = usual if at is None else at
    if not request.has(*DAY) or (runs_over and request.take("days_ahead") == 0):
        return _next(at, now)
    day = day_of(request, now, None if runs_over else at)
    return datetime.combine(day + _DAY if runs_over else day, at, now.tzinfo)


def day_of(request: Request, now: datetime, at: time | None = None) -> date:
    today = now.date()
    first = today + _DAY if request.accept("next") or (at is not None and at <= now.time()) else today
    weekday, ahead = request.take("weekday"), request.take("days_ahead")
    if request.has("date", "day"):
        day = _calendar_day(request, first)
    elif ahead is not None:
        day = today + _DAY * (ahead - (ahead > 0 and now.hour < NIGHT_ENDS_HOUR))
        day = day + _DAY if ahead and day < first else day
    elif request.accept("next_week"):
        return today + _DAY * (7 - today.weekday() + _index(weekday or "mon"))
    elif weekday:
        return first + _DAY * ((_index(weekday) - first.weekday()) % 7)
    else:
        raise UnclearError
    if weekday and _index(weekday) != day.weekday():
        raise UnclearError
    return day


def repeat_of(request: Request) -> str | None:
    named = request.slots.get("weekday", [])
    if not (request.accept("every") | request.has("repeat", "last_weekday")) and len(named) < 2:
        return None
    if request.has("until_day"):
        raise UnclearError  # a repeat cannot be given an end
    if len(named) == 2 and not request.has("every", "repeat"):
        request.doubt()  # two days may as well be meant once
    if request.has("last_weekday"):
        named = [f"{request.take('weekday')}-{request.take('last_weekday')}"]
    request.accept("weekday")
    groups = [parse_days(days) for days in [*named, *request.take_all("repeat")]]
    days = frozenset().union(*(group for group in groups if group != EVERY_DAY)) or EVERY_DAY
    if not (days := days.difference(*map(parse_days, request.take_all("except")))):
        raise UnclearError
    return format_days(days)


def period_of(request: Request, now: datetime) -> tuple[datetime, datetime | None] | None:
    """A stretch of the past. With no end, it runs up to now."""
    today = datetime.combine(now.date(), time(0), now.tzinfo)
    monday, first = today - _DAY * today.weekday(), today.replace(day=1)
    new_year = first.replace(month=1)
    for name, days in ("past_days", 1), ("past_weeks", 7), ("past_months", 30):
        if count := request.take(name):
            return now - _DAY * days * count, None
    period: tuple[datetime, datetime | None]
    if month := request.take("month"):
        start = first.replace(year=request.take("year") or now.year - (month > now.month), month=month)
        period = start, (start + _DAY * 31).replace(day=1)
    elif year := request.take("year"):
        period = new_year.replace(year=year), new_year.replace(year=year + 1)
    elif weekday := request.take("weekday"):
        start = today - _DAY * ((today.weekday() - _index(weekday)) % 7 or 7)
        period = start, start + _DAY
    elif name := request.take("period") or (request.peek("days_ahead") == 0 and "today"):
        request.accept("days_ahead")
        period = {
            "today": (today, None),
            "yesterday": (today - _DAY, today),
            "last_night": (today - _DAY / 2, today + _DAY / 4),
            "this_week": (monday, None),
            "last_week": (monday - _DAY * 7, monday),
            "this_month": (first, None),
            "last_month": ((first - _DAY).replace(day=1), first),
            "this_year": (new_year, None),
            "last_year": (new_year.replace(year=now.year - 1), new_year),
            "ever": (new_year.replace(year=2000), None),
        }[name]
    else:
        return None
    return (period[0], None) if request.accept("since") else period


def _calendar_day(request: Request, first: date) -> date:
    day, month, year = request.take("day"), request.take("month"), request.take("year")
    if written := request.take("date"):
        if day or month:
            raise UnclearError
        parts = written.split("-")[::-1] if "-" in written else written.split(".")
        day, month, year = [*map(int, parts), year][:3]
    days = (first + _DAY * ahead for ahead in range(_NEAR_DAYS if written and not year else 367))
    for each in days:
        if each.day == day and month in (None, each.month) and year in (None, each.year):
            return each
    raise UnclearError


def _index(weekday: str) -> int:
    return [name[:3] for name in DAY_NAMES].index(weekday)


def _next(at: time, now: datetime) -> datetime:
    return datetime.combine(now.date() + _DAY * (at <= now.time()), at, now.tzinfo)


def _after(now: datetime, span: timedelta) -> datetime:
    """Hours are real hours across a clock change; days are days of the calendar."""
    if span >= _DAY and not span % _DAY:
        return now + span
    return datetime.fromtimestamp(now.timestamp() + span.total_seconds(), now.tzinfo)
