"""The records of business dates and the runs of each, in memory. With `past`, they are laid over the stored ones."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from jobnet.engine.facts import DateFacts
from jobnet.engine.records import DateKey, DateRecord, DateSearch, JobnetKey, QueueKey, Run


class MemoryDates:
    def __init__(self, past: DateFacts | None, runs: dict[str, Run]) -> None:
        self._past, self._by_id = past, runs
        self._records: dict[QueueKey, dict[str, DateRecord]] = defaultdict(dict)
        self._runs: dict[tuple[QueueKey, str], dict[str, Run]] = defaultdict(dict)
        self._stored_runs: dict[tuple[QueueKey, str], list[Run]] = {}

    def preload(self, dates: Collection[tuple[JobnetKey, str]], runs: list[Run] | None) -> None:
        """Read those dates' records at once, which saves asking for each. `runs` are all theirs, if given."""
        keys = [(*jobnet, "", day) for jobnet, day in dates]
        self.add([*(DateRecord(*key) for key in keys), *self.records(keys)], ())
        if runs is not None:
            self._stored_runs |= {(key[:3], key[3]): [] for key in keys}
            for run in runs:
                self._stored_runs[(*run.jobnet_key, ""), run.business_date].append(run)

    def add(self, records: Iterable[DateRecord], runs: Iterable[Run]) -> None:
        for record in records:
            self._records[record.key[:3]][record.business_date] = record
        for run in runs:
            self._by_id[run.id] = self._runs[(*run.jobnet_key, ""), run.business_date][run.id] = run
            if run.lock:
                self._runs[run.queue_key, run.business_date][run.id] = run

    def records(self, keys: Collection[DateKey]) -> Iterable[DateRecord]:
        own = {key: record for key in keys if (record := self._records[key[:3]].get(key[3]))}
        missing = [key for key in keys if key not in own]
        return [*own.values(), *(self._past.records(missing) if self._past and missing else ())]

    def search(self, key: QueueKey, search: DateSearch) -> Iterator[DateRecord]:
        return search.in_both(self._records[key], self._past.search(key, search) if self._past else ())

    def runs(self, key: QueueKey, day: str, limit: int) -> list[Run]:
        if (stored := self._stored_runs.get((key, day))) is None:
            stored = self._past.runs(key, day, limit) if self._past else []
            if len(stored) < limit:
                self._stored_runs[key, day] = stored
        found = {run.id: self._by_id.get(run.id, run) for run in stored} | self._runs[key, day]
        return heapq.nlargest(limit, found.values(), key=lambda run: (run.scheduled_at, run.id))

    def run(self, run_id: str) -> Run | None:
        return self._by_id.get(run_id) or (self._past.run(run_id) if self._past else None)
