"""All that a runner may ask of, and tell to, the slot that it runs in."""

import logging
from contextlib import suppress

import redis

from jobnet_worker.journal import Journal
from jobnet_worker.node import SharedState
from jobnet_worker.protocol.messages import Began, Loaded, Order, encode
from jobnet_worker.protocol.worker_side import WorkerSide

output_log = logging.getLogger("jobnet_worker.output")


class SlotLink:
    def __init__(self, journal: Journal, shared: SharedState, link: WorkerSide, lifeline: int) -> None:
        self._journal, self._shared, self._link = journal, shared, link
        self.guard_holds = journal.lock, lifeline
        """The descriptors that a job's guard must keep open until the job's processes are dead."""
        self.is_stopped = journal.is_stopped
        self.cut_off = shared.cut_off

    @property
    def silence(self) -> float:
        """Seconds since the node's heartbeat last reached Redis."""
        return self._shared.silence

    def report_start(self, attempt: str, at: int) -> None:
        """May raise RedisError."""
        self._link.report(encode(Began(attempt, at)))

    def report_load(self, attempt: str, at: int, to_redis: bool) -> None:
        """The heartbeat repeats it from the journal. If both ways fail, the result still has it."""
        with suppress(OSError):
            self._journal.write_load(attempt, at)
        if to_redis:
            with suppress(redis.RedisError):
                self._link.report(encode(Loaded(attempt, at)))

    def show_output(
        self, attempt: str, text: str, total_bytes: int, progress: tuple[float, float | None] | None
    ) -> None:
        """May raise RedisError."""
        self._link.show_output(attempt, text, total_bytes, progress)

    def forward(self, order: Order, text: str) -> None:
        """Copy a piece of a job's output, with its secrets masked, to the worker's log."""
        for line in text.splitlines():
            output_log.info("%s/%s/%s (run %s): %s", order.tenant, order.jobnet, order.job, order.run, line)
