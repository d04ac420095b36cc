"""What is learned of a car and its driver, from stay to stay."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from statistics import quantiles

from daemon.control.draw import TAPER_FROM_PERCENT, Intake
from daemon.control.wishes import Reading
from daemon.planning.model import Stay
from daemon.store.history import Charge

DEFAULT_NEED_KWH = 15.0
LEAST_NEED_KWH = 5.0
FEW_STAYS = 5
RECENT_STAYS = 30
KEPT_STAYS = 200
LEAST_GAIN_PERCENT = 15.0  # readings are whole percents, so a smaller gain says little about losses


@dataclass(slots=True)
class Traits:
    efficiency: float | None = None
    rates_kw: dict[str, float] = field(default_factory=dict)  # the most that it took, by charger
    knee_percent: float | None = None
    tail_kw: float | None = None
    left_at: datetime | None = None
    left_percent: float | None = None
    unknown_since: datetime | None = None  # no stay since then has had a battery reading, or ended with a full car

    def learn_intake(self, charger: str, intake: Intake, stay_kwh: float, first: Reading | None) -> None:
        if intake.best_kw and stay_kwh >= LEAST_NEED_KWH and (first is None or first.percent < TAPER_FROM_PERCENT):
            self.rates_kw[charger] = intake.best_kw
            if intake.knee_percent:
                self.knee_percent, self.tail_kw = intake.knee_percent, intake.tail_kw

    def learn_losses(self, first: Reading, last: Reading, capacity_kwh: float) -> None:
        gain_percent = last.percent - first.percent
        if first.mark and last.mark and gain_percent >= LEAST_GAIN_PERCENT and last.mark.kwh > first.mark.kwh:
            measured = gain_percent / 100 * capacity_kwh / (last.mark.kwh - first.mark.kwh)
            if 0.5 <= measured <= 1.15:  # a worn battery holds less than its stated size
                self.efficiency = measured if self.efficiency is None else 0.7 * self.efficiency + 0.3 * measured


class Habits:
    def __init__(self) -> None:
        self.traits = Traits()
        self.usual_kwh = DEFAULT_NEED_KWH
        self.usual_price: float | None = None
        self._charges: deque[Charge] = deque(maxlen=KEPT_STAYS)

    @property
    def stays(self) -> list[Stay]:
        return [Stay(charge.plug_in, charge.plug_out, charge.used_kwh) for charge in self._charges if charge.plug_out]

    def learn(self, *charges: Charge) -> None:
        self._charges.extend(charges)
        recent = list(self._charges)[-RECENT_STAYS:]
        if len(used := [charge.used_kwh for charge in recent if charge.used_kwh >= 1]) >= FEW_STAYS:
            self.usual_kwh = max(LEAST_NEED_KWH, quantiles(used, n=5, method="inclusive")[-1])
        if len(bought := [charge for charge in recent if charge.energy_kwh >= 1 > charge.solar_kwh]) >= FEW_STAYS:
            self.usual_price = sum(charge.cost for charge in bought) / sum(charge.energy_kwh for charge in bought)
