import pytest

from tests.faults.planted import BUGS
from tests.faults.player import play
from tests.faults.script import seeds_for

RARE = {
    55: "a meter's reading waits through a restart, and a car starts meanwhile",
    295: "energy from before a crash is counted under a wrong clock",
    389: "a car on a smart plug leaves and comes back emptier",
    436: "a battery reading comes before the count of the energy that it shows",
    749: "a car on a smart plug leaves in the middle of a charge",
    1055: "a restart finds a charger whose setting is unread, and no meter",
    1167: "a wrong clock leaves the past stays out of order",
    1618: "a retained battery level already shows the energy of the stay",
    1793: "the fuse holds back a start order until the goal is lost",
    2833: "an empty battery on a slow plug tempts the planner to fill at peak",
    3006: "a stop's echo and the next start are both lost",
    3092: "a late reading meets chargers that were started without one",
    3521: "a car goes out and comes back while its charger is silent",
    20107: "a reading from a gap in the count would teach that the car has no losses",
    20184: "an estimate alone says that the battery is full",
    20248: "a warning is given a day early under a wrong clock",
    3546: "a start order reaches a smart plug that has been idle",
    3195: "a car leaves a smart plug before its order is done",
    31084: "a car leaves before the daemon is back from a crash",
}


@pytest.mark.parametrize("seed", [*seeds_for(20), *RARE])
def test_no_invariant_is_broken(seed):
    assert play(seed).violations == [], f"python -m tests.faults --replay {seed}"


def test_a_seed_replays_exactly():
    first, second = [], []
    play(1, first.append)
    play(1, second.append)
    assert len(first) > 20
    assert first == second


def test_a_planted_bug_is_caught():
    with next(bug for bug in BUGS if bug.invariant == "peak").plant():
        assert play(3).violations[0].invariant == "peak"
