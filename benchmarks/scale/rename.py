"""A jobnet with a million runs of history is renamed, while another tenant submits a no-op run ten times a second."""

import time
from collections.abc import Callable

from benchmarks import workloads
from benchmarks.scale import history, limits, part
from benchmarks.systems.with_jobnet import NO_OP, Jobnet
from benchmarks.workloads import Figures

RUNS = 1_000_000
AFTERWARDS_SECONDS = 2
"""The leader reads all that it caches again once the `apply` is over."""


def measure(size: float) -> Figures:
    figures: Figures = {"count": (count := part(RUNS, size))}

    def prepare(system: Jobnet, _: float) -> Callable[[], None]:
        system.starts.so_far()
        history.load(system, count, spread=False)

        def rename() -> None:
            began = time.perf_counter()
            system.cluster.apply({"renamed": NO_OP | {"was": "no-op"}})
            figures["apply_s"] = time.perf_counter() - began
            if not system.client.runs("renamed", limit=1):
                raise RuntimeError("The history was not carried over")
            time.sleep(AFTERWARDS_SECONDS * min(1, 10 * size))

        return rename

    waits, _ = limits.waits_beside(prepare, size)
    return figures | {"worst_s": max(waits), "p99_s": workloads.percentile(waits, 0.99)}
