"""Native plugins: installed entry points, and Python files in the configuration's plugins folder."""

import importlib.util
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from daemon.domain.errors import NightwattError

GROUP = "nightwatt.plugins"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


@dataclass(frozen=True, slots=True)
class NativePlugin:
    name: str
    load: Callable[[], Any]  # imports the code and returns its `create`
    shipped: bool = False


def check_name(name: str) -> str:
    """A name becomes part of a tool's name, a URL and an MQTT message."""
    if not _NAME.fullmatch(name):
        raise NightwattError(f"{name[:60]!r} is not a usable name: use up to 40 letters, digits and underscores.")
    return name


def visible_entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_")))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise NightwattError(f"Cannot read {folder}: {error.strerror}.") from None


def find_native(folder: Path) -> list[NativePlugin]:
    """Shipped plugins come first, so that no other can take their names."""
    installed = [
        NativePlugin(point.name, point.load, shipped=point.dist is not None and point.dist.name == "nightwatt")
        for point in entry_points(group=GROUP)
    ]
    files = [NativePlugin(path.stem, partial(_load, path)) for path in visible_entries(folder) if path.suffix == ".py"]
    return sorted(installed, key=lambda plugin: not plugin.shipped) + files


def _load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"nightwatt_plugin_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module  # dataclasses and pydantic look their module up there
    spec.loader.exec_module(module)
    if not hasattr(module, "create"):
        raise NightwattError(f"{path.name} has no function create(host).")
    return module.create
