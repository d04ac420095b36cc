"""How each device and service is doing."""

from collections.abc import Iterator, Mapping, Sequence

from daemon.control.config import CircuitConfig
from daemon.control.site import Site
from daemon.control.views import DeviceHealth
from daemon.control.wiring import LINES, MAIN, Wiring, has_limit


def health_of(site: Site, problems: Mapping[str, str | None]) -> Iterator[DeviceHealth]:
    for name, bay in site.bays.items():
        state = bay.device.state
        trouble = _silence(state.reachable) or (state.fault and f"It reports a fault: {state.fault}.")
        trouble = trouble or "It does not do as it is told." * state.refusing
        yield DeviceHealth(name, "charger", not trouble, trouble or "It is connected.")
    for name, car in site.cars.items():
        if car.device:
            trouble = _silence(car.device.state.reachable)
            yield DeviceHealth(name, "car", not trouble, trouble or "It is connected.")
    for name, meter in site.meters.items():
        trouble = _silence(None if meter.state.read_at is None else not site.is_lost(name))
        yield DeviceHealth(name, "meter", not trouble, trouble or "It is reporting.")
    for subject, problem in problems.items():
        if subject in ("store", "clock"):
            yield DeviceHealth(
                subject, "store" if subject == "store" else "clock", not problem, problem or "All is well."
            )
        elif problem or subject == "prices":
            yield DeviceHealth(subject, "prices", not problem, problem or "They are up to date.")


def unguarded_fuse(circuits: Mapping[str, CircuitConfig], wirings: Sequence[Wiring]) -> str | None:
    """A sentence, if only the daemon stands between the chargers and a limit."""
    for name, circuit in circuits.items():
        free = [wiring for wiring in wirings if name in wiring.circuits and not wiring.abilities.stops_unattended]
        most_a = max(sum(w.max_a for w in free if line in w.lines(w.phases)) for line in LINES)
        most_kw = sum(wiring.kw(wiring.max_a, wiring.phases) for wiring in free)
        is_over = most_a > (circuit.fuse_a or most_a) or most_kw > (circuit.limit_kw or most_kw)
        if free and has_limit(circuit) and (is_over or circuit.meter):
            return (
                f"Only nightwatt keeps {', '.join(wiring.name for wiring in free)} within the "
                f"{'main limit' if name == MAIN else f'limit of {name}'}. If it or the broker fails, the last current "
                "stands. Set a lower maximum in the charger itself, or use its own load balancing."
            )
    return None


def _silence(reachable: bool | None) -> str:
    return "" if reachable else "It has not reported yet." if reachable is None else "It cannot be reached."
