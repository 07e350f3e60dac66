"""One tenant makes as much work as the limits allow, while another submits a no-op run ten times a second."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks import processes, workloads
from benchmarks.scale import part, sample, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import NO_OP, Jobnet
from benchmarks.workloads import Figures

WAITERS = 14_000
JOBS_EACH = 50
SUBMITTED = 100_000
SECONDS = 15
LONGEST_SECONDS = 180
NOTHING = {"call": "os:getpid"}

Noise = Callable[[], object]


def signal(system: Jobnet, count: int) -> Noise:
    followers = {f"job-{number}": NOTHING | {"after": "go"} for number in range(JOBS_EACH - 1)}
    system.cluster.apply({"noise": {"overlap": "allow", "jobs": {"go": {"wait_for": {"signal": "go"}}, **followers}}})
    system.client.submit_many("noise", [{}] * count)
    wait_for_none(system, "state IN ('new', 'waiting')")
    return lambda: system.client.signal("go")


def doubling(system: Jobnet, _: int) -> Noise:
    own = {"events": {"any": [{"jobnet": "noise"}]}}
    system.cluster.apply({"noise": {"triggers": {"a": own, "b": own}, "jobs": {"go": {"wait_for": {"signal": "go"}}}}})
    today = system.client.submit("noise").business_date
    return lambda: system.client.signal("go", business_date=today)


def submission(system: Jobnet, count: int) -> Noise:
    system.cluster.apply({"noise": NO_OP | {"jobs": {"main": NOTHING}}})
    return lambda: system.client.submit_many("noise", [{}] * count)


def _beside(prepare: Callable[[Jobnet, int], Noise], count: int, seconds: float) -> Figures:
    """For that long, and then until the leader has taken in all the noise."""
    with fresh_site() as site, Jobnet(site) as system, ThreadPoolExecutor(1) as other:
        quiet, runs = system.client.acting("tenant-0"), []
        for run in quiet.submit_many("no-op", [{}] * 50):
            quiet.wait(run.id, 60)
        noise = other.submit(prepare(system, count))
        began = time.monotonic()
        while (passed := time.monotonic() - began) < LONGEST_SECONDS:
            if passed > seconds and noise.done() and (prepare is doubling or _is_taken_in(system)):
                break
            runs.append(quiet.submit("no-op"))
            time.sleep(0.1)
        noise.result()
        ended = [quiet.wait(run.id, 60) for run in runs]
        waits = [(run.jobs["main"].started_at - run.scheduled_at).total_seconds() for run in ended]
        began = time.monotonic()
        system.client.pause("noise")
        return {
            "pause_s": time.monotonic() - began,
            "p99_s": workloads.percentile(waits, 0.99),
            "megabytes": processes.peak_megabytes(system.leader.pid),
        }


def _is_taken_in(system: Jobnet) -> bool:
    unread = "SELECT 1 FROM jobnet_events UNION ALL SELECT 1 FROM jobnet_runs WHERE state = 'new' AND jobnet = 'noise'"
    with system.client.backend.database.read() as connection:
        return connection.exec_driver_sql(f"{unread} LIMIT 1").first() is None


def measure(size: float) -> Figures:
    """At a tenth, the signal reaches 1,400 runs."""
    count, seconds = part(WAITERS, size), sample(SECONDS, size)
    cases = {signal: count, doubling: 0, submission: part(SUBMITTED, size)}
    found = {case.__name__: _beside(case, many, seconds) for case, many in cases.items()}
    worst = {name: max(each[name] for each in found.values()) for name in ("pause_s", "megabytes")}
    return {"count": count, **{f"{name}_s": each["p99_s"] for name, each in found.items()}, **worst}
