"""Every speed and size figure, with the peers in the same run. Give it a quiet machine and half an hour.

python -m benchmarks.speed PEERS [--flood-s 600]

PEERS is a folder outside the project, where Home Assistant, EMHASS and Semantic Kernel are installed if need be.
That takes micromamba, since they need older Pythons.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

PEERS = {"emhass": "emhass==0.18.7", "sk": "semantic-kernel==1.45.0"}
PEERS_PYTHON = "python=3.12"  # both run on it
HISTORY_QUERIES = ("month_ms", "all_time_ms", "all_time_of_one_ms", "explain_ms", "csv_of_one_ms")


def peer_python(folder, name):
    python = folder / name / "bin" / "python"
    if not python.exists():
        create = ["micromamba", "create", "-qy", "-p", folder / name, "-c", "conda-forge", PEERS_PYTHON, "pip"]
        subprocess.run(create, check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEERS[name]], check=True)
    return python


def run(benchmark, *arguments):
    """Pass its output on. Return its lines of a name and JSON, and the RSS of its largest process."""
    print(f"\n$ python -m benchmarks.{benchmark}", *arguments, flush=True)
    command, figures = [sys.executable, "-m", f"benchmarks.{benchmark}", *map(str, arguments)], {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            name, _, rest = line.partition(" ")
            if name.isidentifier() and rest.strip()[:1] in set("{[0123456789") and "requests" not in rest:
                figures[name] = json.loads(rest)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        print(f"benchmarks.{benchmark} has failed or missed its target.")
    return figures | {"largest_rss_mib": round(usage.ru_maxrss / 1024)}


def rows(one, many, history, emhass_mib):
    ours, theirs = one["mqtt_to_charger_ms"]["p50"], one["automation_ms"]["p50"]
    bare = one["bare_responder_ms"]["p50"]
    yield "MQTT command to charger, p50", f"{ours} ms", f"automation {theirs} ms; bare responder {bare} ms", "less"
    yield "The same with 100 chargers", f"{many['mqtt_to_charger_ms']['p50']} ms", "", ""
    yield "Its reply, after the synced commit", f"{one['mqtt_to_reply_ms']['p50']} ms", "", ""
    yield "HTTP command to charger, p50", f"{one['http_to_charger_ms']['p50']} ms", "", ""
    peers = f"Home Assistant {one['home_assistant_rss_mib']} MiB; EMHASS {emhass_mib} MiB"
    yield "RSS, idle", f"{one['idle_rss_mib']} MiB", "", "65"
    yield "RSS with planner and chat", f"{one['rss_with_planner_and_chat_mib']} MiB", peers, "85"
    yield "RSS with a model too", f"{history['rss_with_model_mib']} MiB", "", "110"
    yield "RSS with MCP; with OCPP", f"{history['rss_with_mcp_mib']}; {history['rss_with_ocpp_mib']} MiB", "", ""
    yield "Launch to ready", f"{one['launch_ms']} ms", f"Home Assistant {one['home_assistant_launch_ms']} ms", "1000"
    yield "Idle CPU, 1 and 100 chargers", f"{one['idle_cpu_percent']}; {many['idle_cpu_percent']} %", "", "0.2"
    yield "`nightwatt status`", f"{one['status_command_ms']['p50']} ms", "", "250"
    for chargers in (1, 100):
        figures = history[f"history_{chargers}_chargers_3653_days"]
        slowest = max(figures[name] for name in HISTORY_QUERIES)
        yield f"Slowest history query, ten years of {chargers}", f"{slowest} ms", "", "100"
        yield f"Page shown in Chromium, ten years of {chargers}", f"{figures.get('page_ms')} ms", "", "100"
    memory = many["flood_rss_mib"]
    flooded = f"{many['flood_mqtt_to_charger_ms']['p99']} ms; RSS {memory[0]} to {memory[-1]} MiB"
    yield "Command p99 at 5,000 messages a second", flooded, "", "50; flat"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--flood-s", type=float, default=600)
    options = parser.parse_args()
    one = run("daemon_speed", "--home-assistant", options.peers / "ha")
    many = run("daemon_speed", "--chargers", 100, "--count", 100, "--flood-s", options.flood_s)
    history = run("daemon_history")
    planner = run("planner_speed", "--emhass-python", peer_python(options.peers, "emhass"))
    run("agent_semantic_kernel", peer_python(options.peers, "sk"))
    run("overload")
    print("\n| | nightwatt | Peer | Target |\n|---|---|---|---|")
    for row in rows(one, many, history, planner["largest_rss_mib"]):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
