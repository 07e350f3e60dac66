"""From parameters, and the results of earlier jobs, to a function's arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple

from jobnet_worker import results
from jobnet_worker.runners.outcome import CannotRun
from jobnet_worker.runners.process.annotations import NONE, annotation_of, parameters_of
from jobnet_worker.runners.process.conversion import NoConversion, convert
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.work import Task, text_of

FACT_TYPES = {"business_date": date, "scheduled_at": datetime}
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_SHOWN = 200


def argument_name(name: str) -> str:
    """What a parameter or a job is called where only a Python name will do."""
    return name.replace("-", "_").replace(".", "_")


def _named(function: Callable[..., Any], name: str) -> inspect.Parameter | None:
    declared = parameters_of(function)
    parameter = declared.get(name) or declared.get(argument_name(name))
    return parameter if parameter and parameter.kind in _BY_NAME else None


@cache
def _takes_the_rest(function: Callable[..., Any]) -> inspect.Parameter | None:
    return next((each for each in parameters_of(function).values() if each.kind is each.VAR_KEYWORD), None)


def _offered(function: Callable[..., Any], request: Request, given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters and results that it takes, as they are stored, by its own names for them."""
    values = {}
    for name, value in request.params.items():
        if (parameter := _named(function, name)) or (_takes_the_rest(function) and not results.is_result(name)):
            values[parameter.name if parameter else name] = value
    for job, entry in results.by_job(request.params).items():
        if (parameter := _named(function, job)) and parameter.name not in values and parameter.name not in given:
            if isinstance(entry, str):
                raise CannotRun(f"It takes the result of job {job}, which {entry}.")
            values[parameter.name] = entry[0]
    return values


def arguments_for(
    function: Callable[..., Any], request: Request, given: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The parameters and results that it takes, and the run's facts that it names and that nothing else gives a value.

    `given` are arguments that it has already. A parameter replaces one as it would a default.
    """
    declared, given = parameters_of(function), given or {}
    arguments = _offered(function, request, given) if request.params else {}
    for name, value in arguments.items():
        is_date = any(name in (each, argument_name(each)) for each in request.dates)
        arguments[name] = converted(function, name, value, given.get(name, NONE), date if is_date else None)
    for name, text in request.facts.items():
        if name in declared and declared[name].kind in _BY_NAME and name not in arguments and name not in given:
            as_text = declared[name].annotation in (str, "str")
            arguments[name] = text if as_text else FACT_TYPES[name].fromisoformat(text)
    return arguments


def converted(function: Callable[..., Any], name: str, value: Any, given: Any = NONE, expected: Any = None) -> Any:
    """The value as the type of the argument's annotation, or else of its default, or else as what is `expected`."""
    parameter = _named(function, name) or _takes_the_rest(function)
    if value is None or parameter is None:
        return value
    default = parameter.default if given is NONE else given
    wanted = annotation_of(function, parameter.name)
    if not (annotated := wanted is not NONE):
        wanted = expected if default is NONE or default is None else type(default)
    try:
        return value if wanted is None else convert(value, wanted)
    except NoConversion as error:
        if not annotated:
            return value
        raise CannotRun(f"Parameter {name} cannot be converted to {error}; give it a plainer annotation.") from None
    except ValueError as error:
        if value == "" and default is not NONE:
            return default  # It was declared with no value, and none was submitted.
        if not annotated and not isinstance(value, str):
            return value
        shown = repr(value) if isinstance(value, str) else text_of(value)
        raise CannotRun(f"Parameter {name} is {shown[:_SHOWN]}{'...' * (len(shown) > _SHOWN)}: {error}.") from None


class TaskArguments(NamedTuple):
    args: list[Any]
    kwargs: dict[str, Any]
    unconverted: dict[str, str]
    """Those that are still as they were stored, since a message could not carry them, each with its type's name."""


def positional_names(function: Callable[..., Any]) -> list[str]:
    return [each.name for each in parameters_of(function).values() if each.kind is each.POSITIONAL_OR_KEYWORD]


def task_arguments(
    function: Callable[..., Any], work: Task, request: Request, can_travel: Callable[[Any], bool]
) -> TaskArguments:
    """The job's `args` and `kwargs`, where a parameter replaces the one of its name."""
    found, names = TaskArguments(list(work.args), dict(work.kwargs), {}), positional_names(function)
    positional = {name: found.args[index] for index, name in enumerate(names[: len(found.args)])}
    given = {**positional, **found.kwargs}
    stored = {**request.facts, **_offered(function, request, given)}
    for name, value in arguments_for(function, request, given).items():
        if value is not stored[name] and not can_travel(value):
            value, found.unconverted[name] = stored[name], type(value).__name__
        if name in positional:
            found.args[names.index(name)] = value
        else:
            found.kwargs[name] = value
    return found
