"""The facts about deadlines, in memory. With `past`, they are laid over those that are stored."""

import heapq
from collections.abc import Iterable, Iterator

from jobnet.engine.facts import DeadlineFacts
from jobnet.engine.messages import Changes
from jobnet.engine.records import DeadlineCursor, DeadlineRecord, JobnetKey
from jobnet.timing.instants import Instant


class MemoryDeadlines:
    def __init__(self, past: DeadlineFacts | None) -> None:
        self._past = past
        self._cursors: list[DeadlineCursor] = []
        self._stored_records: dict[tuple[JobnetKey, str], DeadlineRecord | None] = {}
        self.records: dict[tuple[str, str, str], DeadlineRecord] = {}

    def add_cursor(self, cursor: DeadlineCursor) -> None:
        heapq.heappush(self._cursors, cursor)

    def preload(self, dates: Iterable[tuple[JobnetKey, str]], records: Iterable[DeadlineRecord]) -> None:
        """Take all that is stored about those dates, which saves asking for each."""
        self._stored_records |= dict.fromkeys(dates)
        self._stored_records |= {((each.tenant, each.jobnet), each.business_date): each for each in records}

    def commit(self, changes: Changes) -> None:
        self.records.update(changes.deadlines)
        for cursor in changes.deadline_cursors:
            self.add_cursor(cursor)

    def next_look(self) -> Instant | None:
        return self._cursors[0].look_at if self._cursors else None

    def due(self, now: Instant, limit: int) -> list[DeadlineCursor]:
        """Each comes back with the step's changes."""
        found: list[DeadlineCursor] = []
        while self._cursors and self._cursors[0].look_at <= now and len(found) < limit:
            found.append(heapq.heappop(self._cursors))
        return found

    def record(self, jobnet: JobnetKey, day: str) -> DeadlineRecord | None:
        if self._past and (jobnet, day) not in self._stored_records:
            self._stored_records[jobnet, day] = self._past.record(jobnet, day)
        return self.records.get((*jobnet, day)) or self._stored_records.get((jobnet, day))

    def decided(self, begins: Instant, until: Instant) -> Iterator[DeadlineRecord]:
        """Those that were played, and are due in that period."""
        return (each for each in self.records.values() if begins <= each.due_at < until and each.is_decided)
