"""A jobnet's `deadline`: each business date that it applies to needs a success by a time of that business day."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.dates.waits import is_due, left_by_operators
from jobnet.engine.records import SUCCEEDED, DateOutcome, DeadlineCursor, JobnetKey, Run
from jobnet.engine.timetable.due import Timetable
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import DAY, SECOND, Instant
from jobnet.timing.periods import ONE_DAY

REPORT_TAKES = 2 * SECOND
"""A run that is still going at its deadline may have ended in time, with the report on its way."""


def plan_on(definition: Definition, day: date) -> Plan:
    return definition.plan_at(definition.own.day.start_of(day), day.isoformat())


def time_of(definition: Definition, day: date) -> Instant:
    """When the date is judged: at its deadline, or at its end under a plan that has none."""
    plan = plan_on(definition, day)
    return plan.day.time_on(day, plan.deadline.second) if plan.deadline else plan.day.end_of(day)


def dates_from(definition: Definition, day: date) -> Iterator[tuple[date, Instant]]:
    while True:
        yield day, time_of(definition, day)
        day += ONE_DAY


def cursor_for(
    jobnet: JobnetKey, definition: Definition, version: int, now: Instant, unjudged: str | None = None
) -> DeadlineCursor:
    """The cursor of a jobnet that is applied. No edit gets it past `unjudged`, the date of its former cursor."""
    day = next(day for day, at in dates_from(definition, definition.own.day.date_at(now - 3 * DAY)) if at > now)
    day = min(day, date.fromisoformat(unjudged)) if unjudged else day
    return DeadlineCursor(time_of(definition, day), *jobnet, day.isoformat(), version)


def is_open(plan: Plan, day: date) -> bool:
    """A date that the calendar does not know counts, so that its running out silences nothing."""
    with suppress(CalendarExhausted):
        return bool(plan.deadline and (plan.deadline.calendar is None or plan.deadline.calendar.is_open(day)))
    return True


def needs_success(ledger: Ledger, timetable: Timetable, jobnet: JobnetKey, definition: Definition, day: date) -> bool:
    """Asked of a date that has had none. An operator excuses it by waiving it in time, or by skipping all its runs."""
    plan, record, due_at = plan_on(definition, day), ledger.on(jobnet, str(day)), time_of(definition, day)
    if plan.deadline is None or not is_open(plan, day):
        return False
    in_time = tuple(each for each in record.entries if each.outcome != DateOutcome.WAIVED or each.at <= due_at)
    if any(each.outcome in (DateOutcome.WAIVED, DateOutcome.SKIPPED) for each in in_time):
        left = left_by_operators(timetable, record._replace(entries=in_time))
        if left is not None and all(each.outcome == DateOutcome.SKIPPED for each in left):
            return False
    return bool(plan.deadline.calendar) or is_due(ledger, timetable, jobnet, str(day))


def deciding_run(runs: Collection[Run]) -> Run | None:
    """Returns the date's run to look at: its first success, else a live one, else the latest that started."""
    if successes := [run for run in runs if run.state in SUCCEEDED]:
        return min(successes, key=lambda run: run.ended_at or 0)
    return max(
        runs, key=lambda run: (run.ended_at is None, run.started_at is not None, run.scheduled_at, run.id), default=None
    )
