"""Run the policies over a driver's stays, and count what each paid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from daemon.planning.backtest.foresight import foresight
from daemon.planning.backtest.policies import (
    Arrival,
    CheapestSlots,
    Nightwatt,
    Policy,
    Purchase,
    Setting,
    at_once,
    timer,
)
from daemon.planning.model import Stay

SHORT_KWH = 0.01


@dataclass(frozen=True, slots=True)
class Outcome:
    """`cost` and `kwh` include what is still owed after the last stay, at the mean price."""

    cost: float
    kwh: float
    missed: int  # departures below the need that could have reached it
    below_need: int  # all departures below the need
    purchases: tuple[Purchase, ...]


def compare(
    setting: Setting, stays: Sequence[Stay], nightwatt: Nightwatt, on_stay: Callable[[], None] = lambda: None
) -> dict[str, Outcome]:
    """`stays` are in order, do not overlap, and count energy from the wall."""
    return {
        "nightwatt": replay(nightwatt, setting, stays, on_stay),
        "at_once": replay(at_once, setting, stays),
        "timer": replay(timer, setting, stays),
        "cheapest_slots": replay(CheapestSlots(), setting, stays),
        "foresight": replay(foresight(setting, stays), setting, stays),
    }


def replay(
    policy: Policy, setting: Setting, stays: Sequence[Stay], on_stay: Callable[[], None] = lambda: None
) -> Outcome:
    purchases: list[Purchase] = []
    room_kwh, missed, below_need = 0.0, 0, 0
    for number, stay in enumerate(stays):
        room_kwh += stay.kwh
        reachable = room_kwh - _most_kwh(setting, stay) <= setting.band_kwh
        bought = list(policy(setting, Arrival(stay, room_kwh, stays[:number])))
        room_kwh -= sum(purchase.kwh for purchase in bought)
        purchases += bought
        if room_kwh > setting.band_kwh + SHORT_KWH:
            missed, below_need = missed + reachable, below_need + 1
        on_stay()
    cost = sum(purchase.kwh * purchase.price for purchase in purchases) + room_kwh * setting.market.mean_price
    kwh = sum(purchase.kwh for purchase in purchases) + room_kwh
    return Outcome(cost, kwh, missed, below_need, tuple(purchases))


def _most_kwh(setting: Setting, stay: Stay) -> float:
    return setting.max_kw * (stay.plug_out - stay.plug_in).total_seconds() / 3600
