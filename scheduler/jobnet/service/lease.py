"""Keeping the leader's lease, apart from the loop, but only while the loop makes progress."""

import threading
import time
from types import TracebackType

import redis

from jobnet_worker.protocol.election import Deposed, Election

LEASE_SECONDS = 3
RENEW_SECONDS = 0.75
STUCK_SECONDS = 15
TAKEOVER_SECONDS = 120
"""A takeover reads every live run. Were it cut short, each scheduler in turn would fail at the same point."""


class Lease:
    def __init__(self, election: Election) -> None:
        self._election = election
        self._stuck_at = time.monotonic() + TAKEOVER_SECONDS
        self._failure: Exception | None = None
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._renew, name="lease", daemon=True)

    def __enter__(self) -> "Lease":
        self._election.show_presence()
        self._thread.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._over.set()
        try:
            self._election.resign()
        except redis.RedisError:
            pass  # It runs out by itself.
        finally:
            self._thread.join()

    def progress(self) -> None:
        """Raises if the lease is lost."""
        if self._failure:
            raise self._failure
        self._stuck_at = time.monotonic() + STUCK_SECONDS

    def _renew(self) -> None:
        while not self._over.wait(RENEW_SECONDS):
            try:
                if time.monotonic() > self._stuck_at:
                    raise Deposed("a pass took too long")
                self._election.renew(LEASE_SECONDS)
            except (Deposed, redis.RedisError) as failure:
                self._failure = failure
                return
