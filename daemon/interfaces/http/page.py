"""The web page's files. A browser spends a millisecond on each, even from its cache, so they go out as three."""

import posixpath
import re
import zlib
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "web"
# The only forms that the page's modules use.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)
_STYLE_IMPORT = re.compile(r'@import "([^"]+)";')


class File(NamedTuple):
    text: str
    content_type: str


def page_files() -> tuple[str, dict[str, File]]:
    """The index, and what it refers to by address. That changes with the content, so it can be cached for good."""
    files = {
        "icon.svg": File(_read("icon.svg"), "image/svg+xml"),
        "css/main.css": File(
            _STYLE_IMPORT.sub(lambda found: _read(f"css/{found[1]}"), _read("css/main.css")), "text/css"
        ),
        "js/main.js": File(_joined("js/main.js"), "text/javascript"),
    }
    edition = f"{zlib.crc32(''.join(file.text for file in files.values()).encode()):08x}"
    index = re.sub(r'\b(href|src)="', rf"\g<0>{edition}/", _read("index.html"))
    return index, {f"/{edition}/{name}": file for name, file in files.items()}


def _read(name: str) -> str:
    return (PAGE / name).read_text("utf-8")


def _joined(entry: str) -> str:
    """Each module as a block of its own, after those that it imports."""
    blocks: dict[str, str] = {}

    def add(name: str) -> str:
        def as_lookup(found: re.Match[str]) -> str:
            other = add(posixpath.normpath(posixpath.join(name, "..", found[2])))
            return f'const {found[1]} = modules["{other}"];'

        if name not in blocks:
            text = _IMPORT.sub(as_lookup, _read(name))
            exports = ", ".join(_EXPORT.findall(text))
            blocks[name] = f'{{\n{_EXPORT.sub("", text)}modules["{name}"] = {{ {exports} }};\n}}\n'
        return name

    add(entry)
    return "const modules = {};\n" + "".join(blocks.values())
