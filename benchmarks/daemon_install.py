"""Installs the last commit from a wheel and from its git URL, and runs the demo and the service outside the checkout.

python -m benchmarks.daemon_install
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.broker import Broker
from tests.support.process import Daemon, PluggedGoE, wait_until

SOURCE = f"git+{Path(__file__).resolve().parents[1].as_uri()}"


def run(*command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout


def environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def try_out(name, programs):
    began = time.monotonic()
    night = json.loads(run(programs / "nightwatt", "demo", "--json"))
    demo_s = time.monotonic() - began
    with Broker() as broker, PluggedGoE(broker.port) as go_e:
        daemon = Daemon(programs.parent / "home", broker.port)
        daemon.program = (programs / "nightwatt",)
        with daemon:
            wait_until(lambda: go_e.power_kw == 0, "the charger to be held")
            daemon.cli("chat", "start charging").check_returncode()
            wait_until(lambda: go_e.power_kw > 0, "the charger to start")
            assert daemon.stop() == 0
    print(f"{name}: the demo reached {night['battery_percent']:.0f} % in {demo_s:.0f} s; the service ran a charger")


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        programs = environment(Path(folder, "from-wheel"))
        run(programs / "pip", "wheel", "--no-deps", SOURCE)
        run(programs / "pip", "install", *Path().glob("*.whl"))
        try_out("wheel", programs)
        programs = environment(Path(folder, "from-git"))
        run(programs / "pip", "install", SOURCE)
        try_out("git URL", programs)


if __name__ == "__main__":
    main()
