"""The optimum of the whole period, for one who knows every price and every stay.

Slots stay on offer after their stay, as far as the battery could have carried their energy, and each departure buys
the cheapest of them that it needs. A stay that is too short for the need leaves a choice: to have filled up before it,
or to charge throughout and leave with less, as any other policy may. Both are followed until one is no better anywhere.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import NamedTuple

from daemon.planning.backtest.policies import NOTHING_KWH, Policy, Purchase, Setting, hours_of
from daemon.planning.model import Stay

MOST_COURSES = 64  # real stays leave a handful open at a time


class _Offer(NamedTuple):
    price: float
    stay: int
    purchase: Purchase

    def of(self, kwh: float) -> _Offer:
        return self._replace(purchase=self.purchase._replace(kwh=kwh))


@dataclass(frozen=True, slots=True)
class _Course:
    """What has been bought so far, and what could still have been."""

    cost: float = 0.0
    room_kwh: float = 0.0
    offers: Sequence[_Offer] = ()  # cheapest first
    bought: Sequence[_Offer] = ()
    before: _Course | None = None

    def buying(self, bought: Sequence[_Offer], offers: Sequence[_Offer], used_kwh: float = 0.0) -> _Course:
        room_kwh = self.room_kwh + used_kwh - _kwh(bought)
        return _Course(self.cost + _cost(bought), room_kwh, _split(offers, room_kwh)[0], bought, self)

    def cost_of(self, room_kwh: float) -> float:
        """Of leaving with that much room."""
        if not -NOTHING_KWH <= self.room_kwh - room_kwh <= _kwh(self.offers) + NOTHING_KWH:
            return inf
        return self.cost + _cost(_split(self.offers, self.room_kwh - room_kwh)[0])

    def is_as_good_as(self, other: _Course) -> bool:
        corners = [other.room_kwh - kwh for kwh in accumulate((o.purchase.kwh for o in other.offers), initial=0.0)]
        return all(self.cost_of(room_kwh) <= other.cost_of(room_kwh) + 1e-9 for room_kwh in corners)

    def settled(self, price: float) -> _Course:
        return self.buying([offer for offer in self.offers if offer.price < price], ())


def foresight(setting: Setting, stays: Sequence[Stay]) -> Policy:
    mean_price = setting.market.mean_price

    def final_cost(course: _Course) -> float:
        settled = course.settled(mean_price)
        return settled.cost + settled.room_kwh * mean_price

    courses = [_Course()]
    for number, stay in enumerate(stays):
        slots = setting.market.between(stay.plug_in, stay.plug_out)
        fresh = [_Offer(s.price, number, Purchase(s.start, setting.max_kw * hours_of(s), s.price)) for s in slots]
        following = [after for course in courses for after in _through(course, stay.kwh, fresh, setting.band_kwh)]
        courses = []
        for course in sorted(following, key=final_cost):
            if len(courses) < MOST_COURSES and not any(kept.is_as_good_as(course) for kept in courses):
                courses.append(course)
    purchases: list[list[Purchase]] = [[] for _ in stays]
    step: _Course | None = courses[0].settled(mean_price)
    while step:
        for offer in step.bought:
            purchases[offer.stay].append(offer.purchase)
        step = step.before
    return lambda _, arrival: purchases[len(arrival.earlier)]


def _through(course: _Course, used_kwh: float, fresh: list[_Offer], band_kwh: float) -> Iterator[_Course]:
    needed_kwh = course.room_kwh + used_kwh - band_kwh
    offers = sorted([*course.offers, *fresh])
    if needed_kwh <= _kwh(offers):
        yield course.buying(*_split(offers, needed_kwh), used_kwh)
    if needed_kwh > _kwh(fresh) or needed_kwh > _kwh(offers):
        yield course.buying(fresh, course.offers, used_kwh)


def _split(offers: Sequence[_Offer], kwh: float) -> tuple[list[_Offer], list[_Offer]]:
    """The first `kwh`, and the rest."""
    for index, offer in enumerate(offers):
        if kwh <= 1e-9:
            return list(offers[:index]), list(offers[index:])
        if offer.purchase.kwh > kwh:
            return [*offers[:index], offer.of(kwh)], [offer.of(offer.purchase.kwh - kwh), *offers[index + 1 :]]
        kwh -= offer.purchase.kwh
    return list(offers), []


def _kwh(offers: Sequence[_Offer]) -> float:
    return sum(offer.purchase.kwh for offer in offers)


def _cost(offers: Sequence[_Offer]) -> float:
    return sum(offer.purchase.kwh * offer.price for offer in offers)
