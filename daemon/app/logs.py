"""The log, with a last guard against secrets: a library's or a plugin's exception can quote anything."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping

from pydantic import BaseModel, SecretStr

SHORTEST_SECRET = 6  # hiding a shorter one would garble ordinary words
SYSLOG_PRIORITY = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}
OWN_LOGGERS = ("daemon", "devices", "plugins")


class LogFormat(logging.Formatter):
    def __init__(self, *, journal: bool) -> None:
        super().__init__("%(message)s" if journal else "%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._journal = journal
        self._secrets: list[str] = []

    def hide_secrets_of(self, config: BaseModel) -> None:
        found = {secret for secret in _secrets_in(config) if len(secret) >= SHORTEST_SECRET}
        self._secrets = sorted(found.union(self._secrets), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "***")
        # Indented, text from outside cannot pass for an entry of its own.
        text = "\n  ".join(text.splitlines())
        return f"<{SYSLOG_PRIORITY.get(record.levelno, 2)}>{text}" if self._journal else text


def start_logging(*, verbose: bool) -> LogFormat:
    stream = os.fstat(sys.stderr.fileno())
    log_format = LogFormat(journal=os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}")
    handler = logging.StreamHandler()
    handler.setFormatter(log_format)
    # Libraries stay at warnings even when verbose: below that they log addresses, headers and payloads.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(logging.DEBUG if verbose else logging.INFO)
    return log_format


def _secrets_in(value: object) -> Iterator[str]:
    match value:
        case SecretStr():
            yield value.get_secret_value()
        case BaseModel():
            yield from _secrets_in(dict(value))
        case Mapping():
            for key, item in value.items():
                # The options of a device or a plugin have no types here.
                is_secret = isinstance(item, str) and str(key).endswith(("password", "token", "api_key", "secret"))
                yield from [item] if is_secret else _secrets_in(item)
        case list() | tuple():
            for item in value:
                yield from _secrets_in(item)
