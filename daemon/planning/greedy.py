"""The exact answer for a car that has the supply to itself: cheapest first, deadline by deadline."""

from collections.abc import Sequence
from math import inf

from daemon.planning.problem import Lane
from daemon.planning.timeline import EPSILON, Cell

Energy = dict[int, float]  # one car's kWh by cell, for the cells that it uses


def offers_of(lane: Lane, cells: Sequence[Cell]) -> list[tuple[float, int, float, float]]:
    """Price, cell, kWh and the sun's share in it, for all that the car could take."""
    offers = [
        (lane.price[cell], cell, (kw - lane.sun[cell].kw if cell in lane.sun else kw) * cells[cell].hours, 0.0)
        for cell, kw in enumerate(lane.top_kw)
        if kw
    ]
    return offers + [(sun.price, cell, sun.kw * cells[cell].hours, sun.share) for cell, sun in lane.sun.items()]


def cheapest_first(lane: Lane, cells: Sequence[Cell]) -> Energy:
    offers = sorted(offers_of(lane, cells))
    left = [offer[2] for offer in offers]
    energy: Energy = {}
    total, first = 0.0, 0

    def take(up_to_kwh: float, before: int, below: float) -> None:
        nonlocal total
        for position, (price, cell, _, _) in enumerate(offers):
            if total >= up_to_kwh - EPSILON or price >= below:
                return
            if first <= cell < before and (kwh := min(left[position], up_to_kwh - total)) > EPSILON:
                left[position] -= kwh
                energy[cell] = energy.get(cell, 0.0) + kwh
                total += kwh

    ceiling = min((point.most_kwh for point in lane.checkpoints), default=inf)
    for point in lane.checkpoints[:-1]:
        take(min(point.kwh, ceiling), point.cells, inf)
        if point.most_kwh < inf:
            first, ceiling = point.cells, inf
    for tier in lane.tiers:
        take(tier.up_to_kwh, len(lane.top_kw), tier.worth)
    return energy
