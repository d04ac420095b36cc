"""A stand-in for Home Assistant's WebSocket API and webhook, on loopback. It answers as version 2026.12 does."""

import asyncio
import json

from aiohttp import web

from devices.simulated.embedded import free_port

TOKEN = "a-long-lived-token"
WEBHOOK_ID = "secret-webhook-id"


class FakeHomeAssistant:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.webhook_url = f"{self.url}/api/webhook/{WEBHOOK_ID}"
        self.states = {}
        self.calls = []  # (action, data)
        self.news = []
        self.answers = {}  # by action: a function of its data, which may raise LookupError
        self.reported_s_ago = 999
        self.obeys = True
        self.starting = False  # it listens, but has loaded no automation yet
        self.webhook_requests = self.logins = self.templates = 0
        self._subscriptions, self._outboxes, self._runner = [], [], None

    @property
    def settings(self):
        return f'[home_assistant]\nurl = "{self.url}"\ntoken = "{TOKEN}"\nwebhook_url = "{self.webhook_url}"\n'

    async def __aenter__(self):
        app = web.Application()
        app.add_routes([web.get("/api/websocket", self._converse), web.route("*", "/api/webhook/{id}", self._webhook)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    start = __aenter__

    async def stop(self):
        self._subscriptions.clear()
        runner, self._runner = self._runner, None
        if runner:
            await runner.cleanup()

    def set(self, entity_id, state, unit=None, **attributes):
        before = self.states.get(entity_id)
        attributes = (before["a"] if before else {}) | attributes | ({"unit_of_measurement": unit} if unit else {})
        self.states[entity_id] = after = {"s": str(state), "a": attributes}
        if before is None:
            self._tell(entity_id, {"a": {entity_id: after}})
        elif plus := {key: value for key, value in after.items() if value != before[key]}:
            self._tell(entity_id, {"c": {entity_id: {"+": plus}}})

    def send_raw(self, text):
        for outbox in self._outboxes:
            outbox.put_nowait(text)

    def _tell(self, entity_id, event):
        for outbox, number, entity_ids in self._subscriptions:
            if entity_id in entity_ids:
                outbox.put_nowait(json.dumps({"id": number, "type": "event", "event": event}))

    async def _webhook(self, request):
        self.webhook_requests += 1
        known = request.match_info["id"] == WEBHOOK_ID and not self.starting
        if known and request.method == "POST":
            self.news.append(await request.json())
        status = 405 if known and request.method != "POST" else 200
        return web.Response(status=status, headers={"Referrer-Policy": "no-referrer"})

    async def _converse(self, request):
        socket, outbox = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        await socket.send_json({"type": "auth_required"})
        admitted = (await socket.receive_json())["access_token"] == TOKEN
        self.logins += 1
        await socket.send_json({"type": "auth_ok" if admitted else "auth_invalid"})
        if not admitted:
            return socket

        async def write():
            while not socket.closed:
                await socket.send_str(await outbox.get())

        writer = asyncio.create_task(write())
        self._outboxes.append(outbox)
        try:
            async for frame in socket:
                self._serve(frame.json(), outbox)
        finally:
            writer.cancel()
            await asyncio.gather(writer, return_exceptions=True)
        return socket

    def _serve(self, command, outbox):
        number, result, event = command["id"], None, None
        try:
            if command["type"] == "subscribe_entities":
                assert command["entity_ids"], "that would subscribe to the whole house"
                self._subscriptions.append((outbox, number, command["entity_ids"]))
                event = {"a": {key: self.states[key] for key in command["entity_ids"] if key in self.states}}
            elif command["type"] == "render_template":
                self.templates += 1
                event = {"result": self.reported_s_ago}
            elif command["type"] == "call_service":
                result = {"response": self._act(command)}
            answer = {"success": True, "result": result}
        except LookupError:
            answer = {"success": False, "error": {"code": "not_found", "message": "Private words."}}
        outbox.put_nowait(json.dumps({"id": number, "type": "result", **answer}))
        if event:
            outbox.put_nowait(json.dumps({"id": number, "type": "event", "event": event}))

    def _act(self, command):
        action, data = f"{command['domain']}.{command['service']}", command["service_data"]
        self.calls.append((action, data))
        if command["return_response"]:
            return self.answers[action](data)
        outcomes = {"turn_on": "on", "turn_off": "off", "set_value": data.get("value")}
        state = outcomes.get(command["service"], data.get("option"))
        if self.obeys and state is not None and data["entity_id"] in self.states:
            self.set(data["entity_id"], state)
        return None
