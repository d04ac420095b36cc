from datetime import UTC, datetime
from pathlib import Path
lazy import sqlite3

import click

from daemon.cli.client import Settings
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
lazy from daemon.store.backup import copy_database
lazy from daemon.store.database import FILE_NAME


@click.command("backup")
@click.argument("target", required=False, type=click.Path(path_type=Path))
@config_option
@json_option
def command(target: Path | None, config_path: Path | None, as_json: bool) -> None:
    """Copy the database, even while the service runs.

    TARGET is a new file or a folder; by default, backups/ in the data folder. No file is overwritten.
    """
    data_dir = Settings(config_path).data_dir
    source, name = data_dir / FILE_NAME, f"manual-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}.db"
    try:
        if target is None or target.is_dir():
            target = (target or data_dir / "backups") / name
        if not source.exists():
            raise NightwattError(f"There is no database in {data_dir} yet.")
        if target.exists():
            raise NightwattError(f"{target} exists already; name a new file.")
        copy_database(source, target)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise NightwattError(f"Cannot copy {source} to {target}: {cause}.", code="unavailable") from None
    if as_json:
        echo_json({"path": str(target), "bytes": target.stat().st_size})
    else:
        click.echo(f"Saved {target}")
