import gc
import signal
import sys
from pathlib import Path
lazy import asyncio

import click

from daemon.cli.options import config_option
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
    sys.setswitchinterval(0.0001)  # each read or write of a socket waits this long for the planner's thread
    log_format = start_logging(verbose=verbose)

    def load() -> Config:
        config = load_config(config_path)
        log_format.hide_secrets_of(config)
        return config

    process = Process(load, observe=observe)
    gc.freeze()
    gc.callbacks.append(_SpareImports())
    gc.enable()
    asyncio.run(process.run())


class _SpareImports:
    """Libraries that load later stay for good too, and a search through them would hold up control for 80 ms."""

    def __init__(self) -> None:
        self._modules = len(sys.modules)

    def __call__(self, phase: str, _info: object) -> None:
        if phase == "stop" and len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()
