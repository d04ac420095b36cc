"""CPU time of a 48-hour plan in quarter hours, and EMHASS's for the same cases in the same run."""

import json
import math
import random
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click

from daemon.planning.model import DEFAULT_MARGIN_MIN, PlanRequest, PowerSpan
from daemon.planning.planner import plan
from tests.support.planning import EVENING, at, car, random_request, slots

QUARTERS, CASES = 192, 11


def wallbox_case(seed, cars):
    """Each car needs 33 kWh at 4.14 to 11 kW, half of them by the first morning and half by the second."""
    rng = random.Random(seed)
    return {
        "prices": [0.25 + 0.08 * math.sin(1 + math.tau * i / 48) + rng.gauss(0, 0.01) for i in range(QUARTERS)],
        "house_kw": [rng.uniform(0.2, 2.5) for _ in range(QUARTERS)],
        "grid_limit_kw": max(14, 4 * cars),
        "cars": [{"kwh": 33, "min_kw": 4.14, "max_kw": 11, "quarters": (56, 152)[n % 2]} for n in range(cars)],
    }


def request_of(case):
    fleet = [
        car(each["kwh"], each["quarters"] / 4, name=str(n), min_kw=each["min_kw"], max_kw=each["max_kw"])
        for n, each in enumerate(case["cars"])
    ]
    house = [PowerSpan(at(i / 4), at((i + 1) / 4), kw) for i, kw in enumerate(case["house_kw"])]
    prices = slots(case["prices"], minutes=15)
    return PlanRequest(EVENING, prices, fleet, grid_limit_kw=case["grid_limit_kw"], house_kw=house)


def measure(request):
    began = time.process_time()
    result = plan(request)
    return {"seconds": time.process_time() - began, "cost": result.cost}


def ask(peer, case):
    print(json.dumps(case), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def warm_ms(results):
    return 1000 * median(result["seconds"] for result in results[1:])


@click.command(help=__doc__)
@click.option("--emhass-python", type=click.Path(exists=True), help="The interpreter of an environment with EMHASS.")
def main(emhass_python):
    with ExitStack() as stack:
        peer = None
        if emhass_python:
            command = [emhass_python, Path(__file__).with_name("planner_emhass.py")]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            peer = stack.enter_context(subprocess.Popen(command, **pipes))
        for cars in (1, 2, 10, 100):
            cases = [wallbox_case(seed, cars) for seed in range(CASES)]
            # In turns, so that other load on the machine falls on both alike.
            pairs = [(measure(request_of(case)), peer and cars <= 10 and ask(peer, case)) for case in cases]
            ours, theirs = zip(*pairs, strict=True)
            line = f"{cars:3} wallboxes: {warm_ms(ours):6.1f} ms"
            if all(theirs):
                cost = sum(each["cost"] for each in ours) / sum(each["cost"] for each in theirs)
                line += f"; EMHASS {warm_ms(theirs):6.1f} ms, {warm_ms(theirs) / warm_ms(ours):.1f} times as long"
                line += f"; our cost / theirs {cost:.4f}"
            print(line, flush=True)
    for cars in (10, 100):
        mixed = [measure(random_request(seed, cars, hours=48, margin_min=DEFAULT_MARGIN_MIN)) for seed in range(CASES)]
        worst_ms = 1000 * max(each["seconds"] for each in mixed)
        print(f"{cars:3} mixed chargers and plugs: {warm_ms(mixed):.0f} ms, at worst {worst_ms:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
