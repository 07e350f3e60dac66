"""What the engine asks about business dates. Answers reflect the last committed step, as all facts do."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from jobnet.engine.records.runs import JobnetKey, QueueKey, Run
from jobnet.engine.records.states import DateOutcome
from jobnet.timing.instants import Instant

EVERY_LOCK = "*"
"""Stands for all of a jobnet's lock values, none of which is written so."""


class DateRecord(NamedTuple):
    tenant: str
    jobnet: str
    lock: str
    business_date: str
    run_id: str
    """Empty for an operator's `waive`."""
    outcome: DateOutcome
    ordered: bool
    """Whether later dates wait for it, which they do not if its run was made before `in_order` was set."""


class DateFacts(Protocol):
    def records(self, key: QueueKey, day: str) -> list[DateRecord]:
        """With those for `EVERY_LOCK`."""

    def unsettled(self, key: QueueKey, before: str) -> list[str]:
        """The first few dates, in order, with an `ordered` record and with none that succeeded or was waived."""

    def last_succeeded(self, key: QueueKey, before: str) -> str | None:
        """Among `ordered` records."""

    def is_waived(self, jobnet: JobnetKey, day: str) -> bool:
        """For any lock value."""

    def takers(self, key: QueueKey, day: str) -> list[Run]:
        """A few of the date's runs that succeeded or have not ended, without their jobs."""

    def versions(self, jobnet: JobnetKey) -> Iterator[tuple[Instant, int]]:
        """When each was applied, and its id. Newest first."""

    def origins(self, jobnet: JobnetKey) -> Mapping[str, Instant]:
        """By timing, since when each of its `every` triggers counts."""

    def success_on(self, jobnet: JobnetKey, day: str) -> Instant | None:
        """The latest time for which a successful run of that date was scheduled, before or after any move."""

    def has_later_success(self, jobnet: JobnetKey, day: str) -> bool: ...

    def has_success_since(self, jobnet: JobnetKey, at: Instant) -> bool:
        """By `Run.counts_from`."""

    def latest_firing(self, jobnet: JobnetKey, day: str, until: Instant) -> Instant | None:
        """Of that date, up to and including `until`, apart from those that were skipped as `done`."""

    def has_run(self, jobnet: JobnetKey, day: str) -> bool: ...
