"""python -m tests.faults.planted: plants one bug at a time, and says how soon the simulation finds it."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

from daemon.control import decide, demand, metering, news, sharing, site
from daemon.store import documents
from devices import reconciler
from tests.faults.player import play
from tests.faults.script import Script

MOST_SEEDS = 600


class Bug(NamedTuple):
    invariant: str
    name: str
    owner: object
    attribute: str
    spoil: Callable  # makes the faulty function of the sound one
    concerns: Callable = lambda script: True  # which homes are worth trying

    def plant(self):
        return patch.object(self.owner, self.attribute, self.spoil(getattr(self.owner, self.attribute)))


def _nothing(sound):
    return lambda *_, **__: None


def _has(action):
    return lambda script: any(step.action == action for step in script.steps)


def _shares(script):
    return script.fuse_a and len(script.places) > 1


def _forgetting_orders(sound):
    return lambda self, name, record: sound(self, name, replace(record, order=None) if "wish" in name else record)


def _not_waiting_for_the_disk(sound):
    def save(self):
        sound(self)
        done = asyncio.get_running_loop().create_future()
        done.set_result(True)
        return done

    return save


def _never_twice(sound):
    return lambda self, part, value, now: self._settings[part].last != value and sound(self, part, value, now)


def _without(kind):
    return lambda sound: lambda self, event: event.kind == kind or sound(self, event)


def _always_cheap(sound):
    return lambda seat, trace, snapshot, *rest: sound(seat, trace, snapshot._replace(is_cheap=True), *rest)


def _ignoring_the_counter(sound):
    return lambda self, *_: self.since_kwh


def _without_losses(sound):
    return lambda self, percent, battery: 0.8 * sound(self, percent, battery._replace(percent=battery.percent + 4))


BUGS = (
    Bug(
        "limits", "current is handed over before it is given up", sharing, "_wait_for_others_to_fall", _nothing, _shares
    ),
    Bug(
        "limits",
        "a silent meter is believed for good",
        sharing,
        "is_live",
        lambda _: lambda *_: True,
        _has("break_meter"),
    ),
    Bug("orders", "orders are not stored", documents.Documents, "put", _forgetting_orders),
    Bug("orders", "the reply does not wait for the disk", documents.Documents, "save", _not_waiting_for_the_disk),
    Bug("orders", "a lost command is not repeated", reconciler.Reconciler, "_is_due", _never_twice, _has("stop")),
    Bug("peak", "every hour counts as off-peak", decide, "want_of", _always_cheap),
    Bug("peak", "a rebooted charger is left alone", reconciler.Reconciler, "_is_due", _never_twice),
    Bug("goals", "the need is underestimated", demand.Situation, "_kwh_to", _without_losses),
    Bug("goals", "a sleeping car is not reported", news.Newsdesk, "tell", _without("car_asleep"), _has("sleep")),
    Bug("goals", "a goal at risk is not reported", news.Newsdesk, "tell", _without("goal_at_risk")),
    Bug("energy", "the charger's counter is ignored", metering.Odometer, "_counted", _ignoring_the_counter),
    Bug("energy", "the stay is not stored", site.Site, "save_bay", _nothing),
)


def first_catch(bug):
    """The first seed that breaks the bug's invariant, though it passes without the bug; and how many were tried."""
    seeds = (seed for seed in range(MOST_SEEDS) if bug.concerns(Script(seed)))
    for tried, seed in enumerate(seeds, 1):
        with bug.plant():
            violations = play(seed).violations
        if violations and violations[0].invariant == bug.invariant and not play(seed).violations:
            return seed, tried, violations[0]
    return None


def main():
    missed = 0
    for bug in BUGS:
        catch = first_catch(bug)
        missed += catch is None
        print(f"{bug.name}: " + ("seed {}, home {} of those tried: {}".format(*catch) if catch else "NOT CAUGHT"))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
