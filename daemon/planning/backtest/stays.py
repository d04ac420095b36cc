"""A driver's stays, from a file or the daemon's history, made fit to replay."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from daemon.domain.errors import NightwattError
from daemon.planning.model import Stay
from daemon.tariffs.table import Table, read_table
from daemon.tariffs.time_columns import instants
from daemon.tariffs.units import is_in_hundredths, read_currency, read_unit
from daemon.tariffs.wire import excerpt

MAX_STAYS = 10_000
MAX_PERIOD = timedelta(days=3660)
MAX_STAY_KWH = 1000
_HOUR = timedelta(hours=1)
_RATIO = re.compile(r"[/%]|\d ?(?:km|mi)|\b(?:per|pro)\b", re.IGNORECASE)

Note = Callable[[str], object]


def read_stay_file(path: Path, zone: ZoneInfo, *, car: str | None = None) -> list[Stay]:
    table = _of_one_car(read_table(path), car)
    _limit_count(len(table.rows))
    named = any(table.header) or len(table.header) != 3
    arrival = _time_column(table, "plug_in", "plugged_in", "arrival", "start", "created") if named else 0
    departure = (
        _time_column(table, "plug_out", "plugged_out", "unplugged", "departure", "end", "finished") if named else 1
    )
    energy = table.column("kwh", "energy_kwh", "used_kwh", "energy") if named else 2
    kwh_each = _kwh_each(table, energy)
    columns = *instants(table, (arrival, departure), zone), table.numbers(energy, unit="kWh")
    stays = []
    for index, (plug_in, plug_out, amount) in enumerate(zip(*columns, strict=True)):
        if amount is None:
            raise table.error(index, "the kWh are missing; write 0 if nothing was used")
        if not 0 <= (kwh := amount * kwh_each) <= MAX_STAY_KWH:
            raise table.error(index, f"{kwh:g} kWh is not between 0 and the limit of {MAX_STAY_KWH}")
        # Local times around a clock change can put a short stay's end before its start.
        offsets = {moment.astimezone(zone).utcoffset() for moment in (plug_out - _HOUR, plug_in + _HOUR)}
        if plug_in - plug_out > (_HOUR if len(offsets) > 1 else timedelta()):
            raise table.error(index, "plug_out is before plug_in")
        stays.append(Stay(plug_in, max(plug_in, plug_out), kwh))
    return stays


def _time_column(table: Table, *names: str) -> int:
    return table.column(*names, *(f"{name}_{part}" for part in ("date", "time") for name in names))


def _kwh_each(table: Table, column: int) -> float:
    header, stated = table.header[column], table.constant("unit")
    for label, must_name_one in ((header, "(" in header or "[" in header), (stated or "", bool(stated))):
        is_money = is_in_hundredths(label) or read_currency(label)
        if _RATIO.search(label) or is_money or (must_name_one and not read_unit(label)):
            raise NightwattError(
                f"{table.source} has its energy as {excerpt(label)!r}; give the kWh or Wh used before each stay."
            )
    factors = {unit.factor for label in (header, stated or "") if (unit := read_unit(label))}
    if len(factors) > 1:
        raise NightwattError(f"{table.source}: the units {excerpt(header)!r} and {excerpt(stated)!r} disagree.")
    return 1 / factors.pop() if factors else 1.0


def _of_one_car(table: Table, car: str | None) -> Table:
    column = table.find("user", "car", "vehicle", "driver")
    if column is None:
        if car is not None:
            raise NightwattError(f"{table.source} has no column 'car' or 'user' for --car to choose from.")
        return table
    names = sorted(set(table.texts(column)))
    if car in names:
        return table.where(column, lambda name: name == car)
    if car is not None or len(names) > 1:
        listed = ", ".join(repr(excerpt(name)) for name in names[:5]) + (" and more" if names[5:] else "")
        raise NightwattError(f"{table.source} holds the stays of {listed}; choose one with --car.")
    return table


def in_order(stays: Iterable[Stay], note: Note) -> list[Stay]:
    """Oldest first and without overlaps: a stay ends, at the latest, when the next begins."""
    given = list(stays)
    ordered = sorted(set(given))
    _limit_count(len(ordered))
    if ordered and max(stay.plug_out for stay in ordered) - ordered[0].plug_in > MAX_PERIOD:
        raise NightwattError(f"The stays span more than the limit of {MAX_PERIOD.days} days.", code="too_large")
    ends = [*(stay.plug_in for stay in ordered[1:]), *(stay.plug_out for stay in ordered[-1:])]
    cut = [stay._replace(plug_out=min(stay.plug_out, end)) for stay, end in zip(ordered, ends, strict=True)]
    if repeated := len(given) - len(ordered):
        note(f"Stays that were listed twice count once: {repeated}.")
    if overlapping := sum(a != b for a, b in zip(ordered, cut, strict=True)):
        note(f"Stays that overlap the next were cut short: {overlapping}.")
    return cut


def period_of(stays: Sequence[Stay], zone: ZoneInfo) -> str:
    return f"{stays[0].plug_in.astimezone(zone):%Y-%m-%d} to {stays[-1].plug_out.astimezone(zone):%Y-%m-%d}"


def _limit_count(count: int) -> None:
    if count > MAX_STAYS:
        raise NightwattError(f"There are more than the limit of {MAX_STAYS:,} stays.", code="too_large")
