from contextlib import suppress
from pathlib import Path
lazy import asyncio

import click

from daemon.cli.client import echo_text
from daemon.cli.options import echo_json, json_option
lazy from daemon.config.load import load_config
lazy from daemon.simulation.demo.terminal import play


@click.command("demo")
@click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Chat with this configuration's model. Nothing else of it is used.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="For the web page; by default, any free one.")
@click.option(
    "--speed", type=click.IntRange(1, 3600), default=10, show_default=True, help="Of the clock while you chat."
)
@click.option("--stay", is_flag=True, help="Keep serving the page until interrupted, even without a terminal.")
@json_option
def command(config_path: Path | None, port: int | None, speed: int, stay: bool, as_json: bool) -> None:
    """Watch a simulated night, then chat.

    It needs no key, configuration or network, and touches no real device.
    """
    llm = load_config(config_path).llm if config_path else None
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        night = asyncio.run(play(lambda text: echo_text(text, err=as_json), llm, port=port, speed=speed, stay=stay))
        if as_json:
            echo_json(night)
