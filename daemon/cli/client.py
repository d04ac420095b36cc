"""Talks to the running service. Only the standard library is imported, so that a command answers at once."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, InvalidURL
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from daemon.config import raw
from daemon.domain.errors import NightwattError
from daemon.interfaces.tokens import TOKEN_FILE

TIMEOUT_S = 600  # the service limits each function's time itself
CONNECT_TIMEOUT_S = 5
LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class NotRunningError(NightwattError):
    pass


class Settings:
    """The few settings that a client needs. A mistake elsewhere in the file must not keep anyone from stopping."""

    def __init__(self, config_path: Path | None) -> None:
        self._path = raw.find_config(config_path)
        self._raw, self._folder = raw.read_raw(self._path), self._path.absolute().parent

    @property
    def data_dir(self) -> Path:
        return raw.data_dir(self._text("home", "data_dir"), self._folder)

    @property
    def address(self) -> tuple[str, int]:
        host, port = self._text("http", "host") or raw.DEFAULT_HOST, self._text("http", "port") or str(raw.DEFAULT_PORT)
        if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65536:
            raise NightwattError(f"{self._path}: http.port must be a number from 1 to 65535.")
        return LOOPBACK_FOR.get(host, host), int(port)

    @property
    def token(self) -> str:
        token, path = self._text("http", "token"), self.data_dir / TOKEN_FILE
        try:
            token = token or path.read_text("utf-8-sig", "replace").strip()
        except OSError as error:
            message = f"Cannot read the access token in {path} ({error.strerror}). Run this as the service's user."
            raise NightwattError(message, code="unavailable") from None
        if not (token.isascii() and token.isprintable()):
            raise NightwattError("The access token must be one line of ASCII text.")
        return token

    def _text(self, table: str, key: str) -> str | None:
        value = raw.setting(self._raw, table, key, self._folder)
        return None if value is None else str(value).strip()


class Client:
    def __init__(self, config_path: Path | None, *, timeout_s: float = TIMEOUT_S) -> None:
        self._settings, self._timeout_s = Settings(config_path), timeout_s
        self._host, self._port = self._settings.address

    def call(self, function: str, arguments: object) -> Any:
        with self._request("POST", f"/api/call/{quote(function, safe='', errors='replace')}", arguments) as response:
            return json.load(response)["result"]

    def get(self, path: str) -> Any:
        with self._request("GET", path) as response:
            return json.load(response)

    def functions(self) -> dict[str, Any]:
        return {function["name"]: function for function in self.get("/api/functions")["result"]}

    def events(self, path: str, body: object) -> Iterator[tuple[str, Any]]:
        with self._request("POST", path, body) as response:
            name = ""
            for line in response:
                field, _, value = line.decode().strip().partition(": ")
                if field == "event":
                    name = value
                elif field == "data" and name == "error":
                    raise _error_in(json.loads(value))
                elif field == "data":
                    yield name, json.loads(value)
            if name != "done":
                raise ConnectionResetError

    @contextmanager
    def _request(self, method: str, path: str, body: object = None) -> Iterator[HTTPResponse]:
        where = f"{self._host}:{self._port}"
        try:
            connection = HTTPConnection(self._host, self._port, timeout=CONNECT_TIMEOUT_S)
            connection.connect()
        except OSError, InvalidURL, UnicodeError:
            message = f"Nothing answers at {where}. Start the service with `nightwatt run`."
            raise NotRunningError(message, code="unavailable") from None
        with closing(connection):
            connection.sock.settimeout(self._timeout_s)
            headers = {"Authorization": f"Bearer {self._settings.token}", "Content-Type": "application/json"}
            try:
                connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
                response = connection.getresponse()
                if response.status == 401:
                    message = f"The service at {where} refuses this configuration's token; does it run from another?"
                    raise NightwattError(message, code="unauthorized")
                if response.status != 200:
                    raise _error_in(json.load(response))
                yield response
            except OSError:
                message = f"The service at {where} broke off; see `nightwatt status` for what was done."
                raise NightwattError(message, code="unavailable") from None
            except HTTPException, ValueError, LookupError, TypeError:
                raise NightwattError(f"The answer from {where} is not nightwatt's.", code="unavailable") from None


def _error_in(reply: Any) -> NightwattError:
    details = dict(reply["error"])
    return NightwattError(details.pop("message"), code=details.pop("code"), details=details)


def echo_text(text: str, *, end: str = "\n", err: bool = False) -> None:
    """A device's or a model's words must not steer the terminal."""
    click.echo(_CONTROL_CHARACTERS.sub("", text) + end, nl=False, err=err)
