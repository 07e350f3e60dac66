"""The loop of a job's Python process. It reads a request a line from its slot, and answers with one outcome a line."""

from __future__ import annotations

import atexit
import inspect
import io
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import jobnet_worker
from jobnet_worker import tracing
from jobnet_worker.runners import load_stamp, progress_file
from jobnet_worker.runners.outcome import AppFailed, CannotRun, JobStopped, Outcome
from jobnet_worker.runners.process import calls, children, context, django_project
from jobnet_worker.runners.process.messages import Request, Setup, TaskLimits
from jobnet_worker.runners.process.state import ProcessState
from jobnet_worker.work import Call, Http, Task, Work, work_of

if TYPE_CHECKING:
    from jobnet_worker.runners.process.celery_app import CeleryApp
    from jobnet_worker.runners.process.event_loop import EventLoop

OLDEST_CELERY = 5, 3
_decode = json.JSONDecoder().raw_decode
_PLAIN_SUCCESS = vars(Outcome("finished", 0))
_PLAIN_SUCCESS_LINE = b'{"outcome": {"state": "finished", "exit_code": 0}, "last": false}\n'
"""The commonest answer, written out beforehand."""


class Line:
    """This end of the socket to the slot."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._in, self._out = os.fdopen(descriptor, "rb", closefd=False), os.fdopen(descriptor, "wb", closefd=False)

    def send(self, message: dict[str, Any]) -> None:
        self._write(json.dumps(message).encode() + b"\n")

    def send_outcome(self, outcome: Outcome, last: bool) -> None:
        """`last` says that this process will run no other job."""
        if last or vars(outcome) != _PLAIN_SUCCESS:
            self.send({"outcome": vars(outcome), "last": last})
        else:
            self._write(_PLAIN_SUCCESS_LINE)

    def _write(self, line: bytes) -> None:
        self._out.write(line)
        self._out.flush()

    def next_request(self) -> Request | None:
        return Request(**message) if (message := self.receive()) else None

    def receive(self) -> Any:
        """None once the slot has hung up."""
        return _decode(self._in.readline().decode() or "null")[0]


def main(descriptor: int, setup_json: str) -> NoReturn:
    line, setup = Line(descriptor), Setup(**json.loads(setup_json))
    sys.path.insert(0, os.getcwd())
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    try:
        if setup.only_loads:
            _load_for_node(line, setup)
        else:
            _Server(line, setup).serve()
    except Exception:
        traceback.print_exc()
    finally:
        # An ordinary exit would wait for the threads that a job left. Error trackers send what they hold in `atexit`.
        atexit._run_exitfuncs()
        calls.flush_output()
        os._exit(0)


def _load_for_node(line: Line, setup: Setup) -> None:
    try:
        app = _load_app(setup.app, setup.include) if setup.app else None
    except CannotRun as refusal:
        line.send({"refused": str(refusal), "may_pass": isinstance(refusal, AppFailed)})
        return
    line.send({})
    if app and setup.for_node:
        app.node_started()
        line.receive()
        app.node_stopped()


def _load_app(name: str, include: list[str]) -> CeleryApp:
    try:
        import celery

        if celery.VERSION[:2] < OLDEST_CELERY:
            raise ImportError(
                f"it has Celery {celery.__version__}, and jobnet needs {'.'.join(map(str, OLDEST_CELERY))} or later."
            )
        from jobnet_worker.runners.process.celery_app import CeleryApp
    except ImportError as error:
        raise CannotRun(f"The Celery app {name} cannot be loaded by {sys.executable}: {error}") from None
    return CeleryApp(name, include)


class _Server:
    def __init__(self, line: Line, setup: Setup) -> None:
        self._line, self._setup = line, setup
        self._app: CeleryApp | None = None
        self._around_a_call: Callable[[], AbstractContextManager[None]] = nullcontext
        self._state: ProcessState | None = None
        self._loop: EventLoop | None = None
        self._tenant, self._attempt = os.environ.get("JOBNET_TENANT", ""), ""
        self._jobs = 0
        self._stopped = False
        jobnet_worker._on_progress = self._note_progress
        children.adopt_orphans()
        signal.signal(signal.SIGTERM, self._stop)
        children.fork_without(signal.SIGTERM, self._stop)

    def _stop(self, *_: object) -> None:
        if not self._stopped:
            self._stopped = True
            raise JobStopped(128 + signal.SIGTERM)

    def _note_progress(self, done: float, total: float | None) -> None:
        if self._setup.progress_file is not None:
            progress_file.write(self._setup.progress_file, self._attempt, done, total)

    def serve(self) -> None:
        pid, last = os.getpid(), False
        try:
            while not last and (request := self._line.next_request()):
                outcome = calls.outcome_of(self._answer, request)
                calls.flush_output()
                if os.getpid() != pid:
                    os._exit(0)  # The function forked, and this is its child.
                if last := not self._fit_for_more():
                    self._stopped = True  # The slot now sends TERM, which is for what the job left running.
                    signal.signal(signal.SIGTERM, self._stop)
                self._line.send_outcome(outcome, last)
        finally:
            if self._app:
                self._app.process_stopped()

    def _fit_for_more(self) -> bool:
        self._jobs += 1
        if self._state is None or not self._state.restore() or self._stopped or children.any_left():
            return False
        if self._loop and self._loop.spoilt:
            return False
        max_jobs = self._setup.max_jobs or (self._app and self._app.max_jobs)
        max_memory = self._setup.max_memory or (self._app and self._app.max_memory)
        return not (max_jobs and self._jobs >= max_jobs) and not (max_memory and _resident_bytes() > max_memory)

    def _prepare(self, first: Work) -> ProcessState:
        if self._setup.app:
            self._app = _load_app(self._setup.app, self._setup.include)
            self._app.process_started(self._setup.index)
            self._around_a_call = self._app.around_a_call
            self._line.send({"loaded": True})
            self._line.receive()
        if self._setup.cwd:
            os.chdir(self._setup.cwd)
        # A process that serves `http` jobs never runs the user's code.
        if self._app is None and not isinstance(first, Http) and django_project.set_up_django():
            self._around_a_call = django_project.own_connections
        return ProcessState(self._setup.cwd, set_up=self._around_a_call is not nullcontext)

    def _answer(self, request: Request) -> Outcome:
        work, self._attempt = work_of(request.work), request.attempt
        self._state = self._state or self._prepare(work)
        self._state.job_starts(request.variables)
        if request.reports_load and self._setup.progress_file is not None:
            load_stamp.want(self._setup.progress_file, request.attempt)
        if isinstance(work, Call):
            try:
                calls.find(work.call)  # Its module may set up tracing, Sentry, or the context that jobs start from.
            except Exception as error:
                context.report(error, request.variables, self._tenant)
                raise
        return context.in_its_own(partial(tracing.attempt, request.trace, self._outcome), work, request, self._state)

    def _outcome(self, _: tracing.Trace, work: Work, request: Request, state: ProcessState) -> Outcome:
        return calls.outcome_of(self._execute, work, request, state)

    def _execute(self, work: Work, request: Request, state: ProcessState) -> Outcome:
        if isinstance(work, Call):
            function = calls.find(work.call)
            state.function_starts()
            if request.reports_load and inspect.iscoroutinefunction(inspect.unwrap(function)):
                self._event_loop()  # Making the first one is part of loading.
            try:
                with self._around_a_call():
                    return calls.call(function, request, self._await)
            except Exception as error:
                context.report(error, request.variables, self._tenant)
                raise
        if isinstance(work, Http):
            from jobnet_worker.runners.process import http

            return http.send(work)
        assert isinstance(work, Task)
        if self._app is None:
            raise CannotRun("This is a task job, and the worker was started without --app.")
        from jobnet_worker.runners.process import sending, tasks

        if work.runs_here:
            return tasks.run(self._app, work, request, self._await_turn)
        return sending.send(self._app.celery, work, request)

    def _await(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        return self._event_loop().run(coroutine)

    def _event_loop(self) -> EventLoop:
        from jobnet_worker.runners.process.event_loop import EventLoop

        self._loop = self._loop or EventLoop()
        return self._loop

    def _await_turn(self, limits: TaskLimits) -> bool:
        self._line.send({"limits": vars(limits)})
        return bool(self._line.receive()["go"])


def _resident_bytes() -> int:
    if sys.platform != "linux":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux's `ru_maxrss` starts at the size of the process that started this one.
    with open("/proc/self/statm", "rb") as pages:
        return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
