"""Semantic Kernel's template language. A template is parsed once, so whatever is filled in stays text."""

import re
from dataclasses import dataclass

from daemon.domain.errors import NightwattError

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_VALUE = rf"(?:\$[A-Za-z0-9_]{{1,40}}+|{_QUOTED})"
_BLOCK = re.compile(
    rf"\{{\{{\s*+(?:(?P<value>{_VALUE})|(?P<function>\w+\.\w+)(?P<arguments>(?:\s++(?:\w+\s*=\s*)?{_VALUE})*+))\s*+\}}\}}",
    re.DOTALL,
)
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*)?({_VALUE})", re.DOTALL)
_MARK = re.compile(r"""\{\{(?!\{)|<message\s+role=["'](?P<role>system|user|assistant)["']\s*>|</message>""")


@dataclass(frozen=True, slots=True)
class Variable:
    name: str


@dataclass(frozen=True, slots=True)
class Invocation:
    function: str
    arguments: dict[str, str | Variable]  # the key "" is the first parameter


Part = str | Variable | Invocation


@dataclass(frozen=True, slots=True)
class Template:
    messages: tuple[tuple[str, list[Part]], ...]  # each with its role

    @property
    def invocations(self) -> list[Invocation]:
        return [part for _, parts in self.messages for part in parts if isinstance(part, Invocation)]

    @property
    def variables(self) -> list[str]:
        used = [part for _, parts in self.messages for part in parts]
        used += [value for invocation in self.invocations for value in invocation.arguments.values()]
        return list(dict.fromkeys(part.name for part in used if isinstance(part, Variable)))


def parse_template(text: str) -> Template:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    messages: list[tuple[str, list[Part]]] = [("user", [])]
    position = 0
    while mark := _MARK.search(text, position):
        messages[-1][1].append(text[position : mark.start()])
        if mark[0] != "{{":
            messages.append((mark["role"] or "user", []))
            position = mark.end()
        elif block := _BLOCK.match(text, mark.start()):
            messages[-1][1].append(_part(block))
            position = block.end()
        else:
            line = text.count("\n", 0, mark.start()) + 1
            raise NightwattError(
                f"skprompt.txt, line {line}: write {{{{$variable}}}} or {{{{plugin.function name='value'}}}}, "
                "with straight quotes."
            )
    messages[-1][1].append(text[position:])
    filled = [(role, parts) for role, parts in messages if any(str(part).strip() for part in parts)]
    if not filled:
        raise NightwattError("skprompt.txt is empty.")
    return Template(tuple(filled))


def _part(block: re.Match[str]) -> Part:
    if block["value"]:
        return _value(block["value"])
    given = _ARGUMENT.findall(block["arguments"])
    arguments = {name: _value(value) for name, value in given}
    if len(arguments) < len(given):
        raise NightwattError(f"skprompt.txt: each argument of {block['function']} after the first needs its own name.")
    return Invocation(block["function"], arguments)


def _value(text: str) -> str | Variable:
    return Variable(text[1:]) if text.startswith("$") else re.sub(r"""\\(["'\\])""", r"\1", text[1:-1])
