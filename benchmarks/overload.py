"""From a meter's overload reading to the set-points that end it, over Mosquitto and the real process.

    python -m benchmarks.overload [--chargers 1 100] [--while quiet replan chat] [--samples 300]

Each reading puts the fuse 1 A per charger over. The time runs until the last set-point that is needed has arrived.
A fresh daemon serves each descent, so the first chat and the first plan, which load their libraries, are included.
On a busy machine, read `daemon_cpu`: the CPU time of all the daemon's threads over the same stretch.
"""

import argparse
import asyncio
import itertools
import json
import logging
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta

from benchmarks.device_link import connect
from tests.support.broker import Broker
from tests.support.forking import FORKING, in_background
from tests.support.model_server import ModelServer, call
from tests.support.process import PATIENCE_S, Daemon, tariff

MAX_A, MIN_A, VOLTAGE = 48, 6, 230
TARGET_MS = 50


class Garage:
    """The go-e chargers and the meter, as one client. Each reports once a second, and when it changes."""

    def __init__(self, port, count):
        self.client, self.count, self.fuse_a = connect(port, "go-e/+/+/set", "echo"), count, MAX_A * count + 1
        self.client.on_message = self._obey
        self.keys = [{"frc": 1, "amp": MIN_A, "ama": MAX_A, "car": 1, "err": 0} for _ in range(count)]
        self.offered_a, self.house_a, self.echoed = 0, 0, False
        self._changed, self._began, self._beats = set(range(count)), time.perf_counter(), 0

    def wait(self, seconds=PATIENCE_S, until=None):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end and not (until and until()):
            self._report()
            self.client.loop(0.002)
        assert until is None or until(), "the daemon did not start the chargers"

    def plug_in(self):
        """Only once the meter has been heard: a start made without it stays at the safe current for a minute."""
        self.wait(1.2)
        for keys in self.keys:
            keys["car"] = 2
        self._changed.update(range(self.count))

    def overload(self):
        """Milliseconds until the offers fit again."""
        self.house_a = max(self.house_a, self.fuse_a - self.offered_a) + self.count
        return self._time(self._read_meter, lambda: self.offered_a + self.house_a <= self.fuse_a)

    def echo(self):
        self.echoed = False
        return self._time(lambda: self.client.publish("echo"), lambda: self.echoed)

    def _time(self, send, is_done):
        began = time.perf_counter()
        send()
        while not is_done():
            assert time.perf_counter() < began + PATIENCE_S, "no answer"
            self.client.loop(0.05)
        return (time.perf_counter() - began) * 1000

    def _offer_a(self, number):
        return self.keys[number]["amp"] * (self.keys[number]["frc"] != 1)

    def _obey(self, _client, _data, message):
        if message.topic == "echo":
            self.echoed = True
            return
        _, number, key, _ = message.topic.split("/")
        self.offered_a -= self._offer_a(int(number))
        self.keys[int(number)][key] = int(message.payload)
        self.offered_a += self._offer_a(int(number))
        self._changed.add(int(number))

    def _report(self):
        while self._changed:
            number = self._changed.pop()
            self._say(number, {**self.keys[number], "alw": bool(self._offer_a(number))})
        while self._beats < (time.perf_counter() - self._began) * self.count:
            self._say(self._beats % self.count, {"rbt": self._beats, "eto": self._beats // self.count})
            self._beats += 1
            if self._beats % self.count == 0:
                self._read_meter()

    def _say(self, number, values):
        current_a, sent = self._offer_a(number), self.keys[number].setdefault("sent", {})
        watts = current_a * VOLTAGE
        nrg = [*[VOLTAGE + random.random()] * 3, 0, *[current_a] * 3, *[watts] * 3, 0, 3 * watts - random.random()]
        for key, value in {**values, "nrg": nrg}.items():
            if key != "sent" and sent.get(key) != value:
                sent[key] = value
                self.client.publish(f"go-e/{number}/{key}", json.dumps(value), retain=True)

    def _read_meter(self):
        current_a = self.house_a + self.offered_a
        status = {"total_act_power": 3 * current_a * VOLTAGE}
        for line in "abc":
            status |= {f"{line}_current": current_a, f"{line}_act_power": current_a * VOLTAGE}
        self.client.publish("meter/status/em:0", json.dumps(status))


def set_goals(daemon, count):
    """More than fits, so that every charger wants all that it can get."""
    by = (datetime.now(UTC) + timedelta(hours=4)).isoformat()
    for number in range(count):
        daemon.call("car_charger.set_goal", charger=f"c{number}", energy_kwh=150, by=by)


def replan(daemon, count, done):
    for turn in itertools.count(1):
        daemon.call("car_charger.set_limits", charger=f"c{turn % count}", max_price=1 + turn / 1e5)
        done.value += 1


def chat(daemon, _count, done):
    for text in itertools.cycle(["Is it off-peak?", "Would you call my charging sensible, all things considered?"]):
        assert daemon.chat(text)["reply"]
        done.value += 1


def serve_model(urls):
    def answer(body):
        return "It is." if body["messages"][-1]["role"] == "tool" else call("car_charger.status", charger="c0")

    async def serve():
        logging.disable()  # a daemon that is ended in the middle of a request is no error
        async with ModelServer(answer) as server:
            urls.put(server.base_url)
            await asyncio.Event().wait()

    asyncio.run(serve())


def descend(count, activity, model_url, done, floor_ms):
    tables = tariff(off_peak=True) + '[meters.grid]\nprofile = "shelly-pro-3em"\ntopic = "meter"\n'
    tables += f'[llm]\nbase_url = "{model_url}"\nmodel = "scripted"\n'
    for number in range(count):
        tables += f'[chargers.c{number}]\nprofile = "go-e"\ntopic = "go-e/{number}"\nphases = 3\n'
        tables += f"max_current_a = {MAX_A}\n"
    with Broker() as broker, tempfile.TemporaryDirectory() as folder:
        garage = Garage(broker.port, count)
        garage.wait(0.05)
        with Daemon(folder, broker.port, tables, home=f"fuse_a = {garage.fuse_a}") as daemon:
            garage.plug_in()
            with in_background(set_goals, daemon, count * (activity is replan)) as process:
                garage.wait(5 * PATIENCE_S, lambda: not process.is_alive())
            assert process.exitcode == 0
            garage.wait(2 * PATIENCE_S, lambda: garage.offered_a == MAX_A * count)
            garage.wait(1)
            with in_background(activity or (lambda *_: time.sleep(3600)), daemon, count, done) as process:
                while garage.fuse_a - garage.house_a > (MIN_A + 2) * count and garage.offered_a > MIN_A * count:
                    garage.wait(random.uniform(0.05, 0.25))
                    before_ms = cpu_ms(daemon.process.pid)
                    yield garage.overload(), cpu_ms(daemon.process.pid) - before_ms
                    floor_ms.append(garage.echo())
                assert process.is_alive(), daemon.log


def cpu_ms(pid):
    """Linux numbers the CPU clock of a process like this."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def summary(times_ms):
    cuts = statistics.quantiles(times_ms, n=100, method="inclusive")
    return {"p50_ms": round(cuts[49], 1), "p99_ms": round(cuts[98], 1), "max_ms": round(max(times_ms), 1)}


def main():
    activities = {"quiet": None, "replan": replan, "chat": chat}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--chargers", type=int, nargs="+", default=[1, 100])
    parser.add_argument("--while", dest="activities", nargs="+", choices=activities, default=list(activities))
    parser.add_argument("--samples", type=int, default=300)
    options, urls, is_slow = parser.parse_args(), FORKING.Queue(), False
    with in_background(serve_model, urls):
        model_url = urls.get()
        for count, name in itertools.product(options.chargers, options.activities):
            samples, floor_ms, done = [], [], FORKING.RawValue("i")
            while len(samples) < options.samples:
                samples += descend(count, activities[name], model_url, done, floor_ms)
            result, cpu = map(summary, zip(*samples, strict=True))
            result |= {"daemon_cpu": cpu, "broker_alone": summary(floor_ms)}
            print(count, name, json.dumps(result | {"samples": len(samples), "calls": done.value}), flush=True)
            is_slow |= result["p99_ms"] >= TARGET_MS
    sys.exit(is_slow)


if __name__ == "__main__":
    main()
