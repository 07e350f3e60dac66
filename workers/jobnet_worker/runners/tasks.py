"""`task` jobs: a task of the user's own Celery app, run through Celery's tracer so that its hooks and signals work."""

import faulthandler
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from typing import Any

from celery import signals
from celery.app.trace import build_tracer
from celery.app.utils import find_app
from celery.exceptions import Ignore, Retry, SoftTimeLimitExceeded
from celery.utils.time import maybe_make_aware
from kombu.utils import json

from jobnet_worker.runners.arguments import arguments_for, outputs_of, parameters_of
from jobnet_worker.runners.outcome import CannotRun, Outcome


@cache
def load_app(name: str) -> Any:
    if not name:
        raise CannotRun("This is a task job, and the worker was started without --app.")
    app: Any = find_app(name)
    app.loader.init_worker()
    app.finalize(auto=True)
    app.set_current()
    app.set_default()
    for fixup in app._fixups:
        if fixup:
            # Django's closes database connections around each task.
            fixup.worker_fixup.install()
    signals.worker_process_init.send(sender=None)
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("celery.app.trace").disabled = True
    return app


def run(app_name: str, request: dict[str, Any]) -> Outcome:
    app, work, again = load_app(app_name), request["work"], request["again"]
    if work["task"] not in app.tasks:
        nearest = "".join(f" (did you mean {name}?)" for name in get_close_matches(work["task"], list(app.tasks), 1))
        raise CannotRun(f"The app {app_name} has no task {work['task']}{nearest}.")
    task = app.tasks[work["task"]]
    args, kwargs = json.loads(again["arguments"]) if again else _arguments(task, work, request["params"])
    context = {
        "id": again["id"] if again else request["id"],
        "task": task.name,
        "retries": again["retries"] if again else 0,
        "hostname": socket.gethostname(),
        # So that `self.retry()` raises instead of sending a message to the app's own broker.
        "is_eager": True,
        "delivery_info": {"is_eager": True},
    }
    with _time_limits(
        task.soft_time_limit or app.conf.task_soft_time_limit, task.time_limit or app.conf.task_time_limit
    ):
        traced = build_tracer(task.name, task, eager=True, propagate=False, app=app)(
            context["id"], args, kwargs, context
        )
    returned = traced.retval
    if traced.info and traced.info.retval is not None:
        returned = traced.info.retval
    if isinstance(returned, Retry):
        return _retry(app, returned, context, args, kwargs)
    if traced.info and isinstance(returned, BaseException) and not isinstance(returned, Ignore):
        raise returned
    return Outcome("finished", 0, outputs=outputs_of(returned))


def _arguments(task: Any, work: dict[str, Any], params: dict[str, str]) -> tuple[list[Any], dict[str, Any]]:
    args, kwargs = list(work.get("args", ())), dict(work.get("kwargs", {}))
    by_position = [each.name for each in parameters_of(task.run).values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    positional = dict(zip(by_position, args, strict=False))
    for name, value in arguments_for(task.run, params, positional | kwargs).items():
        if name in positional:
            args[by_position.index(name)] = value
        else:
            kwargs[name] = value
    return args, kwargs


def _retry(app: Any, retry: Any, context: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> Outcome:
    when = retry.when or 0
    seconds = (maybe_make_aware(when, app.timezone) - app.now()).total_seconds() if isinstance(when, datetime) else when
    arguments = [retry.sig.args, retry.sig.kwargs] if retry.sig else [args, kwargs]
    again = {"id": context["id"], "retries": context["retries"] + 1, "arguments": json.dumps(arguments)}
    print(retry)
    return Outcome(
        "error", detail=f"The task asked for a retry: {retry}", retry_in=int(max(seconds, 0) * 1e6), again=again
    )


@contextmanager
def _time_limits(soft: float | None, hard: float | None) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise SoftTimeLimitExceeded

    if soft:
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, soft)
    if hard:
        faulthandler.dump_traceback_later(hard, exit=True)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
