"""`task` jobs: a task of the user's own Celery app, run by Celery's tracer as if its message had come to a worker."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from billiard.einfo import ExceptionInfo
from celery import signals
from celery.app.task import Context
from celery.exceptions import Ignore, Reject, Retry, TimeLimitExceeded, WorkerLostError
from celery.utils.time import maybe_make_aware, rate
from kombu.utils import json

from jobnet_worker import JobWarning
from jobnet_worker.runners.outcome import CannotRun, JobStopped, Outcome
from jobnet_worker.runners.process import sending
from jobnet_worker.runners.process.arguments import task_arguments
from jobnet_worker.runners.process.calls import failed
from jobnet_worker.runners.process.celery_app import CeleryApp, logs_failures_to_output
from jobnet_worker.runners.process.messages import Request, TaskLimits
from jobnet_worker.work import Task

REQUEUE_SECONDS = 1
"""Celery waits no time at all, but here each attempt is stored."""


@dataclass
class _Asked:
    """What the task asked of its broker about itself."""

    retry: dict[str, Any] | None = None
    """The arguments and options of the message that was not sent."""
    replaced: bool = False


def run(app: CeleryApp, work: Task, request: Request, await_turn: Callable[[TaskLimits], None]) -> Outcome:
    if work.task not in app.celery.tasks:
        nearest = "".join(
            f" (did you mean {name}?)" for name in get_close_matches(work.task, list(app.celery.tasks), 1)
        )
        raise CannotRun(f"The app {app.name} has no task {work.task}{nearest}.")
    task = app.celery.tasks[work.task]
    message = _message(app, task, work, request)
    if request.lost:
        _tell_of_loss(task, message, *request.lost)
        return Outcome("error")
    limits = _limits(task)
    if any(vars(limits).values()):
        await_turn(limits)
    try:
        with _noting_what_is_asked(task, message) as asked:
            app.task_is_running = True
            traced = app.tracer(task)(message["id"], message["args"], message["kwargs"], message)
    except JobStopped:
        task.backend.mark_as_revoked(message["id"], "terminated", Context(message), _stores_errors(task))
        raise
    except SystemExit:
        _tell_of_failure(task, message, WorkerLostError("The task ended its process."))
        raise
    finally:
        app.task_is_running = False
    raised = traced.info and traced.info.retval
    if asked.retry or isinstance(raised, Retry):
        return _retry(task, message, asked.retry, raised)
    if isinstance(raised, Reject):
        return _rejected(task, message, raised)
    if asked.replaced and request.followed and sending.stores_results(app.celery, task):
        return sending.await_result(app.celery.AsyncResult(message["id"]), request)
    if traced.info is None or isinstance(raised, Ignore):
        return sending.finished(traced.retval, request)
    if logs_failures_to_output() and not isinstance(raised, (JobWarning, *task.throws)):
        return failed(raised)
    raise raised


def _message(app: CeleryApp, task: Any, work: Task, request: Request) -> dict[str, Any]:
    """What becomes `self.request`, made by the code that makes and routes the app's real messages."""
    again, amqp = request.again or {}, app.celery.amqp
    args, kwargs = json.loads(again["arguments"]) if again else task_arguments(task.run, work, request)
    headers, properties, _, _ = amqp.as_task_v2(
        again.get("id", request.attempt),
        task.name,
        args,
        kwargs,
        retries=again.get("retries", 0),
        time_limit=task.time_limit,
        soft_time_limit=task.soft_time_limit,
        ignore_result=task.ignore_result,
    )
    own = {name: value for name in ("queue", "exchange", "routing_key") if (value := getattr(task, name, None))}
    route = amqp.router.route(own, task.name, args, kwargs, task)
    queue = route["queue"]
    exchange, routing_key = route.get("exchange"), route.get("routing_key")
    if not (exchange and routing_key) and getattr(queue.exchange, "type", "direct") == "direct":
        exchange, routing_key = "", queue.name
    delivery = {
        "exchange": str(getattr(exchange, "name", exchange)) if exchange is not None else queue.exchange.name,
        "routing_key": routing_key or queue.routing_key,
        "priority": route.get("priority", task.priority) or 0,
        "redelivered": again.get("redelivered", False),
    }
    mine = {"hostname": app.hostname, "properties": properties, "delivery_info": delivery}
    return {**again.get("headers", {}), **headers, **properties, **mine, "args": args, "kwargs": kwargs}


