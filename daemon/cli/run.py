import gc
import signal
from pathlib import Path

import click

from daemon.cli.options import config_option
lazy from daemon.app.interpreter import run_with_priority
lazy from daemon.app.logs import start_logging
lazy from daemon.app.process import Process
lazy from daemon.config.load import load_config
lazy from daemon.config.model import Config


@click.command("run")
@config_option
@click.option("--observe", is_flag=True, help="Plan and explain, but command nothing.")
@click.option("--verbose", is_flag=True, help="Log in more detail.")
def command(config_path: Path | None, observe: bool, verbose: bool) -> None:
    """Run the service.

    SIGHUP reloads the configuration. SIGTERM and Ctrl-C stop the service.
    """
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is something to reload
    gc.disable()  # the lazy imports below make no garbage worth the search, which takes a sixth of the launch
    log_format = start_logging(verbose=verbose)

    def load() -> Config:
        config = load_config(config_path)
        log_format.hide_secrets_of(config)
        return config

    run_with_priority(Process(load, observe=observe).run())
