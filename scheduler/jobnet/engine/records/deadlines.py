"""What the engine asks about the deadlines of business dates. Answers reflect the last committed step."""

from typing import NamedTuple, Protocol

from jobnet.engine.records.runs import JobnetKey, Run
from jobnet.timing.instants import Instant


class DeadlineCursor(NamedTuple):
    """The first business date of a jobnet whose deadline has not been judged."""

    look_at: Instant
    tenant: str
    jobnet: str
    business_date: str
    version: int
    """The jobnet's current one, which is not stored with it."""

    @property
    def jobnet_key(self) -> JobnetKey:
        return self.tenant, self.jobnet


class DeadlineRecord(NamedTuple):
    """Made by a date's first success or by its miss. It outlives the date's runs."""

    tenant: str
    jobnet: str
    business_date: str
    due_at: Instant
    missed: bool
    succeeded_at: Instant | None
    run_id: str | None

    @property
    def is_decided(self) -> bool:
        """It is not if its success was taken back before it was due."""
        return self.missed or self.succeeded_at is not None


class DeadlineFacts(Protocol):
    def next_look(self) -> Instant | None: ...

    def due(self, now: Instant, limit: int) -> list[DeadlineCursor]:
        """Oldest first. If `limit` are due, other tenants' first ones follow."""

    def record(self, jobnet: JobnetKey, day: str) -> DeadlineRecord | None: ...

    def runs(self, jobnet: JobnetKey, day: str) -> list[Run]:
        """Some of the date's, without their jobs. Its first success is among them, and so are its latest runs."""
