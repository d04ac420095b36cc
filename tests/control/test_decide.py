"""Random houses and random mishaps, with `decide` alone between them and the fuses."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.config.load import parse_config
from daemon.control.config import CircuitConfig, SolarConfig
from daemon.control.decide import MOST_SWITCHES, _sparing, decide
from daemon.control.demand import Situation
from daemon.control.habits import Habits
from daemon.control.snapshot import Alarm, Memory, Seat, Snapshot, Supply, Trace, Want
from daemon.control.wiring import MAIN, Wiring
from daemon.domain.prices import Slot
from devices.contracts import Abilities, ChargerState, MeterState
from tests.support.homes import FLAT, GARAGE, HOME

NOW = datetime(2027, 1, 12, 12, tzinfo=UTC)
SLOT = Slot(NOW, NOW + timedelta(days=1), 0.3)
KW_PER_A = 0.23
SOME_DEMAND = Situation(
    parse_config(HOME + FLAT + GARAGE, Path()), False, False, "garage", None, None, Habits()
).demand({}, NOW)
DEMANDS = {
    mode: SOME_DEMAND._replace(mode=mode, dues=(), need_kwh=0.0, fills=False) for mode in ("now", "off", "solar")
}
PATHS = {MAIN: (MAIN,), "barn": ("barn", MAIN), "shed": ("shed", "barn", MAIN)}


@dataclass
class Box:
    """A charger and its car, as they really are."""

    wiring: Wiring
    line: int = 0
    car_phases: int = 3
    car_a: float = 32  # the most that the car takes
    mode: str = "now"
    is_reachable: bool = True
    obeys: bool = True
    offer: tuple[float, int] = (0, 3)
    told: tuple[float, int] | None = None
    stale: ChargerState | None = None  # measurements that it goes on reporting
    learned_phases: int | None = None

    def terminals_a(self, offer=None):
        current_a, phases = offer or self.offer
        return [min(current_a, self.car_a) * (n < min(phases, self.car_phases, self.wiring.phases)) for n in range(3)]

    def seat(self):
        wiring, (current_a, phases), currents_a = self.wiring, self.offer, self.terminals_a()
        state = ChargerState(
            reachable=True,
            plugged=True,
            enabled=current_a > 0,
            charging=any(currents_a),
            current_limit_a=current_a or None,
            phases=phases if wiring.abilities.switches_phases else None,
            power_kw=self.stale.power_kw if self.stale else sum(currents_a) * KW_PER_A,
            currents_a=self.stale.currents_a if self.stale else tuple(currents_a),
            confirmed=self.told in (None, self.offer),
        )
        state = state if self.is_reachable else ChargerState(reachable=False, confirmed=False)
        demand, car_phases = DEMANDS[self.mode], self.learned_phases or wiring.phases
        return Seat(wiring, state, True, True, demand, car_phases, 22, wiring.phases, False, False)


def box(name, *, circuit=MAIN, phases=3, line=0, says_line=True, kind="wallbox", max_a=16, priority=0, **truth):
    abilities = Abilities(None if kind == "plug" else 1.0, switches_phases=kind == "switching" and phases == 3)
    min_a, first_line = max_a if kind == "plug" else 6, line if says_line else None
    wiring = Wiring(name, abilities, 230, phases, min_a, max_a, 6, first_line, PATHS[circuit], priority)
    return Box(wiring, line, offer=(0, phases), **truth)


class House:
    def __init__(self, *boxes, fuses_a=(25, 100, 100), has_currents=True, batteries=(), inverters=()):
        main_a, barn_a, shed_a = fuses_a
        self.circuits = {
            "shed": CircuitConfig(fuse_a=shed_a, parent="barn"),
            "barn": CircuitConfig(fuse_a=barn_a, parent=MAIN, meter="barn"),
            MAIN: CircuitConfig(fuse_a=main_a, meter="grid"),
        }
        self.supply = Supply(self.circuits, 230, 0, 3, SolarConfig(), False, batteries, inverters)
        self.boxes, self.has_currents, self.time, self.signal_kw = boxes, has_currents, 0.0, None
        self.own_a = {MAIN: [0, 0, 0], "barn": [0, 0, 0]}
        self.meters = {name: MeterState() for name in ("grid", "barn", *batteries, *inverters)}
        self.memory = Memory(0.0, {each.wiring.name: Trace() for each in boxes}, {})

    @property
    def offers(self):
        return [each.offer[0] for each in self.boxes]

    def lines_a(self, circuit, offer_of=lambda each: each.offer):
        lines_a = [sum(own[n] for name, own in self.own_a.items() if circuit in PATHS[name]) for n in range(3)]
        for each in self.boxes:
            if circuit in each.wiring.circuits:
                for terminal, current_a in enumerate(each.terminals_a(offer_of(each))):
                    lines_a[(each.line + terminal) % 3] += current_a
        return lines_a

    def step(self, seconds=1.0, *, reads=True):
        self.time += seconds
        for meter, circuit in (("grid", MAIN), ("barn", "barn")) if reads else ():
            lines_a = self.lines_a(circuit)
            currents_a = tuple(lines_a) if self.has_currents else None
            self.meters[meter] = MeterState(sum(lines_a) * KW_PER_A, currents_a, read_at=self.time)
        seats = [each.seat() for each in self.boxes]
        snapshot = Snapshot(self.supply, seats, self.meters, SLOT, False, self.time, self.signal_kw)
        self.memory, _ = decide(snapshot, self.memory, NOW + timedelta(seconds=self.time))
        for each in self.boxes:
            if told := self.memory.traces[each.wiring.name].set_point:
                each.told = told.current_a if told.enabled else 0, told.phases or each.offer[1]
                if each.is_reachable and each.obeys:
                    each.offer = each.told

    def run(self, seconds):
        for _ in range(seconds // 5):
            self.step(5)

    def overloads(self, offer_of=lambda each: each.offer):
        """Those that are the chargers' doing."""
        return [
            (name, line, current_a)
            for name, circuit in self.circuits.items()
            for line, (current_a, own_a) in enumerate(
                zip(self.lines_a(name, offer_of), self.lines_a(name, lambda _: (0, 1)), strict=True)
            )
            if current_a > max(circuit.fuse_a, own_a) + 1e-6
        ]


