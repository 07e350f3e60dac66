"""The workloads of the comparison. The clock is read here and in the job, never by a system's own code."""

import math
import random
import statistics
import time

from benchmarks.processes import cpu_seconds
from benchmarks.systems import Herd, System

Figures = dict[str, float]

SUBMISSIONS = 150
BURST = 3000
CHAIN_LENGTH = 50
CHAINS = 7
HERD = 2000
WARM_UP = 200
SETTLE_SECONDS = 0.5


class TooLate(Exception):
    """The system was not warm and idle before the herd was due."""


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def warm_up(system: System) -> None:
    """The first waits for the system to be up, and the rest reach every slot."""
    system.submit()
    system.starts.exactly(1)
    system.submit_many(WARM_UP)
    system.starts.exactly(WARM_UP)
    time.sleep(SETTLE_SECONDS)


def start(system: System, count: int = SUBMISSIONS) -> Figures:
    """From just before the call that submits to the job's first line."""
    delays = []
    for _ in range(count):
        began = time.time()
        system.submit()
        # Uneven pauses, so that the submissions do not fall in step with a system that polls.
        time.sleep(random.uniform(0.015, 0.025))
        delays.append(1000 * (system.starts.exactly(1)[0] - began))
    return {"p50_ms": statistics.median(delays), "p99_ms": percentile(delays, 0.99)}


def burst(system: System, count: int = BURST) -> Figures:
    """From just before the call that submits them all to the last job's first line."""
    before = {part: cpu_seconds(pid) for part, pid in system.pids.items()}
    own, began = time.process_time(), time.time()
    system.submit_many(count)
    spent = {"client": time.process_time() - own}
    last = system.starts.exactly(count)[-1]
    time.sleep(SETTLE_SECONDS)
    spent |= {part: cpu_seconds(pid) - before[part] for part, pid in system.pids.items()}
    return {"per_second": count / (last - began)} | {f"cpu_{part}": 1000 * each / count for part, each in spent.items()}


def chain(system: System, count: int = CHAINS) -> Figures:
    """From the first job's start to the last one's, over the hops between them."""
    hops = []
    for _ in range(count):
        system.submit_chain()
        times = system.starts.exactly(CHAIN_LENGTH)
        hops.append(1000 * (times[-1] - times[0]) / (CHAIN_LENGTH - 1))
        time.sleep(0.05)
    return {"hop_ms": statistics.median(hops)}


def herd(system: System, due: Herd) -> Figures:
    """From the second on which all are due to each job's first line."""
    if time.time() > due.at:
        raise TooLate
    time.sleep(max(0, due.at - time.time()))
    found = system.starts.up_to(due.count, patience=20)
    time.sleep(SETTLE_SECONDS)
    found += system.starts.so_far()
    first = {tag: at for at, tag in reversed(found)}
    lateness = [at - due.at for at in first.values()]
    return {
        "p50_s": statistics.median(lateness),
        "p99_s": percentile(lateness, 0.99),
        "lost": len(set(due.tags) - set(first)),
        "doubled": len(found) - len(first),
    }
