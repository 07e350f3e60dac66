"""A parameter's value as the type that a function wants.

The common types take only the standard library, since the job's Python may have no pydantic, and loading it costs more
than many jobs do. pydantic does the rest, and has the last word on what these refuse.
"""

from __future__ import annotations

import json
import types
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from enum import Enum
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_FROM_TEXT: dict[Any, Callable[[str], Any]] = {
    bool: lambda text: _BOOLEANS[text.lower()],
    int: int,
    float: float,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
    time: time.fromisoformat,
}
_MADE_FROM_TEXT = ("decimal", "pathlib", "uuid")
_UNIONS = (Union, getattr(types, "UnionType", Union))
_REFUSALS = (ValueError, LookupError, ArithmeticError, TypeError)


class NoConversion(TypeError):
    """Nothing here can make that type."""


def convert(value: Any, wanted: Any) -> Any:
    """Raises ValueError if the value does not fit."""
    if wanted is str:
        return _text_of(value)
    try:
        return _by_the_library(value, wanted)
    except _REFUSALS as error:
        if (adapter := _adapter(wanted)) is not None:
            return _by_pydantic(value, adapter)
        if isinstance(error, NoConversion):
            raise
        raise ValueError(f"expected {getattr(wanted, '__name__', wanted)}") from None


def _text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _by_the_library(value: Any, wanted: Any) -> Any:
    if type(value) is wanted or wanted in (Any, object):
        return value
    origin, inner = get_origin(wanted) or wanted, get_args(wanted)
    if origin in _UNIONS:
        if type(value) in inner:
            return value
        if len(inner) == 2 and type(None) in inner:
            only = inner[inner[0] is type(None)]
            return _text_of(value) if only is str else None if value == "null" else _by_the_library(value, only)
    elif origin is Literal:
        return {_text_of(each): each for each in inner}[_text_of(value)]
    elif origin in (list, set, dict) or (origin is tuple and inner[1:] == ((...,) if inner else ())):
        found = json.loads(value) if isinstance(value, str) else value
        if not isinstance(found, dict if origin is dict else list):
            raise ValueError
        if isinstance(found, dict):
            keys, values = inner or (Any, Any)
            return {_by_the_library(key, keys): _by_the_library(each, values) for key, each in found.items()}
        return origin(_by_the_library(each, inner[0]) for each in found) if inner else origin(found)
    elif wanted is str:
        raise ValueError
    elif isinstance(wanted, type) and not inner:
        return _from_text(_text_of(value), wanted)
    raise NoConversion(wanted)


def _from_text(text: str, wanted: Any) -> Any:
    if wanted in _FROM_TEXT:
        return _FROM_TEXT[wanted](text)
    if issubclass(wanted, Enum):
        return {str(each.value): each for each in wanted}[text]
    if wanted.__module__.partition(".")[0] in _MADE_FROM_TEXT:
        return wanted(text)
    raise NoConversion(wanted)


def _by_pydantic(value: Any, adapter: Any) -> Any:
    from pydantic import ValidationError

    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        with suppress(ValidationError):
            return adapter.validate_json(_text_of(value))
        with suppress(ValidationError):
            return adapter.validate_python(_text_of(value))
        raise ValueError(error.errors()[0]["msg"]) from None


@cache
def _adapter(wanted: Any) -> Any:
    try:
        from pydantic import PydanticUserError, TypeAdapter
    except ImportError:
        return None
    try:
        return TypeAdapter(wanted)
    except PydanticUserError:
        return None
