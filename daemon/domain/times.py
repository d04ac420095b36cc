"""Times as people write and read them. Instants are UTC; the home's zone applies only here, at the edge."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY_DAY = frozenset(range(7))
_DAY_GROUPS = {
    "daily": "mon-sun",
    "every day": "mon-sun",
    "all": "mon-sun",
    "weekday": "mon-fri",
    "weekdays": "mon-fri",
    "weekend": "sat-sun",
    "weekends": "sat-sun",
}
_MISTAKEN_FOR_A_PLACE = {
    "EST": "America/New_York",
    "MST": "America/Denver",
    **dict.fromkeys(("GMT", "GMT0", "GMT+0", "GMT-0", "Greenwich"), "Europe/London"),
}
RANGE_SEPARATOR = re.compile(r"\s*(?:[-\u2013\u2014]|\bto\b)\s*")
_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.h](\d{2})(?::00)?)?\s*(?:([ap])\.?m\.?)?", re.ASCII)


def parse_zone(name: object) -> ZoneInfo:
    if isinstance(name, ZoneInfo):
        return name
    try:
        return ZoneInfo(str(name).strip())
    except KeyError, ValueError, OSError:
        near = get_close_matches(str(name).title(), available_timezones(), n=1)
        hint = f"did you mean {near[0]!r}?" if near else "use a name such as 'Europe/Berlin'"
        raise ValueError(f"{name!r} is not a time zone; {hint}") from None


def parse_home_zone(name: object) -> ZoneInfo:
    zone = parse_zone(name)
    if place := _MISTAKEN_FOR_A_PLACE.get(zone.key):
        raise ValueError(f"{zone.key!r} has no summer time; name a place whose clocks match yours, such as {place!r}")
    return zone


def parse_time_of_day(text: object) -> time:
    """Read `07:00`, `7am` or `19.30`. `24:00` is midnight."""
    if isinstance(text, time):
        return text
    if match := _TIME_OF_DAY.fullmatch(str(text).strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12 and minute < 60:
            return time(hour % 12 + (12 if half == "p" else 0), minute)
        if not half and minute < 60 and (hour < 24 or (hour, minute) == (24, 0)):
            return time(hour % 24, minute)
    raise ValueError(f"{text!r} is not a time of day; write it like 07:00 or 7am")


def parse_cyclic_set(text: object, names: Sequence[str], *, kind: str, example: str) -> frozenset[int]:
    """Read names and ranges, such as `fri-mon, wed`, into indexes of `names`. Three letters suffice."""

    def index(word: str) -> int:
        for position, name in enumerate(names):
            if len(word) >= 3 and (name.startswith(word) or word == f"{name}s"):
                return position
        raise ValueError(f"{word!r} is not a {kind}; write it like {example!r}")

    chosen: set[int] = set()
    for part in _listed(text):
        ends = [index(word) for word in RANGE_SEPARATOR.split(part, maxsplit=1)]
        chosen.update((ends[0] + step) % len(names) for step in range((ends[-1] - ends[0]) % len(names) + 1))
    if not chosen:
        raise ValueError(f"no {kind} is named; write it like {example!r}")
    return frozenset(chosen)


def _listed(text: object) -> list[str]:
    joined = ",".join(map(str, text)) if isinstance(text, list | tuple) else str(text)
    return [part.strip() for part in re.split(r"[,;&]|\band\b", joined.lower()) if part.strip()]


def parse_days(text: object) -> frozenset[int]:
    """Read `mon-fri`, `Sat, Sun`, `weekdays` or `daily`. Monday is 0."""
    if isinstance(text, frozenset):
        return text
    parts = [_DAY_GROUPS.get(part, part) for part in _listed(text)]
    return parse_cyclic_set(parts, DAY_NAMES, kind="day of the week", example="mon-fri")


def format_days(days: Collection[int]) -> str:
    ordered = sorted(days)
    names = [DAY_NAMES[day][:3] for day in ordered]
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"{names[0]}-{names[-1]}"
    return ",".join(names)


def local_instant(day: date, at: time, zone: ZoneInfo) -> datetime:
    """A wall-clock time as an instant: a repeated time is its first pass, and a skipped one moves forward."""
    return datetime.combine(day, at, zone).astimezone(UTC)


def next_time_of_day(at: time, after: datetime, zone: ZoneInfo, days: Collection[int] = EVERY_DAY) -> datetime:
    today = after.astimezone(zone).date()
    dates = (today + timedelta(days=ahead) for ahead in range(8))
    return next(moment for day in dates if day.weekday() in days and (moment := local_instant(day, at, zone)) > after)


def parse_instant(text: str, zone: ZoneInfo) -> datetime:
    """Read ISO 8601. Without an offset it is a time in `zone`."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"{text!r} is not a date and time; write it like 2027-01-31T07:00") from None
    if not 1970 < moment.year < 2200:
        raise ValueError(f"the year of {text!r} is out of range")
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def parse_moment(text: str, now: datetime, zone: ZoneInfo) -> datetime:
    """Read ISO 8601, or a time of day, which means the next one."""
    if re.match(r"\s*\d{4}", text):
        return parse_instant(text, zone)
    try:
        return next_time_of_day(parse_time_of_day(text), now, zone)
    except ValueError:
        raise ValueError(f"{text!r} is not a time; write it like 07:00 or 2027-01-31T07:00") from None


def speak_moment(moment: datetime, now: datetime, zone: ZoneInfo) -> str:
    """`Tuesday 07:00`, with the date too when the weekday alone could mislead."""
    local = moment.astimezone(zone)
    if -1 <= (local.date() - now.astimezone(zone).date()).days < 7:
        return f"{local:%A %H:%M}"
    return f"{local:%A} {local.day} {local:%B %H:%M}"
