"""A real Home Assistant with the shipped files, a simulated phone, and helpers that stand in for an integration."""

import asyncio
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.model_server import ModelServer
from tests.support.process import TOKEN

SHIPPED = Path(__file__).parents[2] / "config/home-assistant"
WEBHOOK_ID = "0123456789abcdef0123456789abcdef"
YAML = """
homeassistant:
  time_zone: UTC
  packages: !include_dir_named packages
mobile_app:
energy:
automation: !include automations.yaml
input_boolean:
  wallbox: {initial: true}
  cable: {initial: false}
input_number:
  wallbox_current: {min: 6, max: 16, initial: 10, unit_of_measurement: A}
template:
  - sensor:
      - name: Wallbox power
        unit_of_measurement: W
        state: >-
          {{ states('input_number.wallbox_current') | float(0) * 690
             if is_state('input_boolean.wallbox', 'on') and is_state('input_boolean.cable', 'on') else 0 }}
"""
# There is no speaker here, so announcements and the sidebar are overheard on the way.
OVERHEAR = {
    "triggers": [
        {"trigger": "event", "event_type": "call_service", "event_data": {"domain": domain}}
        for domain in ("assist_satellite", "persistent_notification")
    ],
    "mode": "queued",
    "actions": {
        "action": "mqtt.publish",
        "data": {
            "topic": "overheard/{{ trigger.event.data.service }}",
            "payload": "{{ trigger.event.data.service_data.message | default('') }}",
        },
    },
}


def furnish(config_dir, daemon_port):
    """What the manual tells a user to do: copy two folders, and fill in three secrets."""
    for folder in ("packages", "blueprints"):
        shutil.copytree(SHIPPED / folder, config_dir / folder)
    secrets = (SHIPPED / "secrets.example.yaml").read_text().replace("8642", str(daemon_port))
    (config_dir / "secrets.yaml").write_text(secrets.replace("CHANGE_ME", TOKEN, 1).replace("CHANGE_ME", WEBHOOK_ID))
    (config_dir / "automations.yaml").write_text("[]")


def use_blueprint(home):
    template = "{{ integration_entities('mobile_app') | map('device_id') | unique | list | to_json }}"
    inputs = {
        "phones": home.request("/api/template", {"template": template}),
        "satellites": ["assist_satellite.kitchen"],
    }
    automations = [{"use_blueprint": {"path": "nightwatt/news.yaml", "input": inputs}}, OVERHEAR]
    (home.config_dir / "automations.yaml").write_text(json.dumps(automations))
    home.act("automation.reload")


class Phone:
    """Registers as the companion app does, and takes its pushes."""

    def __init__(self, home):
        self.pushes, self._home = [], home
        pushes = self.pushes

        class Push(BaseHTTPRequestHandler):
            def do_POST(self):
                pushes.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(201)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(b"{}")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Push)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever).start()
        facts = ("device_id", "app_id", "app_name", "app_version", "manufacturer", "model", "os_name", "os_version")
        registration = dict.fromkeys(facts, "test") | {
            "device_name": "My Phone",
            "supports_encryption": False,
            "app_data": {"push_url": f"http://127.0.0.1:{self._server.server_port}/", "push_token": "test"},
        }
        self._webhook_id = self._home.request("/api/mobile_app/registrations", registration)["webhook_id"]
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def wait_for(self, accept, what, patience_s=90):
        return self._home.wait_for(lambda: [push for push in self.pushes if accept(push)], what, patience_s)[-1]

    def tap(self, push, title):
        [action] = [button["action"] for button in push["data"]["actions"] if button["title"] == title]
        event = {"event_type": "mobile_app_notification_action", "event_data": {"action": action}}
        self._home.request(f"/api/webhook/{self._webhook_id}", {"type": "fire_event", "data": event})


@contextmanager
def model_in_a_thread():
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(ModelServer("Hello.").__aenter__())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
