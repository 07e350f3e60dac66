"""A jobnet of 10,000 jobs against one of 100, in two shapes."""

import statistics
import time
from typing import Any

from benchmarks import workloads
from benchmarks.scale import part, sample, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems import SLOTS
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures

JOBS = 10_000
FEW_JOBS = 100
RUNS_OF_FEW = 7


def fan(count: int) -> dict[str, Any]:
    """All side by side, and then one that joins them."""
    names = [f"job-{number}" for number in range(count - 1)]
    return dict.fromkeys(names, JOB) | {"join": JOB | {"after": names}}


def strands(count: int) -> dict[str, Any]:
    """As many chains as there are slots."""
    return {f"job-{at}": JOB | ({"after": f"job-{at - SLOTS}"} if at >= SLOTS else {}) for at in range(count)}


def ms_per_job(system: Jobnet, jobs: dict[str, Any], runs: int) -> float:
    """From the submission to the last job's start."""
    system.cluster.apply({"wide": {"jobs": jobs}})
    costs = []
    for _ in range(runs):
        began = time.time()
        system.client.submit("wide")
        costs.append(1000 * (system.starts.exactly(len(jobs))[-1] - began) / len(jobs))
        wait_for_none(system, "state = 'running'")
    return statistics.median(costs)


def measure(size: float) -> Figures:
    figures: Figures = {"count": (count := part(JOBS, size, FEW_JOBS))}
    with fresh_site() as site, Jobnet(site) as system:
        workloads.warm_up(system)
        for shape in (fan, strands):
            few, many = (
                ms_per_job(system, shape(FEW_JOBS), sample(RUNS_OF_FEW, size)),
                ms_per_job(system, shape(count), 1),
            )
            figures |= {f"{shape.__name__}_ms": many, f"{shape.__name__}_ratio": many / few}
    return figures
