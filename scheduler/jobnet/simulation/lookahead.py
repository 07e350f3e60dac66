"""The deadlines that are still to come, and a forecast that plays just far enough to decide them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby, islice
from typing import NamedTuple, TypeVar

from jobnet import limits, store
from jobnet.definitions.compiled import Definition
from jobnet.engine.dates import deadlines
from jobnet.engine.records import DeadlineCursor, DeadlineRecord, JobnetKey
from jobnet.errors import BadInput
from jobnet.simulation.forecast import live_counts, playback_from
from jobnet.simulation.history import History
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.store.bulk import chunks
from jobnet.store.catalog import Catalog
from jobnet.timing.instants import DAY, HOUR, SECOND, UTC, Duration, Instant

T = TypeVar("T")

DEADLINES_AT_ONCE = 20_000
DATES_IN_A_QUERY = 400
PLAYED_PAST_A_MISS = 12 * HOUR
"""To find when its success comes."""
_JUDGED_WITHIN = deadlines.REPORT_TAKES + SECOND


class Coming(NamedTuple):
    """A business date that may need a success."""

    due_at: Instant
    jobnet: JobnetKey
    business_date: str

    @classmethod
    def of(cls, record: DeadlineRecord) -> Coming:
        return cls(record.due_at, (record.tenant, record.jobnet), record.business_date)


@dataclass
class Lookahead:
    connection: store.Connection
    catalog: Catalog
    now: Instant

    def __post_init__(self) -> None:
        self._history = History(self.connection, self.catalog, self.now)

    def definitions(self, cursors: Iterable[DeadlineCursor]) -> Iterator[tuple[DeadlineCursor, Definition]]:
        """Without the broken ones."""
        for some in chunks(cursors):
            self.catalog.prefetch(self.connection, (each.version for each in some))
            for cursor in some:
                try:
                    definition = self.catalog.get(self.connection, cursor.version)
                except BadInput:
                    continue
                yield cursor, definition

    def coming(self, cursor: DeadlineCursor, definition: Definition, until: Instant | None = None) -> Iterator[Coming]:
        """Without `until`: those of the next 24 hours, and those whose business date has begun."""
        for day, due_at in deadlines.dates_from(definition, date.fromisoformat(cursor.business_date)):
            plan = deadlines.plan_on(definition, day)
            if due_at >= (until or self.now + DAY) and (until or plan.day.start_of(day) > self.now):
                return
            if deadlines.is_open(plan, day):
                yield Coming(due_at, cursor.jobnet_key, day.isoformat())

    def all_coming(self, cursors: Iterable[DeadlineCursor], until: Instant | None = None) -> list[Coming]:
        each = (
            one for cursor, definition in self.definitions(cursors) for one in self.coming(cursor, definition, until)
        )
        return checked(list(islice(each, DEADLINES_AT_ONCE + 1)))

    def horizon(self, wanted: Collection[Coming], at_least: Duration = 0) -> Instant:
        return max(self.now + at_least, max([self.now, *(each.due_at for each in wanted)]) + PLAYED_PAST_A_MISS)

    def start(
        self, wanted: Collection[Coming], most: int, without: Collection[str], at_least: Duration = 0
    ) -> Playback:
        """It ends by itself once all that are wanted are decided."""
        tenants, until = {each.jobnet[0] for each in wanted}, self.horizon(wanted, at_least)
        self._history.will_ask(each.jobnet for each in wanted)
        playback = playback_from(self._history, WhatIf(), "", UTC, until, most, without, tenants)
        pending, records = sorted(wanted), playback.facts.deadlines
        self._preload(playback.facts, wanted)

        def is_decided(each: Coming) -> bool:
            record = records.record(each.jobnet, each.business_date)
            if record and record.succeeded_at is not None:
                return True
            return playback.now > each.due_at + (PLAYED_PAST_A_MISS if record else _JUDGED_WITHIN)

        def all_decided() -> bool:
            while pending and is_decided(pending[-1]):
                pending.pop()
            return not pending and playback.now >= self.now + at_least

        playback.is_done = all_decided
        return playback

    def _preload(self, facts: MemoryFacts, wanted: Collection[Coming]) -> None:
        for tenant, own in groupby(sorted(wanted, key=lambda each: each.jobnet), lambda each: each.jobnet[0]):
            for some in chunks(own, DATES_IN_A_QUERY):
                names, days = sorted({each.jobnet[1] for each in some}), {each.business_date for each in some}
                records, runs = store.deadlines.of_dates(self.connection, tenant, names, days)
                store.jobs.with_jobs(self.connection, runs or [], outputs=False)
                dates = [((tenant, name), day) for name in names for day in days]
                facts.deadlines.preload(dates, records)
                facts.dates.preload(dates, runs)

    def play(
        self,
        allowance: Allowance,
        wanted: Collection[Coming],
        progress: Callable[[float], None] | None = None,
        prepare: Callable[[Playback], None] = lambda _: None,
        at_least: Duration = 0,
    ) -> Playback:
        """For one tenant. It may stop before all are decided, once that has made too many runs."""

        def start(without: Collection[str]) -> Playback:
            playback = self.start(wanted, allowance.runs + allowance.runs_of_others, without, at_least)
            prepare(playback)
            return playback

        return allowance.play(start, live_counts(self.connection), self.horizon(wanted, at_least), progress)[0]


def checked(found: list[T]) -> list[T]:
    if len(found) > DEADLINES_AT_ONCE:
        raise BadInput(f"That is more than {DEADLINES_AT_ONCE:,} deadlines; name a jobnet or a shorter period.")
    return found


def records_of(playback: Playback, wanted: Iterable[Coming]) -> list[DeadlineRecord]:
    """A date that turned out to need no success has none."""
    found = []
    for each in wanted:
        if (record := playback.facts.deadlines.record(each.jobnet, each.business_date)) and record.is_decided:
            # An edit may have moved the deadline since its success.
            found.append(record if record.missed else record._replace(due_at=each.due_at))
    return found


def require_whole(playback: Playback, allowance: Allowance, wanted: Iterable[Coming]) -> None:
    if playback.made[allowance.tenant] >= allowance.runs:
        undecided = [each for each in wanted if each.due_at >= playback.now]
        if len(records_of(playback, undecided)) < len(undecided):
            raise BadInput(
                f"More than {limits.RUNS_AT_ONCE:,} runs come before those deadlines.",
                advice="Name an earlier --until.",
            )
