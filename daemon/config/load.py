"""From a file, and the environment over it, to a checked configuration."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError
lazy from pydantic_settings import EnvSettingsSource, SettingsError  # a tenth of a second that most starts can spare

from daemon.config import raw
from daemon.config.model import Config
from daemon.domain.errors import NightwattError
from daemon.domain.validation import describe_invalid


def load_config(path: Path | None) -> Config:
    path = raw.find_config(path)
    folder = path.absolute().parent
    values = raw.resolve(raw.read_raw(path), folder)
    if any(name.startswith(raw.ENV_PREFIX) and raw.ENV_SEPARATOR in name for name in os.environ):
        values = _with_environment(values)
    return _checked(values, folder, str(path))


def parse_config(text: str, folder: Path) -> Config:
    source = "The configuration"
    return _checked(raw.resolve(raw.parse_raw(text, source), folder), folder, source)


def _checked(values: dict[str, Any], folder: Path, source: str) -> Config:
    try:
        return Config.model_validate(values).located_in(folder)
    except ValidationError as error:
        raise NightwattError(f"{source}: {describe_invalid(error, Config)}.") from None


def _with_environment(values: dict[str, Any]) -> dict[str, Any]:
    try:
        source = EnvSettingsSource(
            Config,  # type: ignore[arg-type]
            env_prefix=raw.ENV_PREFIX,
            env_nested_delimiter=raw.ENV_SEPARATOR,
            env_ignore_empty=True,
            case_sensitive=False,
        )
        return dict(_merged(values, source()))
    except SettingsError as error:
        raise NightwattError(f"A variable that starts with {raw.ENV_PREFIX} cannot be read: {error}.") from None


def _merged(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merged(base.get(key), value) for key, value in over.items()}
    return over
