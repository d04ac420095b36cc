"""Tariffs from the OpenEI Utility Rate Database, turned into windows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

from pydantic import Field

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.tariffs.schedule import PRICE_DIGITS
from daemon.tariffs.window import WindowConfig
from daemon.tariffs.wire import MAX_REPLY_MIB, Number, Wire, excerpt, load_json, validate

_Hours = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=24, max_length=24)]
_Year = Annotated[list[_Hours], Field(min_length=12, max_length=12)]


class _Tier(Wire):
    rate: Annotated[Number, Field(ge=-100, le=100)] = 0
    adj: Annotated[Number, Field(ge=-100, le=100)] = 0


class _Rate(Wire):
    energyratestructure: list[Annotated[list[_Tier], Field(min_length=1)]]
    energyweekdayschedule: _Year
    energyweekendschedule: _Year


def is_urdb(document: object) -> bool:
    rate = _first_item(document)
    return isinstance(rate, dict) and not rate.keys().isdisjoint({"energyratestructure", "eiaid"})


def holds_urdb(text: str) -> bool:
    return '"energyratestructure"' in text or '"eiaid"' in text


def read_urdb(path: Path) -> tuple[float, list[WindowConfig]]:
    """The commonest price, and windows for the others. Of a tiered price, the first tier counts."""
    document = load_json(read_user_file(path, max_mib=MAX_REPLY_MIB), str(path))
    if not is_urdb(document):
        reason = f": {excerpt(document['error'])}" if isinstance(document, dict) and "error" in document else ""
        raise NightwattError(f"{path} holds no URDB tariff{reason}.")
    months_of: dict[tuple[str, str, float], list[int]] = defaultdict(list)
    hours_at: Counter[float] = Counter()
    for days, month, first, last, price in _runs(validate(_Rate, _first_item(document), "URDB")):
        months_of[days, f"{first}:00-{last + 1}:00", price].append(month)
        hours_at[price] += last + 1 - first
    standard = hours_at.most_common(1)[0][0]
    return standard, [
        WindowConfig.model_validate({"days": days, "hours": hours, "months": months, "price": price})
        for (days, hours, price), months in months_of.items()
        if price != standard
    ]


def _first_item(document: object) -> object:
    items = document.get("items") if isinstance(document, dict) else None
    return items[0] if isinstance(items, list) and items else document


def _runs(rate: _Rate) -> Iterator[tuple[str, int, int, int, float]]:
    """Days, month, first hour, last hour and price of each run of hours."""
    prices = [round(tiers[0].rate + tiers[0].adj, PRICE_DIGITS) for tiers in rate.energyratestructure]
    for days, year in (("mon-fri", rate.energyweekdayschedule), ("sat-sun", rate.energyweekendschedule)):
        for month, periods in enumerate(year, start=1):
            for period, run in groupby(range(24), key=periods.__getitem__):
                if period >= len(prices):
                    raise NightwattError(f"The URDB tariff has no price for its period {period}.")
                hours = list(run)
                yield days, month, hours[0], hours[-1], prices[period]
