"""The configuration as plain values. This imports nothing slow, so that `nightwatt status` stays quick."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file, user_path

FILE_NAME = "nightwatt.toml"
ENV_PREFIX = "NIGHTWATT_"
ENV_SEPARATOR = "__"
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8642
SYSTEM_FOLDER = Path("/etc/nightwatt")
SYSTEM_STATE = Path("/var/lib/nightwatt")
MAX_MIB = 1
MAX_DEPTH = 32
_SOURCES = frozenset({"env", "file", "credential"})


def find_config(path: Path | None) -> Path:
    if path is not None:
        return path
    own_folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "nightwatt"
    places = [folder / FILE_NAME for folder in (Path(), own_folder, SYSTEM_FOLDER)]
    if found := next((place for place in places if os.path.exists(place)), None):  # noqa: PTH110 (never raises)
        return found
    raise NightwattError(f"There is no {' or '.join(map(str, places))}. Write one with `nightwatt init`.")


def read_raw(path: Path) -> dict[str, Any]:
    """Secrets stay references until `resolve`, since a client may have no right to read most of them."""
    return parse_raw(read_user_file(path, max_mib=MAX_MIB), str(path))


def parse_raw(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = 'Text and times need straight quotes, as in "7am", and numbers a decimal point, as in 0.30.'
        raise NightwattError(f"{source} is not valid TOML: {error}. {hint}") from None
    except RecursionError, ValueError:
        raise NightwattError(f"{source} is nested too deeply, or holds too long a number.") from None


def resolve(value: Any, folder: Path, key: str = "", depth: int = 0) -> Any:
    """Replace each `{env = ...}`, `{file = ...}` and `{credential = ...}` by what it points to."""
    if depth > MAX_DEPTH:
        raise NightwattError(f"{key[:60]} is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, list):
        return [resolve(item, folder, key, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if depth > 1 and len(value) == 1 and value.keys() <= _SOURCES:
        [(source, name)] = value.items()
        return _look_up(key, source, str(name), folder)
    return {name: resolve(item, folder, f"{key}.{name}".lstrip("."), depth + 1) for name, item in value.items()}


def setting(raw: Mapping[str, Any], table: str, key: str, folder: Path) -> Any:
    """One value as the daemon will see it, or None."""
    if given := os.environ.get(f"{ENV_PREFIX}{table}{ENV_SEPARATOR}{key}".upper()):
        return given
    section = raw.get(table)
    return resolve(section.get(key), folder, f"{table}.{key}", depth=2) if isinstance(section, dict) else None


def data_dir(configured: Path | str | None, folder: Path) -> Path:
    if configured:
        return user_path(folder, configured)
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    if folder == SYSTEM_FOLDER:  # a command in a shell finds the service's state
        return SYSTEM_STATE
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "nightwatt"


def _look_up(key: str, source: str, name: str, folder: Path) -> str:
    if source == "env":
        if name not in os.environ:
            raise NightwattError(f"{key}: the environment variable {name} is not set.")
        return os.environ[name]
    if source == "credential":
        # Outside the service, the credential is the file that systemd would load.
        folder = Path(os.environ.get("CREDENTIALS_DIRECTORY") or folder / "credentials")
    try:
        return read_user_file(user_path(folder, name), max_mib=MAX_MIB).strip()
    except NightwattError as error:
        raise NightwattError(f"{key}: {error.message}") from None
