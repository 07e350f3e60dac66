"""The leader's own ceiling: the real scheduler, PostgreSQL and Redis, with stand-ins for the nodes."""

import sys
import time

from benchmarks import processes
from benchmarks.scale import part, sample, stand_ins, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import Bare
from benchmarks.workloads import Figures
from tests.harness.waiting import until

NODES = 1000
RUNS = 20_000
IDLE_SECONDS = 4


def measure(size: float) -> Figures:
    count, runs = part(NODES, size), sample(RUNS, size)
    with fresh_site() as site, Bare(site) as system:
        cluster, leader = system.cluster, system.leader.pid
        arguments = stand_ins.__name__, site.redis_socket, cluster.settings["namespace"], str(count)
        cluster.start(*arguments, command=(sys.executable, "-m"))
        until(lambda: list(cluster.node_states().values()) == ["up"] * count, what="all nodes are up", every=0.5)
        idle = processes.percent_of_a_core(leader, sample(IDLE_SECONDS, size))
        before, began = processes.cpu_seconds(leader), time.time()
        system.submit_many(runs)
        system.starts.exactly(runs)
        wait_for_none(system, "state IN ('new', 'waiting', 'running')")
        took, spent = time.time() - began, processes.cpu_seconds(leader) - before
        if failed := cluster.client.runs(state="error", limit=1):
            raise RuntimeError(f"A run failed: {failed[0]}")
        return {
            "count": count,
            "idle_percent": idle,
            "per_second": runs / took,
            "per_cpu_second": runs / max(spent, processes.TICK_SECONDS),
            "megabytes": processes.peak_megabytes(leader),
        }
