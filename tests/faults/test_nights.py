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
