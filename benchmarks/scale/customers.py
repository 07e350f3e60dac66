"""One customer's runs among a million, and what the index of parameters costs runs that have some."""

import statistics
import time
from typing import Any

from benchmarks import workloads
from benchmarks.scale import history, part, sample, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import NO_OP, Jobnet
from benchmarks.workloads import Figures

RUNS = 1_000_000
REQUESTS = 5
OLDEST = 0
"""Stands for the customer of the oldest run."""
SEARCHES: dict[str, tuple[str | None, int]] = {
    "one run": (None, OLDEST),
    "one run of a jobnet": ("no-op", OLDEST),
    "none": (None, -1),
    "none of a jobnet": ("no-op", -1),
    "a run in 200": (None, -200),
    "a run in 200 of a jobnet": ("no-op", -200),
    "a run in 10": (None, -10),
}


def _ms(system: Jobnet, jobnet: str | None, customer: int, size: float) -> float:
    times = []
    for _ in range(sample(REQUESTS, size)):
        began = time.perf_counter()
        found = system.client.runs(jobnet, params={"customer": customer})
        times.append(1000 * (time.perf_counter() - began))
        if bool(found) == (customer == -1):
            raise RuntimeError(f"The search for customer {customer} found {len(found)} runs")
    return statistics.median(times)


def _per_second(system: Jobnet, params: list[dict[str, Any]]) -> float:
    began = time.time()
    system.client.submit_many("no-op", params)
    return len(params) / (max(system.starts.exactly(len(params))) - began)


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        workloads.warm_up(system)
        count = 2 * part(RUNS // 2, size) + 2
        history.load(
            system, count, customer="CASE WHEN mod(n, 200) = 0 THEN -200 WHEN mod(n, 10) = 5 THEN -10 ELSE n END"
        )
        figures = {name: _ms(system, jobnet, customer or count, size) for name, (jobnet, customer) in SEARCHES.items()}
        system.cluster.apply({"no-op": NO_OP | {"params": {"customer": ""}}})
        burst, rates = range(sample(workloads.BURST, size)), list[float]()
        for _ in range(sample(REQUESTS, size)):
            plain = _per_second(system, [{} for _ in burst])
            rates.append(_per_second(system, [{"customer": number} for number in burst]) / plain)
        wait_for_none(system, "state = 'running'")
        return figures | {
            "count": count - 2,
            "search_ms": max(figures.values()),
            "throughput_ratio": statistics.median(rates),
        }
