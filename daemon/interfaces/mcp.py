"""The functions as MCP tools, over streamable HTTP. Import this only when it is enabled: the SDK is large."""

import asyncio
import logging
from importlib.metadata import version
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message

from daemon.domain.errors import NightwattError
from daemon.interfaces.http.access import presents
from daemon.interfaces.wire import dump, failure, success
from daemon.kernel.calls import Caller
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Kernel

CALLER = Caller("mcp", trusted=False)
INSTRUCTIONS = (
    "Charges a household's electric cars. The error approval_required means that nothing has been done: "
    "the user is being asked in nightwatt, and the call runs once they agree. Do not repeat it."
)


async def start_mcp(kernel: Kernel, token: str) -> Handler:
    """Return the handler of the MCP route. It keeps no sessions, so there is nothing to stop."""
    logging.getLogger("mcp").setLevel(logging.WARNING)  # it reports every request, and at DEBUG with its arguments
    tools = _Tools(kernel)
    server: Server[Any] = Server(
        "nightwatt",
        version=version("nightwatt"),
        instructions=INSTRUCTIONS,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
    )

    async def handle(request: web.Request) -> web.Response:
        if not presents(request, token):
            raise NightwattError("Send the MCP token as 'Authorization: Bearer TOKEN'.", code="unauthorized")
        if "Origin" in request.headers:  # the specification's guard against DNS rebinding; no page of ours uses MCP
            raise NightwattError("MCP is not served to web pages.", code="forbidden")
        if request.method != "POST":
            raise web.HTTPMethodNotAllowed(request.method, ["POST"])
        return await _pass_to_sdk(server, request, await request.read())

    return handle


class _Tools:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    async def list(self, _: object, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=function.description,
                input_schema=function.parameters.schema,
                annotations=types.ToolAnnotations(read_only_hint=not function.acts),
            )
            for name, function in self._offered().items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(self, _: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        function = self._offered().get(request.name)
        try:
            answer = success(
                await self._kernel.call(function.name if function else request.name, request.arguments or {}, CALLER)
            )
        except NightwattError as error:
            answer = failure(error)
        content = types.TextContent(type="text", text=dump(answer))
        return types.CallToolResult(content=[content], structured_content=answer, is_error=not answer["ok"])

    def _offered(self) -> dict[str, Function]:
        """The protocol allows a dot in a name, but the models behind most clients do not."""
        return {name.replace(".", "-"): each for name, each in self._kernel.functions.items() if not each.user_only}


async def _pass_to_sdk(server: Server[Any], request: web.Request, body: bytes) -> web.Response:
    """The SDK speaks ASGI. Its replies here are plain JSON, so they can be gathered and sent whole."""
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    outgoing: list[Message] = []

    async def send(message: Message) -> None:
        outgoing.append(message)

    headers = [(name.lower(), value) for name, value in request.raw_headers]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    start, *parts = outgoing
    return web.Response(
        status=start["status"],
        headers=[(name.decode(), value.decode()) for name, value in start["headers"]],
        body=b"".join(part.get("body", b"") for part in parts),
    )
