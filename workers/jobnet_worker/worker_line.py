"""What the node answers to the Celery worker that it belongs to: a question a line, and an answer a line."""

import json
import socket
import threading
from contextlib import suppress
from typing import Any

from jobnet_worker.journal import Journal
from jobnet_worker.node import NodeConfig, SharedState
from jobnet_worker.pool import Pool


class WorkerLine:
    def __init__(self, config: NodeConfig, shared: SharedState, journal: Journal, pool: Pool) -> None:
        self._config, self._shared, self._journal, self._pool = config, shared, journal, pool
        self.may_work = threading.Event()
        """It is set once the worker has started."""

    def serve(self, line: socket.socket) -> None:
        """In a thread of its own, so that neither side ever waits for the other's work."""
        with suppress(OSError):
            for number, what, arguments in map(json.loads, line.makefile("rb")):
                line.sendall(json.dumps([number, getattr(self, what)(*arguments)]).encode() + b"\n")

    def go(self) -> None:
        self.may_work.set()

    def watch(self, on: bool) -> None:
        self._shared.watched = on

    def interrupt(self, attempts: list[str]) -> None:
        for attempt in attempts:
            self._journal.interrupt(attempt)

    def status(self) -> dict[str, Any]:
        """Its `pool` and `autoscaler` are in the form of Celery's own."""
        pool, processes = self._pool, self._pool.processes
        pids = [each.pid for each in processes]
        status = {
            "running": [(each.pid, *running) for each in processes if (running := each.status.running())],
            "attempts": pool.attempts,
            "pool": {"implementation": "jobnet_worker.pool:Pool", "max-concurrency": pool.most, "processes": pids},
        }
        if self._config.autoscale:
            status["autoscaler"] = {"max": pool.most, "min": pool.fewest, "current": len(pids)}
        return status
