"""From parameters to a function's arguments."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import cache
from typing import Any

from jobnet_worker.runners.outcome import CannotRun
from jobnet_worker.runners.process.conversion import NoConversion, convert
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.work import Task

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_FACT_TYPES = {"business_date": date, "scheduled_at": datetime}
_NONE = inspect.Parameter.empty


@cache
def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return {}


@cache
def _takes_the_rest(function: Callable[..., Any]) -> inspect.Parameter | None:
    return next((each for each in parameters_of(function).values() if each.kind is each.VAR_KEYWORD), None)


def arguments_for(
    function: Callable[..., Any],
    params: Mapping[str, Any],
    facts: Mapping[str, str],
    given: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The parameters that it takes, and the run's facts that it names and that nothing else gives a value.

    `given` are arguments that it has already. A parameter replaces one as it would a default.
    """
    declared, given = parameters_of(function), given or {}
    arguments = {}
    for name, value in params.items():
        parameter = declared.get(name) or declared.get(name.replace("-", "_").replace(".", "_"))
        if parameter and parameter.kind in _BY_NAME:
            name = parameter.name
        elif (parameter := _takes_the_rest(function)) is None:
            continue
        arguments[name] = _argument(function, parameter, name, value, given.get(name, parameter.default))
    for name, text in facts.items():
        if name in declared and declared[name].kind in _BY_NAME and name not in arguments and name not in given:
            as_text = declared[name].annotation in (str, "str")
            arguments[name] = text if as_text else _FACT_TYPES[name].fromisoformat(text)
    return arguments


def _argument(function: Callable[..., Any], parameter: inspect.Parameter, name: str, value: Any, default: Any) -> Any:
    annotated = parameter.annotation is not _NONE
    if value is None or (not annotated and (default is _NONE or default is None)):
        return value
    try:
        return convert(value, _annotation(function, parameter.name) if annotated else type(default))
    except NoConversion as error:
        if not annotated:
            return value
        raise CannotRun(f"Parameter {name} cannot be converted to {error}; give it a plainer annotation.") from None
    except ValueError as error:
        if value == "" and default is not _NONE:
            return default  # It was declared with no value, and none was submitted.
        if not annotated and not isinstance(value, str):
            return value
        shown = repr(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        raise CannotRun(f"Parameter {name} is {shown}: {error}.") from None


@cache
def _annotation(function: Callable[..., Any], name: str) -> Any:
    """One at a time, since another of its annotations may name a type that is only imported for checking."""
    annotation = parameters_of(function)[name].annotation
    if isinstance(annotation, str):
        return eval(annotation, getattr(inspect.unwrap(function), "__globals__", {}))
    return annotation


def task_arguments(function: Callable[..., Any], work: Task, request: Request) -> tuple[list[Any], dict[str, Any]]:
    """The job's `args` and `kwargs`, where a parameter replaces the one of its name."""
    args, kwargs = list(work.args), dict(work.kwargs)
    names = [each.name for each in parameters_of(function).values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    positional = {name: args[index] for index, name in enumerate(names[: len(args)])}
    for name, value in arguments_for(function, request.params, request.facts, {**positional, **kwargs}).items():
        if name in positional:
            args[names.index(name)] = value
        else:
            kwargs[name] = value
    return args, kwargs
