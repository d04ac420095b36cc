"""Prices from a saved reply or a download, whichever format it has."""

from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.prices import Price
from daemon.tariffs.documents import document_prices
from daemon.tariffs.feeds import awattar, comed, energidataservice, energy_charts, entsoe, nordpool, octopus, tibber
from daemon.tariffs.reading import PriceList, Reading
from daemon.tariffs.sheets import table_prices
from daemon.tariffs.table import MAX_FILE_MIB, parse_table
from daemon.tariffs.urdb import is_urdb
from daemon.tariffs.wire import excerpt, is_json, load_json, unfenced

_JSON_FORMATS = (octopus, awattar, nordpool, energidataservice, energy_charts, tibber, comed)


def read_prices(
    path: Path,
    zone: ZoneInfo,
    *,
    area: str | None = None,
    unit: str | None = None,
    on_note: Callable[[str], object] | None = None,
) -> list[Price]:
    """Per kWh, oldest first. Of several areas, the first is taken only if `on_note` can say so."""
    return read_price_list(path, Reading(source=str(path), zone=zone, area=area, unit=unit, on_note=on_note)).prices


def read_price_list(path: Path, reading: Reading) -> PriceList:
    return parse_prices(read_user_file(path, max_mib=MAX_FILE_MIB), reading)


def parse_prices(text: str, reading: Reading) -> PriceList:
    body = unfenced(text)
    if body.startswith("<"):
        return entsoe.parse(body, reading)
    if comed.is_day_ahead(body):
        return comed.parse_day_ahead(body, reading)
    if is_json(body):
        return parse_document(load_json(body, reading.source), reading)
    return table_prices(parse_table(text, reading.source), reading)


def parse_document(document: object, reading: Reading) -> PriceList:
    if is_urdb(document):
        raise NightwattError(f"{reading.source} is a URDB tariff, not a list of prices; name it as urdb in [tariff].")
    if not (reading.list_path or reading.price_key or reading.start_key):
        for service in _JSON_FORMATS:
            if service.recognises(document):
                prices: PriceList = service.parse(document, reading)
                return prices
    if isinstance(document, dict) and (error := document.get("error") or document.get("errors")):
        raise NightwattError(f"{reading.source} holds an error in place of prices: {excerpt(error)}.")
    return document_prices(document, reading)
