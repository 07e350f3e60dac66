"""How much work one request may cause. A client in its own process has no such limits; the web server sets them."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from jobnet.errors import BadInput, Busy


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
    jobs_in_an_answer: int | None = None
    what_if_entries: int | None = None
    forecast_seconds: float | None = None
    """This counts the forecast's own processor time, so that those beside it use up none."""
    forecasts: Turns | None = None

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
