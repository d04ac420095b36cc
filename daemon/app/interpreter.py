"""Keeps the garbage collector and busy threads from holding up the event loop, on which the fuse depends."""

import asyncio
import gc
import selectors
import sys
import threading
from collections.abc import Coroutine
from typing import Any, override

SWITCH_S = 0.0001  # each read or write of a socket waits this long for a busy thread
ALLOCATIONS_PER_CHECK = 500
LONGEST_WAIT_S = 0.03  # so that a loop that is never idle starves no plan


class _Selector(selectors.DefaultSelector):
    def __init__(self) -> None:
        super().__init__()
        self.is_idle = threading.Event()

    @override
    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0:
            return super().select(0)
        self.is_idle.set()
        try:
            return super().select(timeout)
        finally:
            self.is_idle.clear()


def run_with_priority(main: Coroutine[Any, Any, None]) -> None:
    selector, loop_thread, modules = _Selector(), threading.get_ident(), len(sys.modules)

    def after_collecting(phase: str, _info: object) -> None:
        nonlocal modules
        if phase != "stop":
            return
        if len(sys.modules) != modules:  # a library stays for good, and a search through it takes up to 80 ms
            modules = len(sys.modules)
            gc.freeze()
        # A thread that plans or imports would take half the interpreter. This is the one hook that it keeps passing.
        if threading.get_ident() != loop_thread:
            selector.is_idle.wait(LONGEST_WAIT_S)

    sys.setswitchinterval(SWITCH_S)
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_PER_CHECK)
    gc.callbacks.append(after_collecting)
    gc.enable()
    try:
        asyncio.run(main, loop_factory=lambda: asyncio.SelectorEventLoop(selector))
    finally:
        gc.callbacks.remove(after_collecting)
