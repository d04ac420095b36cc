"""A scripted OpenAI-compatible server on loopback.

    async with ModelServer("Hello.", call("car_charger.stop"), [call(...), call(...)], HANG) as server:
        config = LlmConfig(**server.config)

Each request takes the next step, and the last step repeats. A step is text, a dict (sent as JSON text), a call, a list
of text and calls, `Raw`, `HANG`, or a function of the request's body that returns one of these.
"""

import asyncio
import json
from dataclasses import dataclass

from aiohttp import web

HANG = object()


@dataclass(frozen=True)
class Raw:
    body: str | bytes
    status: int = 200
    content_type: str = "application/json"


@dataclass(frozen=True)
class ScriptedCall:
    name: str
    arguments: str


def call(function, arguments=None, /, **named):
    """`arguments` may be text, which is sent as it is."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or named)
    return ScriptedCall(function.replace(".", "-"), text)


class ModelServer:
    def __init__(self, *steps):
        self.steps = list(steps)
        self.requests = []  # the bodies
        self.sent_to = []  # (path with query, headers)
        self.bytes_received = 0
        self._closing = asyncio.Event()

    @property
    def config(self):
        return {"base_url": self.base_url, "model": "scripted"}

    def script(self, *steps):
        self.steps = list(steps)

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        if not self._closing.is_set():
            self._closing.set()
            await self._runner.cleanup()

    async def _answer(self, request):
        raw = await request.read()
        body = json.loads(raw)
        self.bytes_received += len(raw)
        self.requests.append(body)
        self.sent_to.append((request.path_qs, request.headers))
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        step = step(body) if callable(step) else step
        if step is HANG:
            await self._closing.wait()
            return web.Response(status=503)
        if isinstance(step, Raw):
            content = step.body.encode() if isinstance(step.body, str) else step.body
            return web.Response(body=content, status=step.status, content_type=step.content_type)
        message = self._message(step)
        envelope = {"id": "scripted", "created": 0, "model": body["model"]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return web.json_response(envelope | {"object": "chat.completion", "choices": [choice], "usage": usage})
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in _deltas(message)]
        chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}, {"choices": [], "usage": usage}]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for data in [*(json.dumps(envelope | chunk) for chunk in chunks), "[DONE]"]:
            await response.write(f"data: {data}\n\n".encode())
        return response

    def _message(self, step):
        parts = step if isinstance(step, list) else [json.dumps(step) if isinstance(step, dict) else step]
        message = {"role": "assistant", "content": "".join(part for part in parts if isinstance(part, str)) or None}
        calls = [
            {"id": f"call_{len(self.requests)}_{index}", "type": "function", "function": vars(part)}
            for index, part in enumerate(parts)
            if isinstance(part, ScriptedCall)
        ]
        return message | ({"tool_calls": calls} if calls else {})


def _deltas(message):
    yield from ({"content": piece} for piece in _pieces(message["content"] or ""))
    for index, made in enumerate(message.get("tool_calls", ())):
        yield {"tool_calls": [made | {"index": index, "function": {"name": made["function"]["name"]}}]}
        for piece in _pieces(made["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]
