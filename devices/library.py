"""Finds a profile, and fills it in with one device's settings."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from devices.config import DeviceConfig
from devices.contracts import DeviceSetupError
from devices.driver import unknown, validated
from devices.profile import Kind, Profile
from devices.topics import is_plain_topic

BUILT_IN = Path(__file__).with_name("profiles")
MAX_PROFILE_BYTES = 256 * 1024
MAX_DEPTH = 8
PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")
FILLED_WHEN_SENT = frozenset({"current_a", "current_da", "current_ma", "mode", "own_mode"})
# Any key of a profile can be given as an option too, and replaces the profile's own.
OVERRIDABLE = frozenset(Profile.model_fields) - {"kind", "title"}


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def read_profile(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_PROFILE_BYTES + 1)
        if len(content) <= MAX_PROFILE_BYTES:
            return tomllib.loads(content.decode("utf-8-sig"))
        problem = f"it is larger than {MAX_PROFILE_BYTES // 1024} KiB"
    except OSError as error:
        problem = str(error.strerror)
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text"
    except RecursionError:
        problem = "it is nested too deeply"
    except ValueError as error:
        problem = str(error)
    raise DeviceSetupError(f"Cannot read the profile {path}: {problem}.")


class Library:
    def __init__(self, config_dir: Path, other_names: list[str]) -> None:
        self._config_dir = config_dir
        self._other_names = other_names
        self._files: dict[str, dict[str, Any]] = {}

    def load(
        self, config: DeviceConfig, kind: Kind, *, watchdog: bool = False, for_cars: tuple[str, ...] = ()
    ) -> Profile:
        """`for_cars` names the options of every car, which the caller reads itself."""
        raw: dict[str, Any] = {"kind": kind} if config.profile == "generic" else self._file(config.profile)
        raw = {key: value for key, value in raw.items() if key not in ("recognise", "suspect")}
        defaults = raw.pop("options", {})
        if not isinstance(defaults, dict):
            raise DeviceSetupError("A profile's options must be a table.")
        known = {*defaults, *OVERRIDABLE, *(for_cars if raw.get("kind") == "car" else ())}
        for name in config.options.keys() - known:
            raise unknown("option", name, known)
        values = {"fuse_depends": watchdog, **_topic_values(config.topic)}
        for name, default in defaults.items():
            values[name] = _option(name, _fill(default, values), config.options, values)
        for name in config.options.keys() & OVERRIDABLE - defaults.keys():
            given, original = config.options[name], raw.get(name)
            raw[name] = {**original, **given} if isinstance(original, dict) and isinstance(given, dict) else given
        return validated(Profile, _fill(raw, values))

    def _file(self, name: str) -> dict[str, Any]:
        if name not in self._files:
            if "/" in name or name.lower().endswith(".toml"):
                path = self._config_dir / name
            elif name in built_in_names():
                path = BUILT_IN / f"{name}.toml"
            else:
                raise unknown("profile", name, [*built_in_names(), "generic", *self._other_names])
            self._files[name] = read_profile(path)
        return self._files[name]


def _topic_values(topic: str | None) -> dict[str, Any]:
    if topic is None:
        return {}
    topic = topic.strip().removesuffix("/#").rstrip("/")
    if not is_plain_topic(topic):
        raise DeviceSetupError("The topic must be the device's base topic, without the wildcards + and #.")
    levels = topic.split("/")
    return {"topic": topic, "topic_root": levels[0], "topic_end": levels[-1]}


def _option(name: str, default: object, given: Mapping[str, Any], values: Mapping[str, Any]) -> object:
    value = _fill(given.get(name, default), values)
    if isinstance(default, str) and type(value) is int:
        return str(value)
    if _form(value) != _form(default):
        raise DeviceSetupError(f"The option {name} must be {_form(default)}.")
    return value


def _form(value: object) -> str:
    return {bool: "true or false", int: "a number", float: "a number", str: "text"}.get(type(value), "a table or list")


def _fill(node: Any, values: Mapping[str, Any], depth: int = 0) -> Any:
    """Replace placeholders, and leave out the tables whose `when` or `unless` says so."""
    if depth > MAX_DEPTH:
        raise DeviceSetupError("The profile or its options are nested too deeply.")
    if isinstance(node, list):
        return [_fill(item, values, depth + 1) for item in node if _applies(item, values)]
    if isinstance(node, dict):
        kept = {key: item for key, item in node.items() if key not in ("when", "unless") and _applies(item, values)}
        return {key: _fill(item, values, depth + 1) for key, item in kept.items()}
    if not isinstance(node, str):
        return node
    if whole := PLACEHOLDER.fullmatch(node):
        return _look_up(whole[1], values)
    return PLACEHOLDER.sub(lambda found: str(_look_up(found[1], values)), node)


def _applies(node: object, values: Mapping[str, Any]) -> bool:
    if not isinstance(node, dict):
        return True
    conditions = (("when", True), ("unless", False))
    return all(bool(_look_up(str(node[key]), values)) is needed for key, needed in conditions if key in node)


def _look_up(name: str, values: Mapping[str, Any]) -> Any:
    if name in values:
        return values[name]
    if name in FILLED_WHEN_SENT:
        return f"{{{name}}}"
    if name in ("topic", "topic_root", "topic_end"):
        raise DeviceSetupError("It needs a topic: the base topic under which the device publishes.")
    raise unknown("placeholder", name, [*values, *FILLED_WHEN_SENT])
