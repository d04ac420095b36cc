"""The demo on a terminal, or on a pipe."""

import asyncio
import os
import select
import shutil
import signal
import sys
import textwrap
from collections.abc import Callable
from datetime import datetime
from typing import Any

from daemon.agent.config import LlmConfig
from daemon.domain.errors import NightwattError
from daemon.domain.money import speak_money
from daemon.simulation.demo.story import FLAT_OUT, SETTING, Story, staged

WATCHING_SPEED = 2400  # the night in twenty seconds
TYPING_S = 0.2  # between piped lines, for the charger to answer
MARGIN = len("Mon 18:00  nightwatt  ")
INVITATION = 'Your turn. Try "what is the plan?", "90% by 6am", "charge now" or "why?". Ctrl-D ends the demo.'


async def play(
    show: Callable[[str], None], llm: LlmConfig | None, *, port: int | None, speed: float, stay: bool
) -> dict[str, Any]:
    """Gives the first night's figures."""
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    watched = sys.stdin is not None and sys.stdin.isatty()

    def tell(at: datetime, who: str, text: str) -> None:
        width = max(40, shutil.get_terminal_size().columns - MARGIN - 1)
        lines = textwrap.wrap(text, width) if watched else [text]
        show(f"{at:%a %H:%M}  {who:9}  " + f"\n{' ' * MARGIN}".join(lines))

    async with staged(tell, llm, port) as story:
        show(f"The real daemon, with a simulated charger and car on a fast clock.\n{SETTING}")
        show(f"Watch it at {story.link}\n")
        night = await story.first_night(WATCHING_SPEED if watched else FLAT_OUT)
        show(f"\n{_bill(night)}\n")
        piped = [] if watched else _waiting_lines()
        if watched or stay or piped:
            await story.next_evening()
            show(f"\n{INVITATION}\nThe page is at {story.link}" if watched else "Ready.")
            living = asyncio.create_task(story.live(speed))
            try:
                for line in piped:
                    show(f"> {line}\n{await _answer(story, line)}")
                    await asyncio.sleep(TYPING_S)
                while watched and (typed := await _typed_line()) not in (None, "quit", "exit"):
                    if typed:
                        show(await _answer(story, typed))
                if stay:
                    await living
            finally:
                living.cancel()
        return night


def _bill(night: dict[str, Any]) -> str:
    cost, at_once = night["cost"], night["at_once_cost"]
    return (
        f"{night['energy_kwh']:.1f} kWh cost {speak_money('USD', cost)}. Charging at once would have cost "
        f"{speak_money('USD', at_once)}, so the night saved {1 - cost / at_once:.0%}."
    )


async def _answer(story: Story, line: str) -> str:
    try:
        return await story.answer(line)
    except NightwattError as error:
        return error.message


async def _typed_line() -> str | None:
    print("> ", end="", file=sys.stderr, flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return line.strip() if (line := _read()) else None


def _waiting_lines() -> list[str]:
    """What a pipe holds already. Waiting for more would hang under a parent that never closes it."""
    if sys.stdin is None or not select.select([sys.stdin], [], [], 0)[0]:
        return []
    return [line.strip() for line in _read().splitlines() if line.strip()]


def _read() -> str:
    try:
        return os.read(sys.stdin.fileno(), 1 << 16).decode(errors="replace")
    except OSError:  # as under nohup
        return ""
