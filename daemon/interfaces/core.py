"""What a door can reach."""

from dataclasses import dataclass

from daemon.config.model import Config
from daemon.control.charging import Charging
from daemon.domain.clock import Clock
from daemon.domain.events import Event, Signal
from daemon.domain.prices import Tariff
from daemon.kernel.kernel import Kernel
from daemon.store.database import Database
from devices.contracts import Link


@dataclass(frozen=True, slots=True)
class Core:
    config: Config
    clock: Clock
    link: Link
    database: Database
    events: Signal[Event]
    kernel: Kernel
    tariff: Tariff
    charging: Charging
