"""What processes cost, from Linux's /proc."""

import os
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")


def cpu_seconds(pid: int) -> float:
    """Of the process and all its descendants, dead ones included."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    family, ticks = [pid], 0
    for member in family:
        ticks += sum(map(int, stats[member][11:15]))
        family += [each for each, fields in stats.items() if int(fields[1]) == member]
    return ticks * TICK_SECONDS


def percent_of_a_core(pid: int, seconds: float) -> float:
    before, began = cpu_seconds(pid), time.monotonic()
    time.sleep(seconds)
    return 100 * (cpu_seconds(pid) - before) / (time.monotonic() - began)


def peak_megabytes(pid: int) -> float:
    """The most that was ever resident."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
