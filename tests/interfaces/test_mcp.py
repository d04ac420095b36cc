from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
import httpx2
import pytest
from aiohttp.test_utils import TestServer
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from daemon.interfaces.http.server import build_app, with_own_token
from daemon.interfaces.mcp import start_mcp
from tests.support.extensions import extended

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
HEADERS = {"Authorization": "Bearer mcp-token", "Accept": "application/json, text/event-stream"}


@asynccontextmanager
async def served(folder):
    async with extended(folder, probe=True) as home:
        route = with_own_token("/mcp", await start_mcp(home.kernel, "mcp-token"), home.clock, "mcp-token")
        async with TestServer(build_app([route], "main-token", home.clock, lambda: True)) as server:
            yield home, str(server.make_url("/mcp"))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_lists_and_calls_under_the_approval_rule(tmp_path, mode):
    async with AsyncExitStack() as stack:
        home, url = await stack.enter_async_context(served(tmp_path))
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=HEADERS, trust_env=False))
        client = await stack.enter_async_context(Client(streamable_http_client(url, http_client=http), mode=mode))

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["time-now"].annotations.read_only_hint
        assert not tools["car_charger-start"].annotations.read_only_hint
        assert "percent" in tools["car_charger-set_goal"].input_schema["properties"]
        assert not {"car_charger-release", "routines-create"} & tools.keys()
        assert not [name for name in tools if "approv" in name]

        answer = await client.call_tool("math-calculate", {"expression": "6 * 7"})
        assert (answer.is_error, answer.structured_content["result"]["value"]) == (False, 42)

        refusals = {
            "invalid_arguments": ("math-calculate", {"sum": "1"}),
            "unknown_function": ("approve", {}),
            "forbidden": ("car_charger.release", {}),
            "approval_required": ("probe-note", {"value": 1}),
        }
        for code, request in refusals.items():
            answer = await client.call_tool(*request)
            assert (answer.is_error, answer.structured_content["error"]["code"]) == (True, code)
        assert await home.call("probe.noted") == []
        await home.approve()
        assert await home.call("probe.noted") == [1]


async def test_only_well_formed_requests_with_its_own_token_get_in(tmp_path):
    async with served(tmp_path) as (_, url), aiohttp.ClientSession() as session:

        async def status(method="POST", to=url, **changes):
            body = {"data": changes.pop("data")} if "data" in changes else {"json": PING}
            headers = HEADERS | {"Content-Type": "application/json"} | changes
            async with session.request(method, to, headers=headers, **body) as response:
                return response.status

        assert await status() == 200
        assert await status(Authorization="") == 401
        assert await status(Authorization="Bearer main-token") == 401
        assert await status(to=url.replace("/mcp", "/api/approvals")) == 401
        assert await status(Origin="http://page.example") == 403
        assert await status("GET") == 405
        assert await status(data="{") == 400
        assert await status(data="[" * 100_000) == 400
        assert await status(data=aiohttp.BytesPayload(b" " * (1 << 20 | 1))) == 413
        assert await status() == 200
