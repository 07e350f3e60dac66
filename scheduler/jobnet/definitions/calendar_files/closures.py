"""What each format's reader yields, or raises."""

from datetime import date
from typing import NamedTuple

MAX_DATES = 100_000
DAMAGED = "\N{REPLACEMENT CHARACTER}"


class Unreadable(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Closure(NamedTuple):
    line: int | None
    first: date
    last: date
    name: str
