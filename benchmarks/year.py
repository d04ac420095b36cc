"""A year of a real household with 8 kWp and two cars on a 25 A fuse: nightwatt beside a model of evcc's rules.

    python -m benchmarks.year DATA [--tariff windows|dynamic] [--from-day 0] [--days 366] [--drivers 0] [--seed 1]

The real control and planner run on a virtual clock. The exit status is 1 if they offer more than the fuse allows, or
miss a goal that was within reach.
"""

import argparse
import asyncio
import json
import sys
import time
from datetime import time as time_of_day
from pathlib import Path

from benchmarks.year_data import DAY, ZONE, Household, day_ahead_prices, two_drivers
from benchmarks.year_evcc import run_evcc_model
from benchmarks.year_world import CAPACITY_KWH, FUSE_A, World
from daemon.config.load import parse_config
from daemon.control.charging import Charging
from daemon.control.replanner import in_place
from daemon.control.requests import Forecasts
from daemon.control.site import Equipment, Site
from daemon.control.wishes import Owner
from daemon.domain.events import Signal
from daemon.domain.times import next_time_of_day
from daemon.domain.virtual_clock import VirtualClock
from daemon.store.database import open_database
from daemon.store.documents import Documents
from daemon.tariffs.build import build_tariff
from daemon.tariffs.dynamic import DynamicTariff

PUBLISHED_AT = time_of_day(14)
NAMES = ("first", "second")
TARIFFS = {
    "windows": 'windows = [{ hours = "22:00-07:00", price = 0.18 }, { hours = "14:00-20:00", price = 0.45 }]\n'
    "price = 0.30",
    "dynamic": 'feed = "mqtt"\ntopic = "prices"\nsurcharge = 0.15\ntax_percent = 19',
}


def configuration(options):
    text = f'[home]\ntimezone = "{ZONE.key}"\nfuse_a = {FUSE_A}\n[solar]\n'
    text += f"[tariff]\nexport_price = {options.export_price}\n{TARIFFS[options.tariff]}\n"
    text += '[meters.grid]\nprofile = "shelly-pro-3em"\ntopic = "meter"\n'
    for line, name in enumerate(NAMES, 1):
        text += f'[chargers.{name}]\nprofile = "go-e"\ntopic = "{name}"\nphases = 3\ncar = "{name}"\nline = "L{line}"\n'
        text += f'[cars.{name}]\ncapacity_kwh = {CAPACITY_KWH}\nprofile = "teslamate"\ntopic = "cars/{name}"\n'
    return parse_config(text, Path())


async def run_nightwatt(world, config, database, replans):
    wallboxes = dict(zip(NAMES, world.wallboxes, strict=True))
    equipment = Equipment(wallboxes, {name: each.car for name, each in wallboxes.items()}, {"grid": world.meter})
    site = Site(config, equipment, world.tariff, world.clock, await Documents.read(database))
    forecasts = Forecasts(lambda: world.household.forecast(world.clock.now()))
    charging = Charging(site, database, Signal(), forecasts, in_place)

    def set_goal(wallbox):
        percent, by = wallbox.goal
        change = charging.edits.set_goal(Owner("car", NAMES[wallbox.first_line]), percent, None, by, None, None)
        for owner, wish in change.wishes.items():
            site.set_wish(owner, wish)

    world.on_goal = set_goal
    replans.append(charging.replan)
    await charging.start(heartbeat_s=600)


def publish_prices(tariff, by_day, clock, replans):
    local = clock.now().astimezone(ZONE)
    last = local.date() + DAY * (local.time() >= PUBLISHED_AT)
    tariff.learn(price for day in by_day if last - 35 * DAY < day <= last for price in by_day[day])
    tariff.drop_before(clock.now() - 35 * DAY)
    for replan in replans:
        replan()
    due = next_time_of_day(PUBLISHED_AT, clock.now(), ZONE)
    clock.wake_at("prices", due, lambda: publish_prices(tariff, by_day, clock, replans))


async def simulate(policy, household, options):
    began, config, replans = time.process_time(), configuration(options), []
    clock = VirtualClock(household.start + options.from_day * DAY)
    tariff = build_tariff(config.tariff, ZONE, Path())
    if isinstance(tariff, DynamicTariff):
        publish_prices(tariff, day_ahead_prices(options.data, household.start, household.days), clock, replans)
    world = World(household, list(two_drivers(options.data, household.start, options.drivers)), tariff, clock)
    async with open_database(None) as database:
        if policy == "nightwatt":
            await run_nightwatt(world, config, database, replans)
        else:
            run_evcc_model(world)
        days = min(options.days, household.days - options.from_day)
        for day in range(1, days + 1):
            clock.advance(day * DAY.total_seconds() - 1 - clock.time())
            await database.flush()
    tally = world.tally
    return {
        "cost": round(tally["cost"], 2),
        "kwh": round(tally["kwh"]),
        "cost_per_kwh": round(tally["cost"] / tally["kwh"], 4),
        "solar_percent": round(100 * tally["sun_kwh"] / tally["kwh"], 1),
        "left_in_cars_kwh": round(sum(w.car.vehicle.percent for w in world.wallboxes) / 100 * CAPACITY_KWH),
        "switches": tally["switches"],
        "goals_within_reach": tally["goals"],
        "missed": len(world.misses),
        "missed_kwh": round(sum(short_kwh for *_, short_kwh in world.misses), 1),
        "raised_past_fuse": tally["raised_past_fuse"],
        "offered_past_fuse_s": round(tally["offered_past_fuse_s"], 1),
        "drawn_past_fuse_s": round(tally["drawn_past_fuse_s"]),
        "first_misses": [f"{at.astimezone(ZONE):%F %R} {NAMES[car]} {kwh:.1f}" for at, car, kwh in world.misses[:8]],
        "cpu_s": round(time.process_time() - began),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds household/, ev/ and prices/")
    parser.add_argument("--tariff", choices=TARIFFS, default="windows")
    parser.add_argument("--export-price", type=float, default=0.08)
    parser.add_argument("--from-day", type=int, default=0)
    parser.add_argument("--days", type=int, default=366)
    parser.add_argument("--drivers", type=int, default=0, help="the rank of the first of the two")
    parser.add_argument("--seed", type=int, default=1, help="for appliances, clouds and the forecast's errors")
    options = parser.parse_args()
    household = Household(options.data, options.seed)
    print(f"The solar forecast is off by {household.forecast_error:.0%} of the yield.")
    results = {}
    for policy in ("model of evcc", "nightwatt"):
        results[policy] = asyncio.run(simulate(policy, household, options))
        print(policy, json.dumps(results[policy]), flush=True)
    theirs, ours = results.values()
    print("nightwatt / model:", {key: round(ours[key] / theirs[key], 3) for key in ("cost_per_kwh", "switches")})
    sys.exit(any(ours[key] for key in ("missed", "raised_past_fuse", "offered_past_fuse_s")))


if __name__ == "__main__":
    main()
