"""Chargers and meters that report little or late, or that have a mind of their own."""

import pytest

from daemon.domain.errors import NightwattError
from daemon.simulation.home import CHARGERS, SimulatedHome
from devices.simulated.meters import TasmotaSml
from devices.simulated.plugs import Tasmota
from devices.simulated.vehicle import Vehicle
from devices.simulated.warp import Warp
from tests.support.homes import CAR, CARPORT, FUSED, GARAGE, HOME, METER, NIGHT, SILENT_CAR, amps, load, offers, told

WARP = GARAGE.replace('"go-e"', '"warp"')
OPENEVSE = '[chargers.garage]\nprofile = "openevse"\ntopic = "openevse-e5f6"\nmax_current_a = 32\n'
TOTAL = '[meters.grid]\nprofile = "tasmota-sml"\ntopic = "sml"\n'
NOON, OFF_PEAK = "2027-01-12T12:00", "2027-01-12T22:00"


class BalancingWarp(Warp):
    holds_back = False

    @property
    def offered_a(self):
        return 0 if self.holds_back else super().offered_a


class MeterlessWarp(Warp):
    def _say(self, topic, *more, **options):
        if not topic.endswith("meter/values"):
            super()._say(topic, *more, **options)


class SlowWarp(Warp):
    """Its power comes every five minutes, and all else at once."""

    _round = None

    def _say(self, topic, *more, **options):
        if topic.endswith("meter/values"):
            last, self._round = self._round, self._ticker.time() // 300
            if last == self._round:
                return
        super()._say(topic, *more, **options)


class PlugOfSlowCar(Tasmota):
    """The car begins 8 s after the relay has closed, which shows only in the next poll."""

    _closed_at = -100

    def _switch(self, on, *more):
        if on and not self.relay_on:
            self._closed_at = self._ticker.time()
            self._ticker.call_later(8.01, self._begin)
        super()._switch(on, *more)

    def _begin(self):
        self.silent = True
        self.update()
        self.silent = False

    @property
    def offered_a(self):
        return super().offered_a if self._ticker.time() >= self._closed_at + 8 else 0


def highest_a(home):
    return round(max(home.grid_kw()) / 0.23, 1)


async def pause(home, holder, switch, minutes):
    while home.charger.energy_kwh < 2:
        await home.advance(60)
    for is_paused in (True, False):
        setattr(holder, switch, is_paused)
        home.charger.update()
        await home.advance(minutes=minutes)


@pytest.mark.parametrize("by", ["charger", "car"])
@pytest.mark.parametrize(
    ("car", "function", "arguments", "kwh"),
    [("", "set_goal", {"energy_kwh": 30, "by": "16:00"}, 30), (CAR, "start", {"percent": 80}, 36)],
)
async def test_a_pause_does_not_pass_for_a_full_battery(monkeypatch, by, car, function, arguments, kwh):
    monkeypatch.setitem(CHARGERS, "warp", BalancingWarp)
    async with SimulatedHome(HOME + NIGHT + WARP + car, NOON) as home:
        await home.plug_in(20)
        await home.call(function, **arguments)
        await pause(home, *((home.charger, "holds_back") if by == "charger" else (home.vehicle, "asleep")), minutes=3)
        await home.run_until("16:00")
        assert home.charger.energy_kwh == pytest.approx(kwh, abs=0.3)


async def test_a_plain_start_outlasts_the_chargers_own_pause_which_is_named(monkeypatch):
    monkeypatch.setitem(CHARGERS, "warp", BalancingWarp)
    async with SimulatedHome(HOME + NIGHT + WARP, NOON) as home:
        await home.plug_in(20)
        await home.call("start")
        await pause(home, home.charger, "holds_back", minutes=10)
        assert (home.status().rule, home.charger.offered_a) == ("start_order", 16)
        assert "holds the power back by itself" in told(home, "car_asleep")[0].message


async def test_a_charger_without_its_optional_meter_is_taken_to_give_what_it_offers(monkeypatch):
    monkeypatch.setitem(CHARGERS, "warp", MeterlessWarp)
    async with SimulatedHome(HOME + NIGHT + WARP + SILENT_CAR, NOON) as home:
        await home.plug_in(10)
        await home.call("start", energy_kwh=5)
        await home.run_until("20:00")
        assert home.charger.energy_kwh == pytest.approx(5, abs=0.1)


@pytest.mark.parametrize("max_kw", ["", "max_kw = 3.68\n"])
async def test_nor_does_it_leave_a_car_on_one_phase_short(monkeypatch, max_kw):
    monkeypatch.setitem(CHARGERS, "warp", MeterlessWarp)
    async with SimulatedHome(HOME + NIGHT + WARP + SILENT_CAR + max_kw, NOON) as home:
        home.vehicle.phases = 1
        await home.plug_in(10)
        await home.call("set_goal", energy_kwh=20, by="07:00")
        await home.run_until("07:00")
        assert 19.9 < home.charger.energy_kwh < (20.1 if max_kw else 37)


