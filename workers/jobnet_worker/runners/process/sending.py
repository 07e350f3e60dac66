"""`task` jobs with `send`: the task is published to the app's own broker, as beat does, for its own workers."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from celery import states
from celery.backends.base import DisabledBackend
from kombu import serialization
from kombu.exceptions import EncodeError

from jobnet_worker import JobWarning
from jobnet_worker.runners import load_stamp
from jobnet_worker.runners.outcome import OUTPUTS_BYTES, CannotRun, JobStopped, Outcome, size_of
from jobnet_worker.runners.process.arguments import task_arguments
from jobnet_worker.runners.process.calls import failed
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.runners.process.returns import outputs_of, require_it_ran
from jobnet_worker.runners.process.task_locks import Offer, free_lock, has_its_own_way, is_a_singleton
from jobnet_worker.work import Task

REVOKING_SECONDS = 4
"""Less than a job's default `grace`."""


def send(app: Any, work: Task, request: Request) -> Outcome:
    written = work.send if isinstance(work.send, dict) else {}
    task = app.tasks.get(work.task)
    wait = written.get("wait", stores_results(app, task))
    if wait and isinstance(app.backend, DisabledBackend):
        raise CannotRun("It cannot wait for the task, since the app has no result backend. Nothing was sent.")
    options = {"queue": written["queue"]} if "queue" in written else {}
    if wait:
        options["ignore_result"] = False
    can_travel = partial(_encodes, task.serializer if task else app.conf.task_serializer)
    once_revoked = None
    if task:
        args, kwargs, _ = task_arguments(task.run, work, request, is_json if is_a_singleton(task) else can_travel)
        offer = Offer(task, args, kwargs, send=True, **options)
        load_stamp.write()
        if offer.taken is None:
            return _held_back(task, offer, wait, request)
        result, once_revoked = offer.result, partial(free_lock, task, args, kwargs) if has_its_own_way(task) else None
    else:
        # Only its workers have its code, so it is known to take just the arguments that the job names.
        named = replace(request, params={name: value for name, value in request.params.items() if name in work.kwargs})
        result = app.send_task(work.task, *task_arguments(_takes_any, work, named, can_travel)[:2], **options)
        load_stamp.write()
    print(f"Sent {work.task} as {result.id}.")
    return await_own(result, request, once_revoked) if wait else Outcome("finished", 0)


def await_own(result: Any, request: Request, once_revoked: Callable[[], None] | None = None) -> Outcome:
    """For a task that the job itself has sent, and that therefore stops with it."""
    try:
        return _await_result(result, request)
    except JobStopped:
        result.revoke(terminate=True)
        if once_revoked:
            _when_revoked(result, once_revoked)
        raise


def _when_revoked(result: Any, action: Callable[[], None]) -> None:
    """Not every pool can terminate a task, and one that runs on must keep its lock."""
    give_up_at = time.monotonic() + REVOKING_SECONDS
    while not result.ready() and time.monotonic() < give_up_at:
        time.sleep(0.05)
    if result.state == states.REVOKED:
        action()


def is_json(value: Any) -> bool:
    try:
        return repr(json.loads(json.dumps(value))) == repr(value)
    except (TypeError, ValueError):
        return False


def _held_back(task: Any, offer: Offer, wait: bool, request: Request) -> Outcome:
    """The call that has the lock is someone else's, so it is never revoked."""
    print(offer.refusal)
    if not wait:
        return Outcome("warning", detail=offer.refusal)
    return (
        _await_result(task.AsyncResult(offer.holder), request)
        if offer.holder
        else Outcome("error", detail=offer.refusal)
    )


def _encodes(serializer: str, value: Any) -> bool:
    try:
        serialization.dumps([value], serializer)
    except EncodeError:
        return False
    return True


def _takes_any(**_):  # type: ignore[no-untyped-def]  # An annotation would be what parameters are converted to.
    pass


def stores_results(app: Any, task: Any) -> bool:
    ignored = task.ignore_result if task else app.conf.task_ignore_result
    return not ignored and not isinstance(app.backend, DisabledBackend)


def _await_result(result: Any, request: Request) -> Outcome:
    try:
        returned = result.get(propagate=False, disable_sync_subtasks=False)
        succeeded, frames = result.successful(), result.traceback
    except Exception as error:
        return Outcome("unknown", detail=f"The task was sent, but its result cannot be read: {failed(error).detail}")
    if succeeded:
        return finished(returned, request)
    if ", in mark_as_done" in (frames or "") and not isinstance(returned, EncodeError):
        return Outcome("unknown", detail=f"The task ran, but its result was not stored: {failed(returned).detail}")
    if isinstance(returned, JobWarning):
        raise returned
    print(frames or failed(returned).detail)
    return failed(returned)


def finished(returned: object, request: Request) -> Outcome:
    """A task's result was not written to be outputs, so it is no fault that it is unfit where no job reads them."""
    require_it_ran(returned)
    if request.followed:
        return Outcome("finished", 0, outputs=outputs_of(returned, request.result_wanted))
    try:
        outputs = outputs_of(returned, result_wanted=False)
    except CannotRun:
        return Outcome("finished", 0)
    small = sum(size_of(name, value) for name, value in outputs.items()) <= OUTPUTS_BYTES
    return Outcome("finished", 0, outputs=outputs if small else {})
