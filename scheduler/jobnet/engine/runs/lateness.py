"""A jobnet's `late` deadlines, which only ever raise an alert."""

from jobnet.engine.memory.state import State
from jobnet.engine.records import Origin, Run, RunState
from jobnet.timing.instants import format_time

LATE = ":late"


def watch(state: State, run: Run) -> None:
    plan = state.plan(run)
    for limit in (plan.late_start, plan.late_end):
        if limit is not None:
            state.expiries.set(run.scheduled_at + limit, run.tenant, run.id, LATE)


def check(state: State, run: Run) -> None:
    if run.rerun or run.origin == Origin.BACKFILL or run.late == "end":
        return
    plan = state.plan(run)
    for what, limit, actual in (("start", plan.late_start, run.started_at), ("end", plan.late_end, run.ended_at)):
        if limit is None or run.late == what:
            continue
        due = run.scheduled_at + limit
        if state.now >= due if actual is None else actual > due:
            run.late = what
            state.save(run)
            queue = state.run_queues.by_key.get(run.queue_key)
            cause = run.detail or (
                queue.blocker.detail if run.state == RunState.WAITING and queue and queue.blocker else ""
            )
            state.alert(run, "late", f"It was due to {what} by {format_time(due, plan.zone)}. {cause}".strip())
