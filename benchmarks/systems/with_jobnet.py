"""jobnet with its default settings: one scheduler, and one worker with `--jobs 8`."""

import sys
from typing import Any

from benchmarks.starts import SHELL_LINE
from benchmarks.systems import SLOTS, System
from benchmarks.workloads import CHAIN_LENGTH, TENANTS
from tests.chaos.processes import children
from tests.harness.cluster import Cluster
from tests.harness.waiting import until

JOB = {"call": "benchmarks.starts:record"}
NO_OP: dict[str, Any] = {"overlap": "allow", "jobs": {"main": JOB}}
OPEN_TO_PROC = "import jobnet.cli as cli; cli.linux.hide_from_own_user = lambda: None; cli.main()"
"""Otherwise only root could measure the worker's memory."""


def _single(**job: Any) -> dict[str, Any]:
    return NO_OP | {"jobs": {"main": job}}


class Bare(System):
    """With no worker yet."""

    def start(self) -> None:
        site = self.site
        self.cluster = self.cleanup.enter_context(
            Cluster(site.folder, site.database_url, f"unix://{site.redis_socket}")
        )
        self.cluster.env |= self.variables
        self.client = self.cluster.client
        chain = {"serial": True, "jobs": {f"hop-{number}": JOB for number in range(CHAIN_LENGTH)}}
        jobnets = {"no-op": NO_OP, "chain": chain}
        if self.herd:
            triggers = {"daily": {"cron": f"{self.herd.moment:%S %M %H} * * *"}}
            jobnets |= {
                tag: {"params": {"tag": tag}, "triggers": triggers, "jobs": {"main": JOB}} for tag in self.herd.tags
            }
        self.leader = self.cluster.start("scheduler")
        self.pids["scheduler"] = self.leader.pid
        self.start_workers()
        self.cluster.apply(jobnets)
        self.cluster.said(self.leader, "Leading")

    def start_workers(self) -> None:
        pass

    def submit(self) -> None:
        self.client.submit("no-op")

    def submit_many(self, count: int) -> None:
        self.client.submit_many("no-op", [{}] * count)

    def submit_chain(self) -> None:
        self.client.submit("chain")


class Jobnet(Bare):
    def start(self) -> None:
        super().start()
        if not self.herd:
            hold = _single(call="benchmarks.starts:hold") | {"params": {"seconds": "0"}}
            self.cluster.apply({"shell": _single(run=SHELL_LINE), "hold": hold})
            for number in range(TENANTS):
                self.cluster.apply({"no-op": NO_OP}, tenant=f"tenant-{number}")

    def start_workers(self, *flags: str) -> None:
        arguments = "worker", "--node", "bench", "--jobs", str(SLOTS), *flags
        self._worker = self.cluster.start(*arguments, command=(sys.executable, "-c", OPEN_TO_PROC))
        self.pids["worker"] = self._worker.pid

    def pool_pid(self) -> int:
        [node] = until(lambda: children(self._worker.pid), what="the worker has started its node")
        return node

    def submit_shells(self, count: int) -> None:
        self.client.submit_many("shell", [{}] * count)

    def submit_for_tenants(self, tenants: int, each: int) -> None:
        for number in range(tenants):
            self.client.acting(f"tenant-{number}").submit_many("no-op", [{}] * each)

    def submit_holds(self, count: int, seconds: float) -> None:
        self.client.submit_many("hold", [{"seconds": str(seconds)}] * count)

    def switch_to_tasks(self) -> None:
        self._worker.terminate()
        self._worker.wait()
        self.cluster.apply({"no-op": _single(task="job")})
        self.start_workers("--app", "benchmarks.celery_app")
