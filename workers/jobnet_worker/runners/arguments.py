"""Parameters, which are text, to a function's arguments; and its return value to outputs, which are text again."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from jobnet_worker.runners.outcome import CannotRun

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@cache
def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return {}


def arguments_for(
    function: Callable[..., Any], params: dict[str, str], defaults: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Those that it takes, each converted by its annotation, or else to the type of the default that it replaces."""
    declared = parameters_of(function)
    rest = next((each for each in declared.values() if each.kind is each.VAR_KEYWORD), None)
    arguments = {}
    for name, value in params.items():
        text = value if isinstance(value, str) else json.dumps(value)
        parameter = declared.get(name) or declared.get(name.replace("-", "_").replace(".", "_"))
        if parameter and parameter.kind in _BY_NAME:
            name = parameter.name
        elif (parameter := rest) is None:
            continue
        wanted = parameter.annotation
        if isinstance(wanted, str):
            # One at a time, since another of its annotations may name a type that is only imported for checking.
            wanted = eval(wanted, getattr(inspect.unwrap(function), "__globals__", {}))
        elif wanted is parameter.empty:
            replaced = (defaults or {}).get(name)
            wanted = str if replaced is None else type(replaced)
        arguments[name] = text if wanted is str else _convert(name, text, wanted)
    return arguments


def _convert(name: str, text: str, wanted: Any) -> Any:
    from pydantic import ValidationError

    adapter = _adapter(wanted)
    try:
        return adapter.validate_python(text)
    except ValidationError as error:
        try:
            return adapter.validate_json(text)
        except ValidationError:
            raise CannotRun(f"Parameter {name} is {text!r}: {error.errors()[0]['msg']}.") from None


@cache
def _adapter(wanted: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(wanted)


def outputs_of(returned: object) -> dict[str, str]:
    if not isinstance(returned, Mapping):
        return {}
    as_json = (bool, list, tuple, dict, type(None))
    return {
        str(name): json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, as_json) else str(value)
        for name, value in returned.items()
    }
