"""What each format's reader yields, or raises."""

from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

MAX_DATES = 100_000
DAMAGED = "\N{REPLACEMENT CHARACTER}"

Fields: TypeAlias = Mapping[str, tuple[str, ...]]
"""An entry's columns, properties or fields other than its dates, each with its values. An empty one has none."""


class Unreadable(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Closure(NamedTuple):
    line: int | None
    first: date
    last: date
    name: str
    fields: Fields = MappingProxyType({})
    repeats: bool = False
    """It comes from a rule, which says nothing about how far the file's other entries reach."""
    observance: bool = False
    """Its publisher lists it as a day of note, and not as a day off."""
