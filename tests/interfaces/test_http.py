import base64
import json
import re

import pytest

from daemon.domain.events import Event
from daemon.interfaces.rate import BURST
from daemon.kernel.calls import Caller
from daemon.kernel.functions import function
from tests.support.doors import MCP_TOKEN, TOKEN, open_doors


@pytest.fixture
async def doors(tmp_path):
    async with open_doors(tmp_path) as doors:
        yield doors


def basic(text):
    return f"Basic {base64.b64encode(text.encode()).decode()}"


async def next_event(response):
    name, data = (await response.content.readuntil(b"\n\n")).decode().strip().split("\n")
    return name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


async def test_every_route_but_healthz_and_the_page_needs_its_own_token(tmp_path):
    page = {"", "icon.svg", "css/main.css", "js/main.js"}
    async with open_doors(tmp_path, f'[mcp]\nenabled = true\ntoken = "{MCP_TOKEN}"') as doors:
        routes = [(route.method.replace("*", "POST"), route.resource.canonical) for route in doors.app.router.routes()]
        assert {"/metrics", "/mcp", "/v1/models", "/api/call/{function}"} <= {path for _, path in routes}
        for method, path in [*routes, ("GET", "/unknown"), ("DELETE", "/healthz")]:
            other = TOKEN if path == "/mcp" else MCP_TOKEN
            is_open = method in ("GET", "HEAD") and (
                path == "/healthz" or re.sub("^/([0-9a-f]{8}/)?", "", path) in page
            )
            for header in ("", "Bearer", f"Bearer {other}", f"Bearer {TOKEN[:-1]}", basic(f"{TOKEN}:"), "Basic é"):
                url = path.format(function="car_charger.start", id="1") + f"?token={TOKEN}"
                response = await doors.http.request(method, url, headers={"Authorization": header})
                assert response.status == (200 if is_open else 401), (method, path, header)
                assert "basic" not in response.headers.get("WWW-Authenticate", "").lower()
                response.release()
        assert doors.status().order is None


async def test_the_token_may_be_a_basic_password(doors):
    response = await doors.http.post("/api/call/car_charger.stop", headers={"Authorization": basic(f"anyone:{TOKEN}")})
    assert (await response.json())["result"]["saved"]
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    assert doors.status().order.kind == "stop"


START = "/api/call/car_charger.start"
REFUSALS = [
    (START, b"{'percent': 80}", 400, "not valid JSON"),
    (START, b"[]", 400, "JSON object"),
    (START, b'{"energy_kwh": NaN}', 400, "not valid JSON"),
    (START, b'{"energy_kwh": 1e999}', 400, "energy_kwh"),
    (START, b'{"charger": "\\ud800"}', 400, "not valid JSON"),
    (START, b'{"charger": "\xff"}', 400, "not valid JSON"),
    (START, b'{"only_if_offpeak": true}', 400, "only_if_off_peak"),
    (f"{START}?only_if_off_peak=true", b"", 400, "JSON body"),
    (START, b'{"a":' + b"[" * 32 + b"]" * 32 + b"}", 413, "32 levels"),
    (START, b'{"a":' + b"[" * 100_000, 413, "32 levels"),
    (START, b" " * (1 << 20) + b"{}", 413, "1 MiB"),
    ("/api/call/car_charger.strat", b"{}", 404, "car_charger.start"),
    ("/api/chat", b'{"txet": "start"}', 400, "'text'"),
    ("/api/chat", b'{"text": 1}', 400, "text"),
    ("/api/chat", b'{"text": "start", "conversation_id": []}', 400, "conversation_id"),
    ("/api/chat", b'{"text": "", "stream": true}', 400, "empty"),
    ("/api/approvals/none/approve", b"", 404, "expired"),
    ("/api/state", b"", 405, "GET"),
]


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_bad_input_is_refused_with_its_cause_and_changes_nothing(doors):
    for path, body, status, cause in REFUSALS:
        response = await doors.http.post(path, data=body)
        answer = await response.json()
        assert (response.status, answer["ok"]) == (status, False), body[:50]
        assert cause in answer["error"]["message"]
    assert doors.status().order is None


async def test_a_body_of_unstated_length_is_limited_too(doors):
    async def pieces():
        for _ in range(17):
            yield b" " * (1 << 16)

    assert (await doors.http.post(START, data=pieces())).status == 413


async def test_a_flood_is_refused_until_it_ebbs_and_leaves_mqtt_open(doors):
    statuses = [(await doors.http.head("/api/approvals")).status for _ in range(BURST + 1)]
    assert statuses == [200] * BURST + [429]
    assert (await doors.ask("nightwatt/garage/command", "stop"))["ok"]
    await doors.home.advance(1)
    assert (await doors.http.head("/api/approvals")).status == 200


async def test_streamed_chat_adds_up_to_its_reply(doors):
    response = await doors.http.post("/api/chat", json={"text": "stop charging", "stream": True})
    pieces = ""
    while (event := await next_event(response))[0] == "text":
        pieces += event[1]["text"]
    assert event[1]["reply"] == pieces
    assert [call["function"] for call in event[1]["calls"]] == ["car_charger.stop"]


async def test_the_event_stream_follows_the_state_and_passes_news_on(doors):
    response = await doors.http.get("/api/events")
    assert await next_event(response) == ("state", await (await doors.http.get("/api/state")).json())
    await doors.http.post("/api/call/car_charger.set_mode", json={"mode": "off"})
    doors.core.events.emit(Event("message", "two\n\nlines"))
    seen = [await next_event(response)]
    while seen[-1][0] != "state" or len(seen) == 1:
        seen.append(await next_event(response))
    assert "two\n\nlines" in [data["message"] for name, data in seen if name == "event"]
    assert seen[-1][1]["chargers"][0]["mode"] == "off"


@pytest.mark.parametrize(("verdict", "runs"), [("approve", 1), ("deny", 0)])
async def test_an_approval_is_listed_and_answered_once(doors, verdict, runs):
    opened = []

    class Gate:
        @function(risk="This opens the gate.")
        async def open(self) -> None:
            opened.append(True)

    doors.core.kernel.add_plugin("gate", Gate())
    with pytest.raises(Exception, match="approval"):
        await doors.core.kernel.call("gate.open", {}, Caller("mcp", trusted=False))
    [approval] = (await (await doors.http.get("/api/approvals")).json())["result"]
    assert approval["function"] == "gate.open"
    answers = [(await doors.http.post(f"/api/approvals/{approval['id']}/{verdict}")).status for _ in range(2)]
    assert (answers, len(opened)) == ([200, 404], runs)


async def test_names_stay_text_in_metrics_and_in_the_spreadsheet(tmp_path):
    async with open_doors(tmp_path, charger='=a"b\\') as doors:
        await doors.http.post(START)
        await doors.home.advance(3600)
        metrics = await (await doors.http.get("/metrics")).text()
        assert 'nightwatt_charger_charging{charger="=a\\"b\\\\"} 1.0\n' in metrics
        assert 'nightwatt_calls_total{door="http",function="car_charger.start",outcome="ok"} 1.0\n' in metrics
        assert "nightwatt_charger_battery_percent{" not in metrics
        _, row = (await (await doors.http.get("/api/history.csv")).text()).splitlines()
        assert ',"\'=a""b\\",' in row
        assert len((await (await doors.http.get("/api/history.csv?end=2020-01-01")).text()).splitlines()) == 1
        assert (await doors.http.get("/api/history.csv?start=1/2/2027")).status == 400
