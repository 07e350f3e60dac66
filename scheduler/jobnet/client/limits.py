"""How much work one request may cause, and how large its answer may be.

A client in its own process has no such limits; the web server sets them.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from jobnet.errors import BadInput, Busy, TooLarge
from jobnet.views import json_bytes

T = TypeVar("T")

PAGE_BYTES = 16 * 2**20
BYTES_READ_AT_ONCE = 4 * 2**20
ROWS_READ_AT_ONCE = 200
"""The number of rows in one query of a page, where each row may hold a set of parameters."""


class Rest(NamedTuple):
    """The reading operation, by name, and the arguments that give what follows a page."""

    operation: str
    arguments: dict[str, Any]


class Page:
    """The room in one answer. An operation that can give its result in pages fills it from a lazy source."""

    def __init__(self, room: int | None = None) -> None:
        """With no `room`, the page takes everything."""
        self._room = room
        self.is_full = False
        self.rest: Rest | None = None

    def fill(self, entries: Iterable[T], beside: object = None) -> list[T]:
        """Returns the first entries that fit as JSON, with `beside`. It takes the very first whatever its size."""
        if self._room is None:
            return list(entries)
        taken, left, self.is_full = list[T](), self._room - len(json_bytes(beside)), False
        for entry in entries:
            left -= len(json_bytes(entry)) + len(", ")
            if left < 0 and taken:
                self.is_full = True
                break
            taken.append(entry)
        return taken

    def steps(self, read: Callable[[T | None, int], list[T]], limit: int) -> Iterator[list[T]]:
        """Yields up to `limit` rows, a few at a time. `read` gives so many of those that follow a row."""
        last, step = None, limit if self._room is None else ROWS_READ_AT_ONCE
        for done in range(0, limit, step):
            rows = read(last, min(step, limit - done))
            yield rows
            if len(rows) < step:
                return
            last = rows[-1]


def by_weight(entries: Iterable[T], weight: Callable[[T], int], most: int = BYTES_READ_AT_ONCE) -> Iterator[list[T]]:
    """Yields the entries in order, in groups that weigh at most `most`. A heavier entry is a group of its own."""
    group, total = list[T](), 0
    for entry in entries:
        total += (own := weight(entry))
        if total > most and group:
            yield group
            group, total = [], own
        group.append(entry)
    if group:
        yield group


class Turns:
    """Admits long work so that no tenant keeps another out: only a tenant's first may go beyond the `usual` number."""

    def __init__(self, usual: int, most: int, patience: float) -> None:
        self._usual, self._most, self._patience = usual, most, patience
        self._running: Counter[str] = Counter()
        self._waiting: Counter[str] = Counter()
        self._changed = threading.Condition()

    def _has_room(self, tenant: str) -> bool:
        return self._running.total() < (self._usual if self._running[tenant] else self._most)

    @contextmanager
    def take(self, tenant: str) -> Iterator[None]:
        mine = Counter([tenant])
        with self._changed:
            # Each that waits holds one of the threads that answer all requests.
            patience = self._patience if self._waiting[tenant] < self._usual else 0
            self._waiting += mine
            admitted = self._changed.wait_for(lambda: self._has_room(tenant), patience)
            self._waiting -= mine
            if not admitted:
                raise Busy("The server is busy with other forecasts. Try again.")
            self._running += mine
        try:
            yield
        finally:
            with self._changed:
                self._running -= mine
                self._changed.notify_all()


@dataclass(frozen=True)
class Limits:
    answer_bytes: int | None = None
    jobs_in_an_answer: int | None = None
    what_if_entries: int | None = None
    forecast_seconds: float | None = None
    """This counts the forecast's own processor time, so that those beside it use up none."""
    forecasts: Turns | None = None

    def check_bytes(self, size: int, advice: str) -> None:
        if self.answer_bytes is not None and size > self.answer_bytes:
            raise TooLarge(f"The answer would be over the limit of {self.answer_bytes / 2**20:g} MiB. {advice}")

    def whole(self, entries: Iterable[T], advice: str, beside: object = None) -> list[T]:
        """Returns all the entries, or refuses as soon as they are too many for one answer.

        An operation that changes something, and has no pages, calls this before it commits.
        """
        page = Page(self.answer_bytes)
        taken = page.fill(entries, beside)
        if self.answer_bytes is not None:
            self.check_bytes(self.answer_bytes + 1 if page.is_full else len(json_bytes([beside, *taken[:1]])), advice)
        return taken

    def check_answer(self, runs: int, jobs: int) -> None:
        if (most := self.jobs_in_an_answer) is not None and jobs > most:
            raise BadInput(
                f"These {runs:,} runs have {jobs:,} jobs, and one answer holds {most:,}. Take fewer at once."
            )

    def check_what_if(self, entries: int) -> None:
        if self.what_if_entries is not None and entries > self.what_if_entries:
            raise BadInput(f"Over HTTP, what_if takes {self.what_if_entries:,} nodes, jobs and steps in all.")

    def forecasting(self, tenant: str) -> AbstractContextManager[None]:
        return self.forecasts.take(tenant) if self.forecasts else nullcontext()
