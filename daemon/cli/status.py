from pathlib import Path
from typing import Any

import click

from daemon.cli.client import Client, echo_text
from daemon.cli.options import config_option, echo_json, json_option


@click.command("status")
@click.argument("charger", required=False)
@config_option
@json_option
def command(charger: str | None, config_path: Path | None, as_json: bool) -> None:
    """Show what each charger is doing, and why."""
    result = Client(config_path).call("car_charger.status", {"charger": charger} if charger else {})
    if as_json:
        echo_json(result)
    else:
        echo_text("\n".join(map(_describe, result.get("chargers", [result]))) or "No charger is configured.")


def _describe(status: dict[str, Any]) -> str:
    lines = [f"{status['charger']} ({status['mode']}): {status['message']}"]
    if status["goal"]:
        lines.append(f"Goal: {status['goal']['message']}")
    lines += [f"Warning: {warning}" for warning in status["warnings"] if warning not in status["message"]]
    return "\n  ".join(lines)
