"""When a routine is due."""

import calendar
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.agent.routines.config import RoutineConfig
from daemon.domain.times import local_instant

LONGEST_GAP_DAYS = 32


def next_due(routine: RoutineConfig, after: datetime, zone: ZoneInfo) -> datetime | None:
    moments = _moments(routine, after, range(LONGEST_GAP_DAYS + 1), zone)
    return next((moment for moment in moments if moment > after), None)


def last_due(routine: RoutineConfig, until: datetime, zone: ZoneInfo) -> datetime | None:
    moments = _moments(routine, until, range(0, -LONGEST_GAP_DAYS - 1, -1), zone)
    return next((moment for moment in moments if moment <= until), None)


def _moments(routine: RoutineConfig, around: datetime, offsets: Iterable[int], zone: ZoneInfo) -> Iterator[datetime]:
    if routine.at is not None:
        today = around.astimezone(zone).date()
        days = [routine.date] if routine.date else (today + timedelta(days=offset) for offset in offsets)
        yield from (local_instant(day, routine.at, zone) for day in days if _falls_on(routine, day))


def _falls_on(routine: RoutineConfig, day: date) -> bool:
    if routine.day_of_month:
        return day.day == min(routine.day_of_month, calendar.monthrange(day.year, day.month)[1])
    return routine.days is None or day.weekday() in routine.days
