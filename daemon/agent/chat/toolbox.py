"""The kernel's functions as a model sees them, within a budget of bytes."""

import re
import zlib
from collections.abc import Collection
from typing import Any

from daemon.agent.chat.search import rank
from daemon.agent.models import Tool
from daemon.agent.models.prompts import compact_json
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

BUDGET_BYTES = 12_000
LONGEST_NAME = 64
ALWAYS_OFFERED = ("car_charger.", "off_peak.", "time.", "memory.")
OF_THIS_HOME = ("car_charger.", "trips.")  # elsewhere, "car" and "charger" may mean anything
FIND = Tool(
    "find_functions",
    "Get further functions, which are not listed here, from these plugins: ",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
_BOUNDS = frozenset({"minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"})


class Toolbox:
    def __init__(self, kernel: Kernel, needless_arguments: Collection[str], topic: str) -> None:
        self.topic = topic
        self._functions = {_tool_name(name): each for name, each in kernel.functions.items() if not each.user_only}
        self._tools = {name: _tool(name, each, needless_arguments) for name, each in self._functions.items()}

    def find(self, name: str) -> Function | None:
        """Models also write `plugin.function`, `plugin_function`, or the function's name alone."""
        if name in self._functions:
            return self._functions[name]
        close = [
            function
            for function in self._functions.values()
            if name in (function.name, function.name.replace(".", "_"), function.name.partition(".")[2])
        ]
        return close[0] if len(close) == 1 else None

    def offer(self) -> list[Tool]:
        """All of them if they fit; otherwise the built-in ones, and those that bear most on the topic."""
        sizes = {
            name: len(name + tool.description + compact_json(tool.parameters)) for name, tool in self._tools.items()
        }
        if sum(sizes.values()) <= BUDGET_BYTES:
            return list(self._tools.values())
        chosen = [name for name, function in self._functions.items() if function.name.startswith(ALWAYS_OFFERED)]
        others = [name for name in self._tools if name not in chosen]
        relevant = [
            others[index] for index in rank(self.topic, [(name, self._tools[name].description) for name in others])
        ]
        room = BUDGET_BYTES - sum(sizes[name] for name in chosen)
        for name in dict.fromkeys(relevant + others):
            if sizes[name] <= room or name in relevant[:1]:
                chosen.append(name)
                room -= sizes[name]
        plugins = dict.fromkeys(self._functions[name].name.partition(".")[0] for name in others if name not in chosen)
        finder = Tool(FIND.name, FIND.description + ", ".join(plugins), FIND.parameters)
        return [tool for name, tool in self._tools.items() if name in chosen] + [finder]


def _tool_name(function_name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "-", function_name)
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[: LONGEST_NAME - 9]}_{zlib.crc32(function_name.encode()):08x}"


def _tool(name: str, function: Function, needless_arguments: Collection[str]) -> Tool:
    schema = function.parameters.schema
    needless = needless_arguments if function.name.startswith(OF_THIS_HOME) else ()
    properties = {
        argument: part
        for argument, part in schema.get("properties", {}).items()
        if argument not in needless or argument in schema.get("required", ())
    }
    return Tool(name, function.description, _without_bounds(schema | {"properties": properties}))


def _without_bounds(schema: Any) -> Any:
    """The kernel checks them anyway, and its refusal names the bound."""
    if isinstance(schema, list):
        return [_without_bounds(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    return {key: _without_bounds(part) for key, part in schema.items() if key not in _BOUNDS or isinstance(part, dict)}
