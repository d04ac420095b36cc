"""Ways to charge. Each is told of one stay at a time, and answers with what it buys. Energy is from the wall."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import NamedTuple

from daemon.domain.prices import Slot
from daemon.domain.times import next_time_of_day
from daemon.planning.backtest.market import Market
from daemon.planning.model import DEFAULT_MARGIN_MIN, CarRequest, Need, PlanRequest, Spare, Stay
from daemon.planning.planner import plan
from daemon.planning.worth import Valuation, spare_tiers

NIGHT = (time(21), time(7))
NOTHING_KWH = 1e-6


class Purchase(NamedTuple):
    start: datetime
    kwh: float
    price: float


class Arrival(NamedTuple):
    stay: Stay
    room_kwh: float  # up to the fill level
    earlier: Sequence[Stay]


@dataclass(frozen=True, slots=True)
class Setting:
    market: Market
    max_kw: float
    band_kwh: float  # between the needed level and the fill level


Policy = Callable[[Setting, Arrival], Iterable[Purchase]]


def hours_of(slot: Slot) -> float:
    return (slot.end - slot.start).total_seconds() / 3600


def buy_in_order(slots: Iterable[Slot], kwh: float, max_kw: float) -> Iterator[Purchase]:
    for slot in slots:
        if kwh <= NOTHING_KWH:
            return
        yield (purchase := Purchase(slot.start, min(kwh, max_kw * hours_of(slot)), slot.price))
        kwh -= purchase.kwh


def at_once(setting: Setting, arrival: Arrival) -> Iterable[Purchase]:
    slots = setting.market.between(arrival.stay.plug_in, arrival.stay.plug_out)
    return buy_in_order(slots, arrival.room_kwh, setting.max_kw)


def timer(setting: Setting, arrival: Arrival) -> Iterable[Purchase]:
    """In a tariff's off-peak windows, else from 21:00 to 07:00. What does not fit is charged as early as possible."""
    market, now = setting.market, arrival.stay.plug_in
    if market.has_windows:
        slots = sorted(market.between(now, arrival.stay.plug_out), key=lambda slot: not slot.off_peak)
        return buy_in_order(slots, arrival.room_kwh, setting.max_kw)
    night, day = list[Slot](), list[Slot]()
    while now < arrival.stay.plug_out:
        dusk, dawn = (next_time_of_day(edge, now, market.zone) for edge in NIGHT)
        end = min(dusk, dawn, arrival.stay.plug_out)
        (night if dawn < dusk else day).extend(market.between(now, end))
        now = end
    return buy_in_order(night + day, arrival.room_kwh, setting.max_kw)


@dataclass(frozen=True, slots=True)
class CheapestSlots:
    """A model of evcc's planner: the cheapest published slots, with unpublished time assumed to be used first.

    Without `price_limit` it fills up at every stay. With one it plans the need alone, and takes any slot below it.
    """

    price_limit: float | None = None

    def __call__(self, setting: Setting, arrival: Arrival) -> Iterator[Purchase]:
        now, leaves, room_kwh = arrival.stay.plug_in, arrival.stay.plug_out, arrival.room_kwh
        optional_kwh = 0.0 if self.price_limit is None else setting.band_kwh
        while now < leaves and room_kwh > NOTHING_KWH:
            published_until, changes_at = setting.market.publication(now)
            known_until = min(leaves, published_until)
            coming = setting.market.between(now, min(known_until, changes_at))
            later = setting.market.between(changes_at, known_until)
            unknown_kwh = setting.max_kw * (leaves - known_until).total_seconds() / 3600
            for index, slot in enumerate(coming):
                kwh = room_kwh
                if self.price_limit is None or slot.price > self.price_limit:
                    better_hours = sum(hours_of(o) for o in coming[index + 1 :] + later if o.price <= slot.price)
                    kwh -= optional_kwh + unknown_kwh + setting.max_kw * better_hours
                for purchase in buy_in_order([slot], kwh, setting.max_kw):
                    room_kwh -= purchase.kwh
                    yield purchase
            now = changes_at


@dataclass(frozen=True, slots=True)
class Nightwatt:
    """The daemon's planner, asked at plug-in and whenever prices are published."""

    start_cost: float | None = None
    margin_min: float = DEFAULT_MARGIN_MIN
    valuation: Valuation = spare_tiers

    def __call__(self, setting: Setting, arrival: Arrival) -> Iterator[Purchase]:
        now, room_kwh, charging = arrival.stay.plug_in, arrival.room_kwh, False
        while now < arrival.stay.plug_out and room_kwh > NOTHING_KWH:
            view = setting.market.view(now)
            by = min(arrival.stay.plug_out, view.ahead[-1].end)
            spare = Spare(room_kwh, setting.band_kwh, by, arrival.earlier, setting.market.zone)
            need = Need(by, max(0.0, room_kwh - setting.band_kwh))
            car = CarRequest("car", setting.max_kw, (need,), spare=spare, charging=charging)
            request = PlanRequest(
                now, view.ahead, [car], view.past, start_cost=self.start_cost, margin_min=self.margin_min
            )
            runs = [run for run in plan(request, valuation=self.valuation).cars[0].runs if run.start < view.changes_at]
            for run in runs:
                kwh = replace(run, end=min(run.end, view.changes_at)).kwh
                room_kwh -= kwh
                yield Purchase(run.start, kwh, run.price)
            now, charging = view.changes_at, bool(runs) and runs[-1].end >= view.changes_at
