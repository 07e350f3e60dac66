"""One `for_each` job of no-op items and a join, beside separate runs and a Celery chord."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks import workloads
from benchmarks.processes import cpu_seconds, peak_megabytes
from benchmarks.scale import BURSTS, part, sample, throughput, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.starts import Starts
from benchmarks.systems.with_chord import Chord
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures

ITEMS = 100_000
FLOW = {
    "params": {"count": "0"},
    "serial": True,
    "jobs": {
        "list": {"call": "benchmarks.starts:numbers"},
        "items": JOB | {"for_each": "numbers", "item": "tag"},
        "join": {"call": "benchmarks.starts:join"},
    },
}


def submit(system: Jobnet, count: int) -> None:
    wait_for_none(system, "state = 'running'")
    system.client.submit("fan-out", params={"count": count})


def per_second(starts: Starts, fan_out: Callable[[int], object], count: int) -> float:
    """From just before the call that submits it to the join's first line."""
    began = time.time()
    fan_out(count)
    found = starts.up_to(count + 1, patience=60)
    if len(found) != count + 1 or found[-1][1] != f"joined-{count}":
        raise RuntimeError(f"{len(found)} jobs started of {count} items and their join")
    return count / (found[-1][0] - began)


def with_failover(system: Jobnet, count: int) -> Figures:
    standby = system.cluster.said(system.cluster.start("scheduler"), "Standing by")
    submit(system, count)
    found = system.starts.up_to(count // 2, patience=60)
    system.leader.kill()
    system.leader.wait()
    found += system.starts.up_to(count + 1 - len(found), patience=60)
    wait_for_none(system, "state = 'running'")
    tags = [tag for _, tag in found + system.starts.so_far()]
    wrong = len(tags) - len(set(tags)) + len({*map(str, range(count)), f"joined-{count}"} - set(tags))
    return {"wrong": wrong, "standby_megabytes": peak_megabytes(standby.pid)}


def measure(size: float) -> Figures:
    count, few, rounds = part(ITEMS, size), sample(workloads.BURST, size), range(sample(BURSTS, size))
    with fresh_site() as site, Chord(site) as celery:
        per_second(celery.starts, celery.fan_out, workloads.WARM_UP)
        chord = statistics.median(per_second(celery.starts, celery.fan_out, few) for _ in rounds)
    with fresh_site() as site, Jobnet(site) as system:
        system.cluster.apply({"fan-out": FLOW})
        workloads.warm_up(system)
        rate = partial(per_second, system.starts, partial(submit, system))
        runs, beside_chord, tenth = (
            throughput(system, size),
            statistics.median(rate(few) for _ in rounds),
            rate(count // 10),
        )
        cpu = cpu_seconds(system.leader.pid)
        whole = rate(count)
        figures = {"count": count, "per_second": whole, "runs_ratio": whole / runs, "cost_ratio": tenth / whole}
        figures["cpu_ms"] = 1000 * (cpu_seconds(system.leader.pid) - cpu) / count
        megabytes, failover = peak_megabytes(system.leader.pid), with_failover(system, count)
    megabytes = max(megabytes, failover["standby_megabytes"])
    return figures | {"megabytes": megabytes, "wrong": failover["wrong"], "chord_ratio": beside_chord / chord}
