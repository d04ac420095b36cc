"""The real service on the real APScheduler, with only the wall clock frozen."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from freezegun import freeze_time

from daemon.app.service import Manner, running_service
from daemon.config.load import parse_config
from daemon.domain import service_clock
from daemon.domain.service_clock import ServiceClock
from devices.simulated.broker import MemoryBroker
from devices.simulated.go_e import GoE
from devices.simulated.vehicle import Vehicle
from tests.support.broker import until

CONFIG = """
home = { timezone = "America/New_York", currency = "USD" }
tariff = { price = 0.30, windows = [{ hours = "21:00-07:00", price = 0.12 }] }
chargers.garage = { profile = "go-e", topic = "go-eCharger/012345", options = { silence_s = 3600 } }
"""
LOOK_S = 0.01


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    monkeypatch.setattr(service_clock, "JUMP_CHECK_S", LOOK_S)


@asynccontextmanager
async def frozen_home(tmp_path, utc, heartbeat_s=3000):
    """With no heartbeat and a charger that is silent, only APScheduler can wake the loop."""
    config = parse_config(CONFIG, tmp_path)
    with freeze_time(utc, real_asyncio=True) as wall:
        async with ServiceClock() as clock:
            broker = MemoryBroker(clock)
            charger = GoE(broker.link(), clock, heartbeat_s=3000)
            charger.plug(Vehicle(capacity_kwh=500))
            manner = Manner(heartbeat_s=heartbeat_s, uses_disk=False)
            async with running_service(config, clock, broker.link(), manner=manner):
                await until(lambda: charger.keys["frc"])
                await asyncio.sleep(5 * LOOK_S)
                yield wall, charger
            charger.close()


async def is_on_after(wall, charger, utc):
    wall.move_to(utc)
    await asyncio.sleep(10 * LOOK_S)
    return charger.offered_a > 0


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("2027-01-13 02:00", "2027-01-13 12:00"),
        ("2027-03-14 02:00", "2027-03-14 11:00"),
        ("2027-11-07 01:00", "2027-11-07 12:00"),
    ],
    ids=["winter", "clocks forward", "clocks back"],
)
async def test_it_fires_at_both_edges_of_the_window_and_not_before(tmp_path, opens, closes):
    second = timedelta(seconds=1)
    opening, closing = (freeze_time(edge).time_to_freeze for edge in (opens, closes))
    async with frozen_home(tmp_path, opening - timedelta(hours=1)) as (wall, charger):
        assert not await is_on_after(wall, charger, opening - second)
        wall.move_to(opening)
        await until(lambda: charger.offered_a)
        assert await is_on_after(wall, charger, closing - second)
        wall.move_to(closing)
        await until(lambda: not charger.offered_a)


async def test_a_timer_that_a_jump_has_passed_fires_late(tmp_path):
    async with frozen_home(tmp_path, "2027-01-12 23:00") as (wall, charger):
        assert not charger.offered_a
        wall.move_to("2027-01-13 06:00")
        await until(lambda: charger.offered_a)


async def test_a_jump_back_out_of_the_window_is_followed_at_the_next_heartbeat(tmp_path):
    async with frozen_home(tmp_path, "2027-01-13 02:30", heartbeat_s=LOOK_S) as (wall, charger):
        assert charger.offered_a
        wall.move_to("2027-01-13 01:30")
        await until(lambda: not charger.offered_a)
        wall.move_to("2027-01-13 02:00")
        await until(lambda: charger.offered_a)


async def test_a_replaced_or_cancelled_timer_does_not_fire():
    with freeze_time("2027-01-12 12:00", real_asyncio=True) as wall:
        async with ServiceClock() as clock:
            fired, soon = [], clock.now() + timedelta(minutes=1)
            for key, when, word in (("a", soon, "old"), ("a", soon, "new"), ("b", soon, "b"), ("b", None, "b")):
                clock.wake_at(key, when, lambda word=word: fired.append(word))
            wall.move_to("2027-01-12 13:00")
            await until(lambda: fired)
            await asyncio.sleep(5 * LOOK_S)
            assert fired == ["new"]
