"""What a calendar event asks of the battery. Only numbers are taken from its text; the words go no further."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.config.home_assistant import CalendarConfig
from daemon.domain.times import local_instant, parse_instant

KM_PER_MILE = 1.609344
MOST_CHARS = 2000
LONGEST_KM = 10_000
_DISTANCE = re.compile(
    r"(?:\b(?P<times>2)\s?[x\u00d7]\s?|(?<![\w.,/=]))(?!0\d)"
    r"(?P<number>[1-9][.,' \u2019\u2009\u202f\u00a0]\d{3}|\d{1,5}(?:[.,]\d{1,2})?)"
    r"[\s-]?(?P<unit>km|kilomet(?:er|re)s?|mi|miles?|meilen)\b(?!\s?(?:/|per hour|pro stunde))"
)
_BOTH_WAYS = re.compile(r"\b(?:each way|per leg|je strecke|pro strecke)\b")
_LEVEL = r"(?<![\w.,])(\d{1,3})\s?%"
_BATTERY = r"\b(?:battery|charged?|soc|car|akku|batterie|laden|auto)\b"
# "20 % off" is no goal: a level stands alone, or beside a word for the battery.
_LEVELS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"^\s*{_LEVEL}\s*$",
        rf"[(\[]{_LEVEL}[)\]]",
        rf"{_BATTERY}[ :]*(?:to |at |auf )?{_LEVEL}(?! off)",
        rf"{_LEVEL} ?{_BATTERY}",
    )
]


@dataclass(frozen=True, slots=True)
class Need:
    by: datetime
    percent: float | None = None
    distance_km: float | None = None


def need_of(event: Mapping[str, object], calendar: CalendarConfig, zone: ZoneInfo) -> Need | None:
    """Of several levels or distances, the highest counts, since too little is the worse mistake."""
    text = "\n".join(str(event.get(key) or "")[:MOST_CHARS] for key in ("summary", "description")).lower()
    text = re.sub(r"<[^<>]{1,200}>", "\n", text)  # some calendars keep descriptions as HTML
    try:
        by = _ready_by(str(event.get("start")), calendar, zone)
    except ValueError:
        return None
    levels = [level for pattern in _LEVELS for found in pattern.findall(text) if 0 < (level := int(found)) <= 100]
    legs = 2 if _BOTH_WAYS.search(text) else 1
    distances = [km for found in _DISTANCE.finditer(text) if 0 < (km := _km(found, legs)) <= LONGEST_KM]
    return Need(by, max(levels, default=None), max(distances, default=None)) if levels or distances else None


def _ready_by(start: str, calendar: CalendarConfig, zone: ZoneInfo) -> datetime:
    if len(start) == len("2027-01-31"):
        return local_instant(date.fromisoformat(start), calendar.all_day_at, zone)
    return parse_instant(start, zone) - timedelta(minutes=calendar.leave_before_min)


def _km(found: re.Match[str], legs: int) -> float:
    without_thousands = re.sub(r"\D(?=\d{3}$)", "", found["number"])
    scale = 1 if found["unit"].startswith("k") else KM_PER_MILE
    return round(float(without_thousands.replace(",", ".")) * scale * (2 if found["times"] else legs), 1)
