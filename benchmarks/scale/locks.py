"""A jobnet with a lock for each customer, all of whom have a run waiting behind its `max_runs`."""

import statistics
import time

from benchmarks import processes
from benchmarks.scale import part, sample, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures

VALUES = 100_000
FEW_VALUES = 100
SUBMISSIONS = 300


def _submit_ms(system: Jobnet, first: int, last: int, size: float) -> float:
    """Once each of these values has a run too."""
    system.client.submit_many("sync", [{"customer": number} for number in range(first, last)])
    wait_for_none(system, "state = 'new'")
    times = []
    for number in range(sample(SUBMISSIONS, size)):
        began = time.perf_counter()
        system.client.submit("sync", {"customer": number % FEW_VALUES})
        times.append(time.perf_counter() - began)
        time.sleep(0.005)
    return 1000 * statistics.median(times)


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        keyed = {"lock": "{customer}", "params": {"customer": ""}, "max_runs": 8}
        system.cluster.apply({"sync": keyed | {"jobs": {"main": JOB | {"hold": True}}}})
        count = part(VALUES, size, 2 * FEW_VALUES)
        few, many = _submit_ms(system, 0, FEW_VALUES, size), _submit_ms(system, FEW_VALUES, count, size)
        return {"count": count, "submit_ratio": many / few, "megabytes": processes.peak_megabytes(system.leader.pid)}
