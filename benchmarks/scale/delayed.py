"""Runs that are not yet due, and what they cost the leader."""

from benchmarks import processes, workloads
from benchmarks.scale import part, takeover_seconds
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import Jobnet
from benchmarks.workloads import Figures
from jobnet import limits

DELAYED = 1_000_000


def _leader(system: Jobnet) -> tuple[float, float]:
    """Its takeover time, and its memory once it has run something."""
    seconds = takeover_seconds(system)
    workloads.warm_up(system)
    return seconds, processes.peak_megabytes(system.leader.pid)


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        workloads.warm_up(system)
        empty_seconds, empty_megabytes = _leader(system)
        count = part(DELAYED, size)
        for done in range(0, count, limits.RUNS_AT_ONCE):
            system.client.submit_many("no-op", [{}] * min(limits.RUNS_AT_ONCE, count - done), delay="30d")
        meanwhile = processes.peak_megabytes(system.leader.pid)
        seconds, megabytes = _leader(system)
        return {
            "count": count,
            "memory_ratio": max(meanwhile, megabytes) / empty_megabytes,
            "empty_takeover_s": empty_seconds,
            "takeover_s": seconds,
        }
