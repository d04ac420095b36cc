"""The simulated home in which requests are scored."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from daemon.agent.config import AgentConfig, LlmConfig
from daemon.domain.errors import NightwattError
from daemon.simulation.evaluation.cases import Case, Step
from daemon.simulation.home import SimulatedHome

DAY = "2027-01-12"
CONFIG = """
home = { timezone = "Europe/Berlin", currency = "EUR" }
tariff = { price = 0.30, windows = [{ name = "off-peak", hours = "21:00-07:00", price = 0.12 }] }
chargers.garage = { profile = "go-e", topic = "go-eCharger/1", phases = 3, max_current_a = 16 }
cars.family = { capacity_kwh = 60, kwh_per_100km = 18, profile = "teslamate", topic = "teslamate/cars/1" }
"""
SETTLE_S = 9  # for the charger to follow its first set-point


@asynccontextmanager
async def staged(
    case: Case, llm: LlmConfig | None = None, agent: AgentConfig | None = None
) -> AsyncIterator[SimulatedHome]:
    """The home at the moment when the case begins."""
    home = SimulatedHome(CONFIG, f"{DAY}T00:00")
    try:
        begins = home.at(case.at)
    except ValueError as error:
        raise NightwattError(f"The case {case.text!r}: {error}.") from None
    home.clock.jump(begins - home.clock.now() - timedelta(seconds=SETTLE_S + 1))
    home.config = home.config.model_copy(update={"llm": llm, "agent": agent or AgentConfig()})
    async with home:
        await home.plug_in(case.battery)
        await home.advance(SETTLE_S)
        await perform(home, case, case.setup)
        yield home


async def perform(home: SimulatedHome, case: Case, steps: Iterable[Step]) -> list[Any]:
    try:
        return [await home.call(step.call, **step.arguments) for step in steps]
    except NightwattError as error:
        raise NightwattError(f"The case {case.text!r} has a call that fails: {error.message}") from None


async def state_of(home: SimulatedHome) -> object:
    """All that a request can change, without the traces of how it came about."""
    await home.core.database.flush()
    stored = await home.core.database.read("SELECT name, json FROM documents WHERE name LIKE 'wish/%'")
    wishes = {name: json.loads(document) | {"mode": None} for name, document in stored}
    facts, routines = await home.call("memory.facts"), await home.call("routines.list")
    return _essence({"wishes": wishes, "mode": home.status().mode, **facts, "routines": routines["routines"]})


def _essence(value: Any) -> Any:
    if isinstance(value, dict):
        kept = {key: _essence(item) for key, item in value.items() if key not in ("id", "last_goal_id", "message")}
        return {key: item for key, item in kept.items() if item is not False and item not in (None, [], {})}
    if isinstance(value, list):
        return sorted(map(_essence, value), key=json.dumps)
    return value
