"""When a job's wait for another jobnet is over."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from jobnet.definitions.compiled import Condition
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.records import DateOutcome, DateRecord, DateSearch, Entry, JobnetKey, Origin, Phase, Run
from jobnet.engine.timetable.due import Timetable, due_on, may_be_due
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN


class Verdict(NamedTuple):
    phase: Phase
    detail: str | None = None


def verdict(
    ledger: Ledger, timetable: Timetable, run: Run, condition: Condition, live: Iterable[Entry] = ()
) -> Verdict | None:
    """Returns None while the job must go on waiting. `live` stands for the live runs whose awaited job is done."""
    other, day = (run.tenant, condition.subject), run.business_date
    if condition.within is None:
        record, job = ledger.on(other, day), condition.job
        successes = (
            [*live, *(each for each in record.entries if each.has_done(job))]
            if job
            else record.having(DateOutcome.SUCCEEDED)
        )
        has_succeeded = bool(successes) and _is_recent(ledger, timetable, record, successes, run.scheduled_at)
    else:
        recent = DateSearch(success_since=run.scheduled_at - condition.within, newest_first=True)
        has_succeeded = any(ledger.search((*other, ""), recent))
    if has_succeeded:
        return Verdict(Phase.FINISHED)
    if condition.if_due and not is_due(ledger, timetable, other, day):
        return Verdict(Phase.FINISHED, f"{other[1]} is not due on {day}.")
    if cause := given_up(ledger, timetable, other, day):
        further = "" if cause == other[1] else f", which {other[1]} follows"
        return Verdict(Phase.ERROR, f"An operator skipped or waived {day} of {cause}{further}.")
    if condition.job and _is_over(timetable, ledger.on(other, day)):
        return Verdict(Phase.ERROR, f"{other[1]} has succeeded for {day} without job {condition.job}.")
    return None


def _is_over(timetable: Timetable, record: DateRecord) -> bool:
    """Whether the date's runs have succeeded, and it has no firing to come."""
    outcomes = {each.outcome for each in record.runs} - {DateOutcome.SKIPPED}
    return outcomes == {DateOutcome.SUCCEEDED} and left_by_operators(timetable, record) is not None


def is_due(ledger: Ledger, timetable: Timetable, jobnet: JobnetKey, day: str) -> bool:
    """Whether the date has a run or a firing."""
    return ledger.has_run(jobnet, day) or timetable.has_firing(jobnet, date.fromisoformat(day))


def _is_recent(
    ledger: Ledger, timetable: Timetable, record: DateRecord, successes: list[Entry], until: Instant
) -> bool:
    """A success is too old if the date has a later firing up to the waiter's time, and no later date has succeeded."""
    other, day = record.key[:2], record.business_date
    if (definition := timetable.definition(other)) and definition.business_dates != "any":
        return True
    last, on = max(each.stands_at for each in successes), date.fromisoformat(day)
    is_too_old = any(each.origin == Origin.FIRING and last < each.scheduled_at <= until for each in record.entries)
    with suppress(CalendarExhausted):
        for stretch in timetable.declared(other, timetable.versions(other, on)) if last < until else ():
            begins = last + 1
            if stretch.trigger.kind == "every":
                # It passes over the times at which its last run has yet to start, so only those ahead of it count.
                begins = max(begins, (stretch.projection and stretch.projection.cursor.next_at) or until + 1)
            is_too_old = is_too_old or any(due_on([stretch], on, begins, until + 1))
    return not is_too_old or any(ledger.search((*other, ""), DateSearch(after=day, success_since=DAWN)))


def left_by_operators(timetable: Timetable, record: DateRecord) -> list[Entry] | None:
    """Returns the date's runs that no waiver covers, or None if it has a later firing that nobody has left out."""
    waived = {each.lock for each in record.having(DateOutcome.WAIVED) if record.complete or not each.lock}
    if "" in waived:
        return []
    runs, day = [each for each in record.runs if each.lock not in waived], date.fromisoformat(record.business_date)
    last = max((each.nominal_at for each in runs if each.origin == Origin.FIRING), default=DAWN)
    stretches = (each for each in timetable.around(record.key[:2], day) if each.lock not in waived)
    overrides = timetable.facts.overrides.on(record.key[:2], record.business_date)
    return None if may_be_due(stretches, day, last + 1, overrides) else runs


def given_up(
    ledger: Ledger, timetable: Timetable, jobnet: JobnetKey, day: str, asked: dict[str, str | None] | None = None
) -> str | None:
    """Returns the jobnet whose skip or waiver leaves this one with no success to come: itself, or one before it."""
    known = {} if asked is None else asked

    def before(name: str) -> str | None:
        if name not in known:
            known[name] = None  # Triggers may follow one another in a circle.
            if ledger.on((jobnet[0], name), day).success_at is None:
                known[name] = given_up(ledger, timetable, (jobnet[0], name), day, known)
        return known[name]

    record = ledger.on(jobnet, day)
    if record.having(DateOutcome.LIVE):
        return None
    if not record.entries:
        cause = _by_triggers(timetable, jobnet, before)
        return cause if cause and not is_due(ledger, timetable, jobnet, day) else None
    if not any(each.outcome in (DateOutcome.WAIVED, DateOutcome.SKIPPED) or each.awaited for each in record.entries):
        return None
    if (runs := left_by_operators(timetable, record)) is None:
        return None
    last = max(
        [each for each in runs if each.origin == Origin.FIRING] or runs, key=attrgetter("stands_at"), default=None
    )
    if last is None or last.outcome == DateOutcome.SKIPPED:
        return jobnet[1]
    return before(last.awaited) if last.awaited else None


def _by_triggers(timetable: Timetable, jobnet: JobnetKey, given_up: Callable[[str], str | None]) -> str | None:
    """Returns the jobnet that is given up, if for want of it none of the triggers on events can fire."""
    definition = timetable.definition(jobnet)
    triggers = chain(
        definition.triggers.values() if definition else (), (each for _, each in timetable.schedules(jobnet))
    )
    cause = None
    for trigger in (each for each in triggers if not each.on_the_clock and each.schedule.enabled):
        causes = [given_up(each.subject) if each.kind == "jobnet" else None for each in trigger.conditions]
        if not any(causes) or not (trigger.needs_all or all(causes)):
            return None
        cause = cause or next(filter(None, causes))
    return cause
