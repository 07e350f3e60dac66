"""Ids for runs and attempts."""

import secrets
import threading
from random import Random

from jobnet.timing.instants import Instant


class Ids:
    """Run ids sort in the order in which one source made them, which breaks ties between runs of one instant."""

    def __init__(self, random: Random | None = None) -> None:
        self._random = random or secrets.SystemRandom()
        self._last = 0
        self._lock = threading.Lock()

    def run(self, now: Instant) -> str:
        floor = max(now // 1000, 0) << 36
        with self._lock:
            self._last = self._last + 1 if self._last >= floor else floor + self._random.getrandbits(35)
            return f"{self._last:020x}"

    @staticmethod
    def first_after(instant: Instant) -> str:
        """Returns a text that sorts between the run ids made by then and those made later, to the millisecond."""
        return f"{(instant // 1000 + 1) << 36:020x}"

    @staticmethod
    def made_at(run_id: str) -> Instant:
        """Returns the time in a run's id, to the millisecond."""
        return (int(run_id, 16) >> 36) * 1000

    def attempt(self) -> str:
        return f"{self._random.getrandbits(128):032x}"
