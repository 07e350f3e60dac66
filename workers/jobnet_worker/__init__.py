"""The jobnet worker, and all of it that users' own code calls.

A job's Python process has this package even where jobnet is not installed, so it imports only the standard library.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from celery import Celery

__all__ = ["JobError", "JobWarning", "install", "progress"]

_on_progress: Callable[[float, float | None], None] | None = None
"""A job's Python process sets this."""


class JobWarning(Exception):
    """Raise this from a `call` or `task` job to end it as `warning`."""


class JobError(Exception):
    """Raise this from a `call` or `task` job to end its attempt as `error`, and to say what follows.

    With `retry=False` the job is not retried. `retry_in` is the delay before its next retry, if it has one left: a
    duration such as "30s", a timedelta, or seconds.
    """

    def __init__(self, message: str = "", retry: bool = True, retry_in: str | timedelta | float | None = None) -> None:
        seconds = retry_in.total_seconds() if isinstance(retry_in, timedelta) else retry_in
        self.retry = retry
        self.retry_in = seconds if seconds is None or isinstance(seconds, str) else f"{max(seconds, 0):f}s"
        # Celery's result backends make an exception anew from its `args`.
        super().__init__(message, retry, self.retry_in)

    def __str__(self) -> str:
        return str(self.args[0])


def progress(done: float, total: float | None = None) -> None:
    """Say how far the running job has got. It is cheap enough for any loop, and does nothing outside a job."""
    if _on_progress:
        _on_progress(done, total)


def install(app: Celery) -> None:
    """Give the app's `celery worker` the flag `--jobnets`, with which it is also a node."""
    from jobnet_worker.celery_node.steps import add_to

    add_to(app)
