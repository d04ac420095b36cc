"""Prices from any JSON document that has lists of starts and prices, as Home Assistant's integrations give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from daemon.domain.errors import NightwattError
from daemon.tariffs.cells import CellError, parse_numbers
from daemon.tariffs.reading import PriceList, Quote, Reading, end_instant, price_list
from daemon.tariffs.stamps import evident_day_first, is_dated, parse_stamps, series_instants
from daemon.tariffs.table import MAX_ROWS, plain_name
from daemon.tariffs.units import is_in_hundredths
from daemon.tariffs.wire import excerpt
from daemon.tariffs.zones import find_zone, zone_name, zone_of_value

MAX_DEPTH = 8
_START_KEYS = (
    "start", "starttime", "startsat", "startat", "starttimestamp", "startdate", "from", "validfrom", "timestart",
    "deliverystart", "timeutc", "hourutc", "time", "timestamp", "datetime", "hour", "date",
)  # fmt: skip
_END_KEYS = (
    "end", "endtime", "endsat", "endat", "endtimestamp", "enddate", "to", "till", "until", "validto", "timeend",
    "deliveryend",
)  # fmt: skip
_PRICE_KEYS = ("total", "price", "valueincvat", "value", "priceperkwh", "perkwh", "marketprice", "rate")
_UNIT_KEYS = ("unit_of_measurement", "unit", "currency")
_NOT_OUR_LIST = re.compile(r"export|feed.?in|sell|forecast|gas", re.IGNORECASE)


class _Found(NamedTuple):
    path: tuple[str, ...]
    items: list[Any]
    labels: list[str]  # what the objects around it say of its unit
    zone: str | None  # and of its time zone


def document_prices(document: object, reading: Reading) -> PriceList:
    found = _choose(list(_lists(document, (), [], None, reading)), reading)
    filled = [each for each in found if each.items]
    if not filled:
        if found or _is_waiting(document):
            return PriceList([])
        raise NightwattError(
            f"{reading.source} has no list of starts and prices; name its keys as list_path, start_key and price_key."
        )
    if sum(len(each.items) for each in filled) > MAX_ROWS:
        raise NightwattError(f"{reading.source} has more than the limit of {MAX_ROWS:,} prices.", code="too_large")
    quotes: list[Quote] = []
    labels: list[str] = []
    for each in filled:
        price_key = _price_key(each.items[0], reading)
        quotes += _quotes(each.items, price_key, each.zone, reading)
        labels += _labels([price_key, *each.labels], each.items)
    unit = reading.settle_unit(list(dict.fromkeys(labels)), (quote.value for quote in quotes))
    return price_list(quotes, unit, reading)


def _is_waiting(document: object) -> bool:
    """Whether it is a source with nothing to tell yet, rather than something else altogether."""
    return document == {} or (isinstance(document, dict) and "raw_today" in document)


def _lists(
    value: object, path: tuple[str, ...], labels: list[str], zone: str | None, reading: Reading
) -> Iterator[_Found]:
    if len(path) > MAX_DEPTH:
        return
    if isinstance(value, dict):
        labels, zone = _own_labels(value) or labels, _own_zone(value) or zone
        if _is_price_map(value, path, reading):
            yield _Found(path, [{"start": start, "price": price} for start, price in value.items()], labels, zone)
            return
        for key, inner in value.items():
            yield from _lists(inner, (*path, str(key)), labels, zone, reading)
    elif isinstance(value, list):
        if not value or (isinstance(value[0], dict) and _key(value[0], reading.start_key, _START_KEYS)):
            yield _Found(path, value, labels, zone)
        else:
            for index, inner in enumerate(value[:100]):
                yield from _lists(inner, (*path, str(index)), labels, zone, reading)


def _is_price_map(value: Mapping[object, object], path: tuple[str, ...], reading: Reading) -> bool:
    """Such as `{"2027-01-31T07:00": 0.3}`. Nothing in it says that it holds prices, so its place must."""
    is_meant = not path or "price" in path[-1].lower() or ".".join(path) == reading.list_path
    return is_meant and any(is_dated(_text(key)) and not isinstance(each, dict | list) for key, each in value.items())


def _choose(found: list[_Found], reading: Reading) -> list[_Found]:
    if reading.list_path:
        wanted = tuple(re.findall(r"[^.\[\]$]+", reading.list_path))
        return [each for each in found if each.path[: len(wanted)] == wanted]
    filled = [each for each in found if each.items]
    found = [each for each in found if not each.items or _price_keys(each.items[0], reading)]
    if filled and not any(each.items for each in found):
        return filled  # so that the message can name their keys
    if reading.area:
        of_area = [each for each in found if reading.area.casefold() in map(str.casefold, each.path)]
        if not of_area and filled:
            raise NightwattError(f"{reading.source} has no list named after the area; correct the area or remove it.")
        return of_area or found
    ours = [each for each in found if not _NOT_OUR_LIST.search(".".join(each.path))]
    return ours if any(each.items for each in ours) or any("raw_today" in each.path for each in ours) else found


def _own_labels(holder: Mapping[str, object]) -> list[str]:
    unit, bare_unit, currency = (text if isinstance(text := holder.get(key), str) else "" for key in _UNIT_KEYS)
    unit = unit or bare_unit
    if holder.get("price_in_cents") is True or holder.get("use_cent") is True or is_in_hundredths(currency):
        unit = f"cents {unit}"
    return [f"{currency} {unit}"] if unit or currency else []


def _own_zone(holder: Mapping[str, object]) -> str | None:
    name = next(filter(None, map(holder.get, ("timezone", "timeZone", "time_zone", "tz"))), None)
    return zone_of_value(name) if isinstance(name, str) else None


def _labels(outer: list[str], items: list[dict[str, Any]]) -> list[str]:
    key, *labels = [*outer, *dict.fromkeys(label for item in items for label in _own_labels(item))]
    # `per_kwh` leaves open whether it is cents, which the labels may tell.
    return labels if any(map(is_in_hundredths, labels)) and "kwh" in key.lower() else [_spaced(key), *labels]


def _spaced(key: str) -> str:
    return re.sub(r"(?i)(eur|dkk|nok|sek|gbp|usd|cents?(?=per|[km]wh|$)|[km]wh)", r" \1 ", key)


def _key(item: Mapping[str, object], given: str | None, usual: Sequence[str]) -> str | None:
    if given:
        return given if given in item else None
    own = {plain_name(str(key)): key for key in item}
    return next((own[name] for name in usual if name in own), None)


def _price_keys(item: Mapping[str, object], reading: Reading) -> list[str]:
    if (key := _key(item, reading.price_key, _PRICE_KEYS)) or reading.price_key:
        return [key] if key else []
    keys = [key for key in item if re.search(r"(?i)price(?!_?(area|level))|per_?[km]wh", str(key))]
    return [key for key in keys if reading.currency and reading.currency in key.upper()] or keys


def _price_key(item: Mapping[str, object], reading: Reading) -> str:
    keys = _price_keys(item, reading)
    if len(keys) != 1:
        listed = ", ".join(map(excerpt, list(item)[:20]))
        raise NightwattError(f"{reading.source} does not show which key is the price; name it as price_key: {listed}.")
    return keys[0]


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) > 10**15:
        return "a huge number"
    return "" if value is None else str(value).strip() if isinstance(value, str | int | float) else "a list or object"


def _quotes(items: list[Any], price_key: str, outer_zone: str | None, reading: Reading) -> list[Quote]:
    start_key = _key(items[0], reading.start_key, _START_KEYS) or ""
    end_key = _key(items[0], reading.end_key, _END_KEYS)
    if not all(isinstance(item, dict) for item in items):
        raise NightwattError(f"{reading.source} has something else in its list of prices.")
    texts = [_text(item.get(start_key)) for item in items]
    end_texts = [_text(item.get(end_key)) for item in items]
    try:
        day_first = evident_day_first(texts, is_series=True)
        stamps = parse_stamps(texts, day_first=day_first)
        zone = (
            find_zone(reading.source, stamps, [zone_name(start_key)], map(_own_zone, items), [outer_zone])
            or reading.zone
        )
        starts = series_instants(stamps, zone)
        ends = parse_stamps([end or start for start, end in zip(texts, end_texts, strict=True)], day_first=day_first)
        values = parse_numbers([_text(item.get(price_key)) for item in items])
        for index, start in enumerate(starts):
            if start is None and values[index] is not None:
                raise CellError(index, texts[index], f"is skipped by the clocks of {zone}; write times with an offset")
    except CellError as error:
        raise NightwattError(f"{reading.source}, price {error.index + 1}: {error}.") from None
    return [
        Quote(start, end_instant(start, end, zone) if end_text else None, value)
        for start, end, end_text, value in zip(starts, ends, end_texts, values, strict=True)
        if start
    ]
