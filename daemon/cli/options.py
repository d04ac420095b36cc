"""Options that several commands share."""

import json
from pathlib import Path

import click

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="NIGHTWATT_CONFIG",
    metavar="FILE",
    help="The configuration file. By default nightwatt.toml here, in ~/.config/nightwatt or in /etc/nightwatt.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))
