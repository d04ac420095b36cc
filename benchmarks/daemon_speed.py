"""Times the real daemon against a real broker: launch, memory, idle CPU, and a command through each door.

python -m benchmarks.daemon_speed [--chargers 1] [--count 300] [--idle-s 30] [--flood-s 0] [--home-assistant FOLDER]

The yardstick is a bare Python process that only passes a message on, timed in turn with the daemon. With
--home-assistant, a real Home Assistant is installed in that folder, and an automation that does the same is timed too.
"""

import argparse
import json
import math
import os
import select
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support import real_home_assistant
from tests.support.broker import Broker
from tests.support.forking import in_background
from tests.support.process import Daemon, tariff, wait_until

WARM_UP = 20
GAP_S = 0.01
REPORT_EVERY_S = 5
FLOOD_PER_S = 5000
LAUNCHES = 5
AUTOMATION = """
automation:
  - mode: parallel
    triggers: [{trigger: mqtt, topic: bench/in}]
    actions: [{action: mqtt.publish, data: {topic: bench/out, payload: "{{ trigger.payload }}"}}]
"""


def connect(port, topics, on_message):
    client, confirmed = Client(CallbackAPIVersion.VERSION2), []
    client.on_subscribe = lambda *_: confirmed.append(True)
    client.on_message = lambda client, _, message: on_message(client, message)
    client.connect("127.0.0.1", port, keepalive=600)
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.subscribe([(topic, 0) for topic in topics])
    while not confirmed:
        client.loop(0.1)
    return client


def respond(port):
    connect(port, ["bare/in"], lambda client, message: client.publish("bare/out", message.payload)).loop_forever()


