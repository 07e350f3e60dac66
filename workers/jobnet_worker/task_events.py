"""Celery's task events for attempts, on their way from the slots to the thread that publishes them.

They hold names and states, and no text of the user's.
"""

import json
import os
import time
from contextlib import suppress
from typing import Any

from jobnet_worker.node import task_name
from jobnet_worker.protocol.messages import Order, Result


class EventPipe:
    def __init__(self) -> None:
        self.reading_end, self.writing_end = os.pipe()
        for end in (self.reading_end, self.writing_end):
            os.set_blocking(end, False)
        self._rest = b""

    def announce(self, order: Order, result: Result | None) -> None:
        """A start, or an end. One short write, so that slots' lines do not mix; if the pipe is full it is dropped."""
        about = {"uuid": order.attempt, "timestamp": time.time()}
        events = [(kind, about | fields) for kind, fields in (_ended(result) if result else _started(order))]
        with suppress(BlockingIOError):
            os.write(self.writing_end, json.dumps(events, ensure_ascii=False).encode() + b"\n")

    def read(self) -> list[bytes]:
        with suppress(BlockingIOError):
            self._rest += os.read(self.reading_end, 2**16)
        *lines, self._rest = self._rest.split(b"\n")
        return lines


def _started(order: Order) -> list[tuple[str, dict[str, Any]]]:
    received = {"name": task_name(order), "args": f"(run {order.run})", "kwargs": "{}", "retries": 0}
    return [("task-received", received), ("task-started", {})]


def _ended(result: Result) -> list[tuple[str, dict[str, Any]]]:
    if result.state in ("finished", "warning"):
        runtime = (result.at - (result.started_at or result.at)) / 1e6
        return [("task-succeeded", {"result": repr(result.state), "runtime": runtime})]
    cause = result.state if result.exit_code is None else f"{result.state}, exit code {result.exit_code}"
    return [("task-failed", {"exception": f"JobFailed({cause!r})", "traceback": ""})]
