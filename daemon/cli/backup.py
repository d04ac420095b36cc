from datetime import UTC, datetime
from pathlib import Path

import click

from daemon.cli.client import Settings
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
lazy from daemon.store.backup import copy_database
lazy from daemon.store.folder import FILE_NAME
lazy from daemon.store.soundness import FAILURES, cause_of


@click.command("backup")
@click.argument("place", metavar="[TARGET]", required=False, type=click.Path())
@config_option
@json_option
def command(place: str | None, config_path: Path | None, as_json: bool) -> None:
    """Copy the database, even while the service runs.

    TARGET is a new file, or a folder such as new/; by default, backups/ in the data folder. No file is overwritten.
    """
    data_dir = Settings(config_path).data_dir
    source, name = data_dir / FILE_NAME, f"manual-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}.db"
    target = Path(place or data_dir / "backups")
    try:
        if not place or place.endswith("/") or target.is_dir():
            target /= name
        if not source.exists():
            raise NightwattError(f"There is no database in {data_dir} yet.")
        if target.exists():
            raise NightwattError(f"{target} exists already; name a new file.")
        copy_database(source, target)
    except FAILURES as error:
        raise NightwattError(f"Cannot copy {source} to {target}: {cause_of(error)}.", code="unavailable") from None
    if as_json:
        echo_json({"path": str(target), "bytes": target.stat().st_size})
    else:
        click.echo(f"Saved {target}")
