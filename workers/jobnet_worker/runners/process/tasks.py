"""`task` jobs: a task of the user's own Celery app, run by Celery's tracer as if its message had come to a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from functools import partial
from typing import Any
from uuid import UUID

from celery.exceptions import Ignore, Reject, Retry
from celery.utils.time import maybe_make_aware, rate
from kombu.exceptions import EncodeError
from kombu.utils import json

from jobnet_worker import JobError, JobWarning
from jobnet_worker.plain import plain
from jobnet_worker.runners.outcome import LISTS_BYTES, WITHDRAWN, CannotRun, JobStopped, Outcome
from jobnet_worker.runners.process import returns, sending, task_hooks
from jobnet_worker.runners.process.arguments import TaskArguments, task_arguments
from jobnet_worker.runners.process.calls import failed
from jobnet_worker.runners.process.celery_app import CeleryApp, logs_failures_to_output
from jobnet_worker.runners.process.messages import Request, TaskLimits
from jobnet_worker.runners.process.task_locks import Offer, free_lock, has_its_own_way, is_a_singleton
from jobnet_worker.work import Task

REQUEUE_SECONDS = 1
"""Celery waits no time at all, but here each attempt is stored."""


@dataclass
class _Asked:
    """What the task asked of its broker and its backend about itself."""

    retry: dict[str, Any] | None = None
    """The arguments and options of the message that was not sent."""
    replaced: bool = False
    unstored: str | None = None
    """Why its backend did not take its result. Its work is done all the same, and must not be retried for that."""


def run(app: CeleryApp, work: Task, request: Request, await_turn: Callable[[TaskLimits], bool]) -> Outcome:
    """`await_turn` returns False if the task's rate limit has it come back later."""
    task = _find(app, work.task)
    arguments, about = _arguments(task, work, request), {"id": _task_id(request.attempt), **(request.again or {})}
    message = _message(app, task, arguments, about)
    if request.lost:
        task_hooks.tell_of_loss(task, message, *request.lost)
        return Outcome("error")
    if (spacing := _spacing(task)) and not await_turn(TaskLimits(spacing=spacing)):
        return Outcome(WITHDRAWN)
    if has_its_own_way(task):
        taken = _take_its_lock(task, message, request)
        arguments = arguments._replace(args=taken["args"], kwargs=taken["kwargs"])
        headers = {**about.get("headers", {}), **(taken.get("headers") or {})}
        message = _message(app, task, arguments, {**about, "id": taken["task_id"] or message["id"], "headers": headers})
    # A task has the app's limits as its own from when it is bound, unless they were set later.
    conf = task.app.conf
    soft, hard = task.soft_time_limit or conf.task_soft_time_limit, task.time_limit or conf.task_time_limit
    try:
        if soft or hard or has_its_own_way(task):
            await_turn(TaskLimits(soft, hard, has_lock=has_its_own_way(task)))
        with _noting_what_is_asked(task, message) as asked:
            tracer, app.unconverted = app.tracer(task), arguments.unconverted
            app.on_soft_time_limit = partial(task_hooks.tell_of_timeout, task, message, True, soft)
            traced = tracer(message["id"], message["args"], message["kwargs"], message)
    except JobStopped:
        task_hooks.tell_of_revocation(task, message)
        raise
    except SystemExit:
        task_hooks.tell_of_loss(task, message, "The task ended its process.", None, True)
        raise
    finally:
        app.on_soft_time_limit, app.unconverted = None, {}
    return _outcome(task, message, arguments, request, traced, asked)


def _task_id(attempt: str) -> str:
    return str(UUID(attempt))


def _take_its_lock(task: Any, message: dict[str, Any], request: Request) -> dict[str, Any]:
    """Returns the message that the task would have sent. Raises CannotRun if another call has the lock."""
    make_offer = partial(Offer, task, message["args"], message["kwargs"], send=False, task_id=message["id"])
    offer = make_offer()
    if offer.taken is None and offer.holder in set(map(_task_id, request.earlier)):
        free_lock(task, message["args"], message["kwargs"])  # That attempt was lost with its node.
        offer = make_offer()
    if offer.taken is None:
        raise CannotRun(offer.refusal)
    return offer.taken


def _outcome(
    task: Any, message: dict[str, Any], arguments: TaskArguments, request: Request, traced: Any, asked: _Asked
) -> Outcome:
    raised = traced.info and traced.info.retval
    if isinstance(raised, Retry) and isinstance(raised.exc, JobError) and not raised.exc.retry:
        task_hooks.tell_of_end(task, message, raised.exc)  # It was caught by `autoretry_for`.
        raise raised.exc
    if isinstance(raised, (Retry, Reject, Ignore)):
        free_lock(task, message["args"], message["kwargs"])  # A later attempt takes it anew, if one ever comes.
    if asked.retry or isinstance(raised, Retry):
        return _retry(task, _again(message, arguments), asked.retry or {}, raised)
    if isinstance(raised, Reject):
        return _rejected(task, message, _again(message, arguments), raised)
    if asked.replaced and request.followed and sending.stores_results(task.app, task):
        return sending.await_own(task.app.AsyncResult(message["id"]), request)
    if traced.info is None or isinstance(raised, Ignore):
        outcome = sending.finished(traced.retval, request)
        if asked.unstored:
            outcome.state, outcome.detail = "warning", f"The app's backend did not store its result. {asked.unstored}"
        return outcome
    if logs_failures_to_output() and not isinstance(raised, (JobWarning, CannotRun, *task.throws)):
        return failed(raised)
    raise raised