def readings(watts):
    return json.dumps([230, 230, 230, 0, *[round(watts / 690, 1)] * 3, *[watts // 3] * 3, 0, watts, 100, 100, 100, 0])


def flood(port, chargers):
    """Changing power readings, so that none can be dropped as a repeat."""
    client, began, sent = connect(port, ["nothing"], print), time.monotonic(), 0
    while True:
        while sent < (time.monotonic() - began) * FLOOD_PER_S:
            client.publish(f"go-e/{sent % chargers}/nrg", readings(10_000 + sent % 997))
            sent += 1
        client.loop(0.002)


class Bench:
    """Plays the user and every charger on one connection, so that both ends of a path are timed on one clock."""

    def __init__(self, port, chargers):
        self.arrived, self.forced, self.reported_at, self.sent = {}, [1] * chargers, -math.inf, 0
        self.client = connect(port, ["go-e/+/+/set", "nightwatt/reply", "bare/out", "bench/out"], self.hear)
        self.began = time.monotonic()
        self.report()

    def hear(self, client, message):
        self.arrived.setdefault(message.topic, time.perf_counter())
        if message.topic.endswith("/set"):
            _, number, key, _ = message.topic.split("/")
            client.publish(f"go-e/{number}/{key}", message.payload, retain=True)
            if key == "frc":
                self.forced[int(number)] = int(message.payload)
                self.report_one(int(number))

    def report_one(self, number, **more):
        on = self.forced[number] == 2
        for key, value in {"alw": json.dumps(on), "nrg": readings(11_040 * on), "car": 2 if on else 4, **more}.items():
            self.client.publish(f"go-e/{number}/{key}", value, retain=True)

    def report(self):
        if time.monotonic() - self.reported_at > REPORT_EVERY_S:
            self.reported_at = time.monotonic()
            uptime = round((self.reported_at - self.began) * 1000)
            for number, forced in enumerate(self.forced):
                self.report_one(number, frc=forced, amp=16, ama=16, psm=0, err=0, eto=0, rbt=uptime)

    def idle(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.report()
            self.client.loop(min(left, 1))

    def time(self, send, *topics):
        """Milliseconds until each topic is heard."""
        self.idle(GAP_S)
        self.arrived.clear()
        began = time.perf_counter()
        send()
        while not self.arrived.keys() >= set(topics):
            if time.perf_counter() - began > 30:
                raise TimeoutError(f"nothing came on {set(topics) - self.arrived.keys()}")
            self.client.loop(0.1)
        return [(self.arrived[topic] - began) * 1000 for topic in topics]

    def next_function(self):
        return "car_charger.stop" if self.forced[0] == 2 else "car_charger.start"

    def by_mqtt(self):
        self.sent += 1
        request = json.dumps({"id": self.sent, "function": self.next_function(), "arguments": {"charger": "c0"}})
        return self.time(lambda: self.client.publish("nightwatt/call", request), "go-e/0/frc/set", "nightwatt/reply")

    def by_http(self, line, token):
        request = "POST", f"/api/call/{self.next_function()}", b'{"charger":"c0"}', {"Authorization": f"Bearer {token}"}
        times = self.time(lambda: line.request(*request), "go-e/0/frc/set")
        while not select.select([line.sock], [], [], 0)[0]:
            self.client.loop(0.001)
        line.getresponse().read()
        return times

    def echo(self, name):
        return self.time(lambda: self.client.publish(f"{name}/in", "start"), f"{name}/out")


def rss_mib(daemon):
    return round(int(Path(f"/proc/{daemon.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024, 1)


def cpu_s(daemon):
    threads = Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def elapsed_ms(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def spread(samples):
    ordered = sorted(samples)
    return {
        name: round(ordered[math.ceil(share * len(ordered)) - 1], 2) for name, share in (("p50", 0.5), ("p99", 0.99))
    }


def launches(daemon):
    wall, cpu = [], []
    for _ in range(LAUNCHES):
        wall.append(elapsed_ms(daemon.start))
        cpu.append(cpu_s(daemon) * 1000)
        daemon.stop()
    return {"launch_ms": round(statistics.median(wall)), "launch_cpu_ms": round(statistics.median(cpu))}


def commands(bench, daemon, count, with_automation):
    line = HTTPConnection("127.0.0.1", daemon.port)
    paths = {
        ("mqtt_to_charger_ms", "mqtt_to_reply_ms"): bench.by_mqtt,
        ("bare_responder_ms",): lambda: bench.echo("bare"),
        ("http_to_charger_ms",): lambda: bench.by_http(line, daemon.token),
    }
    if with_automation:
        paths["automation_ms",] = lambda: bench.echo("bench")
    samples = {name: [] for names in paths for name in names}
    for _ in range(WARM_UP + count):
        for names, path in paths.items():
            for name, took in zip(names, path(), strict=True):
                samples[name].append(took)
        bench.by_mqtt()  # a third command, so that each door starts and stops in turn
    report = {name: spread(times[WARM_UP:]) for name, times in samples.items()}
    for peer in report.keys() & {"bare_responder_ms", "automation_ms"}:
        report[f"ratio_to_{peer[:-3]}"] = round(report["mqtt_to_charger_ms"]["p50"] / report[peer]["p50"], 2)
    return report


def under_flood(bench, daemon, port, chargers, seconds):
    with ExitStack() as stack:
        stack.enter_context(in_background(flood, port, chargers))
        times, memory, began, cpu = [], [], time.monotonic(), cpu_s(daemon)
        for tenth in range(1, 11):
            while time.monotonic() < began + seconds * tenth / 10:
                times.append(bench.by_mqtt()[0])
                bench.idle(0.1)
            memory.append(rss_mib(daemon))
        busy = round((cpu_s(daemon) - cpu) / (time.monotonic() - began) * 100)
    return {"flood_mqtt_to_charger_ms": spread(times), "flood_rss_mib": memory, "flood_cpu_percent": busy}


def measure(folder, port, options, stack):
    chargers = "".join(
        f'[chargers.c{number}]\nprofile = "go-e"\ntopic = "go-e/{number}"\nphases = 3\n'
        for number in range(options.chargers)
    )
    daemon = Daemon(folder, port, tariff(off_peak=False) + chargers)
    bench = Bench(port, options.chargers)
    stack.enter_context(in_background(respond, port))
    yield {"chargers": options.chargers, "cpus": os.cpu_count(), "load": round(os.getloadavg()[0], 1)} | launches(
        daemon
    )
    stack.enter_context(daemon)
    wait_until(lambda: bench.idle(0.5) or daemon.status(charger="c0")["confirmed"])
    bench.idle(3)
    cpu = cpu_s(daemon)
    bench.idle(options.idle_s)
    yield {"idle_cpu_percent": round((cpu_s(daemon) - cpu) / options.idle_s * 100, 3), "idle_rss_mib": rss_mib(daemon)}
    with ExitStack() as peers:
        if options.home_assistant:
            peer = real_home_assistant.RealHomeAssistant(options.home_assistant, folder / "peer", port, AUTOMATION)
            peers.enter_context(peer)
            bench.idle(10)
            yield {"home_assistant_rss_mib": rss_mib(peer)}
        yield commands(bench, daemon, options.count, with_automation=bool(options.home_assistant))
        if options.home_assistant:
            peer.stop()
            yield {"home_assistant_launch_ms": round(elapsed_ms(peer.start))}
    for name, work, count in (
        ("status_command_ms", lambda: daemon.cli("status").check_returncode(), 9),
        ("http_state_ms", lambda: daemon.request("GET", "/api/state"), 30),
    ):
        yield {name: spread(bench.idle(GAP_S) or elapsed_ms(work) for _ in range(count))}
    daemon.call("car_charger.resume", charger="c0")
    daemon.call("car_charger.set_goal", charger="c0", energy_kwh=20, by="07:00")
    daemon.call("car_charger.plan", charger="c0")
    daemon.chat("what is the plan?")
    yield {"rss_with_planner_and_chat_mib": rss_mib(daemon)}
    if options.flood_s:
        bench.idle(1)  # the goal may have started the charger, and the next command must know
        yield under_flood(bench, daemon, port, options.chargers, options.flood_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--chargers", type=int, default=1)
    parser.add_argument("--count", type=int, default=300, help="commands through each door")
    parser.add_argument("--idle-s", type=float, default=30)
    parser.add_argument("--flood-s", type=float, default=0, help=f"of {FLOOD_PER_S} device messages a second")
    parser.add_argument("--home-assistant", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.home_assistant:
        real_home_assistant.install(options.home_assistant)
        real_home_assistant.isolate()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        port = stack.enter_context(Broker()).port
        for figures in measure(Path(folder), port, options, stack):
            for name, figure in figures.items():
                print(f"{name:32} {json.dumps(figure)}", flush=True)


if __name__ == "__main__":
    main()
