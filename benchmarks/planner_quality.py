"""Plans for seeded random sites, held against the exact integer programme."""

from statistics import fmean

import click

from daemon.planning.planner import plan
from tests.support.planning import assert_within_limits, brimful_request, random_request, solve_exactly, starts


@click.command(help=__doc__)
@click.option("--cases", default=200, show_default=True)
@click.option("--first-seed", default=1000, show_default=True)
@click.option("--seconds", default=10, show_default=True, help="For each exact solve.")
def main(cases, first_seed, seconds):
    gaps, avoidable, short, unproven, our_starts, exact_starts, cars = [], 0, 0, 0, 0, 0, 0
    for seed in range(first_seed, first_seed + cases):
        request = random_request(seed, seed % 10 + 1)
        ours, exact = plan(request), solve_exactly(request, seconds=seconds)
        assert_within_limits(request, ours)
        short_kwh = sum(car.short_kwh for car in ours.cars)
        short += short_kwh > 0
        avoidable += short_kwh > exact.short_kwh + 0.02
        unproven += not exact.proven
        if abs(short_kwh - exact.short_kwh) <= 0.02:
            gaps.append(ours.cost / exact.cost - 1)
        our_starts += sum(map(starts, ours.cars))
        exact_starts, cars = exact_starts + exact.starts, cars + len(request.cars)
    print(f"{cases} cases, no limit broken; {short} with a shortfall, {avoidable} with one that the exact solve avoids")
    print(
        f"energy cost above exact in {len(gaps)} cases of equal energy: mean {fmean(gaps):.2%}, worst {max(gaps):.2%}"
    )
    print(
        f"starts per car: {our_starts / cars:.2f}; in the exact solve, where they are free, {exact_starts / cars:.2f}"
    )
    print(f"exact solves that ran out of time: {unproven}")
    brimful = (plan(brimful_request(seed, seed % 9 + 2)) for seed in range(first_seed, first_seed + cases))
    print(f"{cases} cases that only just fit: {sum(any(car.short_kwh for car in each.cars) for each in brimful)} short")


if __name__ == "__main__":
    main()
