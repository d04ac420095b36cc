"""Requests to price and forecast services. Addresses can hold keys and coordinates, so no message repeats one."""

from collections.abc import Mapping
from datetime import timedelta
from http import HTTPStatus
from typing import NamedTuple

lazy import aiohttp

from daemon.domain.errors import NightwattError
from daemon.tariffs.wire import MAX_REPLY_MIB, load_json

TIMEOUT_S = 30
_USUAL_WAIT = timedelta(minutes=15)


class RateLimitedError(NightwattError):
    def __init__(self, source: str, wait: timedelta = _USUAL_WAIT) -> None:
        super().__init__(f"{source} asks for fewer requests.", code="unavailable")
        self.wait = wait


class Reply(NamedTuple):
    source: str
    status: int
    text: str
    retry_after: str = ""

    def require_success(self) -> None:
        source, status = self.source, self.status
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            is_seconds = self.retry_after.isdecimal() and len(self.retry_after) < 8
            raise RateLimitedError(source, timedelta(seconds=int(self.retry_after)) if is_seconds else _USUAL_WAIT)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise NightwattError(f"{source} refused access (HTTP {status}); check the token.")
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise NightwattError(f"{source} is out of order (HTTP {status}).", code="unavailable")
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise NightwattError(f"{source} refused the request (HTTP {status}); check its settings.")

    def json(self) -> object:
        self.require_success()
        try:
            return load_json(self.text, f"The reply of {self.source}")
        except NightwattError as error:  # such as a maintenance page
            raise NightwattError(error.message, code="unavailable") from None


async def request(
    source: str,
    url: str,
    *,
    params: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    body: object = None,
) -> Reply:
    """A GET, or with a `body` a POST. Headers hold tokens, so a request with any is never redirected."""
    method = "GET" if body is None else "POST"
    timeout = aiohttp.ClientTimeout(total=TIMEOUT_S)
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout, headers={"User-Agent": "nightwatt"}) as session,
            session.request(method, url, params=params, headers=headers, json=body, allow_redirects=not headers) as got,
        ):
            content = bytearray()
            async for chunk in got.content.iter_any():
                content += chunk
                if len(content) > MAX_REPLY_MIB << 20:
                    message = f"The reply of {source} is larger than the limit of {MAX_REPLY_MIB} MiB."
                    raise NightwattError(message, code="too_large")
            text = content.decode("utf-8-sig", errors="replace")
            return Reply(source, got.status, text, got.headers.get("Retry-After", ""))
    except TimeoutError:
        raise NightwattError(f"{source} did not answer within {TIMEOUT_S} s.", code="timeout") from None
    except aiohttp.ClientSSLError:
        raise NightwattError(f"No secure connection to {source}; check the clock.", code="unavailable") from None
    except ValueError:
        raise NightwattError(f"The address or the token for {source} is malformed.") from None
    except aiohttp.ClientError, OSError:
        raise NightwattError(f"{source} cannot be reached.", code="unavailable") from None
