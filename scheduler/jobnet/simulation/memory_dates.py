"""The facts about business dates, in memory. With `past`, they are laid over those that are stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from jobnet.engine.messages import Changes
from jobnet.engine.records import (
    EVERY_LOCK,
    SUCCEEDED,
    Cursor,
    DateFacts,
    DateOutcome,
    DateRecord,
    JobnetKey,
    Origin,
    QueueKey,
    Reason,
    Run,
)
from jobnet.engine.runs.dates import SETTLED
from jobnet.timing.instants import Instant


class MemoryDates:
    def __init__(self, past: DateFacts | None) -> None:
        self._past = past
        self.heads: dict[JobnetKey, tuple[Instant, int]] = {}
        self._origins: dict[JobnetKey, dict[str, Instant]] = defaultdict(dict)
        self._records: dict[QueueKey, dict[str, dict[str, DateRecord]]] = defaultdict(dict)
        self._open: dict[QueueKey, set[str]] = defaultdict(set)
        self._waived: dict[tuple[JobnetKey, str], dict[tuple[str, str], bool]] = defaultdict(dict)
        self._runs: dict[JobnetKey, dict[str, dict[str, Run]]] = defaultdict(dict)

    def add_cursor(self, cursor: Cursor) -> None:
        self._origins[cursor.tenant, cursor.jobnet][cursor.timing] = cursor.since

    def add_run(self, run: Run) -> None:
        self._runs[run.jobnet_key].setdefault(run.business_date, {})[run.id] = run

    def commit(self, changes: Changes) -> None:
        for run in changes.runs.values():
            self.add_run(run)
        for key, records in changes.dates.items():
            for (day, run_id), record in records.items():
                self._records[key].setdefault(day, {})[run_id] = record
                self._open[key].add(day)
                if (waived := record.outcome == DateOutcome.WAIVED) or (key[:2], day) in self._waived:
                    self._waived[key[:2], day][key[2], run_id] = waived

    def runs_on(self, jobnet: JobnetKey, day: str) -> Iterable[Run]:
        return self._runs[jobnet].get(day, {}).values()

    def records(self, key: QueueKey, day: str) -> list[DateRecord]:
        found = {(each.lock, each.run_id): each for each in (self._past.records(key, day) if self._past else ())}
        for lock in (key[2], EVERY_LOCK):
            found |= {(lock, run_id): each for run_id, each in self._records[key[0], key[1], lock].get(day, {}).items()}
        return list(found.values())

    def unsettled(self, key: QueueKey, before: str) -> list[str]:
        days = self._open[key]
        days.update(self._past.unsettled(key, before) if self._past else ())
        for day in list(days):
            records = self.records(key, day)
            if any(each.outcome in SETTLED for each in records) or not any(each.ordered for each in records):
                days.remove(day)
        return sorted(day for day in days if day < before)

    def last_succeeded(self, key: QueueKey, before: str) -> str | None:
        for day in sorted(self._records[key], reverse=True):
            records = self._records[key][day].values()
            if day < before and any(each.ordered and each.outcome == DateOutcome.SUCCEEDED for each in records):
                return max(day, (self._past and self._past.last_succeeded(key, before)) or day)
        return self._past.last_succeeded(key, before) if self._past else None

    def is_waived(self, jobnet: JobnetKey, day: str) -> bool:
        return any(self._waived.get((jobnet, day), {}).values()) or bool(
            self._past and self._past.is_waived(jobnet, day)
        )

    def takers(self, key: QueueKey, day: str) -> list[Run]:
        runs = {each.id: each for each in (self._past.takers(key, day) if self._past else ())}
        runs |= {each.id: each for each in self.runs_on(key[:2], day) if each.queue_key == key}
        return [each for each in runs.values() if each.ended_at is None or each.state in SUCCEEDED]

    def versions(self, jobnet: JobnetKey) -> Iterator[tuple[Instant, int]]:
        if jobnet in self.heads:
            return iter([self.heads[jobnet]])
        return self._past.versions(jobnet) if self._past else iter(())

    def origins(self, jobnet: JobnetKey) -> Mapping[str, Instant]:
        return self._past.origins(jobnet) if self._past else self._origins[jobnet]

    def success_on(self, jobnet: JobnetKey, day: str) -> Instant | None:
        times: list[Instant | None] = [each.stands_at for each in self.runs_on(jobnet, day) if each.state in SUCCEEDED]
        return _latest([*times, self._past.success_on(jobnet, day) if self._past else None])

    def has_later_success(self, jobnet: JobnetKey, day: str) -> bool:
        later = (run for other, runs in self._runs[jobnet].items() if other > day for run in runs.values())
        return any(run.state in SUCCEEDED for run in later) or bool(
            self._past and self._past.has_later_success(jobnet, day)
        )

    def has_success_since(self, jobnet: JobnetKey, at: Instant) -> bool:
        runs = (run for runs in reversed(self._runs[jobnet].values()) for run in reversed(runs.values()))
        found = any(run.state in SUCCEEDED and run.counts_from >= at for run in runs)
        return found or bool(self._past and self._past.has_success_since(jobnet, at))

    def latest_firing(self, jobnet: JobnetKey, day: str, until: Instant) -> Instant | None:
        firings = (
            each for each in self.runs_on(jobnet, day) if each.origin == Origin.FIRING and each.reason != Reason.DONE
        )
        times: list[Instant | None] = [each.scheduled_at for each in firings if each.scheduled_at <= until]
        return _latest([*times, self._past.latest_firing(jobnet, day, until) if self._past else None])

    def has_run(self, jobnet: JobnetKey, day: str) -> bool:
        return day in self._runs[jobnet] or bool(self._past and self._past.has_run(jobnet, day))


def _latest(times: list[Instant | None]) -> Instant | None:
    return max((at for at in times if at is not None), default=None)
