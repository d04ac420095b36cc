"""Prices from a table: our own `start,price`, the downloads of SMARD, ENTSO-E and Agile, and their like."""

import re
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from daemon.domain.errors import NightwattError
from daemon.tariffs.cells import is_missing, is_number, unit_beside
from daemon.tariffs.reading import PriceList, Quote, Reading, end_instant, price_list
from daemon.tariffs.stamps import is_clock, is_dated, parse_stamps, series_instants
from daemon.tariffs.table import Table
from daemon.tariffs.time_columns import Times, clock_columns, clock_text, times_in, zone_of
from daemon.tariffs.units import read_currency, read_unit
from daemon.tariffs.window import DAY
from daemon.tariffs.zones import zone_name

_START = re.compile(r"start|from|begin|anfang|\bvon\b|\bmtu\b", re.IGNORECASE)
_END = re.compile(r"(?:\b|_)(?:ends?|ending|ende|to|until|till|bis)(?:\b|_|time|date|at\b)|validto", re.IGNORECASE)
_PRICE = re.compile(
    r"price|preis|pri[sx]|prijs|precio|prezzo|\brate\b|value|cost|tariff|(/|per)[ _]?[km]wh", re.IGNORECASE
)
_NOT_OUR_PRICE = re.compile(r"export|feed.?in|intraday|exc\w*[ ._]*vat", re.IGNORECASE)
_SMARD = re.compile(r"^Datum (von|bis)$|aufl(ö|oe)sung|(original|calculated) resolution", re.IGNORECASE)
_SMARD_AREAS = {
    "DE": "Deutschland/Luxemburg", "DE-LU": "Deutschland/Luxemburg", "AT": "Österreich", "BE": "Belgien",
    "CH": "Schweiz", "CZ": "Tschechien", "DK1": "Dänemark 1", "DK2": "Dänemark 2", "FR": "Frankreich",
    "HU": "Ungarn", "IT-NORTH": "Italien (Nord)", "NL": "Niederlande", "NO2": "Norwegen 2", "PL": "Polen",
    "SE4": "Schweden 4", "SI": "Slowenien",
}  # fmt: skip
_UNIT_IN_TITLE = re.compile(
    r"\S{1,12} ?(?:/|per|pro) ?[km]wh|\b(?:(?:euro)?cents?|pence|rappen|[øö]re|(?-i:[cC]ts?))\b", re.IGNORECASE
)
_AGILE_REGION = re.compile(r"[A-HJ-NP]")


def table_prices(table: Table, reading: Reading) -> PriceList:
    table = _one_series(table, reading)
    column = _price_column(table, reading)
    beside = next(filter(None, map(unit_beside, table.texts(column)[:100])), "")
    if not (read_unit(beside) or read_currency(beside) or beside == "$"):
        beside = ""
    values = table.numbers(column, unit=beside)
    if all(value is None for value in values):
        raise NightwattError(f"{table.source} has no prices in {table.names([column])}.")
    unit = reading.settle_unit([beside, *_unit_labels(table, column)], values)
    return price_list(_quotes(table, column, values, reading), unit, reading)


def _one_series(table: Table, reading: Reading) -> Table:
    if (column := table.find("area", "price area", "bidding zone", "map code", "region")) is not None:
        area = reading.choose_area(sorted(set(table.texts(column))))
        table = table.where(column, lambda text: text == area)
    if (column := table.find("sequence")) is not None and any(text.endswith(" 1") for text in table.texts(column)):
        table = table.where(column, lambda text: not text.endswith(" 2"))  # the second is another auction
    return table


def _is_smard(table: Table) -> bool:
    return any(map(_SMARD.search, table.header)) and any("[" in name for name in table.header)


def _price_column(table: Table, reading: Reading) -> int:
    if reading.price_key:
        return table.column(reading.price_key)
    if _is_smard(table):
        areas = {name.partition("[")[0].strip(): column for column, name in enumerate(table.header) if "[" in name}
        coded = _SMARD_AREAS.get((reading.area or "").upper())
        german_first = sorted(areas, key=lambda area: area != _SMARD_AREAS["DE"])
        return areas[coded if coded in areas else reading.choose_area(german_first)]
    numeric = table.columns_with(lambda text: is_number(text) and not (is_dated(text) or is_clock(text)))
    if any(table.header):
        named = [column for column, name in enumerate(table.header) if _PRICE.search(name)]
        named = [column for column in named if column in numeric] or named
        named = named or [column for column in numeric if read_currency(table.header[column])]
        numeric = [column for column in named if not _NOT_OUR_PRICE.search(table.header[column])]
    if not numeric:
        return table.column("price")
    if len(numeric) > 1:
        remedy = "name one as price_key (--price-key)" if any(table.header) else "add a header, such as start,price"
        raise NightwattError(f"{table.source} may have its prices in {table.names(numeric)}; {remedy}.")
    return numeric[0]


