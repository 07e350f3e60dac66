"""Finds a function's required argument to which nothing in its jobnet can ever give a value."""

from collections.abc import Callable, Mapping
from typing import Any, get_origin

from jobnet.definitions import flow
from jobnet.definitions.includes import events_of
from jobnet.definitions.scope import Keys
from jobnet.timing.hints import hint
from jobnet_worker.runners.process.annotations import annotation_of_result, parameters_of
from jobnet_worker.runners.process.arguments import FACT_TYPES, argument_name

Function = Callable[..., Any]
_NO_MAPPINGS = (bool, int, float, str, bytes, list, tuple, set)


class Supplies:
    """A set of names here is None where it may hold any, as a signal's parameters or a shell job's outputs may."""

    def __init__(self, jobnet: Keys, functions: Mapping[str, object]) -> None:
        self._jobs, self._functions = jobnet["jobs"], functions
        triggers = jobnet.get("triggers", {}).values()
        owners = jobnet, *triggers, *self._jobs.values()
        declared = {
            *FACT_TYPES,
            *jobnet.get("expects", ()),
            *(name for each in owners for name in each.get("params", ())),
        }
        events = [each for trigger in triggers for some in trigger.get("events", {}).values() for each in some]
        of_the_run = _union(declared, *map(_of_event, events))
        after = flow.with_recoveries(self._jobs, flow.predecessors(self._jobs, jobnet.get("serial", False)))
        self._received: dict[str, set[str] | None] = {}
        for name in flow.in_order(after):
            handed = (_union(self._received[each], self._handed_by(each)) for each in after[name])
            self._received[name] = _union(of_the_run, *handed)

    def _handed_by(self, name: str) -> set[str] | None:
        job, function = self._jobs[name], self._functions[name]
        if "for_each" in job:
            return {name}
        if "wait_for" in job:
            return _union(*map(_of_event, events_of(job)))
        if callable(function):
            returns = annotation_of_result(function)
            return set() if returns is None else {name} if (get_origin(returns) or returns) in _NO_MAPPINGS else None
        return set() if "http" in job else None

    def fault_of(self, name: str, function: Function) -> str | None:
        job = self._jobs[name]
        own = {*job.get("kwargs", ()), *([job.get("item", "item")] if "for_each" in job else ())}
        supplied = _union(self._received[name], own)
        for place, each in enumerate(parameters_of(function).values()):
            is_in_args = each.kind is not each.KEYWORD_ONLY and place < len(job.get("args", ()))
            if each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) or is_in_args:
                continue
            if _is_wrapped(function):
                return None  # A decorator may give it.
            if each.kind is each.POSITIONAL_ONLY:
                return f"its argument {each.name} is positional-only, and parameters are passed by name"
            if supplied is not None and each.name not in map(argument_name, supplied):
                advice = hint(each.name, supplied) or "; declare it under params or expects, or give it a default"
                return f"nothing supplies its argument {each.name}{advice}"
        return None


def _is_wrapped(function: Function) -> bool:
    """Celery's own wrappers, as for `autoretry_for`, add no argument."""
    while hasattr(function, "__wrapped__"):
        if not getattr(function, "__globals__", {}).get("__name__", "").startswith("celery."):
            return True
        function = function.__wrapped__
    return False


def _of_event(event: Keys) -> set[str] | None:
    return None if "signal" in event else {"file"} if "file" in event else set()


def _union(*sets: set[str] | None) -> set[str] | None:
    return None if None in sets else set().union(*filter(None, sets))
