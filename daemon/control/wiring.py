"""What does not change about a charger: its currents, phases and place under the fuses."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from daemon.control.config import ChargerConfig, CircuitConfig, SiteConfig
from devices.contracts import Abilities

MAIN = ""
LINES = (0, 1, 2)
OVERSHOOT = 1.15  # of the voltage and the car's current together


@dataclass(frozen=True, slots=True)
class Wiring:
    name: str
    abilities: Abilities
    voltage: float
    phases: int
    min_a: float
    max_a: float
    safe_a: float
    first_line: int | None
    circuits: tuple[str, ...]  # from its own up to the main one
    priority: int

    @classmethod
    def of(cls, name: str, config: ChargerConfig, abilities: Abilities, site: SiteConfig) -> Wiring:
        return cls(
            name=name,
            abilities=abilities,
            voltage=site.home.voltage,
            phases=config.phases,
            min_a=config.min_current_a if abilities.current_step_a else config.max_current_a,
            max_a=config.max_current_a,
            safe_a=config.safe_current_a,
            first_line=int(config.line[1]) - 1 if config.line else None,
            circuits=(*site.circuits_above(config.circuit), MAIN),
            priority=config.priority,
        )

    def kw(self, current_a: float, phases: int) -> float:
        return current_a * self.voltage * phases / 1000

    def amps(self, power_kw: float, phases: int) -> float:
        return power_kw * 1000 / self.voltage / phases

    def fits_one_phase(self, power_kw: float, current_a: float) -> bool:
        return power_kw <= self.kw(current_a, 1) * OVERSHOOT

    def at_most(self, current_a: float) -> float:
        """The highest setting that is no more than this; 0 if even the lowest is."""
        if current_a >= self.max_a - 1e-9:
            return self.max_a
        if current_a < self.min_a - 1e-9:
            return 0.0
        step_a = self.abilities.current_step_a or 1.0
        return max(self.min_a, round(math.floor(current_a / step_a + 1e-6) * step_a, 3))

    def at_least(self, current_a: float) -> float:
        step_a = self.abilities.current_step_a or 1.0
        return min(self.max_a, max(self.min_a, round(math.ceil(current_a / step_a - 1e-6) * step_a, 3)))

    def lines(self, phases: int) -> tuple[int, ...]:
        """The grid phases that it may load."""
        if self.first_line is None:
            return LINES
        return tuple((self.first_line + step) % 3 for step in range(phases))


def circuits_of(site: SiteConfig) -> dict[str, CircuitConfig]:
    """With the main circuit, which is the parent of those that name none."""
    grid = next(iter(site.meters_for("grid")), None)
    main = CircuitConfig(fuse_a=site.home.fuse_a, limit_kw=site.home.grid_limit_kw, meter=grid)
    below = {name: own.model_copy(update={"parent": own.parent or MAIN}) for name, own in site.circuits.items()}
    return {**below, MAIN: main}


def has_limit(circuit: CircuitConfig) -> bool:
    return circuit.fuse_a is not None or circuit.limit_kw is not None


def is_metered(names: Iterable[str], circuits: Mapping[str, CircuitConfig]) -> bool:
    """Whether one of these limits holds only while somebody watches its meter."""
    return any(circuits[name].meter is not None and has_limit(circuits[name]) for name in names)
