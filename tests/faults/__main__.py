"""python -m tests.faults [--nights N] [--first SEED] [--jobs N], or --replay SEED to watch one."""

import argparse
import gc
import logging
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.faults.player import play
from tests.faults.script import Script, seeds_for
from tests.support.forking import FORKING


def outcome(seed):
    started = time.process_time()
    try:
        referee = play(seed)
    except Exception as error:
        return repr(error), Counter()
    script = referee.script
    counts = Counter(step.action for step in script.steps)
    counts.update(
        {
            "homes": 1,
            "nights": script.nights,
            "nights with a meter": script.has_meter,
            "goals met": referee.goals_met,
            "goals missed, with a warning": referee.goals_warned,
            "goals missed, with no chance to warn": referee.goals_unwarned,
            "homes that lost a wish which they called unsaved": not referee.knows_wishes,
            "CPU seconds": time.process_time() - started,
        }
    )
    return next(map(str, referee.violations), None), counts


def replay(seed):
    logging.root.setLevel(logging.INFO)
    print(Script(seed).config, end="\n\n")
    violations = play(seed, print).violations
    print(violations[0] if violations else "No invariant was broken.")
    return bool(violations)


def main():
    parser = argparse.ArgumentParser(description="Run the daemon through simulated nights full of faults.")
    parser.add_argument("--nights", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--replay", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.replay is not None:
        return replay(options.replay)
    seeds, totals, failed = seeds_for(options.nights, options.first), Counter(), 0
    with ProcessPoolExecutor(options.jobs, FORKING, initializer=gc.set_threshold, initargs=(50_000,)) as pool:
        for seed, (failure, counts) in zip(seeds, pool.map(outcome, seeds, chunksize=4), strict=True):
            totals.update(counts)
            if failure:
                failed += 1
                print(f"--replay {seed}: {failure}", flush=True)
    print(", ".join(f"{name}: {count:.0f}" for name, count in sorted(totals.items()) if not name.startswith("mend")))
    print(f"{failed} of the seeds {seeds[0]} to {seeds[-1]} failed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
