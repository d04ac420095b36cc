"""Opens the doors onto a running service."""

from collections.abc import Callable
from contextlib import AsyncExitStack

from aiohttp import web

from daemon.agent.chat import Chat
from daemon.domain.errors import NightwattError
from daemon.interfaces import home_assistant
from daemon.interfaces.core import Core
from daemon.interfaces.http.api import Api
from daemon.interfaces.http.live import Live
from daemon.interfaces.http.metrics import Metrics
from daemon.interfaces.http.server import build_app, serve, with_own_token
from daemon.interfaces.mqtt.door import start_mqtt
from daemon.interfaces.tokens import MCP_TOKEN_FILE, TOKEN_FILE, ensure_token
lazy from daemon.interfaces.mcp import start_mcp


async def start_doors(
    core: Core, chat: Chat, stack: AsyncExitStack, ready: Callable[[], bool] = lambda: True
) -> web.Application:
    """They close with the stack. `ready` is what /healthz reports."""
    config, live = core.config, Live(core)
    token = ensure_token(config.http.token, config.data_dir / TOKEN_FILE)
    routes = [*Api(core, chat).routes(), *live.routes(), *Metrics(core).routes(), *home_assistant.routes(core, chat)]
    if config.mcp.enabled:
        routes.append(await _mcp_route(core, token))
    app = build_app(routes, token, core.clock, ready)
    await serve(app, config.http.host, config.http.port, stack)
    live.follow(stack)
    await start_mqtt(core, chat, stack)
    return app


async def _mcp_route(core: Core, main_token: str) -> web.RouteDef:
    token = ensure_token(core.config.mcp.token, core.config.data_dir / MCP_TOKEN_FILE)
    if token == main_token:
        raise NightwattError("mcp.token must differ from http.token, or an MCP client could approve its own requests.")
    return with_own_token("/mcp", await start_mcp(core.kernel, token), core.clock, token)
