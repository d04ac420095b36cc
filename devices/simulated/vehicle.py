"""A car's battery and on-board charger."""

from dataclasses import dataclass

TAPER_FLOOR = 0.25  # the share of full power that is left at 100 %


@dataclass(slots=True)
class Vehicle:
    capacity_kwh: float = 60.0
    percent: float = 50.0
    limit_percent: float = 100.0
    efficiency: float = 0.9  # from the wall into the battery
    max_kw: float = 22.0
    phases: int = 3
    taper_from_percent: float | None = None
    asleep: bool = False  # it ignores the charger until woken
    at_home: bool = True
    plugged: bool = False  # kept by the charger, like power_kw
    power_kw: float = 0.0

    @property
    def room_kwh(self) -> float:
        """What it can still take from the wall."""
        return max(0.0, self.limit_percent - self.percent) / 100 * self.capacity_kwh / self.efficiency

    def accepts_kw(self, offered_kw: float) -> float:
        if self.asleep or self.room_kwh < 1e-9:
            return 0.0
        full_kw, knee = min(offered_kw, self.max_kw), self.taper_from_percent
        if knee is None or self.percent <= knee:
            return full_kw
        return full_kw * (1 - (1 - TAPER_FLOOR) * (self.percent - knee) / (100 - knee))

    def charge(self, wall_kwh: float) -> float:
        """Take up to this much, and say how much it was."""
        taken_kwh = min(wall_kwh, self.room_kwh)
        self.percent += taken_kwh * self.efficiency / self.capacity_kwh * 100
        return taken_kwh

    def drive(self, battery_kwh: float) -> None:
        self.percent = max(0.0, self.percent - battery_kwh / self.capacity_kwh * 100)
