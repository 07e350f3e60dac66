"""How busy real workers keep their slots with one-second jobs."""

from collections import Counter

from benchmarks.scale import sample, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems import SLOTS
from benchmarks.systems.with_jobnet import Bare
from benchmarks.workloads import Figures

WORKERS = (1, 2, 4, 8)
WINDOW_SECONDS = 20


def busy_percent(system: Bare, nodes: list[str], window: int) -> float:
    """Of the least busy worker: the time spent inside jobs, over its slots' time, while a backlog lasts."""
    slots = SLOTS * len(nodes)
    # Each slot starts its interpreter with its first job.
    system.client.submit_many("second", [{}] * slots)
    system.starts.exactly(slots)
    system.client.submit_many("second", [{}] * (count := slots * (window + 1)))
    jobs = [(*tag.split(), ended) for ended, tag in system.starts.up_to(count, patience=60)]
    wait_for_none(system, "state = 'running'")
    # Half a second in, so that the window holds a change of job in each slot for each of its seconds.
    opens = min(float(began) for _, began, _ in jobs) + 0.5
    busy: Counter[str] = Counter()
    for node, began, ended in jobs:
        busy[node] += max(0, min(ended, opens + window) - max(float(began), opens))
    return 100 * min(busy[node] for node in nodes) / (SLOTS * window)


def measure(size: float) -> Figures:
    figures: Figures = {}
    with fresh_site() as site, Bare(site) as system:
        job = {"call": "benchmarks.starts:occupy", "params": {"seconds": "1"}}
        system.cluster.apply({"second": {"overlap": "allow", "jobs": {"main": job}}})
        nodes: list[str] = []
        for count in WORKERS if size == 1 else WORKERS[:1]:
            joining = [f"node-{number}" for number in range(len(nodes), count)]
            system.cluster.workers(joining, "--jobs", str(SLOTS))
            nodes += joining
            figures[f"busy_{count}"] = busy_percent(system, nodes, sample(WINDOW_SECONDS, size))
    return figures
