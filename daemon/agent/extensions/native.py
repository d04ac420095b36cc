"""Native plugins: installed entry points, and Python files in the configuration's plugins folder."""

import asyncio
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from daemon.domain.errors import NightwattError
from daemon.kernel.functions import in_own_thread

GROUP = "nightwatt.plugins"
LOAD_TIMEOUT_S = 10.0
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


@dataclass(frozen=True, slots=True)
class NativePlugin:
    name: str
    load: Callable[[], Any]  # imports the code and returns its `create`
    shipped: bool = False

    async def create(self, host: object) -> object:
        """As with functions, someone else's `def` runs in a thread and an `async def` on the event loop."""
        if self.shipped:
            return self.load()(host)
        try:
            async with asyncio.timeout(LOAD_TIMEOUT_S):
                plugin = await in_own_thread(lambda: self.load()(host))
                return await plugin if inspect.isawaitable(plugin) else plugin
        except TimeoutError:
            raise NightwattError(f"It did not start within {LOAD_TIMEOUT_S:g} seconds.") from None


def check_name(name: str) -> str:
    """A name becomes part of a tool's name, a URL and an MQTT message."""
    if not _NAME.fullmatch(name):
        raise NightwattError(f"{name[:60]!r} is not a usable name: use up to 40 letters, digits and underscores.")
    return name


def visible_entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_")))
    except FileNotFoundError, NotADirectoryError:
        return []
    except OSError as error:
        raise NightwattError(f"Cannot read {folder}: {error.strerror}.") from None


def installed_plugins() -> list[NativePlugin]:
    """Shipped plugins come first, so that no other can take their names."""
    installed = [
        NativePlugin(point.name, point.load, shipped=point.dist is not None and point.dist.name == "nightwatt")
        for point in entry_points(group=GROUP)
    ]
    return sorted(installed, key=lambda plugin: not plugin.shipped)


def plugin_files(folder: Path) -> list[NativePlugin]:
    return [NativePlugin(path.stem, partial(_load, path)) for path in visible_entries(folder) if path.suffix == ".py"]


def _load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"nightwatt_plugin_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module  # dataclasses and pydantic look their module up there
    spec.loader.exec_module(module)
    if not hasattr(module, "create"):
        raise NightwattError(f"{path.name} has no function create(host).")
    return module.create
