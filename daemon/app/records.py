"""What the service keeps besides the state of control: prices, the audit of calls, and backups."""

import asyncio
import json
import logging
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from daemon.config.model import Config
from daemon.domain.clock import Clock
from daemon.domain.events import Event
from daemon.domain.money import speak_money
from daemon.domain.prices import Price, Tariff
from daemon.domain.times import speak_moment
from daemon.interfaces.core import Core
from daemon.kernel.calls import Call
from daemon.kernel.functions import Function
from daemon.kernel.kernel import Filter, on_outcome
from daemon.store.backup import copy_database
from daemon.store.database import Database
from daemon.store.folder import FILE_NAME
from daemon.store.logs import forget_before, read_latest_prices, record_call, record_prices
from daemon.store.soundness import FAILURES, is_damage
from daemon.tariffs.dynamic import DynamicTariff
from daemon.tariffs.window import day_span

log = logging.getLogger(__name__)

PRICE_DAYS = 35
KEPT_BACKUPS = 7
UPKEEP_S = 3 * 3600.0


def audit(clock: Clock, database: Database) -> Filter:
    def record(call: Call, function: Function, outcome: str) -> None:
        if function.acts:
            arguments = json.dumps(call.arguments, default=str)
            outcome = "approved" if outcome == "ok" and call.approved else outcome
            database.write([record_call(clock.now(), call.caller.door, call.function, arguments, outcome)])

    return on_outcome(record)


async def recall_prices(config: Config, tariff: Tariff, database: Database) -> None:
    if isinstance(tariff, DynamicTariff):
        tariff.learn(await read_latest_prices(database, config.tariff.source_key, PRICE_DAYS))


def take_prices(core: Core, prices: Sequence[Price]) -> None:
    core.charging.replan()
    if not prices:
        return
    core.database.write(record_prices(core.config.tariff.source_key, prices))
    now, home = core.clock.now(), core.config.home
    tomorrow = now.astimezone(home.timezone).date() + timedelta(days=1)
    slots = core.tariff.slots(*day_span(tomorrow, home.timezone))
    if negative := [slot for slot in slots if slot.price < 0 and not slot.estimated]:
        start, lowest = speak_moment(negative[0].start, now, home.timezone), min(slot.price for slot in negative)
        message = (
            f"Prices turn negative {start}, down to {speak_money(home.currency, lowest)}. Leave the car plugged in."
        )
        core.events.emit(Event("negative_prices", message, speak=True, key=f"negative {tomorrow}"))


class Upkeep:
    """Once a day: a backup, and then what is past its time goes."""

    def __init__(self, core: Core, data_dir: Path | None) -> None:
        self._core, self._data_dir = core, data_dir
        self._done: str | None = None
        self._task: asyncio.Task[None] | None = None
        self._timer = core.clock.call_later(UPKEEP_S / 3, self._look)

    async def close(self) -> None:
        self._timer.cancel()
        if self._task:
            await self._task

    def _look(self) -> None:
        core = self._core
        self._timer = core.clock.call_later(UPKEEP_S, self._look)
        today = f"{core.clock.now().astimezone(core.config.home.timezone):%F}"
        if today != self._done and core.charging.clock_is_settled and not (self._task and not self._task.done()):
            self._done, self._task = today, asyncio.create_task(self._keep_up(today))

    async def _keep_up(self, today: str) -> None:
        core, now = self._core, self._core.clock.now()
        if isinstance(core.tariff, DynamicTariff):
            core.tariff.drop_before(now - timedelta(days=PRICE_DAYS))
        if core.database.problem:
            return
        if self._data_dir:
            try:
                await asyncio.to_thread(_back_up, self._data_dir, today)
            except FAILURES as error:
                if is_damage(error):
                    await core.database.abandon(error)
                message = f"The daily backup failed ({error}), so nothing old has been deleted."
                core.events.emit(Event("problem", message, speak=True, key=f"backup {today}"))
                return
        await core.database.write(forget_before(now - timedelta(days=core.config.home.history_days)))


def _back_up(data_dir: Path, today: str) -> None:
    target = data_dir / "backups" / f"daily-{today}.db"
    if not target.exists():
        copy_database(data_dir / FILE_NAME, target)
    for old in sorted(target.parent.glob("daily-*.db"))[:-KEPT_BACKUPS]:
        old.unlink()
