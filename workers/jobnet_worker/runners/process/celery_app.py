"""The user's Celery app, set up as a Celery worker sets it up, and told what such a worker tells it.

Celery loads the app once and forks. Here each Python process loads it anew, under its own `env`, so each gets the
signals that set a worker up. Those that mean "this worker is up" or "is leaving" go to one process for the whole node.
"""

from __future__ import annotations

import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from functools import partial, wraps
from typing import Any

from billiard import current_process
from celery import Celery, signals
from celery.app import trace
from celery.app.utils import find_app
from celery.exceptions import SoftTimeLimitExceeded
from celery.result import allow_join_result

from jobnet_worker.runners import load_stamp
from jobnet_worker.runners.outcome import AppFailed, CannotRun, JobStopped
from jobnet_worker.runners.process.arguments import converted, positional_names


class CeleryApp:
    def __init__(self, name: str, include: list[str]) -> None:
        self.name = name
        self._tracers: dict[str, Any] = {}
        self.on_soft_time_limit: Callable[[], None] | None = None
        """It is set while a task runs."""
        self.unconverted: dict[str, str] = {}
        """Those of the `TaskArguments` of the task that is about to run."""
        try:
            self.celery: Any = _find(name)
            self._worker = _worker_that_never_starts(self.celery, include)
        except (CannotRun, JobStopped):
            raise
        except BaseException as error:
            traceback.print_exc()
            raise AppFailed(f"The Celery app {name} cannot be loaded: {type(error).__name__}: {error}") from None
        self.hostname: str = self._worker.hostname
        self.max_jobs: int | None = self._worker.max_tasks_per_child
        self.max_memory: int = (self._worker.max_memory_per_child or 0) * 2**10
        signals.celeryd_after_setup.send(sender=self.hostname, instance=self._worker, conf=self.celery.conf)

    def node_started(self) -> None:
        signals.worker_ready.send(sender=self._worker.consumer)

    def node_stopped(self) -> None:
        signals.worker_shutting_down.send(sender=self.hostname, sig="SIGTERM", how="Warm", exitcode=0)
        signals.worker_shutdown.send(sender=self._worker)

    def process_started(self, index: int) -> None:
        vars(current_process()).update(index=index)
        # A job's state says that it succeeded, and its result is not for the stored output.
        trace.logger.setLevel(trace.logger.level or logging.WARNING)
        signal.signal(signal.SIGUSR1, self._on_soft_time_limit)
        self.celery.loader.init_worker_process()
        signals.worker_process_init.send(sender=self.hostname)

    def process_stopped(self) -> None:
        signals.worker_process_shutdown.send(sender=self.hostname, pid=os.getpid(), exitcode=0)

    def _on_soft_time_limit(self, *_: object) -> None:
        if self.on_soft_time_limit:
            self.on_soft_time_limit()
            raise SoftTimeLimitExceeded

    def tracer(self, task: Any) -> Any:
        if task.name not in self._tracers:
            task.run = self._converting(task.run)
            # Looked up only now, since error trackers replace it when the app starts them.
            build: Any = trace.build_tracer
            self._tracers[task.name] = build(task.name, task, self.celery.loader, self.hostname, app=self.celery)
        return self._tracers[task.name]

    def _converting(self, run: Callable[..., Any]) -> Callable[..., Any]:
        """A message holds only what Celery could send. Arguments of other types are made as the task's code begins."""

        @wraps(run)
        def convert_and_run(*args: Any, **kwargs: Any) -> Any:
            names, self.unconverted = self.unconverted, {}
            positions, given = positional_names(run)[: len(args)] if names else [], list(args)
            for name, kind in names.items():
                convert = partial(converted, run, name, expected={"date": date, "datetime": datetime}.get(kind))
                if name in positions:
                    given[positions.index(name)] = convert(given[positions.index(name)])
                elif name in kwargs:
                    kwargs[name] = convert(kwargs[name])
            load_stamp.write()
            return run(*given, **kwargs)

        return convert_and_run

    @contextmanager
    def around_a_call(self) -> Iterator[None]:
        """A plain function may await tasks, which a task may not. Django's connections end with it, as with a task."""
        try:
            with allow_join_result():
                yield
        finally:
            for fixup in self.celery._fixups:
                if django := getattr(fixup, "worker_fixup", None):
                    django.close_database()
                    django.close_cache()


def _find(name: str) -> Any:
    try:
        app = find_app(name)
    except (ImportError, AttributeError) as error:
        if any(frame.f_code.co_name == "<module>" for frame, _ in traceback.walk_tb(error.__traceback__)):
            raise  # The name is right, and the app's own code failed.
        raise CannotRun(f"The Celery app {name} cannot be loaded: {type(error).__name__}: {error}") from None
    if not isinstance(app, Celery):
        raise CannotRun(f"{name} is not a Celery app.")
    return app


def _worker_that_never_starts(app: Any, include: list[str]) -> Any:
    """Making one imports the tasks, sets up Django and logging, and sends `celeryd_init` and `worker_init`."""

    class Worker(app.Worker):  # type: ignore[misc]
        def on_before_init(self, quiet: bool = False, **options: Any) -> None:
            """Celery's own also objects to root, because of pickled messages. None is ever read here."""
            self.quiet = quiet
            trace.setup_worker_optimizations(app, self.hostname)
            signals.celeryd_init.send(sender=self.hostname, instance=self, conf=app.conf, options=options)

    return Worker(
        loglevel="INFO", pool_cls="prefork", concurrency=1, use_eventloop=False, statedb="", quiet=True, include=include
    )


def logs_failures_to_output() -> bool:
    """Whether Celery's own line about a failed task, with the traceback, is in the job's output."""
    logger: logging.Logger | None = trace.logger
    if not trace.logger.isEnabledFor(logging.ERROR):
        return False
    while logger:
        if any(getattr(each, "stream", None) in (sys.stdout, sys.stderr) for each in logger.handlers):
            return True
        logger = logger.parent if logger.propagate else None
    return False
