"""`simulate` over a year, and over the same number of firings spread on seven."""

import time
from datetime import date, timedelta

from benchmarks.scale import part
from benchmarks.workloads import Figures
from jobnet.simulation import simulate

JOBNETS = 100
JOBS_EACH = 5
FIRINGS_EACH = 365
BEGINS = date(2030, 1, 1)


def seconds_for(jobnets: int, weekdays: str, days: int) -> float:
    jobs = {f"job-{number}": {"run": "true"} for number in range(JOBS_EACH)}
    nets = {
        f"net-{number}": {"serial": True, "jobs": jobs}
        | {"triggers": {"main": {"cron": f"{number * 7 % 60} {4 + number % 19} * * {weekdays}"}}}
        for number in range(jobnets)
    }
    began = time.perf_counter()
    runs = simulate({"timezone": "Europe/Paris", "jobnets": nets}, BEGINS, BEGINS + timedelta(days))
    took = time.perf_counter() - began
    if (finished := sum(run.state == "finished" for run in runs)) != jobnets * FIRINGS_EACH:
        raise RuntimeError(f"{finished} runs finished where {jobnets * FIRINGS_EACH} should have")
    return took


def measure(size: float) -> Figures:
    count = part(JOBNETS, size)
    daily, weekly = seconds_for(count, "*", FIRINGS_EACH), seconds_for(count, "mon", 7 * FIRINGS_EACH)
    return {"count": count, "year_s": daily, "sparse_ratio": weekly / daily}
