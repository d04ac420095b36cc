"""The systemd unit, and the watchdog that it asks for."""

import asyncio
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from daemon.app.systemd import Systemd

UNIT = Path(__file__).parents[2] / "systemd" / "nightwatt.service"
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")


@needs_systemd
def test_the_unit_is_valid():
    verdict = subprocess.run(["systemd-analyze", "verify", UNIT], capture_output=True, text=True)
    assert verdict.returncode == 0
    assert UNIT.name not in verdict.stderr


@needs_systemd
def test_the_sandbox_scores_two_or_less():
    verdict = subprocess.run(["systemd-analyze", "security", "--offline=true", UNIT], capture_output=True, text=True)
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", verdict.stdout)[1]) <= 2.0


async def test_the_watchdog_is_fed_only_while_the_control_loop_moves(tmp_path):
    passes, looked = iter([1.0, 2.0, *[3.0] * 20]), asyncio.Event()

    def last_pass_at():
        if (passed_at := next(passes, None)) is None:
            looked.set()
        return passed_at or 3.0

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address := str(tmp_path / "notify"))
        systemd = Systemd({"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "8000"})
        with systemd.watchdog(last_pass_at):
            await looked.wait()
        systemd.stopping()
        assert [manager.recv(100) for _ in range(4)] == [b"WATCHDOG=1"] * 3 + [b"STOPPING=1"]
