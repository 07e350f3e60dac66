"""Bare Celery on the prefork pool, alone or fed by Celery beat or RedBeat. It stores no result and no history."""

import subprocess
import sys
from datetime import timedelta
from typing import Any

from celery import Celery, signals
from celery.schedules import schedule

from benchmarks.starts import SHELL_LINE, hold, record
from benchmarks.systems import SLOTS, Herd, System
from benchmarks.workloads import CHAIN_LENGTH

PERIOD = timedelta(hours=1)

app = Celery("bench")
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=0,
    worker_disable_rate_limits=True,
    worker_enable_remote_control=False,
    result_expires=None,
)


@app.task(name="job")
def job(tag: str = "-") -> None:
    record(tag)


@app.task(name="shell")
def shell() -> None:
    subprocess.run(SHELL_LINE, shell=True, capture_output=True, check=True)


holding = app.task(name="hold")(hold)


@app.task(name="hop")
def hop(left: int) -> None:
    """Quicker than a canvas chain, whose every message carries all the rest."""
    record()
    if left > 1:
        hop.delay(left - 1)


def connect(socket: str) -> None:
    app.conf.update(broker_url=f"redis+socket://{socket}", redbeat_redis_url=f"unix://{socket}")


class BareCelery(System):
    def start(self) -> None:
        connect(self.site.redis_socket)
        self.spawn("worker", self.site.redis_socket)

    def submit(self) -> None:
        job.delay()

    def submit_many(self, count: int) -> None:
        _send(job, count)

    def submit_chain(self) -> None:
        hop.delay(CHAIN_LENGTH)

    def submit_shells(self, count: int) -> None:
        _send(shell, count)

    def submit_for_tenants(self, tenants: int, each: int) -> None:
        """Celery has none."""
        _send(job, tenants * each)

    def submit_holds(self, count: int, seconds: float) -> None:
        _send(holding, count, seconds)

    def switch_to_tasks(self) -> None:
        pass


def _send(task: Any, count: int, *arguments: object) -> None:
    with app.producer_or_acquire() as producer, producer.batch(max_size=100):
        for _ in range(count):
            task.apply_async(arguments, producer=producer)


class Beat(BareCelery):
    """With the scheduler that keeps its entries in memory, which is quicker than the default one."""

    scheduler = "celery.beat:Scheduler"

    def start(self) -> None:
        assert self.herd
        super().start()
        self.spawn("scheduler", self.site.redis_socket, self.scheduler, self.herd.count, self.herd.at)
        self.starts.exactly(1)


class RedBeat(Beat):
    scheduler = "redbeat:RedBeatScheduler"


def entries(herd: Herd) -> dict[str, dict[str, Any]]:
    """Intervals, since a crontab cannot name a second. They are also cheaper to work out."""
    return {
        tag: {"task": "job", "args": [tag], "schedule": schedule(PERIOD), "last_run_at": herd.moment - PERIOD}
        for tag in herd.tags
    }


def say_ready(**_: Any) -> None:
    record("ready")


def main(socket: str, scheduler: str = "", count: str = "", at: str = "") -> None:
    connect(socket)
    if scheduler:
        app.conf.beat_schedule = entries(Herd(int(count), int(at)))
        signals.beat_init.connect(say_ready)
        app.start(["beat", "--scheduler", scheduler, "--loglevel=warning"])
    else:
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=warning"]
        app.start(["worker", "--pool=prefork", f"--concurrency={SLOTS}", *quiet])


if __name__ == "__main__":
    main(*sys.argv[1:])
