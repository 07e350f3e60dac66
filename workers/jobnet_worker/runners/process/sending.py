"""`task` jobs with `send`: the task is published to the app's own broker, as beat does, for its own workers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from celery.backends.base import DisabledBackend

from jobnet_worker import JobWarning
from jobnet_worker.runners.outcome import OUTPUTS_BYTES, CannotRun, JobStopped, Outcome, size_of
from jobnet_worker.runners.process.arguments import task_arguments
from jobnet_worker.runners.process.calls import failed, outputs_of
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.work import Task


def send(app: Any, work: Task, request: Request) -> Outcome:
    written = work.send if isinstance(work.send, dict) else {}
    task = app.tasks.get(work.task)
    wait = written.get("wait", stores_results(app, task))
    if wait and isinstance(app.backend, DisabledBackend):
        raise CannotRun("It cannot wait for the task, since the app has no result backend. Nothing was sent.")
    options = {"queue": written["queue"]} if "queue" in written else {}
    if wait:
        options["ignore_result"] = False
    if task:
        result = task.apply_async(*task_arguments(task.run, work, request), **options)
    else:
        # Only its workers have its code, so it is known to take just the arguments that the job names.
        named = replace(request, params={name: value for name, value in request.params.items() if name in work.kwargs})
        result = app.send_task(work.task, *task_arguments(_takes_any, work, named), **options)
    print(f"Sent {work.task} as {result.id}.")
    return await_result(result, request) if wait else Outcome("finished", 0)


def _takes_any(**_):  # type: ignore[no-untyped-def]  # An annotation would be what parameters are converted to.
    pass


def stores_results(app: Any, task: Any) -> bool:
    ignored = task.ignore_result if task else app.conf.task_ignore_result
    return not ignored and not isinstance(app.backend, DisabledBackend)


def await_result(result: Any, request: Request) -> Outcome:
    try:
        returned = result.get(propagate=False, disable_sync_subtasks=False)
        succeeded, frames = result.successful(), result.traceback
    except JobStopped:
        result.revoke(terminate=True)
        raise
    except Exception as error:
        return Outcome("unknown", detail=f"The task was sent, but its result cannot be read: {failed(error).detail}")
    if succeeded:
        return finished(returned, request)
    if isinstance(returned, JobWarning):
        raise returned
    print(frames or failed(returned).detail)
    return failed(returned)


def finished(returned: object, request: Request) -> Outcome:
    """A task's result was not written to be outputs, so it is no fault that it is unfit where no job reads them."""
    if request.followed:
        return Outcome("finished", 0, outputs=outputs_of(returned))
    try:
        outputs = outputs_of(returned)
    except CannotRun:
        return Outcome("finished", 0)
    small = sum(size_of(name, value) for name, value in outputs.items()) <= OUTPUTS_BYTES
    return Outcome("finished", 0, outputs=outputs if small else {})
