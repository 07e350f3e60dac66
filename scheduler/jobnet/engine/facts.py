"""The one narrow way in which the engine reads what is stored.

Answers reflect the last committed step. The engine lays its own uncommitted changes over them.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from jobnet.definitions.compiled import Definition
from jobnet.definitions.params import Params
from jobnet.engine.messages import Event, RateUse
from jobnet.engine.records import (
    Cursor,
    DateFacts,
    DeadlineFacts,
    JobnetKey,
    JobRun,
    KnownFiles,
    OverrideFacts,
    QueueKey,
    Run,
    Success,
    Tenant,
    Unpaired,
)
from jobnet.timing.instants import Instant


class FactsUnavailable(Exception):
    """The store failed. Unlike a broken record, this ends the step."""


class Facts(Protocol):
    @property
    def dates(self) -> DateFacts: ...

    @property
    def deadlines(self) -> DeadlineFacts: ...

    @property
    def overrides(self) -> OverrideFacts: ...

    def definition(self, version: int) -> Definition: ...

    def prefetch(self, versions: Iterable[int]) -> None:
        """A hint that these definitions are about to be read."""

    def tenant(self, name: str) -> Tenant: ...

    def due_triggers(self, now: Instant, limit: int) -> list[Cursor]:
        """Oldest first, then by tenant, jobnet and key. If `limit` are due, other tenants' first ones follow."""

    def next_due(self) -> Instant | None: ...

    def trigger(self, trigger_id: int) -> Cursor | None: ...

    def cursor_of(self, jobnet: JobnetKey, key: str) -> Cursor | None:
        """The one that is not retired."""

    def is_made(self, cursor: Cursor, run_key: str) -> bool:
        """Whether a backfill, or an earlier trigger of that name, has made the run of the cursor's firing."""

    def unpaired(self, trigger_id: int) -> Unpaired:
        """The same object each time, which the engine changes along with the rows."""

    def known_files(self, trigger_id: int, topic: str) -> KnownFiles:
        """Likewise."""

    def has_listeners(self, tenant: str, topic: str) -> bool: ...

    def listeners(self, tenant: str, topic: str, after: int, limit: int | None) -> list[Cursor]:
        """The triggers that await it, by id from `after` on."""

    def pending_events(self) -> list[Event]:
        """Oldest first."""

    def file_topics(self) -> Collection[tuple[str, str, int]]:
        """The tenant and topic of each file that triggers await, with a mark that changes when they do.

        It is the same object for as long as none changes.
        """

    def run(self, run_id: str) -> Run | None:
        """With its jobs, if it ever started, but with no items."""

    def items(self, run_id: str, names: Sequence[str]) -> dict[str, JobRun]:
        """The records that there are of these jobs of items."""

    def last_success(self, key: QueueKey) -> Success | None:
        """The latest by scheduled time. With no lock value, of the whole jobnet."""

    def debounced(self, jobnet: JobnetKey, value: str) -> list[Run]:
        """Its runs with that `debounce` that have neither started nor ended."""

    def rate_uses(self, now: Instant) -> list[RateUse]:
        """Those that still count."""

    def dated_signal(self, tenant: str, name: str, business_date: str) -> Params | None:
        """The parameters of the latest such signal."""

    def failing(self, jobnet: JobnetKey) -> Instant | None:
        """The scheduled time of its failure that no `recovered` alert has followed yet."""

    def spent(self, jobnet: JobnetKey, jobs: Collection[str]) -> Collection[str]:
        """Those of its `reschedule: false` jobs that have had their run."""
