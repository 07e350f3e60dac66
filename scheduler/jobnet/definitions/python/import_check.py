"""Finds the functions and tasks that a worker here could not import. It runs the user's modules."""

import sys
from collections.abc import Container, Iterator
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from jobnet.definitions.includes import variants
from jobnet.definitions.python.modules import describe_failure, importable
from jobnet.definitions.reader import Bundle
from jobnet.timing.hints import hint
from jobnet_worker.runners.process.django_project import set_up_django


def missing_imports(bundle: Bundle, app_name: str | None) -> list[str]:
    """A line for each job whose function or task is not there. A task that is sent is another program's to have."""
    tasks = None
    if app_name:
        from jobnet.definitions.importers.beat_entries import load_app

        tasks = list(load_app(app_name).tasks)
    fault_of = cache(_fault_of)
    found = []
    with importable(Path.cwd()), redirect_stdout(sys.stderr):
        for where, job in _jobs(bundle):
            if "call" in job and (fault := fault_of(job["call"])):
                found.append(f"{where}: cannot import {job['call']}: {fault}")
            elif "task" in job and not job.get("send"):
                if tasks is None and job["task"] not in _tasks_at_hand():
                    found.append(f"{where}: give --app to look for the task {job['task']}")
                elif tasks is not None and job["task"] not in tasks:
                    found.append(f"{where}: the app {app_name} has no task {job['task']}{hint(job['task'], tasks)}")
    return list(dict.fromkeys(found))


def _tasks_at_hand() -> Container[str]:
    """A definition file in Python may have made the app."""
    from celery import current_app

    return current_app.tasks


def _jobs(bundle: Bundle) -> Iterator[tuple[str, dict[str, Any]]]:
    for (_, jobnet), body in bundle.jobnets.items():
        for _, keys in variants(body):
            for name, job in keys.get("jobs", {}).items():
                yield f"{jobnet}/{name}", job


def _fault_of(target: str) -> str | None:
    module_name, _, name = target.partition(":")
    try:
        set_up_django()
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        return describe_failure(error)[0]
    try:
        return None if callable(attrgetter(name)(module)) else f"{name} is not a function"
    except AttributeError:
        return f"{module_name} has no {name}{hint(name, dir(module))}"
