"""One parent with a no-op child for each element of a list, beside as many separate runs of the child's jobnet."""

import time
from functools import partial

from benchmarks import workloads
from benchmarks.processes import peak_megabytes
from benchmarks.scale import fan_out, part, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures

CHILDREN = 100_000
CHILD = {"lock": "{tag}", "params": {"tag": ""}, "jobs": {"main": JOB}}
PARENT = {
    "params": {"count": "0"},
    "serial": True,
    "jobs": {
        "list": {"call": "benchmarks.starts:numbers"},
        "items": {"submit": "child", "for_each": "numbers", "item": "tag"},
        "join": {"call": "benchmarks.starts:join"},
    },
}


def _separate_per_second(count: int) -> float:
    with fresh_site() as site, Jobnet(site) as system:
        system.cluster.apply({"child": CHILD})
        workloads.warm_up(system)
        began = time.time()
        system.client.submit_many("child", [{"tag": number} for number in range(count)])
        return count / (system.starts.exactly(count)[-1] - began)


def measure(size: float) -> Figures:
    count = part(CHILDREN, size)
    separate = _separate_per_second(count)
    with fresh_site() as site, Jobnet(site) as system:
        system.cluster.apply({"child": CHILD, "fan-out": PARENT})
        workloads.warm_up(system)
        rate = fan_out.per_second(system.starts, partial(fan_out.submit, system), count)
        wait_for_none(system, "state = 'running'")
        megabytes, failover = peak_megabytes(system.leader.pid), fan_out.with_failover(system, count)
    figures = {"count": count, "per_second": rate, "runs_ratio": rate / separate, "wrong": failover["wrong"]}
    return figures | {"megabytes": max(megabytes, failover["standby_megabytes"])}
