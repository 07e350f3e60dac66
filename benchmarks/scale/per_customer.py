"""What one customer's submission or signal costs while every other customer has a run that waits."""

import statistics
import time
from collections.abc import Callable
from itertools import count

from benchmarks import workloads
from benchmarks.processes import peak_megabytes
from benchmarks.scale import part, sample, takeover_seconds, wait_for_none
from benchmarks.scale.children import PARENT
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures
from tests.harness.waiting import until

CUSTOMERS = 100_000
FEW = 100
TRIES = 300
KEYED = {"lock": "{tag}", "params": {"tag": ""}}
PAID = KEYED | {"serial": True, "jobs": {"paid": {"wait_for": {"signal": "paid", "match": "tag"}}, "main": JOB}}


def _start_ms(system: Jobnet, act: Callable[[], float], size: float) -> float:
    """The median from the time that `act` returns to the start of the job which it lets go."""
    times = []
    for _ in range(sample(TRIES, size)):
        began = act()
        times.append(system.starts.exactly(1)[0] - began)
    return 1000 * statistics.median(times)


def _per(total: int, size: float) -> Figures:
    """Each value has used up its rate, and has a second run that waits for it."""
    with fresh_site() as site, Jobnet(site) as system:
        resources = {"crm": {"limit": "1/d", "per": "tag"}}
        system.cluster.apply({"sync": KEYED | {"jobs": {"main": JOB | {"uses": "crm"}}}}, resources=resources)
        workloads.warm_up(system)
        fresh, times = count(total), []

        def submit() -> float:
            began = time.time()
            system.client.submit("sync", {"tag": next(fresh)})
            return began

        for values in (range(FEW), range(FEW, total)):
            system.client.submit_many("sync", batch := [{"tag": each} for each in values])
            system.starts.exactly(len(batch))
            system.client.submit_many("sync", batch)
            wait_for_none(system, "state IN ('new', 'waiting')")
            times.append(_start_ms(system, submit, size))
        return {"per_ratio": times[1] / times[0], "per_megabytes": peak_megabytes(system.leader.pid)}


def _signals(total: int, size: float) -> Figures:
    """The runs that wait are the children of one parent, which costs the leader the most memory."""
    with fresh_site() as site, Jobnet(site) as system:
        system.cluster.apply({"child": PAID, "fan-out": PARENT})
        workloads.warm_up(system)
        fresh, submissions, signals = count(total), [], []

        def signal() -> float:
            run = system.client.submit("child", {"tag": (tag := next(fresh))})
            system.cluster.reaches(run, "running")
            began = time.time()
            system.client.signal("paid", {"tag": tag})
            return began

        def submit() -> float:
            began = time.time()
            system.client.submit("child", {"tag": (tag := next(fresh))})
            system.client.signal("paid", {"tag": tag})
            return began

        for width in (FEW, total):
            parent = system.client.submit("fan-out", {"count": width})

            def all_wait(parent_id: str = parent.id, width: int = width) -> bool:
                return system.client.show(parent_id, items=0).jobs["items"].items == {"running": width}

            until(all_wait, 600, "all children are made", every=0.5)
            wait_for_none(system, "state = 'waiting'")
            signals.append(_start_ms(system, signal, size))
            submissions.append(_start_ms(system, submit, size))
            if width != total:
                system.client.cancel(parent.id)
                wait_for_none(system, "ended_at IS NULL")
        figures = {"signal_ratio": signals[1] / signals[0], "submit_ratio": submissions[1] / submissions[0]}
        first, figures["takeover_s"] = peak_megabytes(system.leader.pid), takeover_seconds(system)
        return figures | {"megabytes": max(first, peak_megabytes(system.leader.pid))}


def measure(size: float) -> Figures:
    total = part(CUSTOMERS, size, 2 * FEW)
    return {"count": total} | _per(total, size) | _signals(total, size)
