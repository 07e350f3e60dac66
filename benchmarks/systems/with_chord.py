"""Bare Celery with a Redis result backend, which a `chord` needs to know when its tasks have ended."""

import sys
from typing import Any

from celery import Celery, chord

from benchmarks.starts import join, record
from benchmarks.systems import SLOTS
from benchmarks.systems.with_celery import BareCelery, connect

app = Celery("chord", set_as_current=False)
app.conf.update(worker_prefetch_multiplier=0, worker_disable_rate_limits=True, worker_enable_remote_control=False)
item = app.task(name="job")(record)
joining = app.task(name="join")(join)


def _connect(socket: str) -> None:
    app.conf.update(broker_url=f"redis+socket://{socket}", result_backend=f"socket://{socket}")


class Chord(BareCelery):
    def start(self) -> None:
        connect(self.site.redis_socket)
        _connect(self.site.redis_socket)
        self.spawn("worker", self.site.redis_socket)

    def fan_out(self, count: int) -> Any:
        return chord([item.s(str(number)) for number in range(count)], app=app)(joining.s())


if __name__ == "__main__":
    _connect(sys.argv[1])
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=warning"]
    app.start(["worker", "--pool=prefork", f"--concurrency={SLOTS}", *quiet])
