"""What a submission needs to know of its jobnet."""

import time
from typing import NamedTuple

from jobnet.definitions.compiled import Definition
from jobnet.engine.records import JobnetKey
from jobnet.timing.instants import SECOND, Instant

KEPT_SECONDS = 2


class Head(NamedTuple):
    """A jobnet as it stands, with the facts that come in the same query."""

    version: int
    definition: Definition
    now: Instant
    has_leader: bool
    filed_as: str
    """For storing its runs."""


class RecentHeads:
    """Of the jobnets to which a client has just submitted, so that it can store the next run without asking first."""

    def __init__(self) -> None:
        self._heads: dict[JobnetKey, tuple[Head, float]] = {}
        self._emptied_at = 0.0

    def note(self, jobnet: JobnetKey, head: Head, asked_at: float) -> None:
        """`asked_at` is by the monotonic clock, from before the database was asked."""
        if asked_at - self._emptied_at > KEPT_SECONDS:
            self._heads, self._emptied_at = {}, asked_at
        self._heads[jobnet] = head, asked_at

    def guess(self, jobnet: JobnetKey) -> Head | None:
        """Its `now` is never earlier than the database's, so submissions that follow one another keep their order."""
        head, asked_at = self._heads.get(jobnet, (None, 0))
        if head is None or not head.has_leader or (age := time.monotonic() - asked_at) > KEPT_SECONDS:
            return None
        return head._replace(now=head.now + int(age * SECOND))
