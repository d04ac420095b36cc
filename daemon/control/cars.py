"""A car of the house, and its battery between reports."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from daemon.control.config import CarConfig
from daemon.control.habits import Habits
from daemon.control.stay import Stay
from daemon.control.wishes import Reading
from devices.contracts import Car, CarState, Wakeable

UNKNOWN_PERCENT = 20.0  # assumed of a battery that nobody has read
ARRIVAL = timedelta(minutes=30)  # a reading this close before plug-in is a good guess, though no proof
TOLD_BEFORE = timedelta(hours=2)
JITTER_PERCENT = 1.5
CAUTION_PERCENT = 0.2  # cars round down, and a goal of 80 should not end with the display at 79
_NO_REPORTS = CarState()


class Battery(NamedTuple):
    percent: float  # to plan with
    shown: float | None  # to tell
    proven: bool  # it rests on a reading from this stay
    guessed: bool  # it rests on no reading since the last drive
    exact: bool = False


@dataclass(slots=True)
class Gauge:
    """The car's last report, wherever it was."""

    percent: float | None = None
    at: datetime | None = None  # None if it came as a retained message
    heard: Reading | None = None  # where the count of a stay stood when it came


class KnownCar:
    def __init__(self, name: str, config: CarConfig, device: Car | None, habits: Habits) -> None:
        self.name, self.config, self.device, self.habits = name, config, device, habits
        self.waker = device if isinstance(device, Wakeable) else None
        self.tags = {tag.get_secret_value().casefold() for tag in config.tags}
        self.gauge = Gauge()
        self.state = _NO_REPORTS
        self.has_news = False  # of the battery, in this pass
        self.has_arrived = False  # in this pass

    @property
    def kwh_per_percent(self) -> float:
        """From the wall."""
        return self.config.capacity_kwh / 100 / (self.habits.traits.efficiency or self.config.efficiency)

    @property
    def limit_percent(self) -> float:
        return self.state.limit_percent or 100.0

    def listen(self, now: datetime) -> None:
        before, state = self.state, self.device.state if self.device else _NO_REPORTS
        is_live = state.battery_read_at not in (None, before.battery_read_at)
        self.state = state
        self.has_arrived = before.at_home is False and bool(state.at_home)
        self.has_news = state.battery_percent is not None and (is_live or state.battery_percent != self.gauge.percent)
        if self.has_news:
            self.gauge = Gauge(state.battery_percent, now if is_live else None)

    def read_into(self, stay: Stay, since: float, now: datetime, drawing: bool) -> None:
        """Keep the report if it is from this stay, which began at the monotonic time `since`."""
        percent, last = self.gauge.percent, stay.readings.get(self.name)
        if percent is None:
            return
        if self.has_news:
            self.gauge.heard = Reading(percent, now, stay.mark)
        if last is None:
            if self.state.battery_read_at is not None and self.state.battery_read_at >= since:
                stay.readings[self.name] = stay.first_readings[self.name] = Reading(percent, now, stay.mark)
        elif self.has_news:
            behind = last.percent + stay.kwh_after(last) / self.kwh_per_percent - percent
            is_noise = behind < 1 and percent == last.percent if drawing else 0 <= behind <= JITTER_PERCENT
            if not is_noise:
                stay.readings[self.name] = Reading(percent, now, stay.mark)

    def battery(self, stay: Stay | None, told: Reading | None, now: datetime) -> Battery:
        reported = stay.readings.get(self.name) if stay else None
        if told and not _still_holds(told, stay, now):
            told = None
        newest = told if told and told.at >= ((reported.at if reported else self.gauge.at) or told.at) else reported
        if newest:
            gain = stay.kwh_after(newest) / self.kwh_per_percent if stay else 0.0
            percent = min(100.0, newest.percent + max(0.0, gain - (CAUTION_PERCENT if newest is reported else 0)))
            return Battery(percent, percent, proven=True, guessed=False, exact=gain < 1)
        heard = self.gauge.heard
        gain = max(0.0, stay.kwh_after(heard) if heard else stay.kwh) / self.kwh_per_percent if stay else 0.0
        if self.gauge.percent is None:
            return Battery(min(100.0, UNKNOWN_PERCENT + gain), None, proven=False, guessed=True)
        shown = min(100.0, self.gauge.percent + gain)
        if stay and self._may_have_driven(stay):
            arrived = max(0.0, self.gauge.percent - self.habits.usual_kwh / self.kwh_per_percent)
            return Battery(min(100.0, arrived + gain), shown, proven=False, guessed=True)
        return Battery(shown, shown, proven=False, guessed=False, exact=stay is None)

    def _may_have_driven(self, stay: Stay) -> bool:
        at, left_at = self.gauge.at, self.habits.traits.left_at
        return at is not None and (at < stay.began - ARRIVAL or (left_at is not None and at <= left_at))


def _still_holds(told: Reading, stay: Stay | None, now: datetime) -> bool:
    if told.mark:
        return stay is not None and told.mark.began == stay.began
    return told.at >= (stay.began if stay else now) - TOLD_BEFORE
