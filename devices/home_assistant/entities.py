"""The present state of some entities, and their readings in our units."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from devices.payload import PayloadError, number
from devices.routing import call_safely

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Measure:
    units: Mapping[str | None, float]
    low: float
    high: float


POWER_KW = Measure({"W": 0.001, "kW": 1, "MW": 1000}, -10_000, 10_000)
ENERGY_KWH = Measure({"Wh": 0.001, "kWh": 1, "MWh": 1000}, 0, 1e9)
CURRENT_A = Measure({"A": 1, "mA": 0.001, None: 1}, -10_000, 10_000)
PERCENT = Measure({"%": 1, None: 1}, 0, 100)


@dataclass(frozen=True, slots=True)
class Entity:
    state: str
    attributes: Mapping[str, Any]


class Entities:
    """Every reading is None for an entity that is not named, missing, unavailable or unknown."""

    def __init__(
        self, ids: Iterable[str], listener: Callable[[set[str]], object], *, log_problems: bool = True
    ) -> None:
        self.ids = sorted(set(ids))
        self.connected = False
        self.problems: dict[str | None, str] = {}  # why an entity's reading has been ignored
        self._listener, self._log_problems = listener, log_problems
        self._known: dict[str, Entity] = {}

    def exists(self, entity_id: str) -> bool:
        return entity_id in self._known

    def get(self, entity_id: str | None) -> Entity | None:
        entity = self._known.get(entity_id or "")
        return None if entity is None or entity.state == "unavailable" else entity

    def word(self, entity_id: str | None) -> str | None:
        entity = self.get(entity_id)
        return None if entity is None or entity.state in ("unknown", "") else entity.state.casefold()

    def flag(self, entity_id: str | None, true_states: Collection[str] = ()) -> bool | None:
        if (word := self.word(entity_id)) is None:
            return None
        if true_states:
            return word in map(str.casefold, true_states)
        if word not in ("on", "off", "true", "false"):
            self._complain(entity_id, "it is neither on nor off; list the states that mean yes")
            return None
        return word in ("on", "true")

    def at_home(self, entity_id: str | None) -> bool | None:
        return self.flag(entity_id, ("home", "on"))

    def measure(self, entity_id: str | None, measure: Measure) -> float | None:
        if (entity := self.get(entity_id)) is None or self.word(entity_id) is None:
            return None
        unit = entity.attributes.get("unit_of_measurement")
        try:
            if (scale := measure.units.get(str(unit) if unit else None)) is None:
                raise PayloadError(f"its unit must be one of {', '.join(filter(None, measure.units))}")
            if not measure.low <= (value := round(number(entity.state) * scale, 6)) <= measure.high:
                raise PayloadError("it is out of range")
        except PayloadError as error:
            self._complain(entity_id, str(error))
            return None
        return value

    def per_phase_a(self, entity_ids: Iterable[str]) -> tuple[float, ...] | None:
        currents_a = [self.measure(entity_id, CURRENT_A) for entity_id in entity_ids]
        known = tuple(current_a for current_a in currents_a if current_a is not None)
        return known if known and len(known) == len(currents_a) else None

    def apply(self, event: Mapping[str, Any]) -> None:
        """Take an event of `subscribe_entities`: entities added, changed and removed."""
        updated = set()
        for entity_id, added in event.get("a", {}).items():
            self._known[entity_id] = Entity(str(added["s"]), dict(added.get("a", {})))
        for entity_id, change in event.get("c", {}).items():
            if before := self._known.get(entity_id):
                plus, gone = change.get("+", {}), change.get("-", {}).get("a", ())
                kept = {key: value for key, value in before.attributes.items() if key not in gone}
                # A value that ends a gap may be an old one, restored after a restart.
                if "s" in plus and self.word(entity_id) is not None:
                    updated.add(entity_id)
                self._known[entity_id] = Entity(str(plus.get("s", before.state)), kept | plus.get("a", {}))
        for entity_id in event.get("r", ()):
            self._known.pop(entity_id, None)
        self.connected = True
        call_safely(self._listener, updated)

    def forget(self) -> None:
        if self.connected:
            self.connected = False
            self._known.clear()
            call_safely(self._listener, set())

    def _complain(self, entity_id: str | None, reason: str) -> None:
        # Entity ids often hold a VIN or an account's name, so the log has only the kind.
        if entity_id and entity_id not in self.problems and self._log_problems:
            log.warning("A Home Assistant %s is ignored: %s. Run `nightwatt check`.", entity_id.split(".")[0], reason)
        self.problems[entity_id] = reason
