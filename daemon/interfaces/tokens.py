"""Access tokens: the configured one, or else one that is made on first start."""

import logging
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

lazy from pydantic import SecretStr  # the quick commands read the token too

log = logging.getLogger(__name__)

TOKEN_FILE = "token"
MCP_TOKEN_FILE = "mcp-token"


def ensure_token(configured: SecretStr | None, path: Path) -> str:
    if configured and (token := configured.get_secret_value().strip()):
        return token
    token = secrets.token_urlsafe(32)
    try:
        with suppress(FileNotFoundError, UnicodeDecodeError):
            if stored := path.read_text("utf-8-sig").strip():
                return stored
        _save(token, path)
        log.info("Made an access token; it is in %s", path)
    except OSError as error:
        # Charging must go on. The door stays shut, since nobody knows this token.
        log.error("Cannot keep an access token in %s (%s); set one in the configuration.", path, error.strerror)
    return token


def _save(token: str, path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(f"{token}\n")
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
