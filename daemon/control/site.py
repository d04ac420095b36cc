"""The live state of the house. Only the controller's pass and an accepted change write to it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from daemon.control.bay import Bay
from daemon.control.cars import Gauge, KnownCar
from daemon.control.config import SiteConfig, SolarConfig
from daemon.control.demand import Demand, Situation, urgency
from daemon.control.grid_signal import GridSignal
from daemon.control.habits import Habits, Traits
from daemon.control.house import MonthPeak, PeakGuard, UsualLoad
from daemon.control.loads import LOST_S
from daemon.control.metering import Odometer
from daemon.control.snapshot import Memory, Seat, Supply, Trace
from daemon.control.stay import Stay
from daemon.control.timekeeping import ClockWatch, LatestTime
from daemon.control.wiring import MAIN, Wiring, circuits_of, has_limit
from daemon.control.wishes import NO_WISH, Owner, Wish, Wishes
from daemon.domain.clock import Clock
from daemon.domain.events import Event
from daemon.domain.money import speak_money
from daemon.domain.prices import Tariff
from daemon.domain.times import speak_moment
from daemon.store.documents import Documents
from devices.contracts import Car, Charger, Meter

PLAN_WITHOUT_METER_S = 600.0  # a shorter silence is not worth buying early for
SPARE_TIME = 1.25
KEEPS_GOING = 1.2


@dataclass(frozen=True, slots=True)
class Equipment:
    chargers: Mapping[str, Charger]
    cars: Mapping[str, Car]
    meters: Mapping[str, Meter]


class Site:
    def __init__(
        self,
        config: SiteConfig,
        equipment: Equipment,
        tariff: Tariff,
        clock: Clock,
        documents: Documents,
        *,
        observing: bool = False,
    ) -> None:
        self.observing = observing  # the devices are sent nothing
        self.config, self.tariff, self.clock, self.documents = config, tariff, clock, documents
        self.zone, self.meters = config.home.timezone, equipment.meters
        self.bays = {name: self._bay(name, device) for name, device in equipment.chargers.items()}
        self.cars = {name: KnownCar(name, own, equipment.cars.get(name), Habits()) for name, own in config.cars.items()}
        self.habits = {bay.owner: bay.habits for bay in self.bays.values()}
        self.habits |= {Owner("car", name): car.habits for name, car in self.cars.items()}
        for owner, habits in self.habits.items():
            habits.traits = documents.get(_name("traits", owner), Traits) or Traits()
        for name, car in self.cars.items():
            car.gauge = documents.get(f"gauge/{name}", Gauge) or Gauge()
        self.wishes = {owner: documents.get(_name("wish", owner), Wish) or NO_WISH for owner in self.habits}
        self.supply = Supply(
            circuits=circuits_of(config),
            voltage=config.home.voltage,
            house_kw=config.home.house_kw,
            phases=max((charger.phases for charger in config.chargers.values()), default=1),
            solar=config.solar or SolarConfig(),
            has_solar=config.has_solar,
            batteries=config.meters_for("battery"),
            inverters=config.meters_for("solar"),
        )
        self.usual_load = documents.get("usual_load", UsualLoad) or UsualLoad()
        self.peak_guard = PeakGuard(config.tariff, self.zone, documents.get("peak", MonthPeak) or MonthPeak())
        self.signal = (config.grid_signal and documents.get("signal", GridSignal)) or GridSignal()
        self.clock_watch = ClockWatch(documents.get("latest_time", LatestTime) or LatestTime())
        self.memory = Memory(clock.time(), dict.fromkeys(self.bays, Trace()), {})
        self.seats: dict[str, Seat] = {}  # as of the last pass
        self.news: list[Event] = []  # to be emitted once the chargers have been told

    def when(self, moment: datetime) -> str:
        return speak_moment(moment, self.clock.now(), self.zone)

    def money(self, amount: float) -> str:
        return speak_money(self.config.home.currency, amount)

    def set_wish(self, owner: Owner, wish: Wish) -> None:
        if wish != self.wishes[owner]:
            self.wishes[owner] = wish
            self.documents.put(_name("wish", owner), wish)

    def save_bay(self, bay: Bay) -> None:
        self.documents.put(f"odometer/{bay.name}", bay.odometer)
        self.documents.put(f"stay/{bay.name}", bay.stay)
        for car in bay.cars:
            self.documents.put(f"gauge/{car.name}", car.gauge)
        bay.saved_kwh = bay.odometer.best_kwh

    def save_traits(self, owner: Owner) -> None:
        self.documents.put(_name("traits", owner), self.habits[owner].traits)

    def silent_s(self, meter: str) -> float:
        read_at = self.meters[meter].state.read_at
        return self.clock.time() - (self.memory.started_at if read_at is None else read_at)

    def is_lost(self, meter: str) -> bool:
        return self.silent_s(meter) >= LOST_S

    def situation(self, bay: Bay, car: KnownCar | None, *, absent: bool = False) -> Situation:
        habits, on_windows = car.habits if car else bay.habits, self.tariff.kind == "windows"
        stay = None if absent else bay.stay
        senses_plug = bay.wiring.abilities.senses_plug
        may_overcount, has_solar = bay.may_overcount and not (car and car.config.max_kw), self.supply.has_solar
        return Situation(self.config, has_solar, on_windows, bay.name, stay, car, habits, senses_plug, may_overcount)

    def seat(self, bay: Bay, cars: list[KnownCar], wishes: Wishes, now: datetime) -> Seat:
        """Of several possible cars, the needier."""
        trusted, time = self.clock_watch.is_trusted, self.clock.time()
        demands = [self.situation(bay, car).demand(wishes, now, trust_clock=trusted) for car in cars or (None,)]
        demand = max(demands, key=lambda each: urgency(each, now)) if demands[1:] else demands[0]
        car_phases = (bay.stay and bay.stay.intake.phases) or bay.wiring.phases
        phases, max_kw = self._power_for(bay, demand, car_phases)
        spare_s = (demand.departure - now).total_seconds() - 60 * self.config.home.margin_min
        # Once it has started, a little progress must not stop it again.
        spare_time = SPARE_TIME * (KEEPS_GOING if self.memory.traces[bay.name].rule == "plan" else 1)
        return Seat(
            wiring=bay.wiring,
            state=bay.state,
            is_read=time >= bay.read_at,
            plugged=bay.plugged,
            demand=demand,
            car_phases=car_phases,
            max_kw=max_kw,
            phases=phases,
            is_idle=time < bay.offer.idle_until,
            is_pressed=demand.has_goal and demand.dues[0].kwh * 3600 * spare_time > max(0.0, spare_s) * max_kw,
            may_use_one_phase=bay.stay is not None and bay.stay.intake.phases is None,
        )

    def _power_for(self, bay: Bay, demand: Demand, car_phases: int) -> tuple[int, float]:
        """The phases to use and the most that the car can be given, with the supply to itself."""
        wiring, supply = bay.wiring, self.supply
        limit_a, limit_kw = wiring.max_a, math.inf if self.signal.limit_kw is None else self.signal.limit_kw
        for name in wiring.circuits:
            if has_limit(circuit := supply.circuits[name]):
                house_kw = supply.house_kw if name == MAIN and circuit.meter is None else 0.0
                limit_a = min(limit_a, (circuit.fuse_a or math.inf) - wiring.amps(house_kw, supply.phases))
                limit_kw = min(limit_kw, (circuit.limit_kw or math.inf) - house_kw)
                if circuit.meter and self.silent_s(circuit.meter) > PLAN_WITHOUT_METER_S:
                    limit_a = min(limit_a, wiring.safe_a)
        is_narrow = wiring.abilities.switches_phases and limit_kw < wiring.kw(wiring.min_a, car_phases)
        phases = 1 if is_narrow else wiring.phases
        used = min(phases, car_phases)
        offered_kw = wiring.kw(wiring.at_most(min(limit_a, wiring.amps(limit_kw, used))), used)
        intake = bay.stay.intake if bay.stay else None
        if intake and (intake.ceiling_kw or intake.best_kw):
            taken_kw = intake.ceiling_kw
        else:
            taken_kw = (demand.car and demand.car.config.max_kw) or demand.habits.traits.rates_kw.get(bay.name)
        return phases, min(offered_kw, taken_kw or math.inf)

    def _bay(self, name: str, device: Charger) -> Bay:
        wiring = Wiring.of(name, self.config.chargers[name], device.abilities, self.config)
        odometer = self.documents.get(f"odometer/{name}", Odometer) or Odometer()
        return Bay(device, wiring, odometer, self.documents.get(f"stay/{name}", Stay))


def _name(kind: str, owner: Owner) -> str:
    return f"{kind}/{owner.kind}/{owner.name}"
