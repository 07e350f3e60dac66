"""Executes an order in this process, with the worker's own code for variables, arguments and outputs."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from contextvars import copy_context
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from jobnet.definitions.python.modules import importable, module_name
from jobnet.testing.access import as_on_a_cluster
from jobnet.timing.hints import hint
from jobnet.timing.instants import SECOND
from jobnet_worker.node import NodeConfig
from jobnet_worker.protocol.address import Address
from jobnet_worker.protocol.messages import Order, decode_as, encode
from jobnet_worker.runners.environment import ACCESS, Account, Environment
from jobnet_worker.runners.job import request_for
from jobnet_worker.runners.outcome import OVER_LIMIT, CannotRun, Outcome, exited, within_limits
from jobnet_worker.runners.process import calls, context
from jobnet_worker.runners.process.arguments import task_arguments
from jobnet_worker.runners.process.django_project import set_up_django
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.runners.shell import params_file, read_outputs
from jobnet_worker.work import Call, Http, Shell, Task, work_of

NODE = "local"
_TIMED_OUT = "It ran past its timeout."


class Executor:
    def __init__(self, app: Any) -> None:
        self._app = app
        secrets = os.environ.get("JOBNET_SECRETS_DIR")
        # Nothing connects to the address.
        address = Address("redis://localhost", "unused")
        self._config = NodeConfig(NODE, address, Path(), {}, 1, secrets=Path(secrets).absolute() if secrets else None)
        self._loop = asyncio.Runner()

    def close(self) -> None:
        self._loop.close()

    def execute(self, order: Order) -> Outcome:
        # Through the wire's format, so that a job gets plain JSON of its own, as on a worker.
        order, began = decode_as(Order, encode(order)), time.monotonic()
        interrupts: list[KeyboardInterrupt] = []

        def job() -> Outcome:
            try:
                return self._run(order)
            except KeyboardInterrupt as interrupt:
                interrupts.append(interrupt)
                return Outcome("cancelled")

        outcome = calls.outcome_of(job)
        if interrupts:
            raise interrupts[0]
        if order.timeout is not None and (time.monotonic() - began) * SECOND > order.timeout:
            return Outcome("error", detail=_TIMED_OUT)
        return outcome if within_limits(outcome.outputs) else Outcome("error", outcome.exit_code, OVER_LIMIT)

    def _run(self, order: Order) -> Outcome:
        work = work_of(order.work)
        # There is no API here, so a job that may use one keeps this process's own way to jobnet.
        api, order.token = bool(order.token), None
        environment = Environment(self._config, Account(self._config, None), order, work)
        if isinstance(work, Shell):
            ours = {name: value for name, value in os.environ.items() if name in ACCESS} | {"JOBNET_ON_CLUSTER": ""}
            environment.account.variables |= ours if api else {"JOBNET_ON_CLUSTER": "true"}
            return _run_shell(work, order, environment)
        if isinstance(work, Http):
            from jobnet_worker.runners.process import http

            return http.send(work.changed(headers=environment.revealed(work.headers)))
        request = request_for(order, work, environment, {})
        has_a_token = "JOBNET_TOKEN" in environment.of_process
        with (
            importable(self._config.workdir),
            chdir(environment.cwd or self._config.workdir),
            _variables(environment.of_process | environment.of_attempt),
            nullcontext() if has_a_token else as_on_a_cluster(order.tenant, api),
        ):
            set_up_django()
            if isinstance(work, Call):
                function = _function(work.call, self._config.workdir)
                return context.in_its_own(calls.call, function, request, self._await)
            assert isinstance(work, Task)
            return context.in_its_own(self._run_task, work, request)

    def _run_task(self, work: Task, request: Request) -> Outcome:
        from celery import current_app

        from jobnet.definitions.importers.beat_entries import load_app
        from jobnet_worker.runners.process import sending

        if isinstance(self._app, str):
            self._app = load_app(self._app)
        app: Any = current_app if self._app is None else self._app
        if not work.runs_here:
            return sending.send(app, work, request)
        if work.task not in app.tasks:
            advice = hint(work.task, app.tasks) or "; name the Celery app that has it, with `app` or --app"
            raise CannotRun(f"There is no task {work.task}{advice}.")
        task = app.tasks[work.task]
        # Celery's `apply` retries at once.
        result = task.apply(*task_arguments(task.run, work, request, lambda _: True)[:2], throw=False)
        return sending.finished(result.get(disable_sync_subtasks=False), request)

    def _await(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Django's queries stay in this thread, and so within the transaction of the test that runs the job."""
        if "django.db" not in sys.modules:
            return self._loop.run(coroutine, context=copy_context())
        from asgiref.sync import async_to_sync

        async def awaited() -> Any:
            return await coroutine

        return async_to_sync(awaited)()


def _function(target: str, workdir: str) -> Callable[..., Any]:
    """The running script is not imported a second time, under the name that a worker would know it by."""
    script, (module, _, name) = sys.modules["__main__"], target.partition(":")
    file = Path(getattr(script, "__file__", None) or "")
    if module not in sys.modules and file.stem == module.rpartition(".")[2]:
        with chdir(workdir):
            if module in (getattr(script.__spec__, "name", None), module_name(file)[1]):
                function: Callable[..., Any] = attrgetter(name)(script)
                return function
    return calls.find(target)


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update((name, value) for name, value in before.items() if os.environ.get(name) != value)


def _run_shell(work: Shell, order: Order, environment: Environment) -> Outcome:
    command = [work.shell, "-c", work.run] if isinstance(work.run, str) else work.run
    calls.flush_output()
    with tempfile.TemporaryDirectory(prefix="jobnet-") as folder:
        files = {"JOBNET_OUTPUT": f"{folder}/output", "JOBNET_PARAMS": f"{folder}/params"}
        Path(files["JOBNET_OUTPUT"]).touch()
        Path(files["JOBNET_PARAMS"]).write_bytes(params_file(order.params))
        variables = environment.account.variables | environment.of_process | environment.of_attempt | files
        options: dict[str, Any] = {"stdin": subprocess.PIPE, "cwd": environment.cwd, "env": variables}
        with subprocess.Popen(command, start_new_session=True, **options) as process:
            try:
                process.communicate(work.stdin.encode(), None if order.timeout is None else order.timeout / SECOND)
            except subprocess.TimeoutExpired:
                return Outcome("error", detail=_TIMED_OUT)
            finally:
                # As on a worker, nothing that it started outlives it.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        code = process.returncode
        outcome = exited(code) if code else Outcome("finished", 0)
        state = "warning" if code in work.warn_codes else outcome.state
        return replace(outcome, state=state, outputs=read_outputs(files["JOBNET_OUTPUT"], os.geteuid()))
