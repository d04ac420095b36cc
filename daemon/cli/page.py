from pathlib import Path
from urllib.parse import quote

import click

from daemon.cli.client import Settings
from daemon.cli.options import config_option, echo_json, json_option


@click.command("page")
@config_option
@json_option
def command(config_path: Path | None, as_json: bool) -> None:
    """Print the link to the web page.

    It carries the access token, so share it only with those who may command your chargers.
    """
    settings = Settings(config_path)
    host, port = settings.address
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/#token={quote(settings.token, safe='')}"
    if as_json:
        echo_json({"link": link})
    else:
        click.echo(link)
