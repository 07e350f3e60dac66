"""What has become of a business date, and of its deadline. These records outlive the date's runs."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum, auto
from operator import attrgetter
from typing import NamedTuple

from jobnet.engine.records.runs import JobnetKey
from jobnet.engine.records.states import Origin
from jobnet.timing.instants import Instant

DateKey = tuple[str, str, str, str]
"""Tenant, jobnet, lock value and business date. The record with no lock value is that of the whole jobnet."""


WAIVE = "waive"
"""The source of an operator's waiver, to which any lock value is added."""


class DateOutcome(StrEnum):
    LIVE = auto()
    SUCCEEDED = auto()
    UNKNOWN = auto()
    """The run has a job that may have done its work, and nobody has marked it."""
    PARTLY_DONE = auto()
    """The run failed or was cancelled after one of its jobs had succeeded."""
    FAILED = auto()
    """The run ended with no work done, whether or not it started."""
    SKIPPED = auto()
    """An override left the firing out."""
    WAIVED = auto()


class Entry(NamedTuple):
    """What one run, or one decision of an operator, has made of its date. It is stored as a list, in this order."""

    source: str
    """The run's id, or a name for the decision."""
    lock: str
    """With no value, it counts for every value."""
    outcome: DateOutcome
    at: Instant
    """When the outcome came about."""
    scheduled_at: Instant
    nominal_at: Instant
    counts_from: Instant
    """How recent a success is, for `within`."""
    trigger: str | None = None
    origin: Origin | None = None
    """A decision has none."""
    mode: str = "any"
    """The `business_dates` that the run was made under. Later dates wait for it only if that is `in_order`."""
    started: bool = False
    """The run has started, or the `done` has fired the triggers that follow its jobnet."""
    by_schedule: bool = False
    awaited: str | None = None
    """The jobnet for want of which the run failed."""
    jobs: str = ""
    """With commas between them, the jobs of a success that are not done, or those of any other end that are."""

    @property
    def named_jobs(self) -> set[str]:
        return set(self.jobs.split(",")) if self.jobs else set()

    def has_done(self, job: str) -> bool:
        """Whether it meets a wait for that job. The entry of a live run cannot tell."""
        return (self.outcome == DateOutcome.SUCCEEDED) != (job in self.named_jobs)

    @property
    def stands_at(self) -> Instant:
        """The latest firing whose work it does, for those who wait for its jobnet."""
        return max(self.scheduled_at, self.nominal_at)


class DateRecord(NamedTuple):
    tenant: str
    jobnet: str
    lock: str
    business_date: str
    entries: tuple[Entry, ...] = ()
    complete: bool = True
    """A busy date keeps only the entries that tell something about it."""
    # The ledger derives the rest from the entries, so that the store can search by them.
    unsettled: bool = False
    """Under `in_order`, it has had a run and neither a success nor a waiver."""
    success_at: Instant | None = None
    """The `counts_from` of its most recent success."""

    @property
    def key(self) -> DateKey:
        return self[:4]

    @property
    def runs(self) -> list[Entry]:
        return [each for each in self.entries if each.origin]

    def having(self, outcome: DateOutcome) -> list[Entry]:
        return [each for each in self.entries if each.outcome == outcome]

    @property
    def first_success(self) -> Entry | None:
        return min(self.having(DateOutcome.SUCCEEDED), key=attrgetter("at"), default=None)


class DateSearch(NamedTuple):
    """A choice among the records of one jobnet and lock value. Both of its ends are left out."""

    after: str = ""
    before: str = "9999"
    unsettled: bool = False
    success_since: Instant | None = None
    newest_first: bool = False

    def finds(self, record: DateRecord) -> bool:
        if not self.after < record.business_date < self.before or (self.unsettled and not record.unsettled):
            return False
        return self.success_since is None or (record.success_at is not None and record.success_at >= self.success_since)

    def in_both(self, newer: Mapping[str, DateRecord], older: Iterable[DateRecord]) -> Iterator[DateRecord]:
        """Lay records, by date, over what this search has found among older ones."""
        by_date, reverse = attrgetter("business_date"), self.newest_first
        own = sorted(filter(self.finds, newer.values()), key=by_date, reverse=reverse)
        rest = (each for each in older if each.business_date not in newer)
        return heapq.merge(own, rest, key=by_date, reverse=reverse)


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
        """Whether it is met or missed. It is neither if its success was taken back before it was due."""
        return self.missed or self.succeeded_at is not None
