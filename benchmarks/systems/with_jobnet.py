"""jobnet with its default settings: one scheduler, and one worker with `--jobs 8`."""

from typing import Any

from benchmarks.systems import SLOTS, System
from benchmarks.workloads import CHAIN_LENGTH
from tests.harness.cluster import Cluster

JOB = {"call": "benchmarks.starts:record"}
NO_OP: dict[str, Any] = {"overlap": "allow", "jobs": {"main": JOB}}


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
    def start_workers(self) -> None:
        self.pids["worker"] = self.cluster.start("worker", "--node", "bench", "--jobs", str(SLOTS)).pid
