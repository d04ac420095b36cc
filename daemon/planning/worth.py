"""What a kWh above the need is worth: the price that it would otherwise cost at a later stay."""

from typing import NamedTuple

from daemon.planning.model import CarRequest, PlanRequest


class Tier(NamedTuple):
    """Energy up to `up_to_kwh`, counted from now, is bought wherever it costs less than `worth`."""

    up_to_kwh: float
    worth: float


def spare_tiers(car: CarRequest, request: PlanRequest) -> list[Tier]:
    prices = sorted(slot.price for slot in (*request.past_prices, *request.prices))
    if car.spare is None or not prices:
        return []
    low = prices[len(prices) // 6]
    return [Tier(car.spare.room_kwh, low + (1e-6 if low < prices[-1] else -1e-6))]
