"""Plays seeds, and prints each that fails with its complaints."""

import argparse
import logging
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.year.cluster import sqlite_databases
from tests.year.draw import draw
from tests.year.mutations import MUTATIONS
from tests.year.shrink import shrink
from tests.year.story import dump, load
from tests.year.trial import complaints_about

SEEDS_AT_ONCE = 25


def try_stories(options, stories):
    logging.disable(logging.WARNING)
    began, totals, kinds = time.process_time(), Counter(stories=len(stories)), []
    with sqlite_databases() as database:
        for story in stories:
            found = complaints_about(story, database, totals)
            found = {kind: sentence for kind, sentence in found.items() if options.only in kind}
            lines = [f"Seed {story.get('seed')} fails. {kind}. {sentence}" for kind, sentence in found.items()]
            if found and options.shrink:
                kind = min(found)
                story = shrink(story, lambda each, kind=kind: kind in complaints_about(each, database))
                lines += [f"# {kind}. {complaints_about(story, database)[kind]}".replace("\n", "\n# ")]
            lines += [dump(story)] * (options.show or bool(found and options.shrink))
            print(*lines, sep="\n", end="\n" if lines else "", flush=True)
            totals["stories that failed"] += bool(found)
            kinds += [(kind, story.get("seed")) for kind in found]
    totals["seconds of CPU"] = round(time.process_time() - began)
    return totals, kinds


def main():
    parser = argparse.ArgumentParser("python -m tests.year", description=__doc__)
    parser.add_argument("first", help="a seed, or a file with a story that --shrink or --show printed")
    parser.add_argument("last", nargs="?", type=int)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--shrink", action="store_true", help="print each failing story, cut down")
    parser.add_argument("--show", action="store_true", help="print each story")
    parser.add_argument("--only", default="", metavar="WORDS", help="heed only the complaints whose kind has these")
    parser.add_argument("--without", choices=MUTATIONS, help="take out a rule, so that some seeds must fail")
    options = parser.parse_args()
    if options.first.isdigit():
        stories = [draw(seed) for seed in range(int(options.first), (options.last or int(options.first)) + 1)]
    else:
        stories = [load(Path(options.first).read_text())]
    chunks = [stories[first : first + SEEDS_AT_ONCE] for first in range(0, len(stories), SEEDS_AT_ONCE)]
    totals, seeds = Counter(), defaultdict(list)
    with ProcessPoolExecutor(options.jobs, initializer=MUTATIONS.get(options.without)) as pool:
        for counts, kinds in pool.map(partial(try_stories, options), chunks):
            totals.update(counts)
            for kind, seed in kinds:
                seeds[kind].append(seed)
    for kind, failed in sorted(seeds.items()):
        print(f"{len(failed):>9,} {kind}, first in {', '.join(map(str, failed[:6]))}")
    for name, count in totals.items():
        print(f"{count:>9,} {name}")
    return bool(seeds)


if __name__ == "__main__":
    sys.exit(main())
