"""`nightwatt plan`: the planner on a request from a file, with no daemon."""

from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
from daemon.domain.times import parse_home_zone
from daemon.planning.model import CarPlan
from daemon.planning.planner import plan
from daemon.planning.request_file import read_request
from daemon.tariffs.wire import excerpt
lazy from daemon.config.load import load_config


@click.command("plan")
@click.argument("path", metavar="REQUEST.json", type=click.Path(path_type=Path))
@click.option("--timezone", "zone", type=parse_home_zone, metavar="ZONE", help="Of the output, and of bare times.")
@config_option
@json_option
def command(path: Path, zone: ZoneInfo | None, config_path: Path | None, as_json: bool) -> None:
    """Plan the cheapest charge for the cars and prices in a file.

    \b
    {"now": "2027-01-08T18:00+01:00", "grid_limit_kw": 11,
     "prices": [{"start": "2027-01-08T18:00+01:00",
                 "end": "2027-01-09T07:00+01:00", "price": 0.3}],
     "cars": [{"name": "family", "energy_kwh": 22, "max_kw": 11,
               "by": "2027-01-09T07:00+01:00"}]}
    """
    file = read_request(path, lambda: zone or _home_zone(path, config_path))
    result, shown_in = plan(file.request), zone or file.zone
    if as_json:
        echo_json({"cost": round(result.cost, 6), "cars": [_as_json(car, shown_in) for car in result.cars]})
    else:
        lines = [line for car in result.cars for line in _as_lines(car, shown_in)]
        click.echo("\n".join([*lines, f"Total cost: {result.cost:.2f}"]))


def _home_zone(path: Path, config_path: Path | None) -> ZoneInfo:
    try:
        return load_config(config_path).home.timezone
    except NightwattError:
        if config_path:
            raise
        raise NightwattError(f"{path} has times without an offset; add one, or give --timezone.") from None


def _as_json(car: CarPlan, zone: tzinfo) -> dict[str, object]:
    slots = [
        {
            "start": run.start.astimezone(zone).isoformat(),
            "end": run.end.astimezone(zone).isoformat(),
            "kw": round(run.kw, 9),
        }
        for run in car.runs
    ]
    return {"name": car.name, "short_kwh": round(car.short_kwh, 6), "slots": slots}


def _as_lines(car: CarPlan, zone: tzinfo) -> Iterator[str]:
    short = f", {car.short_kwh:.1f} kWh short" if car.short_kwh else ""
    yield f"{excerpt(car.name)}: {sum(run.kwh for run in car.runs):.1f} kWh for {car.cost:.2f}{short}"
    for run in car.runs:
        start, end = run.start.astimezone(zone), run.end.astimezone(zone)
        yield f"  {start:%a %Y-%m-%d %H:%M} to {end:%a %H:%M}  {run.kw:5.1f} kW at {run.price:.4f}"
