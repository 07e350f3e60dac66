"""How much work one request may cause. A client in its own process has no such limits; the web server sets them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from jobnet.errors import BadInput, Busy


@dataclass(frozen=True)
class Limits:
    jobs_in_an_answer: int | None = None
    what_if_entries: int | None = None
    forecast_seconds: float | None = None
    forecasts: threading.Semaphore | None = None

    def check_answer(self, runs: int, jobs: int) -> None:
        if (most := self.jobs_in_an_answer) is not None and jobs > most:
            raise BadInput(
                f"These {runs:,} runs have {jobs:,} jobs, and one answer holds {most:,}. Take fewer at once."
            )

    def check_what_if(self, entries: int) -> None:
        if self.what_if_entries is not None and entries > self.what_if_entries:
            raise BadInput(f"Over HTTP, what_if takes {self.what_if_entries:,} nodes, jobs and steps in all.")

    @contextmanager
    def forecasting(self) -> Iterator[Callable[[], None]]:
        """Waits for a turn, and gives a function that raises once its time is up."""
        if self.forecasts and not self.forecasts.acquire(timeout=5):
            raise Busy("The server is busy with other forecasts. Try again.")
        began = time.monotonic()

        def check_time() -> None:
            if self.forecast_seconds is not None and time.monotonic() - began > self.forecast_seconds:
                raise BadInput(f"That forecast takes more than {self.forecast_seconds:g} s; choose a shorter period.")

        try:
            yield check_time
        finally:
            if self.forecasts:
                self.forecasts.release()
