"""Finds the entries of beat that differ only in their arguments and times, and makes those arguments parameters.

A worker hands a parameter to the task's argument of that name, converted to its annotation. Beat converts nothing. So
the worker's own code is asked what the task would get, and an entry joins a group only if that is what beat sent.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from celery import Celery

from jobnet.definitions.expects import expects_of, misfit, typed
from jobnet.definitions.importers.beat_entries import Entry
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params
from jobnet.errors import BadInput
from jobnet_worker.runners.process.arguments import positional_names, task_arguments
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.work import Task

FEWEST = 3
"""Two entries of one task, such as a morning's and an evening's, are better read in the definition file."""
_KINDS = {str: "text", int: "int", float: "number", bool: "bool", list: "list", dict: "mapping"}
_ANY_RUN = {"JOBNET_BUSINESS_DATE": "2000-01-01", "JOBNET_SCHEDULED_AT": "2000-01-01T00:00:00+00:00"}

Position = int | str
"""An index into `args`, or a key of `kwargs`."""


@dataclass(eq=False)
class Converted:
    """An entry in jobnet's keys."""

    entry: Entry
    triggers: dict[str, dict[str, Any]]
    job: dict[str, Any]
    notes: list[str]

    @property
    def origin(self) -> str:
        return f"entry {self.entry.name!r}"

    @property
    def arguments(self) -> dict[Position, Any]:
        return {**dict(enumerate(self.job.get("args", ()))), **self.job.get("kwargs", {})}


@dataclass
class Group:
    keys: dict[str, Any]
    """Its jobnet's `expects` and `params`."""
    job: dict[str, Any]
    members: dict[Converted, Params] = field(default_factory=dict)


def find_groups(entries: Iterable[Converted], app: Celery) -> tuple[list[Group], dict[Converted, str]]:
    """Returns the groups, and why each entry that is like several others is in none."""
    groups: list[Group] = []
    apart: dict[Converted, str] = {}
    for alike in _sorted_by(_shape, entries):
        groups += _groups_of(alike, app, apart)
    for group in groups:
        for member in group.members:
            apart.pop(member, None)
    return groups, apart


def _sorted_by(key: Callable[[Converted], object], entries: Iterable[Converted]) -> list[list[Converted]]:
    """The sets of entries with equal keys that are large enough for a group."""
    found = defaultdict(list)
    for each in entries:
        found[_exactly(key(each))].append(each)
    return [alike for alike in found.values() if len(alike) >= FEWEST]


def _exactly(value: object) -> str:
    """To Python 1, 1.0 and True are equal."""
    return json.dumps(value, sort_keys=True)


def _shape(each: Converted) -> object:
    job, queue = each.job, each.entry.options.get("queue") or ""
    positions = len(job.get("args", ())), sorted(job.get("kwargs", ()))
    return job["task"], job.get("send"), str(getattr(queue, "name", queue)), positions


def _groups_of(alike: list[Converted], app: Celery, apart: dict[Converted, str]) -> list[Group]:
    task = app.tasks.get(alike[0].job["task"])
    function = task.run if task else _takes_any
    names: dict[Position, str] = {**dict(enumerate(positional_names(function)))}
    names |= {name: name for name in alike[0].job.get("kwargs", ())}
    if nameless := [position for position in _differing(alike) if position not in names]:
        cause = f"its argument {int(nameless[0]) + 1} has no name that a parameter could have"
        apart |= dict.fromkeys(alike, cause if task else f"{cause}, since the app lacks the task")
    groups = []
    for same in _sorted_by(lambda each: [each.arguments[position] for position in nameless], alike):
        parameters = {position: names[position] for position in _differing(same)}
        group = Group(_declarations(same, parameters), _job(same[0].job, parameters))
        for each in same:
            params = {name: each.arguments[position] for position, name in parameters.items()}
            if fault := _fault(group, function, each, params):
                apart[each] = fault
            else:
                group.members[each] = params
        if len(group.members) >= FEWEST:
            groups.append(group)
    return groups


def _takes_any(**_):  # type: ignore[no-untyped-def]  # An annotation would be what parameters are converted to.
    """Stands for a task that the app lacks."""


def _differing(alike: list[Converted]) -> list[Position]:
    arguments = [each.arguments for each in alike]
    return [position for position in arguments[0] if len({_exactly(each[position]) for each in arguments}) > 1]


def _declarations(alike: list[Converted], parameters: dict[Position, str]) -> dict[str, Any]:
    """A parameter of one type is expected, so that `-p` gives that type too. A default of null converts nothing."""
    keys: dict[str, dict[str, Any]] = {"expects": {}, "params": {}}
    for position, name in parameters.items():
        values = [each.arguments[position] for each in alike]
        kinds = {_KINDS[type(value)] for value in values if value is not None}
        kinds = {"number"} if kinds == {"int", "number"} else kinds
        if len(kinds) == 1:
            keys["expects"][name] = min(kinds)
        if len(kinds) > 1 or None in values:
            keys["params"][name] = None
    return {key: declared for key, declared in keys.items() if declared}


def _job(job: dict[str, Any], parameters: dict[Position, str]) -> dict[str, Any]:
    """Null keeps the place of each parameter, so that it is passed by position or by name as it was."""
    args = [None if index in parameters else value for index, value in enumerate(job.get("args", ()))]
    kwargs = {name: None if name in parameters else value for name, value in job.get("kwargs", {}).items()}
    return job | {key: value for key, value in (("args", args), ("kwargs", kwargs)) if value}


def _fault(group: Group, function: Callable[..., Any], each: Converted, params: Params) -> str | None:
    """Why the task would not get from these parameters what it got from beat."""
    expects = expects_of(group.keys)
    try:
        stored = typed(expects, check_params(params))
    except BadInput as error:
        return str(error)
    if wrong := misfit(expects, stored):
        return f"the jobnet would expect {wrong}"
    work = Task(group.job, args=group.job.get("args", ()), kwargs=group.job.get("kwargs", {}))
    try:
        args, kwargs, _ = task_arguments(function, work, Request(group.job, "", stored, _ANY_RUN), lambda _: True)
    except Exception as error:  # An annotation is the app's own code.
        return f"its arguments do not fit the task's annotations ({str(error).rstrip('.')})"
    arriving: dict[Position, Any] = dict([*enumerate(args), *kwargs.items()])
    for position, sent in each.arguments.items():
        if repr(arriving[position]) != repr(sent):
            return f"as a parameter, {sent!r:.60} would reach the task as {arriving[position]!r:.60}"
    return None
