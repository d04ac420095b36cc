from pathlib import Path
lazy import asyncio

import click

from daemon.cli.client import Client, NotRunningError, echo_text
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
lazy from daemon.app.release import release_chargers
lazy from daemon.config.load import load_config

WAIT_S = 70  # an OCPP charger may take a minute to dial in


@click.command("release")
@config_option
@json_option
def command(config_path: Path | None, as_json: bool) -> None:
    """Hand every charger back to its own logic.

    A running service then leaves them alone until you resume or it restarts.
    """
    client = Client(config_path)
    try:
        client.call("car_charger.release", {})
        reached = {status["charger"]: status["reachable"] for status in client.get("/api/state")["chargers"]}
    except NotRunningError:
        reached = asyncio.run(release_chargers(load_config(config_path), WAIT_S))
    released, unreachable = [name for name in reached if reached[name]], [name for name in reached if not reached[name]]
    if as_json:
        echo_json({"released": released, "unreachable": unreachable})
    elif released:
        echo_text(f"Handed back: {', '.join(released)}.")
    if unreachable:
        message = f"Cannot reach {', '.join(unreachable)}, which may still be held off. Try again once it is online."
        raise NightwattError(message, code="unavailable")
