"""Fills in a language's reply templates, with values as people say them."""

from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

from daemon.domain.times import EVERY_DAY, parse_days

KM_PER_MILE = 1.609344


class Wording:
    def __init__(self, language: str, replies: Mapping[str, Any]) -> None:
        self.language = language
        self._replies = replies

    def knows(self, key: str) -> bool:
        return key in self._replies

    def say(self, key: str, now: datetime, /, **fields: Any) -> str:
        template: str = self._replies[key]
        return template.format_map({name: self._spoken(value, now) for name, value in fields.items()})

    def number(self, value: float, decimals: int = 1) -> str:
        return f"{round(value, decimals) + 0:g}".replace(".", self._replies["decimal_point"])

    def money(self, text: str) -> str:
        return text.replace(".", self._replies["decimal_point"])

    def distance(self, km: float, unit: str) -> str:
        return f"{km / KM_PER_MILE if unit == 'mi' else km:.0f} {self._replies[unit]}"

    def days(self, repeat: str) -> str:
        days = parse_days(repeat)
        if days == EVERY_DAY:
            return str(self._replies["daily"])
        if len(days) > 2 and max(days) - min(days) == len(days) - 1:
            first, last = (self._replies["weekdays"][day] for day in (min(days), max(days)))
            return str(self._replies["day_range"].format(first=first, last=last))
        return ", ".join(self._replies["on_weekdays"][day] for day in sorted(days))

    def _spoken(self, value: Any, now: datetime) -> Any:
        match value:
            case datetime():
                local = value.astimezone(now.tzinfo)
                is_near = -1 <= (local.date() - now.date()).days < 7
                day = self._replies["weekdays"][local.weekday()] if is_near else self._spoken(local.date(), now)
                return f"{day} {local:%H:%M}"
            case date():
                weekday, month = self._replies["weekdays"][value.weekday()], self._replies["months"][value.month - 1]
                return self._replies["date"].format(weekday=weekday, day=value.day, month=month)
            case time():
                return f"{value:%H:%M}"
            case float():
                return self.number(value)
        return value
