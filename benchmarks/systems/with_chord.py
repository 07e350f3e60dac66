"""Bare Celery with a Redis result backend, which a `chord` needs to know when its tasks have ended."""

import multiprocessing
import os
import sys

from celery import Celery, chord

from benchmarks.starts import join, record
from benchmarks.systems import SLOTS
from benchmarks.systems.with_celery import BareCelery

app = Celery("chord", set_as_current=False)
app.conf.update(worker_prefetch_multiplier=0, worker_disable_rate_limits=True, worker_enable_remote_control=False)
item = app.task(name="item", shared=False)(record)
joining = app.task(name="join", shared=False)(join)


def _connect(socket: str) -> None:
    app.conf.update(broker_url=f"redis+socket://{socket}", result_backend=f"redis+socket://{socket}")


class Chord(BareCelery):
    def start(self) -> None:
        _connect(self.site.redis_socket)
        self.spawn("worker", self.site.redis_socket)

    def fan_out(self, count: int) -> None:
        """From a fork, since the results that a sender keeps would call Redis long after it has gone."""
        sender = multiprocessing.get_context("fork").Process(target=_send, args=(count,))
        sender.start()
        sender.join()


def _send(count: int) -> None:
    result = chord([item.s(str(number)) for number in range(count)], app=app)(joining.s())
    os._exit(not result.id)


if __name__ == "__main__":
    _connect(sys.argv[1])
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=warning"]
    app.start(["worker", "--pool=prefork", f"--concurrency={SLOTS}", *quiet])
