"""How a kind of device that is not an MQTT profile plugs in."""

import asyncio
import difflib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel, ValidationError

from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.contracts import Car, Charger, DeviceSetupError, Meter, Ticker
from devices.notes import Notebook, Notes

LAST_COMMANDS_S = 6.0


@dataclass(frozen=True, slots=True)
class Context:
    """What one device needs to know of its surroundings."""

    name: str
    ticker: Ticker
    now: Callable[[], datetime]
    observe: bool = False  # send nothing that changes the device
    voltage: float = 230
    watchdog: bool = False  # a fuse depends on the daemon, so the device should stop if left alone
    notes: Notes = field(default_factory=lambda: Notes(Notebook(None), ""))


class Driver(Protocol):
    """Builds devices before it is entered, and runs them until it is left. An unused driver is never entered.

    Each method raises `DeviceSetupError` for bad settings, or for a kind of device that the driver lacks.
    """

    def charger(self, config: ChargerDeviceConfig, context: Context) -> Charger: ...

    def car(self, config: DeviceConfig, context: Context) -> Car: ...

    def meter(self, config: DeviceConfig, context: Context) -> Meter: ...

    async def __aenter__(self) -> object: ...

    async def __aexit__(self, *error: object) -> None: ...


async def wait_while(sending: Callable[[], bool]) -> None:
    """Give the last commands, such as a safe current or a release, a few seconds to get out."""
    with suppress(TimeoutError):
        async with asyncio.timeout(LAST_COMMANDS_S):
            while sending():
                await asyncio.sleep(0.02)


def unknown(what: str, name: str, known: Iterable[str]) -> DeviceSetupError:
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names)}."
    return DeviceSetupError(f"There is no {what} {name[:80]!r}. {hint}")


def validated[Model: BaseModel](model: type[Model], data: object) -> Model:
    """Errors name the key and never repeat its value, which may be private."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
    where = ".".join(str(part) for part in first["loc"] if not isinstance(part, int))
    problem = first["msg"]
    if first["type"] == "extra_forbidden":
        if len(first["loc"]) == 1:
            raise unknown("setting", where, model.model_fields)
        tables = model.model_json_schema().get("$defs", {}).values()
        keys = {key for table in tables for key in table.get("properties", ())}
        problem = str(unknown("key", str(first["loc"][-1]), keys))
    problem = problem.removeprefix("Value error, ")
    raise DeviceSetupError(f"{where}: {problem}{'' if problem.endswith(('.', '?')) else '.'}".removeprefix(": "))
