"""How jobnet's costs grow. Each case takes a size, 1 being the full one, and returns its figures."""

import statistics
import time

from benchmarks import workloads
from benchmarks.systems.with_jobnet import Bare
from tests.harness.waiting import until

BURSTS = 3


def part(full: int, size: float, least: int = 1) -> int:
    return max(least, round(full * size))


def sample(full: int, size: float) -> int:
    """What is measured is the same at full size and at a tenth, and shrinks only for a quick run."""
    return part(full, min(1, size * 10))


def throughput(system: Bare, size: float) -> float:
    count = sample(workloads.BURST, size)
    return statistics.median(workloads.burst(system, count)["per_second"] for _ in range(sample(BURSTS, size)))


def start_ms(system: Bare, size: float) -> float:
    return workloads.start(system, sample(workloads.SUBMISSIONS, size))["p50_ms"]


def takeover_seconds(system: Bare) -> float:
    """From `kill -9` of the leader to the start of a run submitted just after, with a scheduler standing by."""
    standby = system.cluster.said(system.cluster.start("scheduler"), "Standing by")
    began = time.time()
    system.leader.kill()
    system.leader.wait()
    system.submit()
    system.leader, system.pids["scheduler"] = standby, standby.pid
    return system.starts.exactly(1)[0] - began


def wait_for_none(system: Bare, sql_condition: str) -> None:
    """Until no run meets the condition."""
    query = f"SELECT 1 FROM jobnet_runs WHERE {sql_condition} LIMIT 1"
    with system.client.backend.database.read() as connection:
        until(lambda: not connection.exec_driver_sql(query).first(), 300, f"no run has {sql_condition}", every=0.2)


def settle_database(system: Bare) -> None:
    """Do now what PostgreSQL would do about a bulk load in the middle of the next measurement."""
    with system.client.backend.database.read() as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")
        connection.exec_driver_sql("CHECKPOINT")
