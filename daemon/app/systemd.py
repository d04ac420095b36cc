"""Tells systemd how the service is. Outside systemd this does nothing."""

import asyncio
import logging
import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

log = logging.getLogger(__name__)


class Systemd:
    def __init__(self, environment: Mapping[str, str]) -> None:
        address = environment.get("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        period_us = environment.get("WATCHDOG_USEC", "")
        ours = environment.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._watchdog_s = int(period_us) / 1e6 if ours and period_us.isdecimal() else 0

    def ready(self, status: str) -> None:
        self._send(f"READY=1\nSTATUS={' '.join(status.split())}")

    def reloading(self) -> None:
        self._send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    @contextmanager
    def watchdog(self, last_pass_at: Callable[[], float | None]) -> Iterator[None]:
        """Feed it only when the control loop has made a pass, so that a stuck loop gets the service restarted."""

        async def feed() -> None:
            fed_for = None
            while self._watchdog_s:
                if (passed_at := last_pass_at()) != fed_for:
                    fed_for = passed_at
                    self._send("WATCHDOG=1")
                await asyncio.sleep(self._watchdog_s / 8)

        task = asyncio.create_task(feed())
        try:
            yield
        finally:
            task.cancel()

    def _send(self, state: str) -> None:
        if self._address:
            try:
                with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                    channel.sendto(state.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
            except OSError as error:
                log.warning("Cannot notify systemd: %s", error.strerror)
