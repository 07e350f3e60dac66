"""Overrides and maintenance windows, in memory. With `past`, they start from those that are stored."""

from collections.abc import Sequence

from jobnet.engine.facts import OverrideFacts
from jobnet.engine.records import DateOverrides, DueOverrides, JobnetKey, Override, Window

_NONE = DateOverrides()


class MemoryOverrides:
    def __init__(self, past: OverrideFacts | None) -> None:
        self._past = past
        self._changed: dict[tuple[JobnetKey, str], DateOverrides] = {}
        self._due = past.due() if past else DueOverrides()
        self.added_windows: list[Window] = []

    def on(self, jobnet: JobnetKey, day: str) -> DateOverrides:
        if (jobnet, day) in self._changed:
            return self._changed[jobnet, day]
        return self._past.on(jobnet, day) if self._past else _NONE

    def put(self, jobnet: JobnetKey, day: str, overrides: list[Override]) -> None:
        for each in set(self.on(jobnet, day)).difference(overrides):
            each.due_at = None
        self._changed[jobnet, day] = DateOverrides(overrides)
        for each in overrides:
            self._due.add(each)

    def due(self) -> DueOverrides:
        return self._due

    def windows(self, jobnet: JobnetKey) -> Sequence[Window]:
        stored = self._past.windows(jobnet) if self._past else ()
        if not self.added_windows:
            return stored
        added = (each for each in self.added_windows if each.tenant == jobnet[0] and each.jobnet in (None, jobnet[1]))
        return (*stored, *added)
