"""A real broker in a process of its own: Mosquitto, or the embedded one where that is not installed."""

import asyncio
import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from devices.simulated.embedded import free_port

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")

EMBEDDED = """
import asyncio, sys
from devices.simulated.embedded import embedded_broker

async def serve():
    async with embedded_broker(int(sys.argv[1])):
        await asyncio.Event().wait()

asyncio.run(serve())
"""


async def until(condition, timeout_s=30):
    async with asyncio.timeout(timeout_s):
        while not condition():
            await asyncio.sleep(0.005)


class Broker:
    """`with Broker() as broker:` listens on 127.0.0.1:`broker.port`. A restart loses the retained messages."""

    def __init__(self, settings="allow_anonymous true", *, embedded=MOSQUITTO is None):
        self.port = free_port()
        self.embedded = embedded
        self._settings = settings
        self._process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        if self._process:
            return self
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "mosquitto.conf")
            config.write_text(
                f"user {getpass.getuser()}\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n{self._settings}\n"
            )
            command = [sys.executable, "-c", EMBEDDED, str(self.port)] if self.embedded else [MOSQUITTO, "-c", config]
            self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            self._wait_until_listening()
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def _wait_until_listening(self):
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.01)
        self.stop()
        raise RuntimeError("the broker did not start")