def _limits(task: Any) -> TaskLimits:
    conf = task.app.conf
    per_second = rate(task.rate_limit) if task.rate_limit and not conf.worker_disable_rate_limits else 0
    # A task has the app's limits as its own from when it is bound, unless they were set later.
    soft, hard = task.soft_time_limit or conf.task_soft_time_limit, task.time_limit or conf.task_time_limit
    return TaskLimits(soft, hard, 1 / per_second if per_second else None)


@contextmanager
def _noting_what_is_asked(task: Any, message: dict[str, Any]) -> Iterator[_Asked]:
    """`self.retry()` publishes the task again under its own id. That message becomes the job's next attempt instead."""
    asked, publish, replace = _Asked(), task.apply_async, task.on_replace

    def apply_async(args: Any = None, kwargs: Any = None, *rest: Any, **options: Any) -> Any:
        if options.get("task_id") != message["id"] or options.get("retries") != message["retries"] + 1:
            return publish(args, kwargs, *rest, **options)
        asked.retry = {**options, "arguments": json.dumps([args or [], kwargs or {}])}
        return task.AsyncResult(message["id"])

    def on_replace(signature: Any) -> Any:
        asked.replaced = True
        return replace(signature)

    task.apply_async, task.on_replace = apply_async, on_replace
    try:
        yield asked
    finally:
        task.apply_async, task.on_replace = publish, replace


def _retry(task: Any, message: dict[str, Any], sent: dict[str, Any] | None, raised: Any) -> Outcome:
    sent = sent or {}
    when: Any = sent.get("eta") or sent.get("countdown") or getattr(raised, "when", None) or 0
    if isinstance(when, str):
        when = datetime.fromisoformat(when)
    if isinstance(when, datetime):
        when = (maybe_make_aware(when, task.app.timezone) - task.app.now()).total_seconds()
    again = {**_again(message), "retries": message["retries"] + 1}
    again.update((name, sent[name]) for name in ("arguments", "headers") if sent.get(name))
    reason = raised if isinstance(raised, Retry) else Retry(when=when)
    print(reason)
    return Outcome("error", None, f"The task asked for a retry: {reason}", {}, int(max(when, 0) * 1e6), again)


def _rejected(task: Any, message: dict[str, Any], reject: Any) -> Outcome:
    # Without `acks_late` the message has been acknowledged, and a broker cannot take it back.
    if reject.requeue and task.acks_late:
        again = {**_again(message), "redelivered": True}
        return Outcome("error", None, f"The task requeued itself: {reject.reason}", {}, REQUEUE_SECONDS * 10**6, again)
    if not reject.requeue:
        _tell_of_failure(task, message, reject)
    return Outcome("error", detail=f"The task rejected its message: {reject.reason}")


def _again(message: dict[str, Any]) -> dict[str, Any]:
    arguments = json.dumps([message["args"], message["kwargs"]])
    return {"id": message["id"], "retries": message["retries"], "arguments": arguments}


def _stores_errors(task: Any) -> bool:
    return bool(not task.ignore_result or task.store_errors_even_if_ignored)


def _tell_of_loss(task: Any, message: dict[str, Any], why: str, hard_limit: float | None) -> None:
    """What Celery's main process does when a task's process is gone."""
    if hard_limit is None:
        _tell_of_failure(task, message, WorkerLostError(why))
        return
    error = TimeLimitExceeded(hard_limit)
    info = _tell_of_failure(task, message, error)
    task.on_failure(error, message["id"], message["args"], message["kwargs"], info)
    task.after_return("FAILURE", error, message["id"], message["args"], message["kwargs"], None)


def _tell_of_failure(task: Any, message: dict[str, Any], error: Exception) -> Any:
    try:
        raise error
    except Exception:
        info, frames = ExceptionInfo(), sys.exc_info()[2]
    task.backend.mark_as_failure(message["id"], error, request=Context(message), store_result=_stores_errors(task))
    arguments = {"args": message["args"], "kwargs": message["kwargs"]}
    signals.task_failure.send(task, task_id=message["id"], exception=error, traceback=frames, einfo=info, **arguments)
    return info
