"""What a Celery worker's main process tells a task, its backend and its signals, where the tracer cannot."""

from __future__ import annotations

import sys
import traceback
from types import SimpleNamespace
from typing import Any

from billiard.einfo import ExceptionInfo
from celery import signals
from celery.app.task import Context
from celery.exceptions import TimeLimitExceeded, WorkerLostError
from celery.utils.imports import symbol_by_name
from celery.worker.request import Request

from jobnet_worker.runners.process.task_locks import free_lock


class _Quiet(Request):
    def on_timeout(self, soft: bool, timeout: float) -> None:
        """What Celery's own does differs by release, and is done by `tell_of_loss`."""


def tell_of_timeout(task: Any, message: dict[str, Any], soft: bool, seconds: float | None) -> None:
    """To the task's own class of requests, if it has one."""
    own: Any = symbol_by_name(task.Request)
    if own is Request:
        return
    delivered = SimpleNamespace(delivery_info=message["delivery_info"], properties=message["properties"])
    payload = {"headers": dict(message), "body": (message["args"], message["kwargs"], {}), "decoded": True}
    try:
        request = type(own.__name__, (own, _Quiet), {})(
            delivered, hostname=message["hostname"], app=task.app, task=task, **payload
        )
        request.on_timeout(soft, seconds)
    except Exception:
        traceback.print_exc()


def tell_of_revocation(task: Any, message: dict[str, Any]) -> None:
    free_lock(task, message["args"], message["kwargs"])
    task.backend.mark_as_revoked(message["id"], "terminated", Context(message), _stores_errors(task))


def tell_of_loss(task: Any, message: dict[str, Any], why: str, hard_limit: float | None, has_lock: bool) -> None:
    """For a task whose process is gone."""
    if hard_limit is not None:
        tell_of_timeout(task, message, False, hard_limit)
        tell_of_end(task, message, TimeLimitExceeded(hard_limit))
        return
    if has_lock:
        free_lock(task, message["args"], message["kwargs"])
    tell_of_failure(task, message, WorkerLostError(why))


def tell_of_failure(task: Any, message: dict[str, Any], error: Exception) -> None:
    info, frames = _raised(error)
    task.backend.mark_as_failure(message["id"], error, request=Context(message), store_result=_stores_errors(task))
    arguments = {"args": message["args"], "kwargs": message["kwargs"]}
    signals.task_failure.send(task, task_id=message["id"], exception=error, traceback=frames, einfo=info, **arguments)


def tell_of_end(task: Any, message: dict[str, Any], error: Exception) -> None:
    """As `tell_of_failure`, and with the task's own hooks."""
    tell_of_failure(task, message, error)
    task.on_failure(error, message["id"], message["args"], message["kwargs"], _raised(error)[0])
    task.after_return("FAILURE", error, message["id"], message["args"], message["kwargs"], None)


def _raised(error: Exception) -> tuple[Any, Any]:
    try:
        raise error
    except Exception:
        return ExceptionInfo(), sys.exc_info()[2]


def _stores_errors(task: Any) -> bool:
    return bool(not task.ignore_result or task.store_errors_even_if_ignored)
