"""The jobs of the chaos run, and the log that they write.

A job appends a line when it starts, while it lives, and when it ends. Appends are atomic, so the order of the lines is
the order of events, without any clock. An attempt was certainly alive from its first line to its last.
"""

import os
import time
from dataclasses import dataclass

FIELDS = ("ATTEMPT", "NODE", "JOBNET", "JOB", "RUN", "SCHEDULED_AT")


def shell(tenths=0, first="true"):
    """A line that does `first`, and then lives this many tenths of a second, or until the file `calm` appears."""
    note = f'note() {{ echo "$1 {" ".join(f"$JOBNET_{name}" for name in FIELDS)}" >> witness.log; }}'
    live = f"n=0; while [ $n -lt {tenths} ] && [ ! -e calm ]; do sleep 0.1; note alive; n=$((n + 1)); done"
    return f"{note}; note start; {first}; {live}; note end"


def call(tenths: int = 0):
    _note("start")
    for _ in range(tenths):
        time.sleep(0.1)
        _note("alive")
    _note("end")


def _note(what):
    with open("witness.log", "a") as log:
        log.write(" ".join([what, *(os.environ[f"JOBNET_{name}"] for name in FIELDS)]) + "\n")


@dataclass
class Sighting:
    """One start of an attempt."""

    attempt: str
    node: str
    jobnet: str
    job: str
    run: str
    scheduled_at: str
    first: int
    last: int
    era: int
    """How many recoveries came before its start."""
    ended: bool = False


def read(path, recoveries=()):
    """`recoveries` has the number of lines at each."""
    sightings, latest = [], {}
    for number, text in enumerate(path.read_text().splitlines() if path.exists() else []):
        what, attempt, *rest = text.split()
        if what == "start":
            latest[attempt] = Sighting(attempt, *rest, number, number, sum(line <= number for line in recoveries))
            sightings.append(latest[attempt])
        latest[attempt].last = number
        latest[attempt].ended |= what == "end"
    return sightings
