"""`nightwatt backtest`: what a driver's stays would have cost, by policy and by tariff."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import time
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from daemon.cli.backtest_report import Report, progress
from daemon.cli.backtest_tariffs import MINE, Candidate, Candidates
from daemon.cli.options import config_option, echo_json, json_option
from daemon.cli.values import checked_as
from daemon.domain.errors import NightwattError
from daemon.domain.section import Percent
from daemon.domain.times import parse_home_zone, parse_time_of_day
from daemon.planning.backtest.policies import Nightwatt, Setting
from daemon.planning.backtest.replay import compare
from daemon.planning.backtest.stays import Note, in_order, period_of, read_stay_file
from daemon.planning.model import DEFAULT_MARGIN_MIN, Stay
from daemon.store.folder import FILE_NAME
from daemon.store.history import read_stays
lazy from daemon.config.load import load_config
lazy from daemon.config.model import Config

MOST_TARIFFS = 20
_FILE = click.Path(path_type=Path)


class _Number(click.FloatRange):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(click.FLOAT(value, param, ctx), param, ctx)
        if isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


_percent = checked_as(Percent)


@dataclass(frozen=True, slots=True)
class _Car:
    capacity_kwh: float
    max_kw: float
    efficiency: float


@click.command("backtest")
@click.option("--prices", "price_paths", type=_FILE, multiple=True, help="A file of prices. Can be repeated.")
@click.option("--tariff", "tariffs", multiple=True, help="A preset, a .toml file, or 'mine' (the default). Repeatable.")
@click.option("--stays", "stay_path", type=_FILE, help="CSV of plug_in,plug_out,kwh. By default the daemon's history.")
@click.option("--car", "car_name", metavar="NAME", help="Whose stays, if there are several cars.")
@click.option("--timezone", "zone", type=parse_home_zone, metavar="ZONE", help="By default the home's.")
@click.option("--capacity-kwh", type=_Number(1, 2000), help="The battery's size. By default the configured car's.")
@click.option("--max-kw", type=_Number(0.1, 2000), help="The charging power. By default the configured charger's.")
@click.option("--need", type=_percent, metavar="PERCENT", default=50, show_default=True, help="Needed at departure.")
@click.option("--fill", type=_percent, metavar="PERCENT", default=80, show_default=True, help="Fill to this if cheap.")
@click.option("--efficiency", type=_Number(0.1, 1), help="The share that reaches the battery. By default 1 for a file.")
@click.option("--margin-min", type=_Number(0, 1440), default=DEFAULT_MARGIN_MIN, help="Finish this early.")
@click.option("--start-cost", type=_Number(0, 1e6), help="What one more start must save.")
@click.option("--published-at", type=parse_time_of_day, metavar="HH:MM", help="When tomorrow's prices appear.")
@click.option("--area", help="Which area, if a price file has several.")
@click.option("--unit", help="Such as EUR/MWh or ct/kWh, if a price file names none.")
@click.option("--chart", "chart_path", type=_FILE, metavar="FILE.svg", help="Draw the costs over time.")
@config_option
@json_option
def command(
    price_paths: tuple[Path, ...],
    tariffs: tuple[str, ...],
    stay_path: Path | None,
    car_name: str | None,
    zone: ZoneInfo | None,
    capacity_kwh: float | None,
    max_kw: float | None,
    need: float,
    fill: float,
    efficiency: float | None,
    margin_min: float,
    start_cost: float | None,
    published_at: time | None,
    area: str | None,
    unit: str | None,
    chart_path: Path | None,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Replay a driver's stays on real prices, and compare ways to charge and tariffs."""
    if need > fill:
        raise NightwattError(f"--need ({need:g} %) is above --fill ({fill:g} %).")
    if len(price_paths) + len(tariffs) > MOST_TARIFFS:
        raise NightwattError(f"The limit is {MOST_TARIFFS} tariffs at a time.", code="too_large")
    if chart_path and chart_path.suffix.lower() != ".svg":
        raise NightwattError("--chart needs a file name that ends in .svg.")
    notes: list[str] = []
    config = cache(lambda: _load(config_path, stay_path))
    zone = zone or config().home.timezone
    if stay_path and capacity_kwh and max_kw:
        car = _Car(capacity_kwh, max_kw, efficiency or 1.0)
    else:
        car = _configured_car(config(), car_name, capacity_kwh, max_kw, efficiency or (1.0 if stay_path else None))
    stays = in_order(_stays(stay_path, config, car_name, zone, car.efficiency), notes.append)
    sources = Candidates(stays, zone, published_at, config, notes.append)
    candidates = [sources.from_file(path, area=area, unit=unit) for path in price_paths]
    candidates += map(sources.named, tariffs or ([] if price_paths else [MINE]))
    stays = _priced_by_all(stays, candidates, zone, notes.append)

    percent_kwh = car.capacity_kwh / 100 / car.efficiency
    if longer := sum(stay.kwh > need * percent_kwh for stay in stays):
        notes.append(f"Trips that used more than the {need:g} % of --need: {longer}. They are bought at home in full.")
    settings = [Setting(candidate.market, car.max_kw, (fill - need) * percent_kwh) for candidate in candidates]
    with progress(len(stays) * len(candidates)) as advance:
        outcomes = [compare(setting, stays, Nightwatt(start_cost, margin_min), advance) for setting in settings]
    report = Report(candidates, outcomes, stays, zone)
    for note in [*notes, *report.notes()]:
        click.echo(note, err=True)
    if as_json:
        echo_json(report.as_json())
    else:
        report.show()
    if chart_path:
        report.save_chart(chart_path)


