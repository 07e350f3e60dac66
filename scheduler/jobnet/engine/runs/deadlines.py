"""Judging business dates' deadlines as their times come.

A jobnet with a `deadline` has one stored cursor, which moves on a date at a time as each is judged. So nothing is held
in memory, and a date is judged once whoever leads.
"""

from datetime import date
from functools import partial

from jobnet.definitions.compiled import Definition
from jobnet.engine.dates.deadlines import REPORT_TAKES, deciding_run, is_open, needs_success, plan_on, time_of
from jobnet.engine.memory.backlog import Backlog
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Alert, AlertSubject
from jobnet.engine.records import SUCCEEDED, DeadlineCursor, DeadlineRecord, JobnetKey, Run, RunState
from jobnet.errors import BadInput
from jobnet.timing.instants import DAY, Instant, format_time
from jobnet.timing.periods import ONE_DAY

DATES_IN_A_STEP = 50


def _record_of(state: State, jobnet: JobnetKey, day: str) -> DeadlineRecord | None:
    return state.changes.deadlines.get((*jobnet, day)) or state.ask_once(state.facts.deadlines.record, jobnet, day)


def _store(state: State, record: DeadlineRecord) -> None:
    state.changes.deadlines[record.tenant, record.jobnet, record.business_date] = record


def _success(state: State, jobnet: JobnetKey, day: date) -> tuple[Instant | None, str | None]:
    """The time of the date's first success, and its run unless it was done elsewhere."""
    first = state.ledger.on(jobnet, day.isoformat()).first_success
    return (first.at, first.source if first.origin else None) if first else (None, None)


def follow(state: State, jobnet: JobnetKey, definition: Definition, business_date: str, ended: str | None) -> None:
    """Bring a date's deadline into line with the ledger, after a `done`, or a new outcome of the run `ended`."""
    day, record = date.fromisoformat(business_date), _record_of(state, jobnet, business_date)
    at, run_id = _success(state, jobnet, day)
    if record is None:
        due_at = time_of(definition, day)
        if at is not None and state.now <= due_at and is_open(plan_on(definition, day), day):
            _store(state, DeadlineRecord(*jobnet, business_date, due_at, False, at, run_id))
    elif at is not None and (record.succeeded_at is None or at < record.succeeded_at):
        _store(state, record._replace(missed=record.missed and at > record.due_at, succeeded_at=at, run_id=run_id))
    elif ended and record.run_id == ended != run_id and state.now <= record.due_at and not record.missed:
        _store(state, record._replace(succeeded_at=at, run_id=run_id))  # Its success is taken back.


def judge_due(state: State) -> None:
    """Call last in a step, so that all that happened at this instant counts."""
    if cursors := state.facts.deadlines.due(state.now, min(DATES_IN_A_STEP, state.budget.size)):
        due = Backlog[DeadlineCursor](state.budget)
        for cursor in cursors:
            due.of(cursor.tenant).append(cursor)
        due.work_off(partial(_move_on, state))


def _move_on(state: State, cursor: DeadlineCursor) -> None:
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
    if record is None or record.succeeded_at is None:
        record = DeadlineRecord(*jobnet, cursor.business_date, due_at, False, *_success(state, jobnet, day))
    if record.succeeded_at is not None and record.succeeded_at <= due_at:
        if is_open(plan, day):
            _store(state, record._replace(due_at=due_at))
        return True
    runs = list(map(state.current, state.ledger.runs(jobnet, cursor.business_date)))
    is_going = (
        any(run.state == RunState.RUNNING or run.sent_ahead for run in runs) or cursor.tenant in state.reports.by_tenant
    )
    is_firing = (due := state.facts.next_due()) is not None and due < due_at
    if cursor.look_at <= due_at and (is_going or is_firing):
        return False
    if needs_success(state.ledger, state.timetable, jobnet, definition, day):
        _store(state, record._replace(due_at=due_at, missed=True))
        if plan.notify_to and "late" in plan.notify_when:
            run = deciding_run(runs)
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
