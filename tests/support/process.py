"""The real daemon as a process, and a plain MQTT client to watch it with.

with Broker() as broker, Listener(broker.port) as mqtt, Daemon(tmp_path, broker.port) as daemon:
    daemon.call("car_charger.stop")
    mqtt.wait_for("nightwatt/garage/state")
"""

import asyncio
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from devices.config import MqttConfig
from devices.mqtt import MqttLink
from devices.simulated.embedded import free_port
from devices.simulated.go_e import GoE
from devices.simulated.vehicle import Vehicle

PATIENCE_S = 60
TOKEN = "token-for-the-tests-only"
NIGHTWATT = (sys.executable, "-m", "daemon")
GARAGE = f'[chargers.garage]\nprofile = "go-e"\ntopic = "{GoE.TOPIC}"\nphases = 3\nmax_current_a = 16\n'


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return outcome


def tariff(*, off_peak):
    """A daily window in UTC that holds the present moment, or that starts hours from it."""
    start = datetime.now(UTC) + timedelta(hours=-2 if off_peak else 4)
    hours = f"{start:%H}:00-{start + timedelta(hours=8):%H}:00"
    return f'[tariff]\nprice = 0.30\n[[tariff.windows]]\nname = "off-peak"\nhours = "{hours}"\nprice = 0.12\n'


def clean_environment():
    """Nothing that would point the daemon at the machine's own configuration or service manager.

    Bytecode is cached, as it is for an installed package.
    """
    foreign = (
        "NIGHTWATT_",
        "NOTIFY_SOCKET",
        "WATCHDOG_",
        "STATE_DIRECTORY",
        "CREDENTIALS_DIRECTORY",
        "PYTHONDONTWRITEBYTECODE",
    )
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)}


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Daemon:
    """`nightwatt run` in `folder`. `tables` follow [home], [mqtt] and [http]; `home` and `mqtt` add keys to those."""

    def __init__(self, folder, broker_port, tables=None, *, token=TOKEN, home="", mqtt="", options=(), env=None):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.config, self.log_file = self.folder / "nightwatt.toml", self.folder / "log"
        self.data_dir = self.folder / "state"
        self.url = f"http://127.0.0.1:{self.port}"
        self.program = NIGHTWATT
        self._token, self._options, self._env = token, options, clean_environment() | (env or {})
        self._head = (
            f'[home]\ntimezone = "UTC"\ncurrency = "EUR"\ndata_dir = "state"\n{home}\n'
            f"[mqtt]\nport = {broker_port}\n{mqtt}\n"
            f"[http]\nport = {self.port}\n" + (f'token = "{token}"\n' if token else "")
        )
        self.folder.mkdir(parents=True, exist_ok=True)
        self.configure(tariff(off_peak=False) + GARAGE if tables is None else tables)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def token(self):
        return self._token or (self.data_dir / "token").read_text().strip()

    @property
    def log(self):
        return self.log_file.read_text()

    def configure(self, tables):
        self.config.write_text(self._head + tables)

    def start(self):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.program, "run", "--config", self.config, *self._options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._env,
            )
        try:
            wait_until(self.is_ready, "the daemon")
        except BaseException:
            self.kill()
            raise
        return self

    def is_ready(self):
        assert self.process.poll() is None, f"the daemon has ended:\n{self.log}"
        try:
            return self.request("GET", "/healthz", headers={}).status == 200
        except OSError, http.client.HTTPException:
            return False

    def stop(self):
        """SIGTERM. Gives the exit status."""
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def reload(self):
        self.process.send_signal(signal.SIGHUP)

    def request(self, method, path, body=None, *, headers=None):
        headers = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)) as connection:
            connection.request(method, path, json.dumps(body).encode() if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())

    def call(self, function, **arguments):
        response = self.request("POST", f"/api/call/{function}", arguments)
        assert response.status == 200, response.text
        return response.json["result"]

    def status(self, **arguments):
        return self.call("car_charger.status", **arguments)

    def chat(self, text, **more):
        return self.request("POST", "/api/chat", {"text": text, **more}).json

    def cli(self, command, *words, stdin=""):
        """Another `nightwatt` command with this configuration."""
        line = [*self.program, command, "--config", self.config, *words]
        return subprocess.run(line, input=stdin, capture_output=True, text=True, env=self._env, timeout=PATIENCE_S)


class Heard(NamedTuple):
    topic: str
    text: str
    retained: bool


class Listener:
    """Hears everything on a broker on this machine, and comes back after its restart."""

    def __init__(self, port, *, account=None):
        self.heard = []
        self.subscribed = threading.Event()
        self._port, self._client = port, Client(CallbackAPIVersion.VERSION2)
        if account:
            self._client.username_pw_set(*account)
        self._client.reconnect_delay_set(0.05, 0.05)
        self._client.on_socket_open = lambda _, __, line: line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._client.on_connect = lambda client, *_: client.subscribe("#")
        self._client.on_subscribe = lambda *_: self.subscribed.set()
        self._client.on_disconnect = lambda *_: self.subscribed.clear()
        self._client.on_message = lambda _, __, message: self.heard.append(
            Heard(message.topic, message.payload.decode(errors="replace"), bool(message.retain))
        )

    def __enter__(self):
        self._client.connect("127.0.0.1", self._port)
        self._client.loop_start()
        assert self.subscribed.wait(PATIENCE_S)
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic, payload, *, retain=False):
        self._client.publish(topic, json.dumps(payload) if isinstance(payload, dict) else payload, retain=retain)

    def on(self, topic):
        return [message.text for message in tuple(self.heard) if message.topic == topic]

    def wait_for(self, topic, accept=lambda _: True):
        return wait_until(lambda: [text for text in self.on(topic) if accept(text)], topic)[-1]

    def ask(self, topic, payload, answer_topic):
        before = len(self.on(answer_topic))
        self.publish(topic, payload)
        return wait_until(lambda: self.on(answer_topic)[before:], answer_topic)[0]

    def call(self, request_id, function, **arguments):
        request = {"id": request_id, "function": function, "arguments": arguments}
        return json.loads(self.ask("nightwatt/call", request, "nightwatt/reply"))


class PluggedGoE:
    """`with PluggedGoE(port) as go_e:` is a simulated go-e with a car on it, in a thread of its own."""

    def __init__(self, port, **account):
        self._config = MqttConfig(port=port, **account)
        self._started, self._done = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()))

    def __enter__(self):
        self._thread.start()
        assert self._started.wait(PATIENCE_S)
        return self._charger

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    async def _run(self):
        link = MqttLink(self._config, announce=False)
        self._charger = GoE(link, asyncio.get_running_loop(), heartbeat_s=0.2)
        self._charger.plug(Vehicle(percent=30))
        async with link:
            await asyncio.wait_for(link.wait_connected(), PATIENCE_S)
            self._started.set()
            await asyncio.to_thread(self._done.wait)
            self._charger.close()