def _load(config_path: Path | None, stay_path: Path | None) -> Config:
    try:
        return load_config(config_path)
    except NightwattError as error:
        if config_path or not stay_path:
            raise
        needed = "--timezone, --capacity-kwh, --max-kw, and --prices or --tariff"
        raise NightwattError(f"{error.message} Without a configuration, give {needed}.") from None


def _configured_car(
    config: Config, name: str | None, capacity_kwh: float | None, max_kw: float | None, efficiency: float | None
) -> _Car:
    if name is None and len(config.cars) > 1:
        raise NightwattError(f"Choose a car with --car: {', '.join(config.cars)}.")
    name = name or next(iter(config.cars), "")
    car = config.cars.get(name)
    powers_kw = [
        charger.phases * charger.max_current_a * config.home.voltage / 1000
        for charger in config.chargers.values()
        if charger.car in (None, name)
    ]
    limits_kw = [kw for kw in (max(powers_kw, default=None), car.max_kw if car else None) if kw]
    capacity_kwh = capacity_kwh or (car.capacity_kwh if car else None)
    max_kw = max_kw or min(limits_kw, default=None)
    if capacity_kwh is None:
        raise NightwattError(f"Give --capacity-kwh: the configuration has no car{f' {name!r}' if name else ''}.")
    if max_kw is None:
        raise NightwattError("Give --max-kw: the configuration has no charger for the car.")
    return _Car(capacity_kwh, max_kw, efficiency or (car.efficiency if car else 1.0))


def _stays(
    path: Path | None, config: Callable[[], Config], car: str | None, zone: ZoneInfo, efficiency: float
) -> list[Stay]:
    """With energy from the wall, which is how the history has it."""
    if path:
        return [stay._replace(kwh=stay.kwh / efficiency) for stay in read_stay_file(path, zone, car=car)]
    data_dir = config().data_dir
    stays = [Stay(*stay) for stay in read_stays(data_dir, car)] if (data_dir / FILE_NAME).exists() else []
    if not stays:
        raise NightwattError(f"The history in {data_dir} has no finished stays yet; give a file with --stays.")
    return stays


def _priced_by_all(stays: Sequence[Stay], candidates: Sequence[Candidate], zone: ZoneInfo, note: Note) -> list[Stay]:
    for name, market, _ in candidates:
        priced = [stay for stay in stays if market.covers(stay.plug_in, stay.plug_out)]
        if not priced:
            first, last = (at.astimezone(zone) for at in (market.slots[0].start, market.slots[-1].end))
            raise NightwattError(
                f"The prices of {name} ({first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}) "
                f"cover none of the stays ({period_of(stays, zone)})."
            )
        if len(priced) < len(stays):
            note(f"Stays left out because {name} has no prices for them: {len(stays) - len(priced)} of {len(stays)}.")
        stays = priced
    return list(stays)
