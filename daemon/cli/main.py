"""The entry point. A command's module is imported only when it runs, which keeps the quick ones quick."""

from importlib import import_module
from typing import Any

import click

from daemon.domain.errors import NightwattError

COMMANDS = (
    "demo", "init", "check", "run", "status", "call", "chat", "page", "prices", "plan", "backtest", "eval", "backup",
    "release",
)  # fmt: skip
RUNTIME_FAILURES = frozenset({"unavailable", "timeout", "internal"})


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"daemon.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NightwattError as error:
            click.echo(f"nightwatt: {error.message}", err=True)
            ctx.exit(1 if error.code in RUNTIME_FAILURES else 2)


@click.group(cls=Commands, name="nightwatt")
@click.version_option(package_name="nightwatt")
def main() -> None:
    """Charge your car when power is cheap, and have it ready on time."""
