"""What the daemon may assume of any charger, car or meter. `None` is unknown; zero is a value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

Listener = Callable[[], None]


class DeviceSetupError(ValueError):
    """A device's settings or profile cannot work. The message names the cause."""


class Cancellable(Protocol):
    def cancel(self) -> None: ...


class Ticker(Protocol):
    """Monotonic seconds and timers on them. An asyncio loop is one; so is the daemon's clock."""

    def time(self) -> float: ...

    def call_later(self, delay: float, callback: Callable[[], object], /) -> Cancellable: ...


class Message(NamedTuple):
    topic: str
    payload: bytes
    retained: bool = False


class Link(Protocol):
    """The connection to the broker. Handlers run on the event loop."""

    @property
    def connected(self) -> bool: ...

    def subscribe(self, topic_filter: str, handler: Callable[[Message], None]) -> Callable[[], None]:
        """Deliver matching messages, across reconnects, until the returned function is called."""

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        """Send now or never: while offline the message is dropped, and the answer is False."""

    def on_connection(self, listener: Callable[[bool], None]) -> Callable[[], None]:
        """Report each connect and disconnect until the returned function is called."""


class SetPoint(NamedTuple):
    enabled: bool
    current_a: float | None = None  # per phase; None leaves it as it is
    phases: int | None = None  # None leaves it as it is


@dataclass(frozen=True, slots=True)
class Abilities:
    current_step_a: float | None = 1.0  # None: on and off only
    switches_phases: bool = False
    senses_plug: bool = True
    measures_power: bool = True
    power_lag_s: float = 0.0  # how old its power may be, where that is polled
    stops_unattended: bool = False  # a watchdog or timer in the device ends a charge if the daemon dies


class ChargerState(NamedTuple):
    reachable: bool | None = None  # None until it has been heard, or has been silent for too long
    plugged: bool | None = None
    enabled: bool | None = None  # permission to charge, as the device reports it
    charging: bool | None = None
    current_limit_a: float | None = None
    phases: int | None = None  # the position of the phase switch
    power_kw: float | None = None
    currents_a: tuple[float, ...] | None = None  # measured, in the charger's own phase order
    energy_total_kwh: float | None = None  # a lifetime counter; only its differences mean anything
    fault: str | None = None
    manual_override: bool = False  # the owner has taken over at the device, which lets them win
    holds_back: bool = False  # it is told to charge, but its own balancing or a lock keeps the power from the car
    tag: str | None = None  # the RFID tag of this stay
    confirmed: bool = True  # the device's reports agree with the last set-point
    refusing: bool = False  # still unconfirmed after several tries
    outside_changes: int = 0  # counts changes that plug-in, reboot and our own commands do not explain


class Charger(Protocol):
    @property
    def abilities(self) -> Abilities: ...

    @property
    def state(self) -> ChargerState: ...

    def watch(self, listener: Listener) -> None:
        """Call `listener` whenever `state` has changed."""

    def command(self, wanted: SetPoint | None) -> None:
        """Make `wanted` true and keep it so; `None` leaves the device alone.

        Whatever differs from the reported state is sent before this returns, provided that the device has been
        read. Read-back, retries, keep-alives and reasserting after a reboot are the charger's job. Repeating the
        same set-point costs nothing.
        """

    def release(self) -> None:
        """Hand the device back to its own logic."""


class CarState(NamedTuple):
    reachable: bool | None = None
    battery_percent: float | None = None
    battery_read_at: float | None = None  # Ticker time; None for a retained value, whose age is unknown
    limit_percent: float | None = None  # the car's own limit
    plugged: bool | None = None  # at any charger, anywhere
    at_home: bool | None = None
    charging: bool | None = None
    asleep: bool | None = None
    preheating: bool | None = None


class Car(Protocol):
    @property
    def state(self) -> CarState: ...

    def watch(self, listener: Listener) -> None: ...


@runtime_checkable
class Wakeable(Protocol):
    """A car that can be woken, and asked for a fresh battery reading."""

    def wake(self) -> None: ...


class MeterState(NamedTuple):
    power_kw: float | None = None  # import, solar yield and battery discharge are positive
    currents_a: tuple[float, ...] | None = None  # L1 to L3; negative where the meter shows export
    battery_percent: float | None = None  # of a home battery
    read_at: float | None = None  # Ticker time of the last live reading; a retained one does not count


class Meter(Protocol):
    @property
    def reads_phases(self) -> bool: ...

    @property
    def state(self) -> MeterState: ...

    def watch(self, listener: Listener) -> None: ...


@runtime_checkable
class Holdable(Protocol):
    """A home battery whose discharge can be paused, so that it does not drain into a car."""

    def hold_discharge(self, hold: bool) -> None: ...
