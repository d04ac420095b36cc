"""Writes docs/reference.md from the code: `python -m scripts.reference`."""

import asyncio
import types
import typing
from collections.abc import Iterator, Mapping
from datetime import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from daemon.config.model import Config
from daemon.domain.events import EventKind
from daemon.interfaces.topics import Topic
from daemon.kernel.functions import Function
from daemon.simulation.home import SimulatedHome
from plugins.email import EmailSettings

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
# Some functions exist only with a model or a mail server. Neither is contacted.
EVERYTHING = """
home.timezone = "UTC"
tariff.price = 0.3
llm = { base_url = "http://127.0.0.1:9/v1", model = "none" }
plugins.email = { host = "127.0.0.1", sender = "me@example.org" }
"""


async def render() -> str:
    async with SimulatedHome(EVERYTHING, "2027-01-01T12:00") as home:
        functions = dict(home.core.kernel.functions)
    lines = [
        "# Reference",
        "",
        "Generated from the code by `python -m scripts.reference`.",
        "",
        "## Configuration",
        *_tables(Config, "", ()),
        *_section(EmailSettings, "[plugins.email]", "plugins.email", "Sending email.", ()),
        "",
        "## Functions",
        "",
        "`charger` and `car` may be left out where there is only one. Times are ISO 8601, or `HH:MM` for the next one.",
        *_functions(functions),
        "",
        "## MQTT topics",
        "",
        "Each starts with `mqtt.base_topic`.",
        "",
        "| Topic | Direction | Payload |",
        "|---|---|---|",
        *(
            f"| `{topic.under('nightwatt', '<charger>', '<entity>')}` | {topic.direction} | {topic.payload} |"
            for topic in Topic
        ),
        "",
        "## Events",
        "",
        f"Routines and plugins can react to {', '.join(f'`{kind}`' for kind in typing.get_args(EventKind))}.",
    ]
    return "\n".join(lines) + "\n"


def _tables(model: type[BaseModel], path: str, above: tuple[type, ...]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if (nested := _nested(field.annotation)) and nested[0] not in (*above, model):
            inner, container = nested
            key = f"{path}.{field.alias or name}".lstrip(".") + ".NAME" * (container is dict)
            title = f"[[{key}]]" if container is tuple else f"[{key}]"
            yield from _section(inner, title, key, field.description or "", (*above, model))


def _section(model: type[BaseModel], title: str, key: str, about: str, above: tuple[type, ...]) -> Iterator[str]:
    yield from ("", f"### `{title}`", "", _cell(about), "", "| Key | Default | Meaning |", "|---|---|---|")
    for name, field in model.model_fields.items():
        if not (nested := _nested(field.annotation)) or nested[0] in (*above, model):
            choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
            meaning = _cell(field.description or "") + f" One of {choices}." * bool(choices)
            yield f"| `{field.alias or name}` | {_default(field)} | {meaning} |"
    yield from _tables(model, key, above)


def _options(annotation: object) -> Iterator[object]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        for argument in arguments:
            yield from _options(argument)
    else:
        yield annotation


def _nested(annotation: object) -> tuple[type[BaseModel], object] | None:
    for option in _options(annotation):
        origin = typing.get_origin(option)
        inner = typing.get_args(option)[-1 if origin is dict else 0] if origin in (dict, tuple) else option
        if isinstance(inner, type) and issubclass(inner, BaseModel):
            return inner, origin
    return None


def _choices(annotation: object) -> list[object]:
    literals = (option for option in _options(annotation) if typing.get_origin(option) is typing.Literal)
    choices = [choice for literal in literals for choice in typing.get_args(literal)]
    return [] if choices == list(typing.get_args(EventKind)) else choices


def _default(field: FieldInfo) -> str:
    match field.default:
        case _ if field.is_required():
            return "required"
        case bool() as flag:
            return f"`{str(flag).lower()}`"
        case int() | float() as number:
            return f"`{number:g}`"
        case str() as text if text:
            return f'`"{text}"`'
        case time() as at:
            return f'`"{at:%H:%M}"`'
    return ""


def _functions(functions: Mapping[str, Function]) -> Iterator[str]:
    for plugin in dict.fromkeys(name.split(".")[0] for name in sorted(functions)):
        yield from ("", f"### `{plugin}`", "", "| Function | Does | Arguments |", "|---|---|---|")
        for name, function in functions.items():
            if name.startswith(f"{plugin}."):
                does = _cell(function.description) + " Not offered to models." * function.user_only
                yield f"| `{name.split('.')[1]}` | {does} | {'<br>'.join(_arguments(function.parameters.schema))} |"


def _arguments(schema: Mapping[str, Any]) -> Iterator[str]:
    for name, part in schema.get("properties", {}).items():
        notes = ["required"] * (name in schema.get("required", ())) + [part.get("description")]
        notes.append(", ".join(part.get("enum") or part.get("items", {}).get("enum", ())))
        yield f"`{name}`" + (f": {_cell('; '.join(filter(None, notes)))}" if any(notes) else "")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(asyncio.run(render()))
