"""Which past firings a backfill makes runs for, and why it leaves out the others."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from itertools import count, islice, pairwise, takewhile
from typing import NamedTuple

from jobnet import limits
from jobnet.definitions.compiled import Definition
from jobnet.engine.dates import once
from jobnet.engine.records import DateOutcome, DateRecord
from jobnet.engine.timetable.omissions import CountUsed, Overridden
from jobnet.engine.timetable.projection import Projection, origin_for, run_key
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DUSK
from jobnet.timing.rules import Occurrence

FIRINGS_COMPARED = 10 * limits.RUNS_AT_ONCE
Identity = tuple[str | None, Instant, str]
"""The trigger, time and business date, by which a run matches a firing."""


class Cause(StrEnum):
    HAS_RUN = "has_run"
    STAND_IN = "stand_in"
    NOT_HANDLED = "not_handled"
    PRUNED = "pruned"
    OPERATOR = "operator"
    DONE = "done"


class PrunedHistory(NamedTuple):
    until: Instant
    """Runs that were scheduled before this may have been pruned."""
    unrecorded_until: Instant
    """Those before this may also have no entry in the ledger."""

    def hides_runs(self, record: DateRecord, starts: Instant) -> bool:
        """Whether a date that `starts` then may have had runs of which nothing is left."""
        return starts < (self.unrecorded_until if record.complete else self.until)


class PastRun(NamedTuple):
    id: str | None
    """None for one that the scheduler has yet to make, for a trigger that has since been edited."""
    trigger: str | None
    scheduled_at: Instant
    business_date: str
    key: str | None
    counts: bool
    """Whether it has started or is waiting to."""

    @property
    def identity(self) -> Identity:
        return self.trigger, self.scheduled_at, self.business_date


@dataclass(slots=True)
class PastFiring:
    at: Instant
    business_date: date
    trigger: str
    key: str
    """Its trigger's."""
    cause: Cause | None = None
    """Why it is left out."""
    run: str | None = None
    """The run that is the cause."""
    run_key: str = ""
    """For the run that a backfill makes."""
    has_own_run: bool = False
    """It has a run, even if only one that never started."""

    @property
    def identity(self) -> Identity:
        return self.trigger, self.at, self.business_date.isoformat()


def firings_between(projections: Iterable[Projection], begins: Instant, ends: Instant) -> list[PastFiring]:
    """Of today's definition, as if it had always been applied and never paused."""

    def of(projection: Projection) -> Iterator[PastFiring]:
        origin = origin_for(projection.trigger, projection.cursor.since, begins)
        return _past(projection, projection.trigger.schedule.between(begins, min(ends, projection.now), origin))

    merged = heapq.merge(*map(of, projections), key=lambda each: (each.at, each.trigger))
    firings = list(islice(merged, limits.RUNS_AT_ONCE + 1))
    if len(firings) > limits.RUNS_AT_ONCE:
        raise BadInput(f"That period has more than {limits.RUNS_AT_ONCE:,} firings, the limit of one backfill.")
    return firings


def _past(projection: Projection, times: Iterable[Occurrence]) -> Iterator[PastFiring]:
    for firing, omission in projection.judge(takewhile(lambda each: each.at < projection.now, times)):
        if isinstance(omission, CountUsed):
            return
        cause = None if projection.is_handled(firing.at) else Cause.NOT_HANDLED
        if isinstance(omission, Overridden):
            override = omission.override
            cause = Cause.OPERATOR if not override.firings else Cause.NOT_HANDLED if override.due_at else cause
        yield PastFiring(firing.at, firing.business_date, projection.trigger.name, projection.cursor.key, cause)


def runs_to_come(retired: Iterable[Projection]) -> Iterator[PastRun]:
    """An edit in an outage leaves the old trigger firings to make, which stand in like any run."""
    for projection in retired:
        with suppress(CalendarExhausted):
            for each in islice(projection.ahead(), FIRINGS_COMPARED):
                yield PastRun(None, projection.trigger.name, each.at, each.business_date.isoformat(), None, True)


def pruned_runs(record: DateRecord, stored: Collection[str | None], schedules: Collection[str]) -> Iterator[PastRun]:
    """The date's runs that only its record still tells of. Of those that run-time schedules made, only `schedules`'."""
    for each in record.runs:
        if each.source not in stored and (not each.by_schedule or each.trigger in schedules):
            counts = each.started or each.outcome == DateOutcome.LIVE
            yield PastRun(each.source, each.trigger, each.nominal_at, record.business_date, None, counts)


