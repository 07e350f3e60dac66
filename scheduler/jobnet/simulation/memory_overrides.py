"""Overrides and maintenance windows, in memory. With `past`, they start from those that are stored."""

from collections import deque
from collections.abc import Sequence

from jobnet.engine.facts import OverrideFacts
from jobnet.engine.records import JobnetKey, Override, Window


class MemoryOverrides:
    def __init__(self, past: OverrideFacts | None) -> None:
        self._past = past
        self._changed: dict[tuple[JobnetKey, str], list[Override]] = {}
        self._due = deque(past.due() if past else ())
        self.added_windows: list[Window] = []

    def on(self, jobnet: JobnetKey, day: str) -> Sequence[Override]:
        if (jobnet, day) in self._changed:
            return self._changed[jobnet, day]
        return self._past.on(jobnet, day) if self._past else ()

    def put(self, jobnet: JobnetKey, day: str, overrides: list[Override]) -> None:
        self._changed[jobnet, day] = overrides
        others = [each for each in self._due if (each.jobnet_key, each.business_date) != (jobnet, day)]
        due = (each for each in (*others, *overrides) if each.due_at is not None)
        self._due = deque(sorted(due, key=lambda each: (each.due_at, each.id)))

    def due(self) -> deque[Override]:
        return self._due

    def windows(self, jobnet: JobnetKey) -> Sequence[Window]:
        stored = self._past.windows(jobnet) if self._past else ()
        if not self.added_windows:
            return stored
        added = (each for each in self.added_windows if each.tenant == jobnet[0] and each.jobnet in (None, jobnet[1]))
        return (*stored, *added)
