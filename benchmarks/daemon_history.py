"""History through each door, after a day and after ten years, and the memory that a model and MCP add.

python -m benchmarks.daemon_history [--chargers 1 100]
"""

import argparse
import asyncio
import itertools
import json
import random
import statistics
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.daemon_speed import elapsed_ms, rss_mib
from benchmarks.overload import serve_model
from daemon.store.database import open_database
from daemon.store.history import Charge, save_charge
from daemon.store.logs import record_decision
from devices.simulated.embedded import free_port
from tests.support.broker import Broker
from tests.support.browser import find_chromium
from tests.support.forking import FORKING, in_background
from tests.support.process import Daemon, tariff

TRIES = 9
DECISION_DAYS = 400
MCP_TOKEN = "the-benchmarks-own"
ALL_TIME = {"days": 4000}
STOPWATCH = """
new MutationObserver(() => {
  if (document.body?.dataset.view === "charging") setTimeout(() => (window.shownAt ??= performance.now()));
}).observe(document, { subtree: true, attributeFilter: ["data-view"] });
"""


async def fill(data_dir, chargers, days):
    """A charge a day on each charger."""
    chance, today = random.Random(days), datetime.now(UTC)
    async with open_database(data_dir) as database:
        for back in range(days, 0, -1):
            rows = []
            for name in map("c{}".format, range(chargers)):
                at, kwh = today - timedelta(days=back, seconds=chance.randrange(20_000)), chance.uniform(2, 40)
                rows.append(
                    save_charge(Charge(name, None, at, at + timedelta(hours=12), kwh, kwh / 8, kwh / 3, 0, kwh))
                )
                rows += [record_decision(at, name, True, "off_peak", "It is off-peak.")] * 4 * (back < DECISION_DAYS)
            database.write(rows)


def median_ms(work):
    return round(statistics.median(elapsed_ms(work) for _ in range(TRIES)), 1)


def get(daemon, path):
    assert daemon.request("GET", path).status == 200


def by_mcp(daemon):
    call = {"name": "car_charger.history", "arguments": {}}
    headers = {"Authorization": f"Bearer {MCP_TOKEN}", "Accept": "application/json, text/event-stream"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    reply = daemon.request("POST", "/mcp", request, headers=headers | {"Content-Type": "application/json"})
    assert not reply.json["result"].get("isError")


def page_ms(daemon):
    """From the start of navigation to the end of the frame that shows the state, in a window that has been there."""
    with sync_playwright() as playwright:
        page, times = playwright.chromium.launch(executable_path=find_chromium()).new_page(bypass_csp=True), []
        page.add_init_script(STOPWATCH)
        for _ in range(TRIES):
            page.goto("about:blank")
            page.goto(f"{daemon.url}/#token={daemon.token}", wait_until="commit")
            page.wait_for_timeout(500)  # asking sooner would run the driver's own scripts in the page
            times.append(page.wait_for_function("window.shownAt").json_value())
    return round(statistics.median(times))


def measure(folder, port, chargers, days):
    tables = "".join(f'[chargers.c{n}]\nprofile = "go-e"\ntopic = "go-e/{n}"\n' for n in range(chargers))
    daemon = Daemon(folder, port, f'{tariff(off_peak=False)}{tables}[mcp]\nenabled = true\ntoken = "{MCP_TOKEN}"\n')
    asyncio.run(fill(daemon.data_dir, chargers, days))
    figures = {"launch_ms": round(elapsed_ms(daemon.start))}
    queries = {
        "month_ms": lambda: daemon.call("car_charger.history"),
        "all_time_ms": lambda: daemon.call("car_charger.history", **ALL_TIME),
        "all_time_of_one_ms": lambda: daemon.call("car_charger.history", charger="c0", **ALL_TIME),
        "explain_ms": lambda: daemon.call("car_charger.explain", charger="c0"),
        "csv_of_one_ms": lambda: get(daemon, "/api/history.csv?charger=c0&start=2000-01-01"),
        "state_ms": lambda: get(daemon, "/api/state"),
        "chat_ms": lambda: daemon.chat("what did last month cost?"),
        "mcp_ms": lambda: by_mcp(daemon),
        "cli_ms": lambda: daemon.cli("call", "history").check_returncode(),
    }
    try:
        figures |= {name: median_ms(query) for name, query in queries.items()}
        return figures | ({"page_ms": page_ms(daemon)} if find_chromium() else {})
    finally:
        daemon.kill()


def memory(folder, port, model_url):
    """Each with a plan made and a sentence answered."""
    garage = tariff(off_peak=False) + '[chargers.c0]\nprofile = "go-e"\ntopic = "go-e/0"\n'
    ocpp = f'[ocpp]\nhost = "127.0.0.1"\nport = {free_port()}\n[chargers.b]\nprofile = "ocpp"\n'
    ocpp += 'options = { identity = "b", password = "0123456789abcdef" }\n'
    additions = {
        "model": (f'[llm]\nbase_url = "{model_url}"\nmodel = "scripted"\n', lambda d: d.chat("Is my charging wise?")),
        "mcp": (f'[mcp]\nenabled = true\ntoken = "{MCP_TOKEN}"\n', by_mcp),
        "ocpp": (ocpp, lambda _: None),
    }
    for name, (tables, use) in additions.items():
        with Daemon(folder / name, port, garage + tables) as daemon:
            daemon.call("car_charger.set_goal", charger="c0", energy_kwh=20, by="07:00")
            daemon.chat("what time is it?")
            use(daemon)
            yield f"rss_with_{name}_mib", rss_mib(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--chargers", type=int, nargs="+", default=[1, 100])
    options, urls = parser.parse_args(), FORKING.Queue()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stack.enter_context(in_background(serve_model, urls))
        port = stack.enter_context(Broker()).port
        for name, figure in memory(Path(folder), port, urls.get()):
            print(f"{name:32} {figure}", flush=True)
        for chargers, days in itertools.product(options.chargers, (1, 3653)):
            figures = measure(Path(folder, f"{chargers}-{days}"), port, chargers, days)
            print(f"{f'history_{chargers}_chargers_{days}_days':32} {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    main()
