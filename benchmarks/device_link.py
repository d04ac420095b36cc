"""What the MQTT link and the device layer cost, over a real broker, beside bare paho in the same run.

    python -m benchmarks.device_link [--seconds 10] [--rate 5000] [--chargers 100]

Latency is from a command's publication to the charger's command arriving back, with no control loop in between.
"""

import argparse
import asyncio
import json
import resource
import socket
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from devices.build import Devices
from devices.config import ChargerDeviceConfig, MqttConfig
from devices.contracts import SetPoint
from devices.mqtt import MqttLink
from tests.support.broker import Broker
from tests.support.forking import FORKING

ROUND_TRIPS = 300


def connect(port: int, *topics: str) -> Client:
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port)
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for topic in topics:
        client.subscribe(topic)
    for _ in range(3):
        client.loop(0.1)
    return client


def usage() -> tuple[float, float]:
    return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run_bare(port: int, _chargers: int, pipe: Connection) -> None:
    def hear(client: Client, _data: object, message) -> None:
        if message.topic == "command":
            client.publish("go-e/0/frc/set", message.payload)
        elif message.topic == "usage":
            pipe.send(usage())
        else:
            json.loads(message.payload)

    client = connect(port, "command", "usage", "go-e/+/+")
    client.on_message = hear
    pipe.send(None)
    client.loop_forever()


def run_nightwatt(port: int, count: int, pipe: Connection) -> None:
    async def serve() -> None:
        link = MqttLink(MqttConfig(port=port))
        devices = Devices(link, asyncio.get_running_loop(), Path())
        configs = [ChargerDeviceConfig(profile="go-e", topic=f"go-e/{n}", phases=3) for n in range(count)]
        chargers = [devices.charger(str(n), config, voltage=230) for n, config in enumerate(configs)]
        for charger in chargers:
            charger.command(SetPoint(True, 16))
        link.subscribe("command", lambda message: chargers[0].command(SetPoint(message.payload == b"2", 16)))
        link.subscribe("usage", lambda _: pipe.send(usage()))
        async with devices, link:
            await link.wait_connected()
            pipe.send(None)
            await asyncio.Event().wait()

    asyncio.run(serve())


class Site:
    """The chargers and the user, as one client."""

    def __init__(self, port: int, chargers: int) -> None:
        self.client, self.chargers, self.sent = connect(port, "go-e/0/frc/set"), chargers, 0
        self.client.on_message = self._obey
        self.frc, self.asked_at, self.latencies_ms = b"2", None, []
        for n in range(chargers):
            for key, value in {"frc": 2, "amp": 16, "car": 2, "rbt": 0}.items():
                self.client.publish(f"go-e/{n}/{key}", value)

    def _obey(self, client: Client, _data: object, message) -> None:
        if self.asked_at and message.payload == self.frc:
            self.latencies_ms.append((time.perf_counter() - self.asked_at) * 1000)
            self.asked_at = None
        client.publish("go-e/0/frc", message.payload)

    def command(self) -> None:
        if self.asked_at is None:
            self.frc, self.asked_at = b"1" if self.frc == b"2" else b"2", time.perf_counter()
            self.client.publish("command", self.frc)

    def report(self) -> None:
        """Every message differs from the last on its topic, which is the dearest case."""
        turn, n = divmod(self.sent, self.chargers)
        nrg = [
            230,
            231,
            229,
            0,
            15.9,
            15.8,
            15 + turn % 10 / 10,
            3657,
            3650,
            3640,
            0,
            10000 + turn % 997,
            99,
            99,
            99,
            0,
        ]
        key, value = (("nrg", json.dumps(nrg)), ("eto", turn), ("rbt", turn))[turn % 3]
        self.client.publish(f"go-e/{n}/{key}", value)
        self.sent += 1

    def flood(self, seconds: float, rate: int) -> None:
        began, before, commanded = time.perf_counter(), self.sent, 0.0
        while (elapsed := time.perf_counter() - began) < seconds:
            while self.sent - before < elapsed * rate:
                self.report()
            if elapsed > commanded + 0.02:
                commanded = elapsed
                self.command()
            self.client.loop(0.001)

    def take_latencies(self) -> dict[str, float]:
        cuts, self.latencies_ms = statistics.quantiles(self.latencies_ms, n=100, method="inclusive"), []
        return {"p50_ms": round(cuts[49], 3), "p99_ms": round(cuts[98], 3)}


def measure(run, port: int, options: argparse.Namespace) -> dict[str, object]:
    ours, theirs = FORKING.Pipe()
    process = FORKING.Process(target=run, args=(port, options.chargers, theirs), daemon=True)
    process.start()
    try:
        ours.recv()
        site = Site(port, options.chargers)

        def ask_usage() -> tuple[float, float]:
            site.client.publish("usage")
            while not ours.poll():
                site.client.loop(0.01)
            return ours.recv()

        ask_usage()
        for _ in range(ROUND_TRIPS):
            site.command()
            while site.asked_at:
                site.client.loop(0.1)
            time.sleep(0.005)
        quiet = site.take_latencies()
        site.flood(1, options.rate)
        (cpu_before_s, rss_before_mib), sent_before = ask_usage(), site.sent
        site.flood(options.seconds, options.rate)
        cpu_s, rss_mib = ask_usage()
        return {
            "quiet": quiet,
            "flooded": site.take_latencies(),
            "cpu_us_per_message": round((cpu_s - cpu_before_s) / (site.sent - sent_before) * 1e6, 1),
            "rss_growth_mib": round(rss_mib - rss_before_mib, 2),
        }
    finally:
        process.kill()
        process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--rate", type=int, default=5000, help="device messages a second")
    parser.add_argument("--chargers", type=int, default=100)
    options = parser.parse_args()
    with Broker() as broker:
        for name, run in {"bare paho": run_bare, "nightwatt": run_nightwatt}.items():
            print(name, json.dumps(measure(run, broker.port, options)))


if __name__ == "__main__":
    main()
