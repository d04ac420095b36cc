import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from daemon.simulation.home import SimulatedHome
from tests.support.homes import CAR, GARAGE, HOME, NIGHT, TUESDAY, energy_between, told


@pytest.fixture
async def home(tmp_path):
    async with SimulatedHome(HOME + NIGHT + GARAGE + CAR, TUESDAY, folder=tmp_path) as home:
        await home.plug_in(30)
        yield home


async def restart(home, down_s=0):
    await home.crash()
    await home.advance(down_s)
    await home.start()


async def test_what_was_acknowledged_survives_a_crash(home):
    await home.call("set_goal", percent=80, by="6:30", repeat="mon-fri")
    await home.call("set_limits", min_percent=10, max_price=0)
    await home.call("set_mode", mode="solar")
    await home.call("stop", until="2027-01-14T12:00")
    before = home.status()
    await restart(home)
    assert home.status() == before


@pytest.mark.parametrize("down_s", [0, 1800])
async def test_scenario_13_a_restart_counts_no_energy_twice(home, down_s):
    await home.call("set_goal", percent=80, by="07:00")
    await home.run_until("22:08")
    await restart(home, down_s)
    assert home.status().battery_percent == pytest.approx(home.vehicle.percent, abs=1)
    await home.run_until("07:00")
    assert int(home.vehicle.percent) == 80
    history = await home.call("history")
    assert (history["count"], history["energy_kwh"]) == (1, pytest.approx(home.charger.energy_kwh, abs=0.01))


@pytest.mark.parametrize("has_goal", [False, True])
async def test_a_restart_causes_no_blip(home, has_goal):
    if has_goal:
        await home.call("set_goal", percent=80, by="07:00")
    await home.run_until("22:00")
    home.charger.commands.clear()
    await restart(home)
    await home.advance(minutes=5)
    assert home.charger.commands == []


async def test_a_rebooted_charger_is_held_off_again(home):
    await home.advance(minutes=5)
    home.charger.reboot()
    assert await energy_between(home, None, "20:00") < 0.01


async def test_after_a_day_away_the_stay_is_not_taken_for_the_same(home):
    await home.call("set_goal", energy_kwh=10, by="07:00", repeat="daily")
    await home.run_until("06:00")
    await restart(home, 13 * 3600)
    assert await energy_between(home, None, "07:00") == pytest.approx(10, abs=0.1)


async def test_a_jump_over_a_window_edge_is_followed_at_once(home):
    home.clock.jump(timedelta(hours=4))
    await home.advance(1)
    assert home.charger.power_kw > 11


async def test_a_wrong_date_at_boot_loses_nothing_and_is_reported(home):
    await home.call("set_goal", percent=80, by="2027-01-14T07:00")
    await home.advance(hours=2)
    await home.crash()
    wrong_by = timedelta(days=-20_000)
    home.clock.jump(wrong_by)
    await home.start()
    await home.advance(hours=2)
    assert [event.urgent for event in told(home, "problem") if "clock" in event.message] == [True]
    assert home.status().goal is None
    await home.call("stop")
    home.clock.jump(-wrong_by)
    await home.advance(minutes=11)
    assert (home.status().goal.percent, home.status().rule) == (80, "stop_order")


async def test_a_short_jump_into_the_future_loses_no_goal_or_order(home):
    await home.call("set_goal", percent=80, by="07:00")
    await home.call("stop", until="23:00")
    for by in (400, -400):
        home.clock.jump(timedelta(days=by))
        await home.advance(minutes=11)
    assert (home.status().goal.percent, home.status().rule) == (80, "stop_order")


async def test_a_full_disk_stops_no_charging_and_only_delays_saving(home, monkeypatch):
    connection = home.core.database._connection

    async def full():
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(connection, "commit", full)
        outcome = await home.call("start")
        assert not outcome["saved"]
        assert "will not survive a restart" in outcome["message"]
        assert home.charger.power_kw > 11
    await home.advance(minutes=20)
    await restart(home)
    assert home.status().rule == "start_order"


async def test_a_daily_backup_is_kept_and_old_decisions_go(tmp_path):
    async with SimulatedHome(HOME + NIGHT + GARAGE, TUESDAY, folder=tmp_path, report_every_s=600) as home:
        await home.core.database.write([("INSERT INTO decisions VALUES (1, 'garage', 0, 'held', 'old')", ())])
        await home.advance(hours=2)
    with closing(sqlite3.connect(tmp_path / "state/backups/daily-2027-01-12.db")) as backup:
        assert backup.execute("SELECT count(*) FROM decisions WHERE at = 1").fetchone() == (1,)
    with closing(sqlite3.connect(tmp_path / "state/nightwatt.db")) as database:
        assert database.execute("SELECT rule FROM decisions").fetchall() == [("unplugged",)]


async def test_an_idle_daemon_writes_about_once_an_hour(home, monkeypatch):
    await home.call("set_mode", mode="off")
    await home.advance(minutes=5)
    writes, write = [], home.core.database.write
    monkeypatch.setattr(home.core.database, "write", lambda statements: writes.append(1) or write(statements))
    await home.advance(hours=24)
    assert 20 <= len(writes) <= 28
