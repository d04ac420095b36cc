"""`nightwatt prices`: the configured tariff, or a saved reply or download."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.domain.prices import Price, Slot, Span
from daemon.domain.times import parse_home_zone, parse_moment
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.dynamic import DynamicTariff, mark_cheapest_third
from daemon.tariffs.fetch import can_fetch, fetch_prices
from daemon.tariffs.files import parse_prices
from daemon.tariffs.reading import Reading
from daemon.tariffs.table import MAX_FILE_MIB
from daemon.tariffs.urdb import holds_urdb
from daemon.tariffs.window import DAY, day_span
lazy from daemon.config.load import load_config  # a file with --timezone needs none
lazy from daemon.config.model import Config

LONGEST_RANGE = timedelta(days=3660)
LONGEST_FETCH = timedelta(days=62)


@click.command("prices")
@click.option("--from", "first", metavar="TIME", help="ISO 8601 or HH:MM. By default now, or a file's start.")
@click.option("--to", "last", metavar="TIME", help="The end, excluded. By default a day later, or a file's end.")
@click.option("--file", "path", type=click.Path(path_type=Path), help="A saved reply or download: JSON, XML or CSV.")
@click.option(
    "--timezone", metavar="ZONE", help="Of the output, and of times without an offset. By default the home's."
)
@click.option("--area", help="Which area, if the file has several.")
@click.option("--unit", help="Such as EUR/MWh or ct/kWh, if the file names none.")
@click.option("--start-key", metavar="NAME", help="The file's column or key with the starts.")
@click.option("--price-key", metavar="NAME", help="The file's column or key with the prices.")
@config_option
@json_option
def command(
    first: str | None,
    last: str | None,
    path: Path | None,
    timezone: str | None,
    area: str | None,
    unit: str | None,
    start_key: str | None,
    price_key: str | None,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Show prices per kWh, and which of them are off-peak."""
    if path:
        zone = _zone(timezone) if timezone else _home_zone(config_path)
        reading = Reading(
            source=str(path), zone=zone, area=area, unit=unit, start_key=start_key, price_key=price_key, on_note=_note
        )
        slots = _file_slots(path, reading, first, last)
    elif area or unit or start_key or price_key:
        raise NightwattError("--area, --unit, --start-key and --price-key go with --file.")
    else:
        config = load_config(config_path)
        zone = _zone(timezone) if timezone else config.home.timezone
        slots = _configured_slots(config, _span(first, last, zone))
    if as_json:
        echo_json([_as_json(slot, zone) for slot in slots])
    else:
        click.echo("".join(_as_line(slot, zone) for slot in slots), nl=False)


def _note(text: str) -> None:
    click.echo(text, err=True)


def _home_zone(config_path: Path | None) -> ZoneInfo:
    try:
        return load_config(config_path).home.timezone
    except NightwattError as error:
        raise NightwattError(f"Give --timezone, such as Europe/Berlin, or a configuration. {error.message}") from None


def _zone(name: str) -> ZoneInfo:
    try:
        return parse_home_zone(name)
    except ValueError as error:
        raise NightwattError(f"--timezone: {error}.") from None


def _moment(option: str, text: str, after: datetime, zone: ZoneInfo) -> datetime:
    try:
        return parse_moment(text, after, zone)
    except ValueError as error:
        raise NightwattError(f"{option}: {error}.") from None


def _span(first: str | None, last: str | None, zone: ZoneInfo, whole: Span | None = None) -> Span:
    now = datetime.now(UTC).replace(second=0, microsecond=0)
    start = _moment("--from", first, now, zone) if first else whole.start if whole else now
    end = _moment("--to", last, start, zone) if last else whole.end if whole else start + DAY
    if end <= start:
        raise NightwattError("--to must be after --from." if first and last else "There are no prices in that range.")
    if whole is None and end - start > LONGEST_RANGE:
        raise NightwattError(f"The range is longer than the limit of {LONGEST_RANGE.days} days.", code="too_large")
    return Span(start, end)


def _configured_slots(config: Config, span: Span) -> list[Slot]:
    zone, currency = config.home.timezone, config.home.currency
    tariff = build_tariff(config.tariff, zone, config.folder, currency=currency)
    if isinstance(tariff, DynamicTariff):
        if not can_fetch(config.tariff):
            raise NightwattError("These prices are sent to the daemon; ask it with: nightwatt call off_peak.prices")
        if config.tariff.feed != "file" and span.end - span.start > LONGEST_FETCH:
            raise NightwattError(f"A feed is asked for {LONGEST_FETCH.days} days at most.", code="too_large")
        # Off-peak is judged by whole days, and estimates need some days to go by.
        start = day_span(span.start.astimezone(zone).date() - 3 * DAY, zone).start
        end = day_span(span.end.astimezone(zone).date(), zone).end
        fetching = fetch_prices(config.tariff, start, end, zone=zone, config_dir=config.folder, currency=currency)
        tariff.learn(asyncio.run(fetching))
    for note in filter(None, (tariff.problem, config.tariff.caveat)):
        _note(note)
    return tariff.slots(*span)


def _file_slots(path: Path, reading: Reading, first: str | None, last: str | None) -> list[Slot]:
    zone, text = reading.zone, read_user_file(path, max_mib=MAX_FILE_MIB)
    if holds_urdb(text):
        return build_tariff(TariffConfig(urdb=path), zone, Path()).slots(*_span(first, last, zone))
    today = datetime.now(zone).date()
    open_end = _span(first, last, zone).end if first and last else day_span(today + DAY, zone).end
    prices = parse_prices(text, replace(reading, open_end=open_end)).prices
    if not prices:
        _note(f"{path} holds no prices; they were probably not published yet.")
        return []
    start, end = _span(first, last, zone, Span(prices[0].start, prices[-1].end))
    return [
        replace(slot, start=max(start, slot.start), end=min(end, slot.end))
        for slot in _marked(prices, zone)
        if slot.start < end and slot.end > start
    ]


def _marked(prices: Sequence[Price], zone: ZoneInfo) -> list[Slot]:
    days = groupby(prices, key=lambda price: price.start.astimezone(zone).date())
    return [slot for _, day in days for slot in mark_cheapest_third([Slot(*price) for price in day])]


def _as_json(slot: Slot, zone: ZoneInfo) -> dict[str, object]:
    start, end = (moment.astimezone(zone).isoformat(timespec="seconds") for moment in (slot.start, slot.end))
    row = {"start": start, "end": end, "price": slot.price, "off_peak": slot.off_peak}
    return row | {"estimated": True} if slot.estimated else row


def _as_line(slot: Slot, zone: ZoneInfo) -> str:
    start, end = slot.start.astimezone(zone), slot.end.astimezone(zone)
    marks = " ".join(mark for mark, holds in (("off-peak", slot.off_peak), ("estimated", slot.estimated)) if holds)
    return f"{start:%a %Y-%m-%d %H:%M %z}  to {end:%Y-%m-%d %H:%M}  {slot.price:9.5f}  {marks}".rstrip() + "\n"
