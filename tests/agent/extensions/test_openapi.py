import asyncio
import json
import shutil
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.support.extensions import EXAMPLES, MODEL, extended, write

SPEC = """
openapi: 3.0.3
paths:
  /things/{id}:
    get:
      operationId: get-thing
      summary: "Get \\ud83d\\ude97"
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: power, in: query, schema: {enum: [on, off, 07:30]}}
        - {name: latitude, in: query, required: true, schema: {type: number}}
        - {name: X-Note, in: header, schema: {type: string}}
        - $ref: "#/components/parameters/count"
    delete: {operationId: not_chosen}
components:
  parameters:
    count: {name: count, in: query, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
"""
CONFIG = """
[openapi.shop]
spec = "shop.yaml"
operations = ["get /things/{id}"]
query = { latitude = "52.5201" }
headers = { Authorization = "Bearer s3cret-token" }
"""


@asynccontextmanager
async def service(answer=lambda: web.json_response({"fine": True})):
    seen = []

    async def handle(request):
        seen.append((request.method, request.raw_path, request.headers, await request.text()))
        return answer() or await asyncio.Event().wait()

    async with RawTestServer(handle) as server:
        yield f'base_url = "{server.make_url("/v1/")}"\n', seen


@asynccontextmanager
async def shop(folder, *answer, extra=""):
    write(folder, "shop.yaml", SPEC)
    async with service(*answer) as (address, seen), extended(folder, CONFIG + address + extra) as home:
        yield home, seen


async def test_the_example_reads_freely_and_writes_after_approval(tmp_path):
    shutil.copy(EXAMPLES / "gate.yaml", tmp_path)
    config = (EXAMPLES / "openapi.toml").read_text()
    async with service() as (address, seen), extended(tmp_path, config + address) as home:
        assert (await home.call("gate.position", MODEL, door="left"))["body"] == {"fine": True}
        assert (await home.refusal("gate.move", MODEL, door="left", body={"open": 1})).code == "invalid_arguments"
        assert (await home.refusal("gate.move", MODEL, door="left", body={"open": True})).code == "approval_required"
        assert len(seen) == 1
        await home.approve()
    assert (seen[1][0], seen[1][1], json.loads(seen[1][3])) == ("PUT", "/v1/doors/left", {"open": True})


async def test_arguments_stay_text_in_the_address(tmp_path):
    async with shop(tmp_path) as (home, seen):
        await home.call("shop.get_thing", id="a/b?c#d%2e {id}", tag=["x&latitude=1", "\u00fc"], ids=[1, 2], power="on")
        assert [name for name in home.kernel.functions if name.startswith("shop.")] == ["shop.get_thing"]
        assert home.kernel.find("shop.get_thing").description == "Get \U0001f697"
    path, query = seen[0][1].split("?")
    assert path == "/v1/things/a%2Fb%3Fc%23d%252e%20%7Bid%7D"
    assert query == "tag=x%26latitude%3D1&tag=%C3%BC&ids=1,2&power=on&latitude=52.5201"
    assert seen[0][2]["Authorization"] == "Bearer s3cret-token"


async def test_bad_arguments_send_nothing(tmp_path):
    bad = [{"id": ".."}, {"id": "../x"}, {"id": ""}, {"X-Note": "a\r\nB: c"}, {"latitude": 1}, {"count": 0}, {"id": 1}]
    async with shop(tmp_path) as (home, seen):
        for arguments in bad:
            assert (await home.refusal("shop.get_thing", **{"id": "a"} | arguments)).code == "invalid_arguments"
    assert not seen


async def test_secrets_that_the_service_repeats_are_hidden(tmp_path):
    body = {"latitude": 52.52, "lat": 52.5201, "next": "/more?key=s3cret-token", "degrees": 3}
    async with shop(tmp_path, lambda: web.json_response(body)) as (home, _):
        answer = await home.call("shop.get_thing", id="a")
    assert answer["body"] == {"lat": "[hidden]", "next": "/more?key=[hidden]", "degrees": 3}


@pytest.mark.parametrize(
    ("answer", "extra", "cause"),
    [
        (lambda: web.Response(status=302, headers={"Location": "/v1/elsewhere"}), "", "status 302"),
        (lambda: web.Response(status=500, text="s3cret-token"), "", "status 500"),
        (lambda: web.Response(text="x" * 70_000), "", "over 64 KiB"),
        (lambda: None, "timeout_s = 0.05", "did not answer"),
    ],
)
async def test_a_failing_service_fails_only_the_call(tmp_path, answer, extra, cause):
    async with shop(tmp_path, answer, extra=extra) as (home, seen):
        message = (await home.refusal("shop.get_thing", id="a")).message
    assert cause in message
    assert "s3cret" not in message
    assert len(seen) <= 1


def with_schema(schema, rest=""):
    parameter = f"{{name: id, in: path, schema: {schema}}}"
    return f"openapi: 3.1.0\n{rest}\npaths:\n  /things/{{id}}:\n    get: {{parameters: [{parameter}]}}"


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("swagger: '2.0'", "not an OpenAPI 3"),
        ("openapi: 3.0.3\npaths: [", "not valid YAML in line 2"),
        ("openapi: 3.0.3\npaths: {/thing: {get: {}}}", "the nearest is 'GET /thing'"),
        ("openapi: 3.0.3\npaths: 7", "does not follow OpenAPI 3"),
        (with_schema("{$ref: 'other.yaml#/a'}"), "outside the file"),
        (with_schema("{$ref: '#/gone'}"), "points at nothing"),
        (with_schema("{$ref: '#/a'}", "a: {$ref: '#/a'}"), "does not follow OpenAPI 3"),
        (with_schema("{enum: *a39}", ALIASES), "too large"),
        (with_schema("{type: text}", "servers: [{url: 'http://shop.example'}]"), "invalid schema"),
        (with_schema("{}"), "Set base_url"),
        (with_schema("{}").replace("in: path", "in: Path"), 'needs "in" to be one of'),
    ],
    ids=lambda value: value[:20],
)
async def test_a_broken_description_is_left_out_and_named(tmp_path, spec, cause):
    write(tmp_path, "shop.yaml", spec)
    async with extended(tmp_path, CONFIG) as home:
        assert cause in home.problems
