"""Work that may have been done in a time which the database has lost. It starts nothing until a person has spoken.

A waiting run stays out of its queue's order, and is in no other firing's way. An active one is suspended, and keeps
its lock.
"""

from jobnet import limits
from jobnet.engine.dates import once
from jobnet.engine.memory.state import State
from jobnet.engine.records import DateOutcome, Entry, Ids, Reason, Recovery, Run, RunState
from jobnet.engine.runs import lifecycle, overriding, start_deadlines, waiting
from jobnet.timing.instants import Instant

DETAIL = "The database has gone back, so this may have run already. Say `done`, `cancel` or `continue`."


def covers(state: State, run: Run, came_at: Instant | None = None) -> bool:
    """For a run that is about to join its queue. `came_at` is when the file came that has made it."""
    if (recovery := state.facts.recovery) is None or run.waited_for == Reason.IN_DOUBT:
        return False
    was_due = min(run.scheduled_at, run.nominal_at, came_at or run.scheduled_at) <= recovery.until
    if not run.is_firing:
        return was_due and run.id < Ids.first_after(recovery.found_at)
    return was_due or _tries_again(state, run, recovery.found_at) or _may_repeat_children(state, run, recovery)


def _tries_again(state: State, run: Run, found_at: Instant) -> bool:
    """Whether it would make good an earlier failure of its date, which somebody may have rerun in the lost time."""
    if not once.is_guarded(run, state.facts.definition(run.version)):
        return False
    record = state.ledger.on(run.queue_key, run.business_date)
    if (taker := once.taker(record)) and taker.outcome != DateOutcome.PARTLY_DONE:
        return False
    failures = (each for each in record.entries if each.outcome in (DateOutcome.FAILED, DateOutcome.PARTLY_DONE))
    return any(_ended_by(state, each, found_at) for each in failures)


def _ended_by(state: State, entry: Entry, instant: Instant) -> bool:
    """A `mark` makes an entry newer, but not its run's end."""
    if entry.at <= instant or entry.scheduled_at > instant:
        return entry.at <= instant
    run = state.find_run(entry.source)
    return run is not None and run.ended_at is not None and run.ended_at <= instant


def _may_repeat_children(state: State, run: Run, recovery: Recovery) -> bool:
    """Whether it counts on its children's `once`, for a date of which the database may have lost some.

    A run of that date that has succeeded since the recovery has stored them anew.
    """
    definition = state.facts.definition(run.version)
    if run.business_date > definition.business_date(recovery.until).isoformat():
        return False
    if once.is_guarded(run, definition) or not _has_once_children(state, run):
        return False
    record = state.ledger.on(run.queue_key, run.business_date)
    if any(each.origin and each.at > recovery.until for each in record.having(DateOutcome.SUCCEEDED)):
        return False
    return any(each.scheduled_at <= recovery.until or not each.origin for each in record.entries)


def _has_once_children(state: State, run: Run) -> bool:
    """At any depth, and `in_order` ones too."""
    plans, seen = [state.plan(run)], set[str]()
    for plan in plans:
        for name in {job.submits for job in plan.every_job() if job.submits} - seen:
            seen.add(name)
            if current := next(state.timetable.versions((run.tenant, name)), None):
                if current.definition.business_dates != "any":
                    return True
                plans += current.definition.own, *current.definition.plans
    return False


def enter(state: State, run: Run) -> None:
    """In place of joining its queue as usual."""
    if run.is_firing and len(state.queue_of(run).in_doubt) >= limits.RUNS_AT_ONCE:
        detail = f"{limits.RUNS_AT_ONCE:,} runs of {run.jobnet} were in doubt, which is the limit."
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.IN_DOUBT, detail)
        return
    if lifecycle.tell_repeat_trigger(state, run, started=True, counts_from=run.scheduled_at):
        run.trigger_id = None  # Its cursor has counted it, and does not wait for it.
    start_deadlines.lift(run)
    run.reason, run.detail = Reason.IN_DOUBT, DETAIL
    waiting.join(state, run)
    state.save(run)


def raise_about(state: State, run: Run) -> None:
    """For a live run, of which no job is on a node."""
    if active := state.active.get(run.id):
        run.reason, run.detail = Reason.IN_DOUBT, DETAIL
        lifecycle.suspend(state, run, True)
        state.unsettled[run.id] = active
    elif not run.in_doubt:
        state.run_queues.remove(run)
        enter(state, run)


def lift(state: State, run: Run) -> None:
    """A person has said that it is to go on."""
    if run.is_queued:
        state.run_queues.remove(run)
    run.reason = run.detail = None
    if active := state.active.get(run.id):
        active.last_at = state.now
    if run.is_queued:
        run.waited_for = Reason.IN_DOUBT
        waiting.join(state, run)
        overriding.apply(state, run)  # A move has waited for this.
