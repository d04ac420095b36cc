"""Installs and runs the real Home Assistant.

install(folder)  # once; needs micromamba and the network
isolate()  # starts this program again with loopback as its only network
with Broker() as broker, RealHomeAssistant(folder, config_dir, broker.port, yaml) as home:
    home.act("light.turn_on", entity_id="light.hall")
"""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from contextlib import suppress
from pathlib import Path

from devices.simulated.embedded import free_port

VERSION = "2026.12.4"
INTEGRATIONS = ("mqtt", "rest_command", "mobile_app", "llama_cpp", "local_calendar", "energy")
PATIENCE_S = 240
ISOLATED = "NIGHTWATT_ISOLATED"
# The wheel does not pull in what its integrations need.
LIST_REQUIREMENTS = """
import json, sys
from pathlib import Path
from homeassistant import bootstrap

def requirements(name, seen=set()):
    if name not in seen:
        seen.add(name)
        manifest = json.loads((Path(bootstrap.__file__).parent / "components" / name / "manifest.json").read_text())
        yield from manifest.get("requirements", ())
        for needed in (*manifest.get("dependencies", ()), *manifest.get("after_dependencies", ())):
            yield from requirements(needed)

print(*(line for name in (*bootstrap.DEFAULT_INTEGRATIONS, *sys.argv[1:]) for line in requirements(name)), sep="\\n")
"""


def install(folder):
    """Python, Mosquitto and Home Assistant, about 1.3 GB, all inside `folder`."""
    folder = Path(folder).resolve()
    done, wanted = folder / "installed", f"{VERSION} {INTEGRATIONS}"
    if done.exists() and done.read_text() == wanted:
        return
    uv, python = folder / "env/bin/uv", folder / "venv/bin/python"
    if not uv.exists():
        if not shutil.which("micromamba"):
            sys.exit("Installing Home Assistant needs micromamba: https://mamba.readthedocs.io")
        packages = ("python=3.14", "mosquitto", "uv")
        subprocess.run(
            ["micromamba", "create", "-yq", "-p", folder / "env", "-c", "conda-forge", *packages], check=True
        )
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "-p", folder / "env/bin/python", folder / "venv"], check=True)
    add = [uv, "pip", "install", "-q", "-p", python]
    subprocess.run([*add, f"homeassistant=={VERSION}"], check=True)
    needed = subprocess.run([python, "-c", LIST_REQUIREMENTS, *INTEGRATIONS], check=True, stdout=subprocess.PIPE).stdout
    constraints = next(folder.glob("venv/lib/*/site-packages/homeassistant/package_constraints.txt"))
    subprocess.run([*add, "-r", "-", "-c", constraints], input=needed, check=True)
    done.write_text(wanted)


def isolate():
    """Left alone, Home Assistant opens mDNS on every interface and polls the internet."""
    if os.environ.get(ISOLATED):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        subprocess.run(["ip", "route", "replace", "224.0.0.0/4", "dev", "lo"], check=True)  # its HTTP client needs one
        return
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin"
    if not (shutil.which("unshare") and shutil.which("ip")):
        sys.exit("Running Home Assistant in a network of its own needs Linux, unshare and iproute2.")
    as_root = () if os.geteuid() == 0 else ("--map-root-user",)
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    command = ["unshare", "--net", *as_root, sys.executable, *sys.orig_argv[1:]]
    os.execvpe("unshare", command, environment | {ISOLATED: "1"})


class RealHomeAssistant:
    """Onboarded, connected to the broker and running. Put any further files into `config_dir` beforehand."""

    def __init__(self, folder, config_dir, broker_port, yaml="", *, port=None):
        self.config_dir, self.port = Path(config_dir), port or free_port()
        self.url, self.token, self.process = f"http://127.0.0.1:{self.port}", None, None
        self._hass, self._broker_port, self._yaml = Path(folder).resolve() / "venv/bin/hass", broker_port, yaml

    def __enter__(self):
        assert os.environ.get(ISOLATED), "call isolate() first"
        storage, configuration = self.config_dir / ".storage", self.config_dir / "configuration.yaml"
        storage.mkdir(parents=True, exist_ok=True)
        server = {"server_host": ["127.0.0.1"], "server_port": self.port}
        (storage / "http").write_text(json.dumps({"version": 1, "key": "http", "data": server}))
        configuration.write_text("")
        try:
            self.start()
            settings = {"set_client_cert": False, "set_ca_cert": "off"}
            self.add_integration("mqtt", {"broker": "127.0.0.1", "port": self._broker_port, "other_settings": settings})
            # An MQTT trigger that loads before its integration exists stays dead, hence the second start.
            self.stop()
            configuration.write_text(self._yaml)
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return (self.config_dir / "output.log").read_text()

    def start(self):
        with (self.config_dir / "output.log").open("ab") as log:
            command = [self._hass, "-c", self.config_dir, "--skip-pip", "--log-no-color"]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.token = self.token or self._onboard()
        self.wait_for(lambda: self.request("/api/config")["state"] == "RUNNING", "Home Assistant to start")
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(60)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()

    def request(self, path, body=None, *, form=False):
        data = None if body is None else (urllib.parse.urlencode(body) if form else json.dumps(body)).encode()
        headers = {} if form else {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers), timeout=90) as response:
            return json.loads(response.read() or "null")

    def entity(self, entity_id):
        return self.request(f"/api/states/{entity_id}")

    def state(self, entity_id):
        return self.entity(entity_id)["state"]

    def act(self, action, **data):
        return self.request(f"/api/services/{action.replace('.', '/')}", data)

    def add_integration(self, name, *forms):
        step = self.request("/api/config/config_entries/flow", {"handler": name})
        for form in forms:
            step = self.request(f"/api/config/config_entries/flow/{step['flow_id']}", form)
        assert step["type"] == "create_entry", step
        return step["result"]

    def wait_for(self, condition, what, patience_s=PATIENCE_S):
        deadline = time.monotonic() + patience_s
        while time.monotonic() < deadline:
            assert self.process.poll() is None, f"Home Assistant has ended:\n{self.log}"
            with suppress(OSError):
                if outcome := condition():
                    return outcome
            time.sleep(0.1)
        raise AssertionError(f"gave up waiting for {what}")

    def _onboard(self):
        """The token lasts for half an hour."""
        client = {"client_id": f"{self.url}/"}
        user = {"name": "Test", "username": "test", "password": os.urandom(12).hex(), "language": "en"}
        code = self.wait_for(lambda: self.request("/api/onboarding/users", user | client), "onboarding")["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code}
        return self.request("/auth/token", grant | client, form=True)["access_token"]
