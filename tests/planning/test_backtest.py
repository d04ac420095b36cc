import math
import random
from dataclasses import replace
from datetime import time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import highspy
import pytest

from daemon.planning.backtest.foresight import foresight
from daemon.planning.backtest.market import Market
from daemon.planning.backtest.policies import CheapestSlots, Nightwatt, Setting, at_once, hours_of, timer
from daemon.planning.backtest.replay import compare, replay
from daemon.planning.model import Stay
from tests.support.planning import at, slots

ZONE = ZoneInfo("UTC")


def prices(seed, days):
    rng = random.Random(seed)
    levels = [rng.uniform(0.02, 0.2) for _ in range(days)]
    return slots([level + 0.06 * math.cos(hour / 2) + rng.gauss(0, 0.01) for level in levels for hour in range(24)])


def nights(seed, days):
    rng = random.Random(seed)
    return [
        Stay(at(24 * day + rng.uniform(0, 4)), at(24 * day + rng.uniform(12, 23)), rng.uniform(2, 14))
        for day in range(days)
    ]


def setting(price_slots, band_kwh=18):
    return Setting(Market(price_slots, ZONE, time(14)), 11, band_kwh)


@pytest.mark.parametrize("policy", [Nightwatt(), CheapestSlots(), CheapestSlots(0.05)])
@pytest.mark.parametrize("day", [9, 14, 17])
def test_changing_the_future_changes_no_earlier_decision(policy, day):
    published, midnight = at(24 * day + 20), at(24 * day + 30)
    real, stays = prices(1, 22), nights(1, 20)
    stays[day : day + 3] = [stays[day]._replace(plug_out=at(24 * day + 60), kwh=30)]
    ours = replay(policy, setting(real), stays).purchases
    for change in (-0.5, 0.5):
        changed = [replace(slot, price=slot.price + change) if slot.start >= midnight else slot for slot in real]
        other_stays = [stay._replace(kwh=40) if stay.plug_in >= published else stay for stay in stays[:-1]]
        theirs = replay(policy, setting(changed), other_stays).purchases
        assert [each for each in theirs if each.start < published] == [each for each in ours if each.start < published]
        assert theirs != ours


def test_the_planner_is_shown_only_what_is_published_and_past():
    real, stays, shown = prices(2, 8), nights(2, 6), []
    replay(Nightwatt(valuation=lambda car, request: shown.append(request) or []), setting(real), stays)
    assert len(shown) >= len(stays)
    for request in shown:
        midnight = request.now.replace(hour=0, minute=0, second=0, microsecond=0)
        known_until = midnight + timedelta(days=2 if request.now.hour >= 14 else 1)
        assert max(slot.end for slot in request.prices if not slot.estimated) == known_until
        assert all(slot.end <= request.now for slot in request.past_prices)
        assert all(stay.plug_out <= request.now for stay in request.cars[0].spare.stays)


def test_every_policy_moves_the_same_energy_and_the_planner_beats_the_simple_ones():
    stays = nights(3, 60)
    outcomes = compare(setting(prices(3, 62)), stays, Nightwatt())
    for outcome in outcomes.values():
        assert outcome.kwh == pytest.approx(sum(stay.kwh for stay in stays))
        assert outcome.missed == 0
    costs = [outcomes[name].cost for name in ("foresight", "nightwatt", "cheapest_slots", "at_once")]
    assert costs == sorted(costs)
    assert outcomes["nightwatt"].cost < 0.9 * outcomes["cheapest_slots"].cost


def test_the_simple_policies_by_hand():
    one = setting(slots([0.4, 0.3, 0.3, 0.2, 0.2, 0.1, 0.3]))
    stays = [Stay(at(0), at(7), 16.5)]
    costs = [replay(policy, one, stays).cost for policy in (at_once, timer, CheapestSlots())]
    assert costs == pytest.approx([4.4 + 1.65, 3.3, 1.1 + 1.1])


def test_what_is_owed_at_the_end_costs_the_mean_price():
    outcome = replay(lambda *_: [], setting(slots([0.1, 0.3])), [Stay(at(0), at(2), 10)])
    assert (outcome.cost, outcome.kwh, outcome.missed) == (pytest.approx(2), 10, 0)


def test_only_a_need_within_reach_counts_as_missed():
    stays = [Stay(at(0), at(1), 20), Stay(at(2), at(3), 20)]
    outcome = replay(lambda *_: [], setting(slots([0.1] * 3)), stays)
    assert (outcome.missed, outcome.below_need) == (1, 2)


def least_cost(one, stays, throughout):
    """A linear programme, in which each stay reaches the need or else charges throughout."""
    highs = highspy.Highs()
    highs.silent()
    room = 0
    for stay, forced in zip(stays, throughout, strict=True):
        offered = [(slot.price, 11 * hours_of(slot)) for slot in one.market.between(stay.plug_in, stay.plug_out)]
        bought = [highs.addVariable(kwh * forced, kwh, price) for price, kwh in offered]
        after = highs.addVariable(0, 1000 if forced else one.band_kwh, one.market.mean_price * (stay is stays[-1]))
        highs.addConstr(highs.qsum(bought) + after - room == stay.kwh)
        room = after
    highs.run()
    return highs.getObjectiveValue() if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal else math.inf


@pytest.mark.parametrize("seed", range(8))
def test_foresight_is_the_optimum_even_with_stays_too_short_for_the_need(seed):
    rng, one = random.Random(seed), setting(prices(seed, 7), band_kwh=18 if seed else 0)
    stays = [Stay(at(24 * day), at(24 * day + rng.choice((0.5, 1, 6))), rng.uniform(2, 25)) for day in range(6)]
    outcome = replay(foresight(one, stays), one, stays)
    assert outcome.missed == 0
    assert outcome.cost == pytest.approx(min(least_cost(one, stays, way) for way in product((0, 1), repeat=6)))
