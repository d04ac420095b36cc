"""What real drivers would have paid per kWh on real prices, with one level and with two (50 and 80 %)."""

import time
from pathlib import Path
from statistics import quantiles

import click

from benchmarks import backtest_valuations as valuations
from benchmarks.backtest_data import CAPACITY_KWH, MAX_KW, busiest_drivers, moved_into, read_market
from daemon.planning.backtest.foresight import foresight
from daemon.planning.backtest.policies import CheapestSlots, Nightwatt, Setting, at_once, timer
from daemon.planning.backtest.replay import replay

BAND_KWH = 0.3 * CAPACITY_KWH
FEES, TAX = 0.18, 0.19  # a German household's, per kWh and on top of everything


class Year:
    def __init__(self, market, drivers):
        self.market = market
        self.drivers = [moved_into(market, stays) for stays in drivers]
        self.kwh = sum(stay.kwh for stays in self.drivers for stay in stays)
        self.missed = 0
        self.slowest_s = 0.0

    def prices(self, policy, band_kwh):
        """Each driver's share of the mean price paid. `None` is foresight."""
        setting, shares = Setting(self.market, MAX_KW, band_kwh), []
        for stays in self.drivers:
            began = time.process_time()
            outcome = replay(policy or foresight(setting, stays), setting, stays)
            self.slowest_s = max(self.slowest_s, time.process_time() - began)
            self.missed += outcome.missed
            shares.append(outcome.cost / self.kwh)
        return shares

    def price(self, policy, band_kwh=BAND_KWH):
        return sum(self.prices(policy, band_kwh))


def one_level(year):
    best = year.price(None, 0)
    policies = {
        "at_once": at_once,
        "timer": timer,
        "cheapest_slots": CheapestSlots(),
        "nightwatt": Nightwatt(),
        "nightwatt, no margin": Nightwatt(margin_min=0),
        "nightwatt, no margin or start cost": Nightwatt(start_cost=0, margin_min=0),
    }
    for name, policy in policies.items():
        price = year.price(policy, 0)
        print(f"  one level: {name:36} {price:.5f}  {price / best - 1:+7.2%} on foresight ({best:.5f})", flush=True)


def two_levels(year, with_approaches, is_german):
    slots = year.price(CheapestSlots())
    limits = quantiles((slot.price for slot in year.market.slots), n=40)[:24]
    by_limit = [year.prices(CheapestSlots(limit), BAND_KWH) for limit in limits]
    fixed = min(map(sum, by_limit))

    def show(name, price):
        line = f"{price:.5f}  {price / slots - 1:+6.1%} on cheapest_slots, {price / fixed - 1:+6.1%} on the best limit"
        print(f"  two levels: {name:35} {line}", flush=True)

    show("best fixed limit", fixed)
    show("best fixed limit for each driver", sum(map(min, zip(*by_limit, strict=True))))
    show("nightwatt", ours := year.price(Nightwatt()))
    show("foresight", year.price(None))
    if with_approaches:
        others = valuations.nothing, valuations.usual_night, valuations.value_curve, valuations.without_habits
        for valuation in (*others, valuations.without_weekends):
            show(valuation.__name__, year.price(Nightwatt(valuation=valuation)))
        show("knowing_prices", year.price(Nightwatt(valuation=valuations.knowing_prices(year.market))))
    if is_german:
        ours, slots, at_plug_in = ((1 + TAX) * (FEES + price) for price in (ours, slots, year.price(at_once)))
        print(
            f"  retail: {ours:.4f}, {ours / slots - 1:+.1%} on cheapest_slots, {ours / at_plug_in - 1:+.1%} on at_once"
        )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("years", nargs=-1)
@click.option("--drivers", default=25, show_default=True, help="How many of the busiest.")
@click.option("--skip", default=0, help="Leave out this many of the very busiest.")
@click.option("--approaches", is_flag=True, help="Also try other values for spare energy.")
def main(data, years, drivers, skip, approaches):
    busiest = busiest_drivers(data, skip + drivers)[skip:]
    for name in years or ("de-lu_2024", "de-lu_2025"):
        year = Year(read_market(data, name), busiest)
        print(f"{name}: {sum(map(len, year.drivers))} stays, {year.kwh:.0f} kWh")
        one_level(year)
        two_levels(year, approaches, name.startswith("de"))
        print(f"  missed by any policy: {year.missed}; the slowest driver-year took {year.slowest_s:.1f} s")


if __name__ == "__main__":
    main()
