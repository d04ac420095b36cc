from itertools import pairwise

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, FLAT, GARAGE, HOME, NIGHT, SLOW_PLUG, TUESDAY, clock_time, energy_between, told

PSEG = """
[home]
timezone = "America/New_York"
currency = "USD"
voltage = 240
[tariff]
preset = "pseg-ev"
price = 0.30
off_peak_price = 0.12
[chargers.garage]
profile = "go-e"
topic = "go-eCharger/1"
max_current_a = 32
"""


async def test_a_charger_that_starts_by_itself_is_held_until_off_peak_and_stopped_after():
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY, report_every_s=300) as home:
        home.vehicle.capacity_kwh = 500
        await home.plug_in(0)
        assert await energy_between(home, None, "20:59") == 0
        assert home.status().reason == "It is not off-peak; that starts Tuesday 21:00."
        assert clock_time(home, home.status().next_start) == "Tue 21:00"
        assert await energy_between(home, None, "07:00") == pytest.approx(110.4, abs=0.01)
        assert await energy_between(home, None, "20:00") < 0.01
        assert [event.kind for event in home.events if "peak" in event.kind] == ["off_peak_started", "off_peak_ended"]


@pytest.mark.parametrize("wednesday", ["2026-03-04", "2026-10-28"], ids=["clocks forward", "clocks back"])
async def test_a_week_on_pseg_ev_with_a_clock_change_draws_no_peak_energy(wednesday):
    async with SimulatedHome(PSEG, f"{wednesday}T18:00", report_every_s=1800) as home:
        home.vehicle.capacity_kwh = 5000  # never full, so every window is used to its end
        samples = []
        for _ in range(7):
            await home.plug_in()
            for until in ("21:00", "07:00", "08:00"):
                samples.append((home.clock.now().astimezone(home.zone), home.charger.energy_kwh))
                await home.run_until(until)
            samples.append((home.clock.now().astimezone(home.zone), home.charger.energy_kwh))
            await home.unplug()
            await home.run_until("18:00")
        peak_kwh = night_hours = 0
        for (start, before), (_, after) in pairwise(samples):
            if start.hour == 21:
                night_hours += (after - before) / 7.68
            elif start.weekday() < 5:
                peak_kwh += after - before
        assert peak_kwh < 0.001
        assert night_hours == pytest.approx(69 if "-03-" in wednesday else 71, abs=0.01)
        history = await home.call("history")
        assert history["count"] == 7
        assert history["cost"] == pytest.approx(0.12 * home.charger.energy_kwh, abs=0.05)


async def test_a_charge_is_recorded_with_its_cost_and_saving():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.run_until("08:00")
        await home.unplug()
        history = await home.call("history")
        assert (history["energy_kwh"], history["cost"]) == pytest.approx((30, 3.6), abs=0.03)
        assert history["saving"] == pytest.approx(30 * 0.18, abs=0.03)
        assert history["charges"][0]["car"] == "family"
        [finished] = told(home, "charge_finished")
        assert finished.message == "Charging has finished at 100 %: 30.0 kWh for 3.60 EUR."


async def test_the_fill_level_ends_an_off_peak_charge():
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR + "fill_percent = 80", TUESDAY, report_every_s=300) as home:
        await home.plug_in(50)
        await home.run_until("08:00")
        assert home.vehicle.percent == pytest.approx(80.2, abs=0.2)


async def test_a_flat_tariff_plans_the_usual_need():
    async with SimulatedHome(HOME + FLAT + GARAGE, TUESDAY, report_every_s=300) as home:
        await home.plug_in(10)
        assert await energy_between(home, None, "07:00") == pytest.approx(15, abs=0.1)


async def test_the_usual_need_is_learned_and_survives_a_restart(tmp_path):
    async with SimulatedHome(HOME + FLAT + GARAGE + CAR, TUESDAY, folder=tmp_path, report_every_s=1800) as home:
        home.vehicle.percent = 95
        for _ in range(7):
            await home.plug_in(home.vehicle.percent - 10)
            await home.run_until("08:00")
            await home.unplug()
            await home.run_until("18:00")
        await home.stop()
        await home.start()
        await home.plug_in(20)
        assert (await home.call("plan"))["energy_kwh"] == pytest.approx(6, abs=1)


async def test_a_plug_is_switched_without_assuming_a_car():
    async with SimulatedHome(HOME + NIGHT + SLOW_PLUG, TUESDAY, report_every_s=300) as home:
        await home.run_until("23:00")
        assert home.charger.relay_on
        assert home.status().plugged is None
        await home.plug_in(10)
        assert await energy_between(home, None, "12:00") == pytest.approx(8 * 2.3, abs=0.01)
        assert not [event for event in home.events if event.speak]
        assert (await home.call("history"))["saving"] == 0


async def test_observing_commands_nothing():
    home = SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY)
    await home.start(observe=True)
    await home.plug_in(10)
    await home.advance(minutes=10)
    assert home.charger.commands == []
    assert home.status().rule == "held"
    await home.stop()


async def test_decisions_are_kept_with_their_reasons():
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY, report_every_s=300) as home:
        await home.plug_in(10)
        await home.run_until("21:30")
        await home.core.database.flush()
        decisions = (await home.call("explain"))["decisions"]
        assert [(each["rule"], each["enabled"]) for each in decisions] == [
            ("off_peak", True),
            ("held", False),
            ("unplugged", False),
        ]
        assert decisions[0]["reason"] == "It is off-peak until Wednesday 07:00."
