"""Finds the functions and tasks that a worker here could not import or call. It runs the user's modules."""

import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import cast

from jobnet.definitions.includes import variants
from jobnet.definitions.python.modules import describe_failure, importable
from jobnet.definitions.python.supplies import Function, Supplies
from jobnet.definitions.reader import Bundle
from jobnet.definitions.scope import Keys
from jobnet.timing.hints import hint
from jobnet_worker.runners.process.django_project import set_up_django
from jobnet_worker.runners.process.returns import GENERATOR, is_generator


def missing_imports(bundle: Bundle, app_name: str | None) -> list[str]:
    """A line for each job whose function or task is missing or could not run. One that is sent is another program's."""
    from celery import current_app  # A definition file in Python may have made the app.

    from jobnet.definitions.importers.beat_entries import load_app

    tasks = load_app(app_name).tasks if app_name else current_app.tasks
    find = cache(_find)

    def function_of(job: Keys) -> Function | str | None:
        """The function, or else why there is none; None for a job that should have none here."""
        if "call" in job:
            return find(job["call"])
        if "task" not in job or job.get("send"):
            return None
        if (name := job["task"]) in tasks:
            return tasks[name].run
        if app_name:
            return f"the app {app_name} has no task {name}{hint(name, list(tasks))}"
        return f"give --app to look for the task {name}"

    included = {(tenant, name) for (tenant, _), body in bundle.jobnets.items() for name in body.get("included", ())}
    found = []
    with importable(Path.cwd()), redirect_stdout(sys.stderr):
        for key, body in bundle.jobnets.items():
            for keys in ({**body, **plan} for _, plan in variants(body) if "jobs" in plan):
                functions = {name: function_of(job) for name, job in keys["jobs"].items()}
                # The jobnet that includes one may give its jobs anything.
                supplies = None if key in included else Supplies(keys, functions)
                for name, function in functions.items():
                    if fault := _fault_of(function, name, supplies):
                        found.append(f"{key[1]}/{name}: {fault}")
    return list(dict.fromkeys(found))


def _fault_of(function: Function | str | None, job: str, supplies: Supplies | None) -> str | None:
    if not callable(function):
        return function
    if is_generator(function):
        return f"the function {GENERATOR}"
    return supplies.fault_of(job, function) if supplies else None


def _find(target: str) -> Function | str:
    module_name, _, name = target.partition(":")
    try:
        set_up_django()
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        return f"cannot import {target}: {describe_failure(error)[0]}"
    try:
        found = attrgetter(name)(module)
    except AttributeError:
        return f"cannot import {target}: {module_name} has no {name}{hint(name, dir(module))}"
    return cast(Function, found) if callable(found) else f"cannot import {target}: {name} is not a function"