def is_told(each):
    return each.told or each.offer


def random_house(chance):
    boxes = [
        box(
            str(number),
            circuit=chance.choice([MAIN, MAIN, "barn", "shed"]),
            phases=chance.choice([1, 3, 3]),
            line=chance.randrange(3),
            says_line=chance.random() < 0.6,
            kind=chance.choice(["wallbox", "wallbox", "switching", "plug"]),
            max_a=chance.choice([10, 16, 32]),
            priority=chance.choice([0, 0, 1]),
            car_phases=chance.choice([1, 2, 3, 3]),
            mode=chance.choice(["now", "now", "solar"]),
        )
        for number in range(chance.randint(1, 4))
    ]
    return House(*boxes, fuses_a=[chance.choice([16, 25, 35, 63]) for _ in range(3)])


def everyday_change(house, chance):
    each = chance.choice(house.boxes)
    match chance.randrange(8):
        case 0 | 1:
            house.own_a[MAIN] = [chance.choice([-20, -8, 0, 2.5, 9, 15, 22]) for _ in range(3)]
        case 2:
            house.own_a["barn"][chance.randrange(3)] = chance.choice([0, 4, 12])
        case 3:
            each.mode = chance.choice(list(DEMANDS))
        case 4:
            house.signal_kw = chance.choice([None, None, 2.5, 4.2, 11])
        case 5:
            each.learned_phases = min(each.car_phases, each.wiring.phases)


def pause_s(chance):
    return chance.choice([0.2, 1, 1, 5, 11, 25, 70])


chances = st.randoms(use_true_random=True)
many = settings(max_examples=40, deadline=None)


@many
@given(chances)
def test_one_reading_is_enough_to_end_any_overload(chance):
    house = random_house(chance)
    for _ in range(40):
        everyday_change(house, chance)
        house.step(pause_s(chance))
        assert not house.overloads()
        assert sum(sum(each.terminals_a()) for each in house.boxes) * KW_PER_A <= (house.signal_kw or math.inf) + 1e-6
        for each in house.boxes:
            assert each.offer[0] == 0 or (
                each.wiring.min_a <= each.offer[0] <= each.wiring.max_a and each.mode != "off"
            )


@many
@given(chances)
def test_no_rise_overloads_whichever_chargers_are_slow_or_out_of_reach(chance):
    house = random_house(chance)
    house.own_a[MAIN] = [chance.choice([0, 2.5, 9]) for _ in range(3)]
    for _ in range(40):
        each = chance.choice(house.boxes)
        each.mode = chance.choice(["now", "now", "off"])
        each.is_reachable, each.obeys = chance.random() < 0.8, chance.random() < 0.7
        house.step(pause_s(chance))
        assert not house.overloads()
        assert not house.overloads(is_told)


