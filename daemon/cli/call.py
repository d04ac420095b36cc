import json
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from daemon.cli.client import Client, echo_text
from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError

DEFAULT_PLUGIN = "car_charger"


def _complete(ctx: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        functions = Client(ctx.params.get("config_path"), timeout_s=2).functions()
    except NightwattError:
        return []
    if chosen := functions.get(_full_name(ctx.params.get("function") or "")):
        offers = {f"{name}=": each.get("description") for name, each in _parameters(chosen).items()}
    else:
        offers = {name: each["description"] for name, each in functions.items()}
    return [CompletionItem(word, help=meaning) for word, meaning in offers.items() if word.startswith(typed)]


@click.command("call")
@click.argument("function", required=False, shell_complete=_complete)
@click.argument("arguments", nargs=-1, shell_complete=_complete)
@config_option
@json_option
def command(function: str | None, arguments: tuple[str, ...], config_path: Path | None, as_json: bool) -> None:
    """Call a function, or list them all.

    ARGUMENTS are NAME=VALUE pairs, or one JSON object. "car_charger." may be left out.

    \b
      nightwatt call set_goal percent=80 by=07:00
      nightwatt call off_peak.is_off_peak '{"at": "22:00"}'
    """
    try:
        client = Client(config_path)
        if function is None:
            result: Any = list(client.functions().values())
        else:
            name = _full_name(function)
            result = client.call(name, _read_arguments(arguments, client, name))
    except NightwattError as error:
        if as_json:
            echo_json({"ok": False, "error": error.to_json()})
        raise
    if as_json:
        echo_json({"ok": True, "result": result})
    elif function is None:
        echo_text(
            "\n".join(f"{each['name']}({', '.join(_parameters(each))})\n  {each['description']}" for each in result)
        )
    elif isinstance(result, dict) and isinstance(result.get("message"), str):
        echo_text(result["message"])
    else:
        echo_json(result)


def _full_name(function: str) -> str:
    return function if "." in function else f"{DEFAULT_PLUGIN}.{function}"


def _parameters(function: dict[str, Any]) -> dict[str, Any]:
    return dict(function["arguments"].get("properties", {}))


def _read_arguments(words: tuple[str, ...], client: Client, function: str) -> object:
    if not words:
        return {}
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        try:
            return json.loads(words[0])
        except (ValueError, RecursionError) as error:
            raise NightwattError(f"The arguments are not valid JSON: {error}.") from None
    known = client.functions().get(function)
    parameters, arguments = _parameters(known) if known else {}, {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals or name in arguments:
            raise NightwattError(f"Give each argument once, as NAME=VALUE; {word[:60]!r} is not.")
        arguments[name] = text if parameters.get(name, {}).get("type") == "string" else _json_or_text(text)
    return arguments


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError, RecursionError:
        return text
