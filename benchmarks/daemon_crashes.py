"""Kills the real daemon and restarts its broker under a stream of commands, and counts what was acknowledged but lost.

python -m benchmarks.daemon_crashes [--rounds 200] [--seed 0]
"""

import argparse
import json
import logging
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.broker import Broker
from tests.support.process import GARAGE, Daemon, Listener, PluggedGoE, tariff, wait_until

FAULTS = ("kill", "broker", "both")
MOST_IN_A_ROW = 6


class Run:
    def __init__(self, daemon, broker, mqtt, go_e, seed):
        self.daemon, self.broker, self.mqtt, self.go_e = daemon, broker, mqtt, go_e
        self.random = random.Random(seed)
        self.origin = time.time() + 6 * 3600
        self.sent = []
        self.counts = Counter()
        self.losses = []

    def round(self, fault):
        self.mqtt.heard.clear()
        first = len(self.sent)
        for answered in range(self.random.randint(1, MOST_IN_A_ROW)):
            self.send()
            wait_until(lambda count=answered: len(self.replies()) > count, "a reply")
        # With none under way, the last acknowledged order must stand exactly.
        for _ in range(self.random.choice((0, MOST_IN_A_ROW))):
            self.send()
            time.sleep(self.random.uniform(0, 0.004))
        self.strike(fault)
        self.wait_for_mqtt()
        acknowledged = {reply["id"]: reply for reply in self.replies() if reply["ok"] and reply["id"] is not None}
        self.counts.update({"rounds": 1, fault: 1, "sent": len(self.sent) - first, "acknowledged": len(acknowledged)})
        self.verify(acknowledged)

    def send(self):
        """Every order has an end of its own, by which it is known afterwards."""
        number = len(self.sent)
        until = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(self.origin + number))
        kind = self.random.choice(("start", "stop"))
        self.sent.append({"id": number, "function": f"car_charger.{kind}", "arguments": {"until": until}})
        self.mqtt.publish("nightwatt/call", self.sent[-1])

    def replies(self):
        return [json.loads(text) for text in self.mqtt.on("nightwatt/reply")]

    def strike(self, fault):
        if fault != "broker":
            self.daemon.kill()
        if fault != "kill":
            self.broker.restart()
        if fault != "broker":
            self.daemon.start()

    def wait_for_mqtt(self):
        def answers():
            self.mqtt.publish("nightwatt/call", {"function": "time.now"})
            time.sleep(0.05)
            return any(reply["id"] is None for reply in self.replies())

        wait_until(answers, "the daemon to be back on the broker")

    def verify(self, acknowledged):
        last = max(acknowledged)
        order = self.daemon.status()["order"] or {"kind": None, "until": None}
        standing = f"car_charger.{order['kind']}", order["until"]
        # A later command may have been stored too, without its reply getting out.
        if standing not in [(sent["function"], sent["arguments"]["until"]) for sent in self.sent[last:]]:
            self.losses.append(f"order {last} was acknowledged, but {standing} stands")
        self.mqtt.heard.clear()
        self.mqtt.publish("nightwatt/call", self.sent[min(acknowledged)])
        repeated = json.loads(
            self.mqtt.wait_for("nightwatt/reply", lambda text: json.loads(text)["id"] == min(acknowledged))
        )
        if repeated != acknowledged[min(acknowledged)] or (self.daemon.status()["order"] or order) != order:
            self.losses.append(f"order {min(acknowledged)} was run again")
        wait_until(lambda: (self.go_e.power_kw > 0) == (order["kind"] == "start"), "the charger to follow the order")


def crash(folder, rounds, seed):
    with (
        Broker() as broker,
        Listener(broker.port) as mqtt,
        PluggedGoE(broker.port) as go_e,
        Daemon(folder, broker.port, tariff(off_peak=False) + GARAGE) as daemon,
    ):
        run = Run(daemon, broker, mqtt, go_e, seed)
        run.wait_for_mqtt()
        for number in range(rounds):
            run.round(FAULTS[number % len(FAULTS)])
        return run


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)  # the simulated charger would report each outage
    with tempfile.TemporaryDirectory() as folder:
        run = crash(Path(folder), arguments.rounds, arguments.seed)
    print(
        json.dumps(
            {"broker_kind": "embedded" if run.broker.embedded else "mosquitto", **run.counts, "lost": run.losses}
        )
    )
    return bool(run.losses)


if __name__ == "__main__":
    sys.exit(main())
