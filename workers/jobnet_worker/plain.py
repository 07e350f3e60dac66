"""Python's values as JSON's, for what a program submits and what a function returns.

`runners.process.conversion` is the way back. A job's own Python imports this, so it needs only the standard library.
"""

from __future__ import annotations

import sys
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import timedelta
from enum import Enum
from importlib import import_module
from numbers import Integral, Rational, Real
from typing import Any

from jobnet_worker.work import text_of

DIGITS = 4000
"""Python neither writes nor reads a whole number of much more."""
BINARY = "bytes+base64:"
"""Text that starts with this stands for bytes that are not text."""
_TOO_LONG = 10**DIGITS
_AS_THEY_ARE = frozenset((str, float, bool, type(None)))


class NotPlain(ValueError):
    """The text goes on from the value's name, as in "is nested too deep"."""


class TooMany(NotPlain):
    """It has more elements than it may have bytes."""


def plain(value: Any, as_text: Callable[[Any], str], levels: int, most: int) -> Any:
    """`as_text` is for the types that are not known here. Lists and mappings may have `most` elements in all."""
    left = most

    def convert(value: Any, level: int) -> Any:
        nonlocal left
        if (left := left - 1) < 0:
            raise TooMany(f"has more than {most:,} elements")
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            if not -_TOO_LONG < value < _TOO_LONG:
                raise NotPlain(f"has a number of more than {DIGITS:,} digits")
            return value
        if kind is not list and kind is not dict and (simpler := _simpler(value, as_text)) is not value:
            return convert(simpler, level)
        if level == levels:
            raise NotPlain(f"is nested deeper than the limit of {levels} levels")
        if isinstance(value, Mapping):
            return {text_of(convert(key, level + 1)): convert(each, level + 1) for key, each in value.items()}
        return [convert(each, level + 1) for each in value]

    return convert(value, 0)


def _simpler(value: Any, as_text: Callable[[Any], str]) -> Any:
    """One step towards JSON. What stands for a list or a mapping is returned as it is."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Rational):
        return float(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return _text_for(bytes(value))
    if isinstance(value, timedelta):
        return f"-{-value}" if value.days < 0 else str(value)  # `str` puts the sign on the days alone.
    if is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if is_model(value):
        options = {"round_trip": True, "by_alias": not models_take_names()}
        with suppress(ValueError):  # Its JSON cannot hold bytes that are not text, nor a type of the user's own.
            return value.model_dump(mode="json", **options)
        return value.model_dump(**options)
    return value if isinstance(value, (list, tuple, Mapping)) or _stands_for_a_list(value) else as_text(value)


def _stands_for_a_list(value: object) -> bool:
    """Not all that can be iterated does: so can a file, a network's address and a lazy translation."""
    query_sets = getattr(sys.modules.get("django.db.models.query"), "QuerySet", ())
    is_pythons_own = isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools")
    return is_pythons_own or isinstance(value, (Set, ValuesView, range, deque, query_sets))


def is_model(value: object) -> bool:
    """Whether it is a model of pydantic 2."""
    return hasattr(type(value), "__pydantic_serializer__") and hasattr(value, "model_dump")


def models_take_names() -> bool:
    """Whether pydantic can read a field by its name. The alias that it writes may not be the one that it reads."""
    return tuple(map(int, import_module("pydantic").VERSION.split(".")[:2])) >= (2, 11)


def _text_for(data: bytes) -> str:
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode()) and not text.startswith(BINARY):
            return text
    return BINARY + b64encode(data).decode()


def bytes_from(text: str) -> bytes:
    return b64decode(text.removeprefix(BINARY), validate=True) if text.startswith(BINARY) else text.encode()