@pytest.mark.parametrize("line", ["", 'line = "L1"\n'])
@pytest.mark.parametrize("phases", [1, 3])
async def test_a_car_charges_steadily_where_the_charger_reports_no_currents(phases, line):
    async with SimulatedHome(FUSED + WARP + line + METER, OFF_PEAK, report_every_s=10) as home:
        await load(home, 13, 1, 1)
        await home.advance(70)
        home.charger.plug(Vehicle(percent=10, phases=phases))
        await home.advance(minutes=15)
        assert (home.charger.switches, highest_a(home)) == (1, 25)
        await load(home, 17, 1, 1)
        await home.advance(minutes=5)
        assert (home.charger.switches, highest_a(home)) == (1, 25)


@pytest.mark.parametrize("line", ["", 'line = "L1"\n'])
@pytest.mark.parametrize(("max_kw", "house_a"), [(7, 28), (5, 29), (3, 33)])
async def test_a_weak_draw_on_three_phases_gives_way_at_once(line, max_kw, house_a):
    config = HOME + "fuse_a = 35\n" + NIGHT + WARP + "max_current_a = 32\n" + line + METER
    async with SimulatedHome(config, OFF_PEAK, report_every_s=10) as home:
        await home.advance(70)
        home.charger.plug(Vehicle(percent=10, max_kw=max_kw))
        await home.advance(minutes=5)
        await load(home, house_a, 1, 1)
        for _ in range(60):
            assert highest_a(home) <= 35
            await home.advance(5)


@pytest.mark.parametrize("second", [0, 57])
async def test_a_car_that_shows_only_in_the_next_poll_is_not_taken_for_the_house(monkeypatch, second):
    monkeypatch.setitem(CHARGERS, "tasmota", PlugOfSlowCar)
    plug = '[chargers.garage]\nprofile = "tasmota"\ntopic = "plug"\nmax_current_a = 13\n'
    async with SimulatedHome(FUSED + plug + METER, f"2027-01-12T20:55:{second:02}", report_every_s=300) as home:
        await load(home, 2, 2, 2)
        await home.plug_in(10)
        switches = home.charger.switches
        await home.run_until("21:15")
        assert home.charger.switches - switches == 1


async def test_nor_is_one_whose_power_comes_minutes_after_its_status(monkeypatch):
    monkeypatch.setitem(CHARGERS, "warp", SlowWarp)
    async with SimulatedHome(FUSED + WARP + METER, OFF_PEAK, report_every_s=5) as home:
        await load(home, 4, 2, 2)
        await home.advance(70)
        await home.plug_in(10)
        await home.advance(minutes=15)
        assert (home.charger.switches, offers(home)) == (1, [16])


@pytest.mark.parametrize(("phases", "oven_a", "offer_a"), [(3, 0, 16), (1, 20, 0)])
async def test_behind_a_total_only_the_whole_offer_passes_for_such_a_car(monkeypatch, phases, oven_a, offer_a):
    monkeypatch.setitem(CHARGERS, "warp", SlowWarp)
    async with SimulatedHome(FUSED + WARP + TOTAL, OFF_PEAK, report_every_s=5) as home:
        TasmotaSml(home.outside, home.clock, home.grid_kw, "sml")
        home.house_kw = amps(2, 0, 0)
        await home.advance(70)
        home.charger.plug(Vehicle(percent=10, phases=phases))
        await home.advance(10)
        home.house_kw = amps(2 + oven_a, 0, 0)
        await home.advance(20)
        assert offers(home) == [offer_a]


@pytest.mark.parametrize(("override", "house_a"), [({}, 35), ({"charge_current": 32}, 20)])
async def test_the_fuse_outranks_the_button_of_an_openevse(override, house_a):
    async with SimulatedHome(HOME + "fuse_a = 40\n" + NIGHT + OPENEVSE + METER, NOON, report_every_s=30) as home:
        await home.advance(70)
        await home.plug_in(10)
        home.charger.override = {"state": "active", **override}
        home.charger.update()
        await home.advance(minutes=5)
        assert offers(home) == [32]
        await load(home, house_a, 0, 0)
        await home.advance(7)
        assert highest_a(home) <= 40
        await load(home, 1, 0, 0)
        await home.advance(minutes=5)
        assert offers(home) == [32]


