"""The tree that every source is turned into, and the way there from Python objects."""

import math
import re
from collections.abc import Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from os import PathLike, fsdecode
from typing import Any
from zoneinfo import ZoneInfo

from jobnet import limits
from jobnet.definitions.names import check_text
from jobnet.definitions.problems import KeyPath, Place
from jobnet.errors import BadInput
from jobnet.timing.instants import format_duration

TOO_DEEP = f"it is nested deeper than the limit of {limits.NESTING} levels"
TOO_LARGE = f"it is over the limit of {limits.FILE_BYTES // 2**20} MiB"

NULLS = frozenset(("", "~", "null", "Null", "NULL"))
LITERAL = re.compile(
    r"|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
)
_WORTH_REMEMBERING = 256


class Plain(str):
    """An unquoted scalar that JSON would read as a number, a boolean or null. It is text where text is wanted."""

    __slots__ = ()

    def value(self) -> Any:
        if self in NULLS:
            return None
        if self[0] in "tTfF":
            return self[0] in "tT"
        if self.lstrip("-").isdigit():
            return int(self)
        number = float(self)
        return number if math.isfinite(number) else str(self)


class Reported(str):
    """Stands where a value was refused, so that it is not refused a second time."""

    __slots__ = ()


class Unreadable(BadInput):
    """A mistake that reading cannot go on after, such as a limit that has been passed."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def is_null(node: object) -> bool:
    return node is None or (type(node) is Plain and node in NULLS)


def scalar_text(node: object) -> str:
    if isinstance(node, str):
        return str(node)
    if isinstance(node, bool):
        return "true" if node else "false"
    if isinstance(node, int | float):
        return str(node)
    raise BadInput(f"expected one value, found {kind_of(node)}")


def kind_of(node: object) -> str:
    if is_null(node):
        return "nothing"
    return "a mapping" if isinstance(node, dict) else "a list" if isinstance(node, list) else "a single value"


def copy_tree(value: object, place: Place) -> Any:
    """Python objects as dicts, lists, text, numbers, booleans and None, within the limits."""
    return _Copy(place).node(value, ())


class _Copy:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._size = 0
        self._deepest = 0
        # An object that appears many times counts each time but is walked once. Holding it keeps its id unique.
        self._seen: dict[int, tuple[object, Any, int, int]] = {}

    def node(self, value: Any, path: KeyPath) -> Any:
        if type(value) is str and value.isascii() and "\0" not in value:
            self._size += len(value) + 1
            return value
        if isinstance(value, dict | list | tuple | Mapping | Set | range):
            return self._container(value, path)
        try:
            scalar = _scalar(value)
        except BadInput as error:
            self._place.report(error, *path)
            return Reported()
        self._size += len(scalar.encode()) + 1 if isinstance(scalar, str) else 2
        return scalar

    def _container(self, value: Any, path: KeyPath) -> Any:
        depth, size_before, deepest_before = len(path) + 1, self._size, self._deepest
        if depth > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        if size_before + len(value) > limits.FILE_BYTES:
            raise Unreadable(TOO_LARGE)
        if seen := self._seen.get(id(value)):
            _, copy, size, height = seen
            self._size += size
            self._deepest = depth + height
        else:
            self._size += 2
            self._deepest = depth
            copy = self._items(value, path)
            if self._size - size_before > _WORTH_REMEMBERING:
                self._seen[id(value)] = (value, copy, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        if self._deepest > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        if self._size > limits.FILE_BYTES:
            raise Unreadable(TOO_LARGE)
        return copy

    def _items(self, value: Any, path: KeyPath) -> Any:
        if not isinstance(value, dict | Mapping):
            items = sorted(value, key=str) if isinstance(value, Set) else value
            return [self.node(item, (*path, index)) for index, item in enumerate(items)]
        copy = {}
        for key, item in value.items():
            name = self.node(key, path)
            if name is None or isinstance(name, dict | list):
                self._place.report(f"a key must be text, not {kind_of(name)}", *path)
                continue
            if type(name) is not str:
                name = scalar_text(name)
            if name in copy:
                self._place.report(f"the key {name!r} is repeated", *path)
            copy[name] = self.node(item, (*path, name))
        return copy


def _scalar(value: object) -> Any:
    if isinstance(value, Enum):
        return _scalar(value.value)
    if value is None or isinstance(value, bool | Plain):
        return value
    if isinstance(value, str):
        return check_text(str.__str__(value))
    if isinstance(value, int | float):
        if not abs(value) < (10**100 if isinstance(value, int) else math.inf):
            raise BadInput("the number is too large, or not a number")
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return format_duration(value // timedelta(microseconds=1))
    if isinstance(value, PathLike):
        return check_text(fsdecode(value))
    if isinstance(value, ZoneInfo | Decimal):
        return str(value)
    raise BadInput(f"a value of type {type(value).__name__} cannot be part of a definition")
