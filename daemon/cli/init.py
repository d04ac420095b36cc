import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from daemon.cli.options import echo_json, json_option
from daemon.config.raw import FILE_NAME
from daemon.domain.errors import NightwattError
lazy from daemon.app.vetting import vet
lazy from daemon.cli.interview import Interview
lazy from daemon.config.load import parse_config
lazy from daemon.config.starter import render

DEVICE = "PROFILE:TOPIC"


@click.command("init")
@click.option(
    "--config",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=FILE_NAME,
    envvar="NIGHTWATT_CONFIG",
    help="The file to write.",
)
@click.option("--host", help="The MQTT broker; 127.0.0.1 by default.")
@click.option("--port", type=int, help="Its port; 1883 by default, or 8883 with TLS.")
@click.option("--tls", is_flag=True, help="Connect with TLS.")
@click.option("--username", help="The broker account.")
@click.option("--password", envvar="NIGHTWATT_MQTT__PASSWORD", show_envvar=True, help="Its password.")
@click.option(
    "--listen-s",
    type=click.IntRange(0, 600),
    default=6,
    show_default=True,
    help="How long to look for devices; 0 for not at all.",
)
@click.option("--charger", multiple=True, metavar=DEVICE, help="A charger, instead of those that are found.")
@click.option("--car", multiple=True, metavar=DEVICE, help="A car, instead of those that are found.")
@click.option("--meter", multiple=True, metavar=DEVICE, help="The meter of the whole house.")
@click.option("--phases", type=int, help="Phases wired to each charger.")
@click.option("--max-current-a", type=float, help="The most that each charger may offer.")
@click.option("--capacity-kwh", type=float, help="The size of the car's battery.")
@click.option("--timezone", help="The home's zone, such as Europe/Berlin.")
@click.option("--currency", help="Such as EUR.")
@click.option("--voltage", type=float, help="Per phase.")
@click.option("--fuse-a", type=float, help="The main fuse, per phase.")
@click.option("--price", type=float, help="Per kWh, outside off-peak.")
@click.option("--off-peak-hours", metavar="HOURS", help="Such as 21:00-07:00.")
@click.option("--off-peak-price", type=float, help="Per kWh.")
@click.option("--preset", help="A built-in tariff, such as pseg-ev.")
@click.option("--feed", help="A source of dynamic prices, such as nordpool.")
@click.option("--area", help="The feed's price area.")
@click.option("--product", help="The Octopus product.")
@click.option("--token", envvar="NIGHTWATT_TARIFF__TOKEN", show_envvar=True, help="The feed's key.")
@click.option("--ask/--no-ask", default=None, help="Ask for what no flag gives. By default, only on a terminal.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
def command(path: Path, ask: bool | None, force: bool, as_json: bool, **flags: Any) -> None:
    """Find your devices and write a configuration."""
    if os.path.lexists(path) and not force:
        raise NightwattError(f"{path} exists already. Name another file with --config, or replace it with --force.")
    interview = Interview(flags, asking=sys.stdin.isatty() if ask is None else ask)
    text = render(interview.tables())
    config = parse_config(text, path.absolute().parent)
    vet(config)
    _write(path, text)
    if as_json:
        echo_json({"path": str(path), "found": [asdict(found) for found in interview.found]})
        return
    click.echo(f"Wrote {path}.")
    if not config.chargers:
        click.echo("It has no charger yet: fill in a [chargers] table.")
    if config.tariff.caveat:
        click.echo(config.tariff.caveat)
    option = "" if path == Path(FILE_NAME) else f" --config {path}"
    click.echo(f"Next: `nightwatt check{option}`, then `nightwatt run{option}`.")


def _write(path: Path, text: str) -> None:
    """Whole or not at all, and for its owner alone, since it may hold a password."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600, exist_ok=False)
        partial.write_text(text, "utf-8")
        partial.replace(path)
    except OSError as error:
        raise NightwattError(f"Cannot write {path}: {error.strerror}.") from None
    except UnicodeError:
        partial.unlink()
        raise NightwattError("An answer is not UTF-8 text.") from None
