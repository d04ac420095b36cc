"""When electricity is cheap."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from daemon.api import Host, Moment, NightwattError, Slot, function

LONGEST_RANGE = timedelta(days=31)
NO_OFF_PEAK = "This tariff has no off-peak period."


@dataclass(frozen=True, slots=True)
class OffPeakAnswer:
    off_peak: bool
    price: float
    until: datetime | None  # when the answer changes
    message: str


@dataclass(frozen=True, slots=True)
class Window:
    start: datetime | None
    end: datetime | None
    active: bool
    message: str


class OffPeak:
    def __init__(self, host: Host) -> None:
        self._host = host

    @function
    async def is_off_peak(self, at: Annotated[Moment | None, "Defaults to now"] = None) -> OffPeakAnswer:
        """Say whether a moment is off-peak, its price, and when that next changes."""
        host = self._host
        moment = host.moment(at) or host.clock.now()
        slot, window = host.tariff.at(moment), host.tariff.off_peak_window(moment)
        subject = host.speak(moment) if at else "It"
        cost = f"A kWh costs {'about ' if slot.estimated else ''}{host.money(slot.price)}."
        if window is None:
            return OffPeakAnswer(False, slot.price, None, f"{NO_OFF_PEAK} {cost}")
        if slot.off_peak:
            message = f"{subject} is off-peak, until {host.speak(window.end)}. {cost}"
            return OffPeakAnswer(True, slot.price, window.end, message)
        message = f"{subject} is not off-peak. {cost} Off-peak starts {host.speak(window.start)}."
        return OffPeakAnswer(False, slot.price, window.start, message)

    @function
    async def next_window(self) -> Window:
        """The present off-peak period, or else the next one."""
        host, now = self._host, self._host.clock.now()
        if (window := host.tariff.off_peak_window(now)) is None:
            return Window(None, None, False, NO_OFF_PEAK)
        active = window.start <= now
        opening = "It is off-peak now," if active else f"Off-peak is from {host.speak(window.start)}"
        return Window(window.start, window.end, active, f"{opening} until {host.speak(window.end)}.")

    @function
    async def prices(
        self,
        start: Annotated[Moment | None, "Defaults to now"] = None,
        end: Annotated[Moment | None, "Defaults to 24 hours later"] = None,
    ) -> list[Slot]:
        """Prices per kWh over time."""
        first = self._host.moment(start) or self._host.clock.now()
        last = self._host.moment(end) or first + timedelta(days=1)
        if not first < last <= first + LONGEST_RANGE:
            raise NightwattError("The end must be after the start, by 31 days at most.", code="invalid_arguments")
        return self._host.tariff.slots(first, last)


def create(host: Host) -> OffPeak:
    return OffPeak(host)
