"""DBOS, with one queue that is polled a hundred times as often as by default."""

import sys
import threading
from datetime import datetime

import sqlalchemy
from dbos import DBOS, DBOSClient, EnqueueOptions

from benchmarks.starts import record
from benchmarks.systems import SLOTS, Herd, System
from benchmarks.workloads import CHAIN_LENGTH

POLL_SECONDS = 0.01
QUEUE = "bench"
JOB: EnqueueOptions = {"queue_name": QUEUE, "workflow_name": "job"}


@DBOS.workflow(name="job")
def job(_scheduled_at: datetime | None = None, tag: str = "-") -> None:
    record(tag)


@DBOS.step()
def hop() -> None:
    record()


@DBOS.workflow(name="chain")
def chain() -> None:
    """Steps are its own way to chain: each is stored, and none goes through the queue."""
    for _ in range(CHAIN_LENGTH):
        hop()


class Dbos(System):
    processes = 1

    def start(self) -> None:
        url = self.site.database_url
        count, at = (self.herd.count, self.herd.at) if self.herd else (0, 0)
        for number in range(self.processes):
            self.spawn(f"worker{number}", url, number, SLOTS // self.processes, 0 if number else count, at)
        self.starts.exactly(self.processes)
        self._client = DBOSClient(system_database_url=url)
        self.cleanup.callback(self._client.destroy)
        self._engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        self.cleanup.callback(self._engine.dispose)

    def submit(self) -> None:
        self._client.enqueue(JOB)

    def submit_many(self, count: int) -> None:
        """It has no call for many. Commits of a hundred let the workers start while the rest are written."""
        for done in range(0, count, 100):
            with self._engine.begin() as connection:
                for _ in range(min(100, count - done)):
                    self._client.enqueue_in_transaction(connection, JOB)

    def submit_chain(self) -> None:
        self._client.enqueue({"queue_name": QUEUE, "workflow_name": "chain"})


class TwoDboses(Dbos):
    processes = 2


def main(url: str, number: str, slots: str, count: str, at: str) -> None:
    DBOS(config={"name": "bench", "system_database_url": url, "executor_id": number, "log_level": "WARNING"})
    DBOS.launch()
    DBOS.register_queue(QUEUE, worker_concurrency=int(slots), polling_interval_sec=POLL_SECONDS)
    herd = Herd(int(count), int(at))
    shared = {"workflow_fn": job, "schedule": f"{herd.moment:%S %M %H} * * *", "queue_name": QUEUE}
    DBOS.apply_schedules([{"schedule_name": tag, "context": tag, **shared} for tag in herd.tags])
    record("ready")
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
