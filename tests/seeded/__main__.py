"""`python -m tests.seeded FIRST [LAST]` plays these seeds. A single seed prints its trace."""

import logging
import sys
import traceback
from collections import Counter

from tests.seeded.world import stage


def main(first, last=None):
    logging.disable(logging.WARNING)
    logging.getLogger("jobnet_worker").setLevel(logging.CRITICAL)
    totals, failed = Counter(), 0
    with stage() as played:
        for seed in range(first, (first if last is None else last) + 1):
            try:
                played.play(seed)
            except Exception as error:
                failed += 1
                print(f"Seed {seed} fails: {traceback.format_exc() if last is None else repr(error)[:300]}", flush=True)
            world = played.world
            totals += Counter({f"({name})": count for name, count in world.judge.counts.items()})
            totals += world.faults + Counter(
                {"(seeds)": 1, "(runs)": len(world.runs()), "(attempts)": len(world.judge.attempts)}
            )
        if last is None:
            print(*world.trace, *world.runs(), sep="\n")
    for name, count in sorted(totals.items()):
        print(f"{count:>9,} {name}")
    print(f"{failed:>9,} seeds failed")
    return bool(failed)


sys.exit(main(*map(int, sys.argv[1:])))
