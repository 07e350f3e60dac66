"""Faults on real processes under load. Exits with 1 if an invariant is broken."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.chaos import checks
from tests.chaos.faults import KINDS
from tests.chaos.mutations import MUTATIONS
from tests.chaos.round import play, was_sent_ahead

EXPOSED_BY = {
    "epoch-check": ["thaw-deposed-leader"],
    "claim-check": ["restore-redis"],
    "lock-rebuild": ["kill-leader"],
    "lookout": ["restore-database"],
    "recall-check": ["freeze-amid-a-burst"],
}
VIOLATIONS_SHOWN = 5


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--faults", type=int, default=26)
    parser.add_argument("--runs", type=int, default=2000, help="submissions; firings come on top")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pace", type=float, default=3, help="seconds from one fault to the next")
    parser.add_argument("--only", action="append", choices=KINDS, metavar="KIND", help=f"of: {', '.join(KINDS)}")
    parser.add_argument("--without", choices=MUTATIONS, help="take it out, and use the fault that it guards against")
    parser.add_argument("--keep", action="store_true", help="keep the logs even if nothing is broken")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder, began = Path(tempfile.mkdtemp(prefix="jobnet-chaos-")), time.monotonic()

    def say(line):
        print(f"{time.strftime('%H:%M:%S')} {line}\n", end="", flush=True)

    say(f"Logs are in {folder}.")
    kinds = given.only or EXPOSED_BY.get(given.without) or list(KINDS)
    findings = play(folder, given.faults, given.runs, given.seed, given.pace, kinds, given.without, say)
    print(f"\nSeed {given.seed}, {time.monotonic() - began:.0f} s" + f", without {given.without}" * bool(given.without))
    _summarise(findings)
    if not (findings.broken or given.keep):
        shutil.rmtree(folder)
    return 1 if findings.broken else 0


def _summarise(findings):
    def tally(title, names):
        counts = Counter(names)
        print(f"{counts.total():,} {title}: {', '.join(f'{name} {n:,}' for name, n in sorted(counts.items()))}")

    tally("faults", (fault.kind for fault in findings.faults))
    tally("runs", (run.state for run in findings.runs))
    jobs = [job for run in findings.runs for job in (run.jobs or {}).values()]
    tally("attempts", (attempt.state or "open" for job in jobs for attempt in job.attempts))
    tally("answers to runs in doubt", (each.word for loss in findings.losses for each in loss.answers.values()))
    print(f"{sum(map(was_sent_ahead, findings.runs)):,} runs started from orders that were sent ahead")
    print(f"{len(findings.sightings):,} starts in the witness log")
    peaks = checks.peaks(findings.sightings)
    print("Most at once: " + ", ".join(f"{name} {most} of {limit}" for name, (most, _, limit) in peaks.items()))
    for invariant, violations in findings.violations.items():
        print(f"{f'BROKEN {len(violations)} times' if violations else 'holds'}: {invariant}")
        for violation in violations[:VIOLATIONS_SHOWN]:
            print(f"    {violation}")


if __name__ == "__main__":
    sys.exit(main())
