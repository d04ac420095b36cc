import sys
from collections.abc import Iterator
from pathlib import Path

import click

from daemon.cli.client import Client, echo_text
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError

ANSWER_TIMEOUT_S = 3600  # the service has its own, shorter limits on a model


@click.command("chat")
@click.argument("text", nargs=-1)
@click.option("--conversation", default="cli", metavar="ID", help="Keep this conversation apart from the usual one.")
@config_option
@json_option
def command(text: tuple[str, ...], conversation: str, config_path: Path | None, as_json: bool) -> None:
    """Talk to nightwatt.

    Without TEXT, each line of input is a message.
    """
    client = Client(config_path, timeout_s=ANSWER_TIMEOUT_S)
    interactive = not text and sys.stdin.isatty()
    for message in [" ".join(text)] if text else _lines("> " * interactive):
        try:
            for event, data in client.events(
                "/api/chat", {"text": message, "conversation_id": conversation, "stream": True}
            ):
                if event == "text" and not as_json:
                    echo_text(data["text"], end="")
                elif event == "done" and as_json:
                    echo_json(data)
                elif event == "done":
                    click.echo()
        except NightwattError as error:
            if not interactive:
                raise
            echo_text(error.message)


def _lines(prompt: str) -> Iterator[str]:
    while True:
        try:
            if line := input(prompt).strip():
                yield line
        except EOFError:
            return
        except UnicodeDecodeError:
            raise NightwattError("The input is not UTF-8 text.") from None
