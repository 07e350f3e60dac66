"""The workloads of the comparison. The clock is read here and in the job, never by a system's own code."""

import math
import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.processes import cpu_seconds, family_of, megabytes_below
from benchmarks.systems import SLOTS, Herd, System

Figures = dict[str, float]

SUBMISSIONS = 150
BURST = 3000
CHAIN_LENGTH = 50
CHAINS = 7
HERD = 2000
SHELLS = 1000
TENANTS = 8
WARM_UP = 200
HOLD_SECONDS = 1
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


@contextmanager
def _cpu(system: System, jobs: int) -> Iterator[Figures]:
    """Filled at its end, with each part's milliseconds for a job."""
    before, spent = {part: cpu_seconds(pid) for part, pid in system.pids.items()}, Figures()
    yield spent
    spent |= {f"cpu_{part}": 1000 * (cpu_seconds(pid) - before[part]) / jobs for part, pid in system.pids.items()}


def start(system: System, count: int = SUBMISSIONS) -> Figures:
    """From just before the call that submits to the job's first line."""
    delays, client = [], 0.0
    with _cpu(system, count) as cpu:
        for _ in range(count):
            own, began = time.process_time(), time.time()
            system.submit()
            client += time.process_time() - own
            # Uneven pauses, so that the submissions do not fall in step with a system that polls.
            time.sleep(random.uniform(0.015, 0.025))
            delays.append(1000 * (system.starts.exactly(1)[0] - began))
    return {
        "p50_ms": statistics.median(delays),
        "p99_ms": percentile(delays, 0.99),
        "cpu_client": 1000 * client / count,
    } | cpu


def burst(system: System, count: int = BURST) -> Figures:
    return _rate(system, system.submit_many, count)


def shell(system: System, count: int = SHELLS) -> Figures:
    return _rate(system, system.submit_shells, count)


def tenants(system: System, count: int = BURST) -> Figures:
    """The first tenth of the work is not timed, so that each slot has met each tenant."""
    each = math.ceil(count / TENANTS)
    for size in (max(1, each // 10), each):
        figures = _rate(system, lambda total: system.submit_for_tenants(TENANTS, total // TENANTS), size * TENANTS)
    return figures


def task(system: System, count: int = BURST) -> Figures:
    system.switch_to_tasks()
    warm_up(system)
    return burst(system, count)


def _rate(system: System, submit: Callable[[int], None], count: int) -> Figures:
    """From just before the call that submits them all to the last job's first line."""
    with _cpu(system, count) as cpu:
        own, began = time.process_time(), time.time()
        submit(count)
        cpu["cpu_client"] = 1000 * (time.process_time() - own) / count
        last = system.starts.exactly(count)[-1] or system.starts.path.stat().st_mtime
        time.sleep(SETTLE_SECONDS)
    return {"per_second": count / (last - began)} | cpu


def idle(system: System) -> Figures:
    """Before the worker's first job."""
    deadline = time.monotonic() + 60
    while len(family_of(system.pool_pid())) <= SLOTS:
        if time.monotonic() > deadline:
            raise RuntimeError("The worker's slots did not start")
        time.sleep(0.1)
    time.sleep(2 * SETTLE_SECONDS)
    return {"megabytes": megabytes_below(system.pool_pid()) / SLOTS}


def busy(system: System) -> Figures:
    """With a Python job asleep in each slot."""
    system.submit_holds(SLOTS, HOLD_SECONDS)
    system.starts.exactly(SLOTS)
    figures = {"megabytes": megabytes_below(system.pool_pid()) / SLOTS}
    time.sleep(HOLD_SECONDS)
    return figures


def chain(system: System, count: int = CHAINS) -> Figures:
    """From the first job's start to the last one's, over the hops between them."""
    hops = []
    with _cpu(system, count * CHAIN_LENGTH) as cpu:
        for _ in range(count):
            system.submit_chain()
            times = system.starts.exactly(CHAIN_LENGTH)
            hops.append(1000 * (times[-1] - times[0]) / (CHAIN_LENGTH - 1))
            time.sleep(0.05)
    return {"hop_ms": statistics.median(hops)} | cpu


def herd(system: System, due: Herd) -> Figures:
    """From the second on which all are due to each job's first line."""
    if time.time() > due.at:
        raise TooLate
    time.sleep(max(0, due.at - time.time() - SETTLE_SECONDS))
    with _cpu(system, due.count) as cpu:
        found = system.starts.up_to(due.count, patience=20)
        time.sleep(SETTLE_SECONDS)
    found += system.starts.so_far()
    first = {tag: at for at, tag in reversed(found)}
    lateness = [at - due.at for at in first.values()]
    return cpu | {
        "p50_s": statistics.median(lateness),
        "p99_s": percentile(lateness, 0.99),
        "lost": len(set(due.tags) - set(first)),
        "doubled": len(found) - len(first),
    }
