"""From what a function or a task returns to its job's outputs."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from jobnet_worker import results
from jobnet_worker.plain import NotPlain, plain
from jobnet_worker.runners.outcome import LISTS_BYTES, CannotRun, within_limits

LEVELS = 200
"""Python's own readers of JSON fail at some hundreds."""
GENERATOR = "has a `yield`, so calling it runs none of its code. Return a list instead."


def is_generator(function: Any) -> bool:
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


def require_it_ran(returned: object) -> None:
    """The result tells where the function cannot, as behind a decorator. A generator expression is only a list."""
    if inspect.isasyncgen(returned) or (inspect.isgenerator(returned) and returned.gi_code.co_name != "<genexpr>"):
        raise CannotRun(f"The function {returned.__name__} {GENERATOR}")
    if inspect.iscoroutine(returned):
        returned.close()
        raise CannotRun(f"Nothing awaits the coroutine {returned.__name__}, so none of its code has run.")


def outputs_of(returned: object, result_wanted: bool) -> dict[str, Any]:
    """A mapping is the outputs. Anything else is kept only for a job that follows, and is never a fault of this one."""
    if isinstance(returned, Mapping):
        return {str(name): _output(name, value) for name, value in returned.items()}
    if returned is None or not result_wanted:
        return {}
    try:
        value = plain(returned, str, LEVELS, LISTS_BYTES // 2)
    except NotPlain as error:
        return {results.OWN: str(error)}
    except Exception as error:  # Such as a query that is only made now.
        return {results.OWN: f"raised {type(error).__name__} when it was read"}
    if not within_limits({f"{results.OWN}[]": value}):  # The brackets that it is kept in count too.
        return {results.OWN: "is over the limit of 64 KiB, or 16 MiB for a list"}
    return {results.OWN: [value]}


def _output(name: object, value: Any) -> Any:
    try:
        return plain(value, str, LEVELS, LISTS_BYTES // 2)
    except NotPlain as error:
        raise CannotRun(f"Its output {name} {error}.") from None
