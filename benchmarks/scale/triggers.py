"""A million triggers that are not yet due: applying them, and living with them."""

import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

from benchmarks import processes, workloads
from benchmarks.scale import part, sample, settle_database, start_ms, takeover_seconds, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures
from jobnet import Client

JOBNETS = 100_000
TRIGGERS_EACH = 10
IDLE_SECONDS = 10


def write_definitions(path: Path, jobnets: int) -> None:
    """The triggers spread over every minute of 28 days, half a year from now."""
    month = (date.today().month + 5) % 12 + 1
    with open(path, "w") as file:
        file.write("jobnets:\n")
        for number in range(jobnets):
            file.write(f"  net-{number}:\n    jobs: {{main: {{run: 'echo {number}'}}}}\n    triggers:\n")
            for each in range(TRIGGERS_EACH):
                slot = (number * TRIGGERS_EACH + each) * 7919
                file.write(
                    f"      t{each}: {{cron: {slot % 60} {slot // 60 % 24} {slot // 1440 % 28 + 1} {month} *}}\n"
                )


def timed_apply(settings: dict[str, str], path: Path) -> Figures:
    with Client("default", **settings) as client:
        told = [time.monotonic()]
        client.apply(path, progress=lambda *_: told.append(time.monotonic()))
        told.append(time.monotonic())
    return {"apply_s": told[-1] - told[0], "silence_s": max(after - before for before, after in pairwise(told))}


def apply_beside_a_ticker(system: Jobnet, path: Path) -> Figures:
    client = system.client
    client.apply({"jobnets": {"tick": {"triggers": {"each": {"cron": "* * * * * *"}}, "jobs": {"main": JOB}}}})
    # In a process of its own, as `jobnet apply` is, so that its memory does not weigh on what is measured next.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        figures = pool.submit(timed_apply, system.cluster.settings, path).result()
    time.sleep(2)
    client.pause("tick")
    wait_for_none(system, "state IN ('new', 'waiting', 'running')")
    system.starts.so_far()
    ticks = client.runs("tick", limit=100_000)
    delays = [((run.jobs["main"].started_at or run.ended_at) - run.scheduled_at).total_seconds() for run in ticks]
    return figures | {"firing_delay_s": max(delays)}


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        path, jobnets = Path(site.folder, "many.yaml"), part(JOBNETS, size)
        write_definitions(path, jobnets)
        workloads.warm_up(system)
        figures = {"count": jobnets * TRIGGERS_EACH, "empty_start_ms": start_ms(system, size)}
        figures |= apply_beside_a_ticker(system, path)
        settle_database(system)
        figures["idle_percent"] = processes.percent_of_a_core(system.leader.pid, sample(IDLE_SECONDS, size))
        figures["start_ms"] = start_ms(system, size)
        figures["start_ratio"] = figures["start_ms"] / figures["empty_start_ms"]
        first = processes.peak_megabytes(system.leader.pid)
        figures["takeover_s"] = takeover_seconds(system)
        return figures | {"megabytes": max(first, processes.peak_megabytes(system.leader.pid))}
