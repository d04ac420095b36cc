"""Named sets of dates: public holidays, and lists such as the red days of Tempo."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import Literal

lazy import holidays
lazy from dateutil.easter import easter

from daemon.domain.errors import NightwattError
from daemon.domain.section import Section
from daemon.domain.times import parse_days

HOLIDAYS = "holidays"


class HolidayRules(Section):
    """A utility's own holidays, which are seldom the law's."""

    days: tuple[str, ...] = ()
    """`12-25`, `mon from 05-25` (the first Monday on or after that date) or `good friday`."""
    moved_from: Literal["sun", "sat-sun"] | None = None
    """A holiday on these days is kept on the next free weekday."""

    def dates(self, year: int) -> set[date]:
        dates = {_date_by_rule(rule, year) for rule in self.days}
        moved_from = parse_days(self.moved_from) if self.moved_from else frozenset()
        for day in sorted(dates):
            if day.weekday() in moved_from:
                later = (day + timedelta(days=ahead) for ahead in range(1, 8))
                dates.add(next(other for other in later if other.weekday() < 5 and other not in dates))
        return dates


def _date_by_rule(rule: str, year: int) -> date:
    if rule == "good friday":
        return easter(year) - timedelta(days=2)
    weekday, _, month_day = rule.rpartition(" from ")
    day = date.fromisoformat(f"{year}-{month_day}")
    return day + timedelta(days=(min(parse_days(weekday)) - day.weekday()) % 7) if weekday else day


def _public_holidays(region: str, year: int | None) -> set[date]:
    country, _, subdivision = region.upper().partition("-")
    try:
        return set(holidays.country_holidays(country, subdiv=subdivision or None, years=year))
    except NotImplementedError:
        raise NightwattError(f"tariff.holidays: {region!r} is not a known region; write it like DE-BY.") from None


class Calendars:
    def __init__(self, lists: Mapping[str, Collection[date]], region: str | None, rules: HolidayRules) -> None:
        self._lists = {name: frozenset(dates) for name, dates in lists.items()}
        self._region = region
        self._rules = rules
        self._holidays_by_year: dict[int, set[date]] = {}
        if region:
            _public_holidays(region, None)  # an unknown region is refused now, not on first use

    def holds(self, name: str, day: date) -> bool:
        return day in self._lists.get(name, ()) or (name == HOLIDAYS and day in self._holidays(day.year))

    def _holidays(self, year: int) -> set[date]:
        if year not in self._holidays_by_year:
            found = _public_holidays(self._region, year) if self._region else self._rules.dates(year)
            self._holidays_by_year[year] = found
        return self._holidays_by_year[year]
