"""The one way in which the engine reads what is stored.

Each answer is rows, chosen by their columns, and never a judgment about them. Answers reflect the last committed step,
and the engine lays its own uncommitted changes over them.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from jobnet.definitions.compiled import Definition
from jobnet.engine.messages import Event, KeptSignal, RateUse
from jobnet.engine.records import (
    Cursor,
    DateKey,
    DateOverrides,
    DateRecord,
    DateSearch,
    DeadlineCursor,
    DeadlineRecord,
    DueOverrides,
    FormerSchedule,
    JobnetKey,
    JobRun,
    Jobs,
    KnownFiles,
    QueueKey,
    Recovery,
    Run,
    Tenant,
    Unpaired,
    Version,
    Window,
)
from jobnet.timing.instants import Instant


class FactsUnavailable(Exception):
    """The store failed. Unlike a broken record, this ends the step."""


class DateFacts(Protocol):
    """What a ledger reads."""

    def records(self, keys: Collection[DateKey]) -> Iterable[DateRecord]:
        """The records that there are of these keys, in no order."""

    def search(self, key: QueueKey, search: DateSearch) -> Iterator[DateRecord]:
        """The records that the search finds, by date. They are read as they are asked for."""

    def runs(self, key: QueueKey, day: str, limit: int) -> list[Run]:
        """A date's latest runs of that lock value, or of any, by scheduled time and id. They may lack their jobs."""

    def run(self, run_id: str) -> Run | None:
        """A run with its jobs, if it ever started, but with no items."""


class DeadlineFacts(Protocol):
    def next_look(self) -> Instant | None: ...

    def due(self, now: Instant, limit: int) -> list[DeadlineCursor]:
        """The cursors that are due, oldest first. If `limit` are, other tenants' first ones may follow."""

    def record(self, jobnet: JobnetKey, day: str) -> DeadlineRecord | None: ...


class OverrideFacts(Protocol):
    """Each answer holds the same objects as the last, which the engine changes along with the rows."""

    def on(self, jobnet: JobnetKey, day: str) -> DateOverrides: ...

    def due(self) -> DueOverrides: ...

    def windows(self, jobnet: JobnetKey) -> Sequence[Window]:
        """The maintenance windows of a jobnet and of its tenant."""


class Facts(Protocol):
    @property
    def dates(self) -> DateFacts: ...

    @property
    def deadlines(self) -> DeadlineFacts: ...

    @property
    def overrides(self) -> OverrideFacts: ...

    @property
    def recovery(self) -> Recovery | None:
        """The last after which work was in doubt."""

    @property
    def queries(self) -> int:
        """How many the answers have taken so far, which a step's budgets count."""

    def definition(self, version: int) -> Definition: ...

    def prefetch(self, versions: Iterable[int]) -> None:
        """A hint that these definitions are about to be read."""

    def versions(self, jobnet: JobnetKey) -> Iterator[Version]:
        """A jobnet's versions, newest first. They are read as they are asked for."""

    def tenant(self, name: str) -> Tenant: ...

    def due_triggers(self, now: Instant, limit: int) -> list[Cursor]:
        """The due cursors by time, tenant, jobnet and key. If `limit` are due, other tenants' first ones may follow."""

    def next_due(self) -> Instant | None: ...

    def trigger(self, trigger_id: int) -> Cursor | None: ...

    def cursor_of(self, jobnet: JobnetKey, key: str) -> Cursor | None:
        """The cursor of a trigger or run-time schedule, unless it is retired."""

    def schedules(self, jobnet: JobnetKey, lock: str, limit: int) -> list[Cursor]:
        """The run-time schedules of a lock value, or with none of all: `limit` due soonest, and as many not due."""

    def former_schedules(self, jobnet: JobnetKey, lock: str, since: Instant, limit: int) -> list[FormerSchedule]:
        """The schedules of a lock value, or with none of all, that ended after `since`, the first to end first."""

    def is_made(self, cursor: Cursor, run_key: str) -> bool:
        """Whether the cursor's jobnet has a run with that key."""

    def unpaired(self, trigger_id: int) -> Unpaired:
        """The events that a trigger holds. It is one object each time, which the engine changes with the rows."""

    def known_files(self, trigger_id: int, topic: str) -> KnownFiles:
        """The files that a trigger has seen. It is one object each time, which the engine changes with the rows."""

    def has_listeners(self, tenant: str, topic: str) -> bool: ...

    def listeners(self, tenant: str, topic: str, after: int, limit: int | None) -> list[Cursor]:
        """The triggers that await a topic, by id from `after` on."""

    def pending_events(self) -> list[Event]:
        """The events that are partly delivered, oldest first."""

    def file_topics(self) -> Collection[tuple[str, str, int]]:
        """The tenant and topic of each file that triggers await, with a mark that changes when they do.

        It is the same object for as long as none changes.
        """

    def jobs(self, run_id: str) -> Jobs:
        """A run's jobs, but for those of its items."""

    def items(self, run_id: str, names: Sequence[str]) -> dict[str, JobRun]:
        """The records that there are of these jobs of items."""

    def last_success(self, key: QueueKey, but: Collection[str] = ()) -> Run | None:
        """The successful run that was scheduled last, `but` for those. With no lock value, it is of any value."""

    def debounced(self, jobnet: JobnetKey, value: str) -> list[Run]:
        """A jobnet's runs with that `debounce` that have neither started nor ended."""

    def rate_uses(self, now: Instant) -> list[RateUse]:
        """The uses of rates that last beyond `now`."""

    def dated_signal(self, tenant: str, name: str, business_date: str) -> KeptSignal | None:
        """The latest signal with that name and date."""

    def signals(self, jobnet: JobnetKey, digests: Sequence[str], since: Instant) -> Iterator[KeptSignal]:
        """The signals with all these digests from then on that the jobnet has not used, by time and id.

        They are read as they are asked for.
        """

    def signal_uses(self, signal: int) -> Collection[tuple[int, str, str]]:
        """The signal with the tenant and name of each jobnet that has used it."""

    def child(self, jobnet: JobnetKey, key: str) -> Run | None:
        """The run with the highest key that is this one followed by a run's id, with its jobs."""

    def has_run_beside(self, jobnet: JobnetKey, lock: str | None, parent: str, since: Instant) -> bool:
        """Whether a run that is not that parent's, of that lock value if one is given, has been due since then."""

    def failing(self, key: QueueKey) -> Instant | None:
        """The scheduled time of a lock value's failure that no `recovered` alert has followed yet."""

    def spent(self, jobnet: JobnetKey, jobs: Collection[str]) -> Collection[str]:
        """Which of these `reschedule: false` jobs have had their run."""