@many
@given(chances)
def test_measurements_that_stand_still_hide_no_overload_for_long(chance):
    house = random_house(chance)
    for _ in range(12):
        each = chance.choice(house.boxes)
        each.stale = each.seat().state if chance.random() < 0.6 else None
        everyday_change(house, chance)
        for _ in range(4):
            house.step(11)
        assert not house.overloads()


@many
@given(chances)
def test_without_a_fresh_reading_nothing_rises_above_the_safe_current(chance):
    house = random_house(chance)
    for _ in range(5):
        everyday_change(house, chance)
        house.step(pause_s(chance))
    read_at = house.time
    for _ in range(15):
        before = house.offers
        everyday_change(house, chance)
        house.step(chance.choice([1, 5, 11]), reads=False)
        if house.time >= read_at + 30:
            held = before if house.time < read_at + 60 else [0] * len(before)
            assert all(offer <= max(6, held_a) for offer, held_a in zip(house.offers, held, strict=True))


@many
@given(chances)
def test_under_a_steady_load_chargers_on_known_lines_settle(chance):
    house = random_house(chance)
    for each in house.boxes:
        each.mode, each.wiring = "now", replace(each.wiring, first_line=each.line)
    house.own_a[MAIN] = [chance.choice([0, 2.5, 9, 15]) for _ in range(3)]
    for _ in range(30):
        house.step(20)
    is_on = [bool(offer) for offer in house.offers]
    for _ in range(20):
        house.step(20)
        assert [bool(offer) for offer in house.offers] == is_on


def test_chargers_that_come_back_together_share_the_fuse():
    house = House(box("a"), box("b"), fuses_a=(63, 25, 25))
    for each in house.boxes:
        each.wiring = replace(each.wiring, circuits=PATHS["shed"])
    house.circuits["barn"] = CircuitConfig(fuse_a=63, parent=MAIN)
    house.run(60)
    for each in house.boxes:
        each.is_reachable = False
    house.run(60)
    assert 12 <= sum(each.told[0] for each in house.boxes) <= 25


def test_a_car_that_takes_more_phases_than_were_learned_is_limited_on_them():
    house = House(box("a", learned_phases=1))
    house.run(60)
    house.own_a[MAIN] = [0, 15, 0]
    house.step()
    assert house.offers == [10]


def test_an_overload_just_after_a_start_is_not_taken_for_the_car():
    house = House(box("a", car_a=10))
    house.step()
    house.own_a[MAIN] = [17, 0, 0]
    house.step()
    assert house.offers == [8]


def test_a_late_report_of_a_start_does_not_stop_the_car():
    house = House(box("a"))
    house.boxes[0].stale = house.boxes[0].seat().state
    house.run(15)
    assert house.offers == [16]


def test_a_car_that_is_slow_to_follow_is_not_lowered_twice():
    house = House(box("a"))
    house.run(60)
    house.own_a[MAIN], house.boxes[0].obeys = [13, 0, 0], False
    for _ in range(5):
        house.step()
    assert house.boxes[0].told[0] == 12


def test_a_charger_that_was_handed_back_above_its_maximum_counts_in_full():
    house = House(box("a", circuit="shed"), fuses_a=(63, 63, 20))
    house.memory.traces["a"], house.boxes[0].offer = Trace(is_released=True), (32, 3)
    house.step()
    assert house.offers == [16]


@pytest.mark.parametrize(("inverters", "offer"), [(("pv",), 8), ((), 16)], ids=["metered", "unknown"])
def test_a_meter_without_currents_leaves_room_for_the_load_that_the_sun_hides(inverters, offer):
    house = House(box("a"), has_currents=False, inverters=inverters)
    house.own_a[MAIN], house.meters["pv"] = [17, -17, 0], MeterState(17 * KW_PER_A, read_at=0.0)
    house.run(60)
    assert house.offers == [offer]


def test_a_silent_home_battery_is_not_drained():
    house = House(box("a", phases=1, mode="solar"), batteries=("battery",))
    house.own_a[MAIN] = [-15, 0, 0]
    house.run(90)
    assert house.offers == [11]
    for _ in range(60):
        house.own_a[MAIN] = [-house.offers[0], 0, 0]  # the sun has gone, and the battery keeps the grid at zero
        house.step(5)
    assert house.offers == [0]


@pytest.mark.parametrize(("is_pressed", "rule"), [(False, "resting"), (True, "plan")])
def test_only_a_pressing_deadline_outranks_the_relays_rest(is_pressed, rule):
    seat = SimpleNamespace(is_pressed=is_pressed)
    worn = Trace(switches=(1.0,) * MOST_SWITCHES)
    assert _sparing(seat, Want("plan", 16, 16, 3), worn, Alarm(NOW, 2.0)).rule == rule