def find_causes(firings: list[PastFiring], projections: Sequence[Projection], runs: Sequence[PastRun]) -> None:
    """Fill in each firing's `cause` and `run_key`.

    `projections` are of all the jobnet's triggers on the clock, and `runs` are all that lie in the firings' period or
    have one of their dates.
    """
    own: dict[Identity, list[PastRun]] = defaultdict(list)
    for run in runs:
        own[run.identity].append(run)
    asked = {(each.key, each.at): each for each in firings}
    dates = {each.business_date.isoformat() for each in firings}
    unmatched: dict[str, list[PastRun]] = defaultdict(list)
    matched = {each.identity for each in firings}
    for run in runs:
        if run.counts and run.business_date in dates and run.identity not in matched:
            unmatched[run.business_date].append(run)

    for firing in firings:
        if run_of_it := next((each for each in own.get(firing.identity, ()) if each.counts), None):
            firing.cause, firing.run = Cause.HAS_RUN if run_of_it.id else Cause.NOT_HANDLED, run_of_it.id
    left = FIRINGS_COMPARED
    for day, others in unmatched.items():
        whole = list(islice(_whole_date(projections, date.fromisoformat(day)), left + 1))
        if (left := left - len(whole)) < 0:
            raise BadInput(f"Those dates have more than {FIRINGS_COMPARED:,} firings; backfill a shorter period.")
        times = {each.identity for each in whole}
        free = [
            asked.get((each.key, each.at), each)
            for each in whole
            if not each.cause and not any(run.counts for run in own.get(each.identity, ()))
        ]
        for firing, run in _nearest(free, [each for each in others if each.identity not in times]):
            firing.cause, firing.run = Cause.STAND_IN if run.id else Cause.NOT_HANDLED, run.id

    taken = {run.key for run in runs}
    for firing in firings:
        firing.has_own_run = firing.identity in own
        first = run_key(firing.key, firing.at)
        firing.run_key = next(key for n in count(1) if (key := first if n == 1 else f"{first}:{n}") not in taken)


def leave_out_by_date(
    firing: PastFiring, projection: Projection, definition: Definition, record: DateRecord, pruned: PrunedHistory
) -> None:
    """Give a firing that has no cause yet the one that its date's record has for it, if any."""
    done = (each for each in record.having(DateOutcome.SUCCEEDED) if not each.origin)
    if definition.business_dates != "any" and (taker := once.taker(record)):
        firing.cause, firing.run = Cause.DONE, taker.source if taker.origin else None
    elif any(each.nominal_at in (firing.at, DUSK) for each in done):
        firing.cause = Cause.DONE
    elif not firing.has_own_run and pruned.hides_runs(
        record, projection.trigger.schedule.day.start_of(firing.business_date)
    ):
        firing.cause = Cause.PRUNED  # A run of any time of its date may have stood in for it.


def _whole_date(projections: Sequence[Projection], day: date) -> Iterator[PastFiring]:
    for projection in projections:
        schedule = projection.trigger.schedule
        origin = origin_for(projection.trigger, projection.cursor.since, schedule.day.start_of(day))
        with suppress(CalendarExhausted):
            yield from _past(projection, schedule.on(day, origin))


def _nearest(firings: list[PastFiring], runs: list[PastRun]) -> Iterator[tuple[PastFiring, PastRun]]:
    """Pair them, the closest first. In order of time, the closest pair that is left are always neighbours."""
    timeline: list[tuple[Instant, PastFiring | PastRun]] = [(each.at, each) for each in firings]
    timeline += [(each.scheduled_at, each) for each in runs]
    timeline.sort(key=lambda each: each[0])
    before = {index: index - 1 for index in range(len(timeline))}
    after = {index: index + 1 for index in range(len(timeline))}
    pairs = [(timeline[right][0] - timeline[left][0], left, right) for left, right in pairwise(before)]
    heapq.heapify(pairs)
    while pairs:
        _, left, right = heapq.heappop(pairs)
        if left not in after or right not in after:
            continue
        match timeline[left][1], timeline[right][1]:
            case (PastFiring() as firing, PastRun() as run) | (PastRun() as run, PastFiring() as firing):
                yield firing, run
            case _:
                continue
        outer_left, outer_right = before[left], after[right]
        del after[left], after[right]
        before[outer_right] = outer_left
        if outer_left in after:
            after[outer_left] = outer_right
            if outer_right in after:
                heapq.heappush(pairs, (timeline[outer_right][0] - timeline[outer_left][0], outer_left, outer_right))
