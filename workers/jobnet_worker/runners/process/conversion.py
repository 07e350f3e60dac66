"""A parameter's value as the type that a function wants.

The common types take only the standard library, since the job's Python may have no pydantic, and loading it costs more
than many jobs do. pydantic does the rest, and has the last word on what these refuse.
"""

from __future__ import annotations

import json
import re
import sys
import types
from collections import abc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin

from jobnet_worker.plain import BINARY, bytes_from, models_take_names, plain
from jobnet_worker.runners.process.annotations import NONE, resolved
from jobnet_worker.work import text_of


def _timedelta(text: str) -> timedelta:
    if not (found := re.fullmatch(r"-?(?:(\d+) days?, )?(\d+):(\d\d):([\d.]+)", text)):
        raise ValueError
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if text.startswith("-") else 1)


_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_FROM_TEXT: dict[Any, Callable[[str], Any]] = {
    bool: lambda text: _BOOLEANS[text.lower()],
    int: int,
    float: float,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
    time: time.fromisoformat,
    timedelta: _timedelta,
    bytes: bytes_from,
    bytearray: lambda text: bytearray(bytes_from(text)),
}
_MADE_FROM_TEXT = ("decimal", "pathlib", "uuid")
_UNIONS = (Union, getattr(types, "UnionType", Union))
_HIDDEN_SECRET = "**********"
"""What pydantic writes for one."""
_REFUSALS = (ValueError, LookupError, ArithmeticError, TypeError)


class NoConversion(TypeError):
    """Nothing here can make that type."""


def convert(value: Any, wanted: Any) -> Any:
    """Raises ValueError if the value does not fit."""
    if wanted is str:
        return text_of(value)
    try:
        return _by_the_library(value, wanted)
    except _REFUSALS as error:
        if (adapter := _adapter(wanted)) is not None:
            return _by_pydantic(value, adapter)
        if isinstance(error, NoConversion):
            raise
        raise ValueError(f"expected {getattr(wanted, '__name__', wanted)}") from None


def _by_the_library(value: Any, wanted: Any) -> Any:
    if type(value) is wanted or wanted in (Any, object):
        return value
    origin, inner = get_origin(wanted) or wanted, get_args(wanted)
    origin = (
        dict if origin is abc.Mapping else list if origin in (abc.Sequence, abc.Iterable, abc.Collection) else origin
    )
    if origin in _UNIONS:
        if type(value) in inner:
            return value
        if len(inner) == 2 and type(None) in inner:
            only = inner[inner[0] is type(None)]
            if value == {} and (only in _FROM_TEXT or only is str or _is_made_from_text(only)):
                return None  # If all items return nothing, their list cannot tell that from no outputs.
            return text_of(value) if only is str else None if value == "null" else _by_the_library(value, only)
    elif origin is Literal:
        return {text_of(each): each for each in inner}[text_of(value)]
    elif origin in (list, set, dict) or (origin is tuple and inner[1:] == ((...,) if inner else ())):
        found = json.loads(value) if isinstance(value, str) else value
        if not isinstance(found, dict if origin is dict else list):
            raise ValueError
        if isinstance(found, dict):
            keys, values = inner or (Any, Any)
            return {_by_the_library(key, keys): _by_the_library(each, values) for key, each in found.items()}
        return origin(_by_the_library(each, inner[0]) for each in found) if inner else origin(found)
    elif origin is tuple:
        found = json.loads(value) if isinstance(value, str) else value
        if isinstance(found, list) and len(found) == len(inner):
            return tuple(map(_by_the_library, found, inner))
    elif wanted is str:
        raise ValueError
    elif isinstance(wanted, type) and is_dataclass(wanted) and not hasattr(wanted, "__pydantic_fields__"):
        return _dataclass(json.loads(value) if isinstance(value, str) else value, wanted)
    elif isinstance(wanted, type) and not inner:
        return _from_text(text_of(value), wanted)
    raise NoConversion(wanted)


def _is_made_from_text(wanted: Any) -> bool:
    return str(getattr(wanted, "__module__", "")).partition(".")[0] in _MADE_FROM_TEXT


def _dataclass(values: Any, wanted: Any) -> Any:
    if not isinstance(values, dict):
        raise ValueError
    early: dict[str, Any] = {}
    late: dict[str, Any] = {}
    for each in fields(wanted):
        if each.name in values:
            owner = next(base for base in reversed(wanted.__mro__) if is_dataclass(base) and each in fields(base))
            kind = resolved(each.type, sys.modules.get(owner.__module__))
            (early if each.init else late)[each.name] = _by_the_library(
                values[each.name], Any if kind is NONE else kind
            )
    made = wanted(**early)
    for name, value in late.items():
        object.__setattr__(made, name, value)
    return made


def _from_text(text: str, wanted: Any) -> Any:
    if wanted in _FROM_TEXT:
        return _FROM_TEXT[wanted](text)
    if issubclass(wanted, Enum):
        members = {text_of(plain(each.value, str, 10, 10**4)): each for each in wanted}
        return members[text] if text in members else wanted(int(text))  # Flags may be combined.
    if _is_made_from_text(wanted):
        return wanted(text)
    raise NoConversion(wanted)


def _by_pydantic(value: Any, adapter: Any) -> Any:
    from pydantic import ValidationError

    options = {"by_alias": True, "by_name": True} if models_take_names() else {}
    try:
        return adapter.validate_python(_with_bytes(value), **options)
    except ValidationError as error:
        with suppress(ValidationError):
            return adapter.validate_json(text_of(value), **options)
        with suppress(ValidationError):
            return adapter.validate_python(text_of(value))
        raise ValueError(error.errors()[0]["msg"]) from None


def _with_bytes(value: Any) -> Any:
    """pydantic would take our spelling of bytes, and its own of a secret that it hid, for the values themselves."""
    if isinstance(value, list):
        return [_with_bytes(each) for each in value]
    if isinstance(value, dict):
        return {key: _with_bytes(each) for key, each in value.items()}
    if value == _HIDDEN_SECRET:
        raise ValueError("it had a secret, which is never stored")
    return bytes_from(value) if isinstance(value, str) and value.startswith(BINARY) else value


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
