"""Runs that wait on one lock, and what they cost another jobnet."""

from benchmarks import processes, workloads
from benchmarks.scale import part, start_ms, takeover_seconds, throughput, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures

WAITING = 100_000
JOBS_EACH = 20


def measure(size: float) -> Figures:
    """The database is not vacuumed here, so the leader's plans and statistics are still those of empty tables."""
    with fresh_site() as site, Jobnet(site) as system:
        jobs = {f"job-{number}": JOB | {"hold": True} for number in range(JOBS_EACH)}
        system.cluster.apply({"locked": {"serial": True, "jobs": jobs}})
        workloads.warm_up(system)
        count = part(WAITING, size)
        figures = {"count": count, "empty_per_second": throughput(system, size)}
        figures["empty_start_ms"] = start_ms(system, size)
        system.cluster.reaches(system.client.submit("locked"), "held")
        system.client.submit_many("locked", [{}] * count)
        wait_for_none(system, "state = 'new'")
        figures |= {"start_ms": start_ms(system, size), "per_second": throughput(system, size)}
        figures["start_ratio"] = figures["start_ms"] / figures["empty_start_ms"]
        figures["throughput_ratio"] = figures["per_second"] / figures["empty_per_second"]
        first = processes.peak_megabytes(system.leader.pid)
        figures["takeover_s"] = takeover_seconds(system)
        if (left := system.client.status().runs["waiting"]) != count:
            raise RuntimeError(f"{left} runs wait where {count} should")
        return figures | {"megabytes": max(first, processes.peak_megabytes(system.leader.pid))}
