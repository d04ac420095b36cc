"""The time at home."""

from dataclasses import dataclass
from datetime import datetime

from daemon.api import Host, function


@dataclass(frozen=True, slots=True)
class Now:
    now: datetime
    weekday: str
    timezone: str
    message: str


class Time:
    def __init__(self, host: Host) -> None:
        self._host = host

    @function
    async def now(self) -> Now:
        """The date and time at home."""
        local = self._host.clock.now().astimezone(self._host.zone)
        message = f"It is {local:%H:%M} on {local:%A} {local.day} {local:%B}."
        return Now(local, f"{local:%A}", self._host.zone.key, message)


def create(host: Host) -> Time:
    return Time(host)