def _unit_labels(table: Table, column: int) -> list[str]:
    if not any(table.header) and table.columns_with(lambda text: _AGILE_REGION.fullmatch(text) is not None):
        return ["p/kWh"]  # energy-stats.uk
    labels = [table.header[column], *filter(None, map(table.constant, ("unit", "currency")))]
    return labels if any(map(read_unit, labels)) else labels + _UNIT_IN_TITLE.findall(" ".join(table.titles)[:10_000])


def _times(table: Table, reading: Reading, start: int, price: int) -> Times:
    """With each row's end, which may be empty."""
    clocks = [column for column in clock_columns(table) if column not in (start, price)]
    ends = [c for c in table.columns_with(is_dated) + clocks if c != start and _END.search(table.header[c])]
    if reading.end_key:
        ends = [table.column(reading.end_key), *ends]
    times = times_in(table, start, [column for column in clocks if column not in ends])
    if not times.has_clock and (set(ends[:1]) & set(clocks) or len(set(times.starts)) * 2 < len(times.starts)):
        raise NightwattError(
            f"{table.source} has no column with the time of day at which each price starts; "
            "add one called time, with values such as 07:00."
        )
    # An end in another zone than the start is of no use.
    ends = [column for column in ends if zone_name(table.header[column]) in (None, times.zone_name)]
    if not ends:
        return times
    if ends[0] in clocks:
        return times._replace(ends=list(map(clock_text, table.texts(ends[0]))))
    return times._replace(ends=times_in(table, ends[0], [column for column in clocks if column in ends]).starts)


def _start_column(table: Table) -> int:
    columns = [column for column in table.columns_with(is_dated) if not _END.search(table.header[column])]
    if not columns:
        raise NightwattError(f"{table.source} has no column with the start of each price.")
    columns = [column for column in columns if _START.search(table.header[column])] or columns
    columns = [column for column in columns if zone_name(table.header[column]) == "UTC"] or columns
    if len(columns) > 1:
        remedy = "name one as start_key (--start-key)" if any(table.header) else "add a header, such as start,end,price"
        raise NightwattError(f"{table.source} may have its starts in {table.names(columns)}; {remedy}.")
    return columns[0]


def _quotes(table: Table, price: int, values: list[float | None], reading: Reading) -> Iterator[Quote]:
    column = table.column(reading.start_key) if reading.start_key else _start_column(table)
    times = _times(table, reading, column, price)
    is_agile = any(name.lower().startswith("agile ") for name in table.header)
    usual = "Europe/Berlin" if _is_smard(table) else "Europe/London" if is_agile else None
    day_first = table.day_first(is_series=True)
    if day_first is None and (is_agile or table.header[column].upper().startswith("MTU")):
        day_first = True
    with table.naming_lines():
        stamps = parse_stamps(times.starts, day_first=day_first)
        dated_ends = [
            f"{stamp:%Y-%m-%d} {end}" if is_clock(end) else f"{stamp:%Y-%m-%d}" if is_missing(end) else end
            for stamp, end in zip(stamps, times.ends, strict=True)
        ]
        ends: list[datetime] = parse_stamps(dated_ends, day_first=day_first) if any(times.ends) else stamps
    zone = zone_of(table, stamps, times.zone_name) or (ZoneInfo(usual) if usual else reading.zone)
    for index, start in enumerate(series_instants(stamps, zone)):
        if start is None:
            if values[index] is not None:
                raise table.error(index, f"the clocks of {zone} skip {times.starts[index]}; give the file's time zone")
        elif is_missing(times.ends[index]):
            yield Quote(start, None, values[index])
        else:
            end = ends[index]
            if is_clock(times.ends[index]):
                end = end.replace(tzinfo=stamps[index].tzinfo)
                end += DAY * (end <= stamps[index] and end.hour == 0)
            yield Quote(start, end_instant(start, end, zone), values[index])
