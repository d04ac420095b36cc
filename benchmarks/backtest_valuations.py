"""Other answers to what a kWh above the need is worth, to hold the planner's own against."""

from dataclasses import replace
from datetime import timedelta
from statistics import fmean, median, quantiles

from daemon.planning.worth import Tier, spare_tiers


def nothing(car, request):
    return []


def usual_night(car, request):
    """One price limit: the median of last week's nightly lows."""
    return [Tier(car.spare.room_kwh, median(_nightly_lows(car, request, days=7)))]


def value_curve(car, request):
    """The emptier the battery, the higher the limit, from two weeks of nightly lows."""
    lows, spare = quantiles(_nightly_lows(car, request, days=14), n=20), car.spare
    tiers = [Tier(spare.room_kwh - left * spare.band_kwh / 3, lows[rank]) for left, rank in ((2, 15), (1, 12), (0, 8))]
    return [tier for tier in tiers if tier.up_to_kwh > 0]


def without_habits(car, request):
    """The coming days' prices, for a driver who plugs in every night."""
    return spare_tiers(replace(car, spare=replace(car.spare, stays=())), request)


def without_weekends(car, request):
    """The driver's habits, with the same estimated prices on every day of the week."""
    by_hour = {}
    for slot in request.prices:
        if slot.estimated:
            by_hour.setdefault(slot.start.hour, []).append(slot.price)
    means = {hour: fmean(prices) for hour, prices in by_hour.items()}
    prices = [replace(slot, price=means[slot.start.hour]) if slot.estimated else slot for slot in request.prices]
    return spare_tiers(car, replace(request, prices=prices))


def knowing_prices(market):
    """Impossible: the driver's habits, with the coming days' real prices."""
    return lambda car, request: spare_tiers(
        car, replace(request, prices=market.between(request.now, request.prices[-1].end))
    )


def _nightly_lows(car, request, days):
    lows = {}
    for slot in request.past_prices:
        if (
            slot.start > request.now - timedelta(days=days)
            and (local := slot.start.astimezone(car.spare.zone)).hour < 7
        ):
            lows[local.date()] = min(slot.price, lows.get(local.date(), slot.price))
    return list(lows.values())
