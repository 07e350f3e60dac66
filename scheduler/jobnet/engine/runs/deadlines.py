"""A jobnet's `deadline`: each business date that it applies to needs a success by a time of that business day.

Such a jobnet has one stored cursor, which moves on a date at a time as each is judged. So nothing is held in memory,
and a date is judged once whoever leads. A success is recorded when it comes, since its run may be pruned by then.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Alert, AlertSubject
from jobnet.engine.records import (
    SUCCEEDED,
    DateFacts,
    DateOutcome,
    DeadlineCursor,
    DeadlineRecord,
    JobnetKey,
    Reason,
    Run,
    RunState,
)
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import DAY, SECOND, Instant, format_time
from jobnet.timing.periods import ONE_DAY

DATES_IN_A_STEP = 50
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
    """As the jobnet is applied. `unjudged` is the date of its former cursor, which an edit does not get it past."""
    day = next(day for day, at in dates_from(definition, definition.own.day.date_at(now - 3 * DAY)) if at > now)
    day = min(day, date.fromisoformat(unjudged)) if unjudged else day
    return DeadlineCursor(time_of(definition, day), *jobnet, day.isoformat(), version)


def is_open(plan: Plan, day: date) -> bool:
    """A date that the calendar does not know counts, so that its running out silences nothing."""
    with suppress(CalendarExhausted):
        return bool(plan.deadline and (plan.deadline.calendar is None or plan.deadline.calendar.is_open(day)))
    return True


def _has_firing(facts: DateFacts, jobnet: JobnetKey, definition: Definition, day: date) -> bool:
    """By the definition alone, so also during a pause, but not from before the trigger was applied."""
    origins = facts.origins(jobnet)
    for trigger in definition.triggers.values():
        if trigger.on_the_clock and trigger.count is None and (since := origins.get(trigger.timing)) is not None:
            begins, ends = trigger.schedule.span_of(day)
            try:
                if any(each.business_date == day for each in trigger.schedule.between(max(begins, since), ends, since)):
                    return True
            except CalendarExhausted as error:
                if error.day <= day:
                    return True
    return False


def needs_success(facts: DateFacts, jobnet: JobnetKey, definition: Definition, day: date, runs: list[Run]) -> bool:
    """For a date that has had none. An operator excuses it by waiving it, or by skipping all its runs."""
    plan = plan_on(definition, day)
    if plan.deadline is None or not is_open(plan, day):
        return False
    if not (runs or plan.deadline.calendar or _has_firing(facts, jobnet, definition, day)):
        return False
    if runs and all(run.reason == Reason.OPERATOR for run in runs):
        return False
    records = facts.records((*jobnet, ""), day.isoformat())
    return not any(each.outcome == DateOutcome.WAIVED and not (each.run_id and runs) for each in records)


def first_success(runs: Iterable[Run]) -> Run | None:
    return min((run for run in runs if run.state in SUCCEEDED), key=lambda run: run.ended_at or 0, default=None)


def latest_run(runs: Iterable[Run]) -> Run | None:
    """The one to look at for a date with no success: a live one, else one that started."""
    return max(
        runs, key=lambda run: (run.ended_at is None, run.started_at is not None, run.scheduled_at, run.id), default=None
    )


def _record_of(state: State, jobnet: JobnetKey, day: str) -> DeadlineRecord | None:
    return state.changes.deadlines.get((*jobnet, day)) or state.recall(state.facts.deadlines.record, jobnet, day)


def _store(state: State, record: DeadlineRecord) -> None:
    state.changes.deadlines[record.tenant, record.jobnet, record.business_date] = record


def run_ended(state: State, run: Run, at: Instant) -> None:
    """Also when it is marked, which counts from the mark."""
    definition = state.facts.definition(run.version)
    if not definition.has_deadline:
        return
    day, record = date.fromisoformat(run.business_date), _record_of(state, run.jobnet_key, run.business_date)
    if run.state not in SUCCEEDED:
        if record and record.run_id == run.id and at <= record.due_at and not record.missed:
            _store(state, record._replace(succeeded_at=None, run_id=None))
    elif record is None:
        if state.now <= (due_at := time_of(definition, day)) and is_open(plan_on(definition, day), day):
            _store(state, DeadlineRecord(*run.jobnet_key, run.business_date, due_at, False, at, run.id))
    elif record.succeeded_at is None:
        _store(state, record._replace(missed=record.missed and at > record.due_at, succeeded_at=at, run_id=run.id))


def judge_due(state: State) -> None:
    """Call last in a step, so that all that happened at this instant counts."""
    for cursor in state.facts.deadlines.due(state.now, min(DATES_IN_A_STEP, state.budget.size)):
        day = date.fromisoformat(cursor.business_date)
        try:
            definition = state.facts.definition(cursor.version)
        except BadInput:  # `status` names a broken definition, and the next apply sets its cursor right.
            moved = cursor._replace(look_at=state.now + DAY)
        else:
            if _judge(state, cursor, definition, day):
                day += ONE_DAY
                moved = cursor._replace(look_at=time_of(definition, day), business_date=day.isoformat())
            else:
                moved = cursor._replace(look_at=state.now + REPORT_TAKES)
        state.changes.deadline_cursors.append(moved)


def _judge(state: State, cursor: DeadlineCursor, definition: Definition, day: date) -> bool:
    """Returns False to be asked again shortly."""
    jobnet, due_at, plan = cursor.jobnet_key, time_of(definition, day), plan_on(definition, day)
    record = _record_of(state, jobnet, cursor.business_date)
    if record and record.missed:
        return True
    stored = state.facts.deadlines.runs(jobnet, cursor.business_date)
    runs = [state.current(run) for run in stored]
    if record is None or record.succeeded_at is None:
        success = first_success(runs)
        at, run_id = (success.ended_at, success.id) if success else (None, None)
        record = DeadlineRecord(*jobnet, cursor.business_date, due_at, False, at, run_id)
    if record.succeeded_at is not None and record.succeeded_at <= due_at:
        if is_open(plan, day):
            _store(state, record._replace(due_at=due_at))
        return True
    is_going = any(run.state == RunState.RUNNING for run in runs) or cursor.tenant in state.reports.by_tenant
    is_firing = (due := state.facts.next_due()) is not None and due < due_at
    if cursor.look_at <= due_at and (is_going or is_firing):
        return False
    if needs_success(state.facts.dates, jobnet, definition, day, runs):
        _store(state, record._replace(due_at=due_at, missed=True))
        if plan.notify_to and "late" in plan.notify_when:
            run = first_success(runs) or latest_run(runs)
            detail = f"{day} needed a success by {format_time(due_at, plan.zone)}. {_cause(state, run)}".strip()
            subject = AlertSubject(*jobnet, run.id if run else "")
            state.changes.alerts.append(Alert(subject, "late", detail, plan.notify_to))
    return True


def _cause(state: State, run: Run | None) -> str:
    if run is None:
        return "That date has no run."
    if run.ended_at is not None:
        return f"Its run ended {run.state}{' after that' if run.state in SUCCEEDED else ''}. {run.detail or ''}"
    queue = state.run_queues.by_key.get(run.queue_key)
    if run.state in (RunState.NEW, RunState.WAITING):
        return f"Its run is waiting. {run.detail or (queue.blocker.detail if queue and queue.blocker else '')}"
    return f"Its run is still {run.state}."
