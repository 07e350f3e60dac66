"""What processes cost, from Linux's /proc."""

import os
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")


def family_of(pid: int) -> dict[int, list[str]]:
    """The process and all its descendants, each with the fields of its `stat` that follow its name."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    family = [pid]
    for member in family:
        family += [each for each, fields in stats.items() if int(fields[1]) == member]
    return {member: stats[member] for member in family}


def cpu_seconds(pid: int) -> float:
    """Of the process and all its descendants, dead ones included."""
    return TICK_SECONDS * sum(int(ticks) for fields in family_of(pid).values() for ticks in fields[11:15])


def megabytes_below(pid: int) -> float:
    """Of its descendants. A page that several processes share is divided among them."""
    rollups = (Path(f"/proc/{each}/smaps_rollup").read_text() for each in family_of(pid) if each != pid)
    return sum(int(rollup.partition("Pss:")[2].split()[0]) for rollup in rollups) * 1024 / 1e6


def percent_of_a_core(pid: int, seconds: float) -> float:
    before, began = cpu_seconds(pid), time.monotonic()
    time.sleep(seconds)
    return 100 * (cpu_seconds(pid) - before) / (time.monotonic() - began)


def peak_megabytes(pid: int) -> float:
    """The most that was ever resident."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
