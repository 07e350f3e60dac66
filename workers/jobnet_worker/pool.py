"""The size of the prefork pool, and how Celery's consumer reconnects."""

import os
import time
from contextlib import suppress
from typing import Any, ClassVar

from celery import signals
from celery.worker import state
from celery.worker.autoscale import Autoscaler
from celery.worker.consumer import Consumer

from jobnet_worker.heartbeat import BEAT_SECONDS, Heartbeat
from jobnet_worker.node import NodeConfig, SharedState
from jobnet_worker.protocol.keys import QUEUELESS_TASK


class PoolSizer(Autoscaler):
    """Follows the node's live cap, with a process more for each queueless job. Without `--autoscale` it stays full."""

    config: ClassVar[NodeConfig]
    shared: ClassVar[SharedState]
    heartbeat: ClassVar[Heartbeat]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Celery calls `maybe_scale` at this interval as well as for each message.
        kwargs["keepalive"] = BEAT_SECONDS
        super().__init__(*args, **kwargs)
        self._needed_at = time.monotonic()
        signals.worker_process_shutdown.connect(_leave_at_once)

    def maybe_scale(self, req: Any = None) -> None:
        if req is None:
            self.heartbeat.loop_turned()
        else:
            self.heartbeat.message_received()
        reserved = list(state.reserved_requests)
        queueless = sum(request.type == QUEUELESS_TASK for request in reserved)
        most = self.max_concurrency = self.shared.cap
        least = self.min_concurrency = min(self.config.autoscale[1], most) if self.config.autoscale else most
        wanted = max(least, min(len(reserved) - queueless, most) + queueless, 1)
        now = time.monotonic()
        pool: Any = self.pool
        if req is None or len(pool._pool._pool) > pool.num_processes:
            # Celery often looks for a dead process just too early, and then hands it jobs for five seconds more.
            pool.maintain_pool()
        if wanted > pool.num_processes:
            pool.grow(wanted - pool.num_processes)
            pool.maintain_pool()
        if wanted >= pool.num_processes:
            self._needed_at = now
        elif now - self._needed_at >= self.config.shrink_after and self._can_shrink(reserved):
            with suppress(ValueError):  # None is idle after all.
                pool.shrink(pool.num_processes - wanted)
            pool.maintain_pool()
            self._needed_at = now

    def _can_shrink(self, reserved: list[Any]) -> bool:
        """Shrinking sends SIGTERM to the first processes that look idle, and two kinds look so wrongly.

        One has been given a job, and its acknowledgement is not yet read. The other is starting or leaving: until it
        is up it has the worker's own signal handlers, and would drain the node.
        """
        pool: Any = self.pool
        settled = len(pool._pool._fileno_to_inq) == len(pool._pool._pool) == pool.num_processes
        return settled and all(each in state.active_requests for each in reserved)


def _leave_at_once(exitcode: int, **_: Any) -> None:
    """billiard lets a leaving process sleep for a second, in which it is still handed jobs that then wait for it."""
    os._exit(exitcode)


class PromptConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, during which the node would sit idle."""
        return conn.ensure_connection(
            interval_start=0.2, interval_step=0.2, interval_max=1, callback=state.maybe_shutdown
        )
