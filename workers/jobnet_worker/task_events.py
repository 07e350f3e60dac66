"""Celery's task events for attempts, on their way from the slots to the Celery worker that publishes them.

They hold names and states, and no text of the user's.
"""

import json
import os
import time
from contextlib import suppress
from typing import Any
from uuid import UUID

from jobnet_worker.node import task_name
from jobnet_worker.protocol.messages import WITHDRAWN, Order, Result


def announce(descriptor: int, order: Order, result: Result | None) -> None:
    """A start, or an end. One short write, so that slots' lines do not mix; if there is no room it is dropped."""
    about = {"uuid": str(UUID(order.attempt)), "timestamp": time.time()}
    events = [(kind, about | fields) for kind, fields in (_ended(result) if result else _started(order))]
    with suppress(OSError):
        os.write(descriptor, json.dumps(events, ensure_ascii=False).encode() + b"\n")


def _started(order: Order) -> list[tuple[str, dict[str, Any]]]:
    received = {"name": task_name(order), "args": f"(run {order.run})", "kwargs": "{}", "retries": 0}
    return [("task-received", received), ("task-started", {})]


def _ended(result: Result) -> list[tuple[str, dict[str, Any]]]:
    if result.state in ("finished", "warning"):
        runtime = (result.at - (result.started_at or result.at)) / 1e6
        return [("task-succeeded", {"result": repr(result.state), "runtime": runtime})]
    if result.state == WITHDRAWN:
        return [("task-rejected", {"requeue": True})]
    cause = result.state if result.exit_code is None else f"{result.state}, exit code {result.exit_code}"
    return [("task-failed", {"exception": f"JobFailed({cause!r})", "traceback": ""})]
