"""The server: who may come in, how failures look, and the few things that are open to all."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.interfaces.http.access import presents
from daemon.interfaces.http.bodies import reply
from daemon.interfaces.http.page import File, page_files
from daemon.interfaces.rate import RateLimit
from daemon.interfaces.wire import failure

log = logging.getLogger(__name__)

MOST_BODY_MIB = 1
KEEP_ALIVE_S = 75
FINISH_S = 2.0
OPEN = "open"  # the prefix of the names of routes that do without the main token
STATUS_BY_CODE = {
    "unauthorized": 401,
    "forbidden": 403,
    "approval_required": 403,
    "not_found": 404,
    "unknown_function": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "too_large": 413,
    "rate_limited": 429,
    "internal": 500,
    "unavailable": 503,
    "timeout": 504,
}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Server": "nightwatt",
}


def build_app(routes: Iterable[web.RouteDef], token: str, clock: Clock, ready: Callable[[], bool]) -> web.Application:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok") if ready() else web.Response(text="starting", status=503)

    app = web.Application(middlewares=[_gate(token, RateLimit(clock))], client_max_size=MOST_BODY_MIB << 20)
    app.add_routes([*routes, web.get("/healthz", healthz, name=f"{OPEN}.healthz"), *_page_routes()])
    app.on_response_prepare.append(_add_headers)
    return app


async def serve(app: web.Application, host: str, port: int, stack: AsyncExitStack) -> None:
    log.addFilter(_hide_malformed)
    runner = web.AppRunner(
        app,
        keepalive_timeout=KEEP_ALIVE_S,
        access_log=None,
        logger=log,
        auto_decompress=False,
        shutdown_timeout=FINISH_S,
    )
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    try:
        await web.TCPSite(runner, host, port).start()
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "unknown host"
        message = f"Cannot listen on {host}:{port} ({cause}); check http.host and http.port."
        raise NightwattError(message, code="unavailable") from None


def with_own_token(path: str, handler: Handler, clock: Clock, token: str) -> web.RouteDef:
    """A route whose handler checks a token of its own. The main token is not valid there."""
    rate = RateLimit(clock)

    async def limited(request: web.Request) -> web.StreamResponse:
        if presents(request, token):
            rate.admit()
        return await handler(request)

    return web.route("*", path, limited, name=f"{OPEN}.{path.strip('/')}")


def _gate(token: str, rate: RateLimit) -> Middleware:
    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if not (request.match_info.route.name or "").startswith(OPEN):
                if not presents(request, token):
                    raise NightwattError("Send the access token as 'Authorization: Bearer TOKEN'.", code="unauthorized")
                rate.admit()
            return await handler(request)
        except NightwattError as error:
            return _refuse(error)
        except web.HTTPMethodNotAllowed as error:
            allowed = ", ".join(sorted(error.allowed_methods))
            return _refuse(NightwattError(f"This route takes {allowed}.", code="method_not_allowed"), Allow=allowed)
        except web.HTTPNotFound:
            return _refuse(NightwattError("There is no such route.", code="not_found"))
        except web.HTTPException:
            raise
        except ConnectionError:
            return web.Response(status=400)  # the client has left
        except Exception as error:
            log.exception("A request failed")
            message = f"The request failed with {type(error).__name__}; the log has the details."
            return _refuse(NightwattError(message, code="internal"))

    return gate


def _refuse(error: NightwattError, **headers: str) -> web.Response:
    response = reply(failure(error), STATUS_BY_CODE.get(error.code, 400))
    response.headers.update(headers)
    if error.code == "unauthorized":
        # Never Basic: a browser would remember the password and attach it to other sites' requests.
        response.headers["WWW-Authenticate"] = "Bearer"
    elif error.code == "rate_limited":
        response.headers["Retry-After"] = "1"
    return response


def _page_routes() -> list[web.RouteDef]:
    """One route for each file, so that no path from a request ever meets the file system."""
    index, files = page_files()

    def route(name: str, path: str, file: File, caching: str) -> web.RouteDef:
        async def send(_: web.Request) -> web.Response:
            return web.Response(text=file.text, content_type=file.content_type, headers={"Cache-Control": caching})

        return web.get(path, send, name=f"{OPEN}.{name}")

    return [
        route("index", "/", File(index, "text/html"), "no-store"),
        *(route(f"file{n}", *entry, "max-age=31536000, immutable") for n, entry in enumerate(files.items())),
    ]


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.popall("Server", None)
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


def _hide_malformed(record: logging.LogRecord) -> bool:
    """aiohttp logs the line that it cannot parse, which may hold the token."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