def _find(app: CeleryApp, name: str) -> Any:
    if name not in app.celery.tasks:
        nearest = "".join(f" (did you mean {each}?)" for each in get_close_matches(name, list(app.celery.tasks), 1))
        raise CannotRun(f"The app {app.name} has no task {name}{nearest}.")
    if returns.is_generator((task := app.celery.tasks[name]).run):
        raise CannotRun(f"The task {name} {returns.GENERATOR}")
    return task


def _arguments(task: Any, work: Task, request: Request) -> TaskArguments:
    if again := request.again:
        args, kwargs = json.loads(again["arguments"])
        return TaskArguments(args, kwargs, again.get("unconverted", {}))
    return task_arguments(task.run, work, request, sending.is_json if is_a_singleton(task) else _comes_back_the_same)


def _comes_back_the_same(value: Any) -> bool:
    """Whether it does from Celery's JSON, in which a retry's arguments are kept."""
    try:
        return repr(json.loads(json.dumps(value))) == repr(value)
    except (TypeError, ValueError):
        return False


def _encoded(args: Any, kwargs: Any) -> str:
    """A task may hand its retry the very arguments that it got, whatever types they were given."""

    def one(value: Any) -> Any:
        try:
            json.dumps(value)
        except TypeError:
            return plain(value, str, returns.LEVELS, LISTS_BYTES)
        return value

    return str(json.dumps([[*map(one, args or ())], {name: one(each) for name, each in (kwargs or {}).items()}]))


def _message(app: CeleryApp, task: Any, arguments: TaskArguments, about: dict[str, Any]) -> dict[str, Any]:
    """What becomes `self.request`, made by the code that makes and routes the app's real messages."""
    amqp, (args, kwargs, _) = app.celery.amqp, arguments
    headers, properties, _, _ = amqp.as_task_v2(
        about["id"],
        task.name,
        args,
        kwargs,
        retries=about.get("retries", 0),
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
        "redelivered": about.get("redelivered", False),
    }
    mine = {"hostname": app.hostname, "properties": properties, "delivery_info": delivery}
    return {**about.get("headers", {}), **headers, **properties, **mine, "args": args, "kwargs": kwargs}


def _spacing(task: Any) -> float | None:
    per_second = rate(task.rate_limit) if task.rate_limit and not task.app.conf.worker_disable_rate_limits else 0
    return 1 / per_second if per_second else None


@contextmanager
def _noting_what_is_asked(task: Any, message: dict[str, Any]) -> Iterator[_Asked]:
    """`self.retry()` publishes the task again under its own id. That message becomes the job's next attempt instead."""
    asked, publish, replace = _Asked(), task.apply_async, task.on_replace
    backend, store = task.backend, task.backend.mark_as_done

    def apply_async(args: Any = None, kwargs: Any = None, *rest: Any, **options: Any) -> Any:
        if options.get("task_id") != message["id"] or options.get("retries") != message["retries"] + 1:
            return publish(args, kwargs, *rest, **options)
        asked.retry = {**options, "arguments": _encoded(args, kwargs)}
        return task.AsyncResult(message["id"])

    def on_replace(signature: Any) -> Any:
        asked.replaced = True
        return replace(signature)

    def mark_as_done(*arguments: Any, **options: Any) -> None:
        try:
            store(*arguments, **options)
        except EncodeError:
            raise
        except Exception as error:
            asked.unstored = failed(error).detail

    task.apply_async, task.on_replace, backend.mark_as_done = apply_async, on_replace, mark_as_done
    try:
        yield asked
    finally:
        task.apply_async, task.on_replace, backend.mark_as_done = publish, replace, store


def _retry(task: Any, again: dict[str, Any], sent: dict[str, Any], raised: Any) -> Outcome:
    when: Any = sent.get("eta") or sent.get("countdown") or getattr(raised, "when", None) or 0
    if isinstance(when, str):
        when = datetime.fromisoformat(when)
    if isinstance(when, datetime):
        when = (maybe_make_aware(when, task.app.timezone) - task.app.now()).total_seconds()
    again["retries"] += 1
    again.update((name, sent[name]) for name in ("arguments", "headers") if sent.get(name))
    reason = raised if isinstance(raised, Retry) else Retry(when=when)
    print(reason)
    return Outcome("error", None, f"The task asked for a retry: {reason}", {}, int(max(when, 0) * 1e6), again)


def _rejected(task: Any, message: dict[str, Any], again: dict[str, Any], reject: Any) -> Outcome:
    # Without `acks_late` the message has been acknowledged, and a broker cannot take it back.
    if reject.requeue and task.acks_late:
        again["redelivered"] = True
        return Outcome("error", None, f"The task requeued itself: {reject.reason}", {}, REQUEUE_SECONDS * 10**6, again)
    if not reject.requeue:
        task_hooks.tell_of_failure(task, message, reject)
    return Outcome("error", detail=f"The task rejected its message: {reject.reason}")


def _again(message: dict[str, Any], arguments: TaskArguments) -> dict[str, Any]:
    """What the next attempt needs to be the same message once more."""
    encoded = _encoded(message["args"], message["kwargs"])
    return {
        "id": message["id"],
        "retries": message["retries"],
        "arguments": encoded,
        "unconverted": arguments.unconverted,
    }
