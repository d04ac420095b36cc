from dataclasses import asdict
from pathlib import Path
lazy import asyncio
lazy import logging

import click

from daemon.cli.client import Client, echo_text
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
lazy from daemon.app.checkup import check_up
lazy from daemon.config.load import load_config
lazy from daemon.control.views import DeviceHealth


@click.command("check")
@click.option(
    "--wait-s",
    type=click.IntRange(0, 3600),
    default=15,
    show_default=True,
    help="How long a device may take to report.",
)
@config_option
@json_option
def command(wait_s: int, config_path: Path | None, as_json: bool) -> None:
    """Test the configuration and all that it names.

    It commands nothing, and may run beside the service.
    """
    config = load_config(config_path)
    try:
        running = [DeviceHealth(**part) for part in Client(config_path, timeout_s=5).get("/api/state")["health"]]
    except NightwattError:
        running = None
    logging.disable()  # the report says it all
    try:
        checks = asyncio.run(check_up(config, wait_s, running))
    finally:
        logging.disable(logging.NOTSET)
    ok = all(check.ok for check in checks)
    if as_json:
        echo_json({"ok": ok, "checks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            mark = "FAIL" if not check.ok else "note" if check.remedy else "ok"
            echo_text(f"{mark:4}  {check.name}: {check.message}" + (f"\n      {check.remedy}" if check.remedy else ""))
    click.get_current_context().exit(0 if ok else 1)
