"""What the car in this stay makes of the power on offer."""

from dataclasses import dataclass

from daemon.control.wiring import Wiring
from devices.contracts import ChargerState

DRAWING_KW = 0.2
ACTIVE_PHASE_A = 1.0
STEADY_S = 90.0  # for a car to follow a new offer
QUIET_S = 120.0  # on offer and not taken: the car is full, asleep or on a timer
IDLE_S = 900.0  # after which a quiet car that lost its share of the supply gets another try
TAPER_FROM_PERCENT = 70.0


def is_drawing(state: ChargerState) -> bool | None:
    return state.charging if state.power_kw is None else state.power_kw > DRAWING_KW


@dataclass(slots=True)
class Intake:
    phases: int | None = None  # that it uses when all are on offer
    ceiling_kw: float | None = None  # it takes no more than this at present
    best_kw: float | None = None  # the most that it took of a full offer
    knee_percent: float | None = None  # where it began to slow down
    tail_kw: float | None = None
    done: bool = False  # it took power, and then stopped by itself

    def note_phases(self, wiring: Wiring, state: ChargerState, offered_a: float) -> None:
        """Where no currents tell, more power than one phase could carry does."""
        if self.phases is None and state.power_kw and not state.currents_a:
            offered_a = max(offered_a, state.current_limit_a or 0.0) or wiring.max_a
            self.phases = None if wiring.fits_one_phase(state.power_kw, offered_a) else wiring.phases

    def observe(self, wiring: Wiring, state: ChargerState, offer: tuple[float, int], percent: float | None) -> None:
        """Learn from a car that has been drawing under a steady offer of amps and phases."""
        if (power_kw := state.power_kw) is None:
            return
        offered_a, phases = offer
        if phases == wiring.phases and state.currents_a:
            self.phases = sum(current_a > ACTIVE_PHASE_A for current_a in state.currents_a) or self.phases
        offered_kw = wiring.kw(offered_a, min(phases, self.phases or phases))
        is_full_offer = offered_a >= wiring.max_a and phases == wiring.phases
        if power_kw < (0.97 * offered_kw if is_full_offer else 0.75 * offered_kw - 0.5):
            if self.ceiling_kw is None or abs(power_kw - self.ceiling_kw) > 0.05 * power_kw:
                self.ceiling_kw = power_kw
        elif self.ceiling_kw is not None and power_kw > self.ceiling_kw:
            self.ceiling_kw = None
        if is_full_offer:
            self.best_kw = max(self.best_kw or 0.0, power_kw)
            if percent is not None and percent > TAPER_FROM_PERCENT and power_kw < 0.9 * self.best_kw:
                self.knee_percent = self.knee_percent or percent
                self.tail_kw = (0.9 * self.best_kw + power_kw) / 2


@dataclass(slots=True)
class Offer:
    """The present offer, in monotonic time."""

    setting: tuple[float, int] | None = None  # amps and phases, once the charger has confirmed them
    steady_at: float = 0.0
    quiet_since: float | None = None
    was_taken: bool = False
    idle_until: float = 0.0
    earlier_a: float = 0.0  # the most on offer since it was last steady

    def follow(self, setting: tuple[float, int] | None, drawing: bool | None, time: float) -> None:
        if time >= self.steady_at:
            self.earlier_a = 0.0
        if setting != self.setting:
            self.earlier_a = self.lately_a
            self.setting, self.steady_at = setting, time + STEADY_S
        if setting is None:
            self.quiet_since, self.was_taken = None, False
        elif drawing:
            self.quiet_since, self.was_taken, self.idle_until = None, True, 0.0
        elif drawing is not None:
            self.steady_at = time + STEADY_S
            self.quiet_since = time if self.quiet_since is None else self.quiet_since
            if self.quiet_s(time) >= QUIET_S:
                self.idle_until = time + IDLE_S

    @property
    def lately_a(self) -> float:
        return max(self.earlier_a, self.setting[0] if self.setting else 0.0)

    def quiet_s(self, time: float) -> float:
        return 0.0 if self.quiet_since is None else time - self.quiet_since + 1e-6
