"""Readings and counts in Prometheus's text format."""

from collections import Counter
from collections.abc import Iterable, Iterator

from aiohttp import web

from daemon.interfaces.core import Core
from daemon.kernel.calls import Call
from daemon.kernel.functions import Function
from daemon.kernel.kernel import on_outcome

Sample = tuple[dict[str, str], float | None]

# Each is nightwatt_charger_NAME, from the field of the charger's status that is named beside it.
PER_CHARGER = (
    ("reachable", "reachable", "Whether the charger answers"),
    ("plugged", "plugged", "Whether a car is plugged in"),
    ("charging", "charging", "Whether the charger reports that it is charging"),
    ("confirmed", "confirmed", "Whether the charger agrees with its last command"),
    ("power_kw", "power_kw", "Charging power"),
    ("current_amperes", "current_a", "Current on offer, per phase"),
    ("battery_percent", "battery_percent", "Battery level of the car"),
    ("energy_kwh_total", "total_kwh", "Energy metered"),
    ("cost", "total_cost", "Cost of the energy metered, in the home's currency"),
)


class Metrics:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._calls: Counter[tuple[str, str, str]] = Counter()
        core.kernel.add_filter(on_outcome(self._count))

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/metrics", self._scrape)]

    def _count(self, call: Call, function: Function, outcome: str) -> None:
        self._calls[call.caller.door, function.name, outcome] += 1

    async def _scrape(self, _: web.Request) -> web.Response:
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body="".join(self._lines()).encode(), headers=headers)

    def _lines(self) -> Iterator[str]:
        core, charging = self._core, self._core.charging
        statuses = [charging.status(name) for name in charging.charger_names]
        for name, field, meaning in PER_CHARGER:
            samples = (({"charger": status.charger}, getattr(status, field)) for status in statuses)
            yield from _family(f"charger_{name}", meaning, samples)
        warnings = (({"charger": status.charger}, len(status.warnings)) for status in statuses)
        yield from _family("charger_warnings", "Warnings that stand, such as a goal at risk", warnings)
        slot = core.tariff.at(core.clock.now())
        yield from _family("price_per_kwh", "The present price, in the home's currency", [({}, slot.price)])
        yield from _family("off_peak", "Whether it is off-peak", [({}, slot.off_peak)])
        yield from _family("broker_connected", "Whether the MQTT broker is connected", [({}, core.link.connected)])
        health = (({"kind": part.kind, "name": part.name}, part.ok) for part in charging.health())
        yield from _family("healthy", "Whether a device, the prices, the store or the clock is in order", health)
        calls = (
            ({"door": door, "function": name, "outcome": outcome}, count)
            for (door, name, outcome), count in self._calls.items()
        )
        yield from _family("calls_total", "Function calls", calls)


def _family(name: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
    """A reading that is unknown is left out."""
    yield f"# HELP nightwatt_{name} {meaning}.\n"
    yield f"# TYPE nightwatt_{name} {'counter' if name.endswith('_total') else 'gauge'}\n"
    for labels, value in samples:
        if value is not None:
            pairs = ",".join(f'{label}="{_escape(text)}"' for label, text in labels.items())
            yield f"nightwatt_{name}{f'{{{pairs}}}' if pairs else ''} {float(value)!r}\n"


def _escape(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
