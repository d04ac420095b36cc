"""Writes a first configuration file, commented from the settings' own descriptions."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

WIDTH = 100
HEADER = "# nightwatt's configuration. Test it with `nightwatt check`; docs/reference.md lists every key.\n"

Value = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Table:
    path: tuple[str, ...]
    model: type[BaseModel]
    values: Mapping[str, Value | None]
    examples: Mapping[str, Value] = field(default_factory=dict)  # shown as comments where there is no value
    note: str = ""
    used: bool = True  # otherwise all of it is a comment
    repeated: bool = False


def render(tables: Iterable[Table]) -> str:
    return "\n".join([HEADER, *map(_table, tables)])


def _table(table: Table) -> str:
    name = ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else _literal(part) for part in table.path)
    off = "" if table.used else "# "
    lines = [*_comment(table.note), off + (f"[[{name}]]" if table.repeated else f"[{name}]")]
    for key in {**table.values, **table.examples}:
        if (value := table.values.get(key)) is not None:
            line = f"{off}{key} = {_literal(value)}"
        elif key in table.examples:
            line = f"# {key} = {_literal(table.examples[key])}"
        else:
            continue
        meaning = " ".join((table.model.model_fields[key].description or "").split())
        lines.append(f"{line:36}  # {meaning}" if meaning else line)
    return "\n".join(lines) + "\n"


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, WIDTH)]


def _literal(value: Value) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
