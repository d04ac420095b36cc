"""Reading requests and writing responses."""

import asyncio
from typing import Any

from aiohttp import web

from daemon.domain.errors import NightwattError
from daemon.interfaces.wire import dump, parse_object

BODY_TIMEOUT_S = 10


async def read_object(request: web.Request) -> dict[str, Any]:
    """The body as JSON, whatever its declared type. No body is an empty object."""
    limit = request.client_max_size
    too_large = NightwattError(f"The body is larger than the limit of {limit >> 20} MiB.", code="too_large")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            content = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError, web.RequestPayloadError:
        raise NightwattError(f"The body did not arrive whole within {BODY_TIMEOUT_S} seconds.") from None
    return parse_object(content, "The body") if content.strip() else {}


def reply(value: object, status: int = 200) -> web.Response:
    return web.json_response(value, status=status, dumps=dump)


async def open_stream(request: web.Request, content_type: str) -> web.StreamResponse:
    # The second header stops nginx from holding the pieces back.
    stream = web.StreamResponse(headers={"Content-Type": content_type, "X-Accel-Buffering": "no"})
    await stream.prepare(request)
    return stream


def server_event(name: str, value: object) -> bytes:
    return f"event: {name}\ndata: {dump(value)}\n\n".encode()