async def test_a_passing_fault_does_not_undo_the_owners_stop():
    async with SimulatedHome(HOME + NIGHT + OPENEVSE, OFF_PEAK, report_every_s=30) as home:
        await home.plug_in(10)
        home.charger.override = {"state": "disabled"}
        for is_faulted in False, True, False:
            home.charger.faulted = is_faulted
            home.charger.update()
            await home.advance(60)
        assert (home.status().rule, offers(home)) == ("yielded", [0])


async def test_an_overload_that_no_command_ends_is_an_urgent_alert():
    async with SimulatedHome(FUSED + GARAGE + METER, OFF_PEAK) as home:
        await home.advance(70)
        await home.plug_in(10)
        home.charger.read_only = True
        await load(home, 20, 0, 0)
        await home.advance(65)
        (alert,) = [event for event in told(home, "problem") if "overloaded" in event.message]
        assert alert.urgent
        assert "garage goes on charging" in alert.message


@pytest.mark.parametrize(("house_a", "cut_to_a"), [(21, 0), (15, 10)])
async def test_an_owners_setting_comes_back_after_a_cut_for_the_fuse_and_stays_theirs(house_a, cut_to_a):
    async with SimulatedHome(FUSED + GARAGE + METER, NOON) as home:

        async def in_the_app(**keys):
            home.charger.keys.update(keys)
            home.charger.update()
            await home.advance(30)

        await home.advance(70)
        await home.plug_in(10)
        await home.advance(60)
        for _ in range(4):
            await in_the_app(frc=2, amp=14)
        assert (home.status().rule, offers(home)) == ("yielded", [14])
        for then_a, offer_a in (house_a, cut_to_a), (1, 14), (15, 10):
            await load(home, then_a, 0, 0)
            await home.advance(minutes=4)
            assert offers(home) == [offer_a]
        await in_the_app(frc=1)
        await load(home, 1, 0, 0)
        await home.advance(minutes=4)
        assert offers(home) == [0]


async def test_a_lost_meters_last_load_counts_for_half_an_hour():
    async with SimulatedHome(FUSED + GARAGE + CARPORT + METER, OFF_PEAK) as home:
        await load(home, 22, 2, 2)
        await home.advance(70)
        for charger in home.chargers.values():
            charger.plug(Vehicle(percent=10))
        await home.advance(minutes=5)
        home.meters["grid"].silent = True
        await home.advance(minutes=29)
        assert offers(home) == [0, 0]
        await home.advance(minutes=2)
        assert offers(home) == [6, 6]


async def test_a_lost_main_meter_does_not_hide_a_live_one_below_it():
    annex = '[circuits.annex]\nfuse_a = 25\nmeter = "annex"\n[meters.annex]\nprofile = "tasmota-sml"\ntopic = "sml"\n'
    async with SimulatedHome(FUSED + GARAGE + METER + annex, OFF_PEAK) as home:
        TasmotaSml(home.outside, home.clock, lambda: home.house_kw, "sml")
        await home.plug_in(10)
        await home.advance(minutes=3)
        home.meters["grid"].silent = True
        await home.advance(minutes=2)
        assert offers(home) == [6]
        home.house_kw = amps(24, 0, 0)
        await home.advance(10)
        assert offers(home) == [0]


async def test_panels_behind_a_total_need_their_own_meter():
    config = FUSED + GARAGE + TOTAL + "[solar]\n"
    with pytest.raises(NightwattError, match="gives only a total"):
        await SimulatedHome(config, NOON).start()
    async with SimulatedHome(config + '[meters.solar]\nprofile = "tasmota-sml"\ntopic = "pv"\n', NOON) as home:
        TasmotaSml(home.outside, home.clock, home.grid_kw, "sml")
        TasmotaSml(home.outside, home.clock, lambda: [21 * 0.23, 0, 0], "pv")
        home.house_kw = [7 * 0.23, -7 * 0.23, -7 * 0.23]
        await home.advance(70)
        await home.plug_in(10)
        await home.call("start")
        await home.advance(minutes=5)
        assert offers(home) == [11]


async def test_with_solar_a_car_of_unknown_level_keeps_up_with_longer_drives(monkeypatch):
    monkeypatch.setattr("daemon.simulation.home.METER_EVERY_S", 1800)
    config = HOME + NIGHT + GARAGE + SILENT_CAR + METER + "options = { poll_s = 1800 }\n[solar]\n"
    async with SimulatedHome(config, "2027-01-04T18:00", report_every_s=900) as home:
        home.vehicle.percent, arrivals = 100, []
        for kwh in [8] * 6 + [20] * 7:
            home.vehicle.drive(kwh)
            arrivals.append(home.vehicle.percent)
            await home.plug_in()
            await home.run_until("07:30")
            await home.unplug()
            await home.run_until("18:00")
        assert min(arrivals) > 20
