"""A `Jobnet` as the document that a file would hold, with names in place of functions."""

import inspect
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.python.builder import DeclaredJob, Jobnet
from jobnet.definitions.python.modules import module_name, shown
from jobnet.errors import BadInput


@dataclass(frozen=True, slots=True)
class JobnetOrigin:
    """Puts a mistake on the line that declares its job, or else its jobnet."""

    jobnet: Jobnet

    @property
    def name(self) -> str:
        return shown(self.jobnet.written.file)

    def lines(self, paths: Collection[KeyPath]) -> Mapping[KeyPath, int]:
        file, line = self.jobnet.written
        jobs = {_name_of(job): job.written for job in self.jobnet.jobs}
        found = {}
        for path in paths:
            written = jobs.get(str(path[4])) if len(path) > 4 and path[3] == "jobs" else None
            if written is None or written.file == file:
                found[path] = written.line if written else line
        return found


def document_of(jobnet: Jobnet, place: Place) -> dict[str, Any]:
    inside = place.at("jobnets", str(jobnet.name))
    keys: dict[str, Any] = dict(jobnet.keys)
    listed = keys.get("jobs") or {}
    if isinstance(listed, Mapping):
        jobs = dict(listed)
        for job in jobnet.jobs:
            if (name := _name_of(job)) in jobs:
                inside.report(f"the job {name} is defined twice; give one another name=", "jobs", name)
            jobs[name] = job.keys if job.function is None else {"call": job.function, **job.keys}
        keys["jobs"] = jobs or None
    keys = _with_names(keys, inside)
    if isinstance(keys.get("plans"), Mapping):
        keys["plans"] = {name: _with_names(plan, inside.at("plans", name)) for name, plan in keys["plans"].items()}
    return {**jobnet.document_keys, "jobnets": {jobnet.name: keys}}


def _name_of(job: DeclaredJob) -> str:
    return job.name or getattr(job.function, "__name__", type(job.function).__name__)


def _with_names(keys: Any, place: Place) -> Any:
    """A jobnet's or a plan's keys. What has the wrong shape is left for the reader to report."""
    if not isinstance(keys, Mapping) or not isinstance(keys.get("jobs"), Mapping):
        return keys
    names: dict[int, list[str]] = {}
    for name, job in keys["jobs"].items():
        for kind in ("call", "task") if isinstance(job, Mapping) else ():
            if callable(job.get(kind)):
                names.setdefault(id(job[kind]), []).append(name)
    jobs = {name: _job(job, names, place.at("jobs", name)) for name, job in keys["jobs"].items()}
    return {**keys, "jobs": jobs}


def _job(written: Any, names: dict[int, list[str]], place: Place) -> Any:
    if not isinstance(written, Mapping):
        return written
    job = dict(written)
    for key in ("call", "task", "after", "recovers"):
        value = job.get(key)
        try:
            if key in ("call", "task") and callable(value):
                del job[key]
                job |= {"task": value.name} if _is_task(value) else {"call": target_of(value)}
            elif isinstance(value, list | tuple):
                job[key] = [_reference(each, names) for each in value]
            elif value is not None:
                job[key] = _reference(value, names)
        except BadInput as error:
            place.report(f"{key}: {error}", key)
            # So that the reader does not refuse it a second time.
            job |= {"call": "refused:function"} if key in ("call", "task") else {key: None}
    return job


def _is_task(function: Any) -> bool:
    return hasattr(function, "apply_async")


def _reference(job: Any, names: dict[int, list[str]]) -> Any:
    if not callable(job):
        return job
    # A decorator above `@job` gives the function's name to its wrapper.
    found = names.get(id(job)) or names.get(id(inspect.unwrap(job, stop=lambda inner: id(inner) in names)), [])
    if len(found) != 1:
        what = f"the jobs {' and '.join(found)}; write the name of one" if found else "no job of this jobnet"
        raise BadInput(f"the function {getattr(job, '__name__', job)} is {what}")
    return found[0]


def _is_mock(found: Any) -> bool:
    """A test has patched the job's function, and means the mock to run. With `autospec`, a function holds it."""
    return isinstance(getattr(found, "mock", found), getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ()))


def target_of(function: Any) -> str:
    """`module:function`, by which a worker will import it."""
    module, name = sys.modules.get(getattr(function, "__module__", "")), getattr(function, "__qualname__", None)
    try:
        found = attrgetter(name)(module) if name else None
    except AttributeError:
        found = None
    same = _is_mock(found) or (found is not None and inspect.unwrap(found) == inspect.unwrap(function))
    # A method's name leads to its class's function, without the object.
    if module is None or not same or (inspect.ismethod(function) and found != function):
        raise BadInput(
            f"a worker cannot import {name or type(function).__name__} by name; "
            "define it at the top level of a module, under a name of its own"
        )
    if module.__name__ != "__main__":
        return f"{module.__name__}:{name}"
    if module.__spec__:
        return f"{module.__spec__.name}:{name}"
    if not (file := getattr(module, "__file__", "")).endswith(".py"):
        raise BadInput(f"a worker cannot import {name}, which is in no file; move it to a module")
    return f"{module_name(Path(file))[1]}:{name}"
