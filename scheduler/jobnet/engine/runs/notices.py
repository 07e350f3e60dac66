"""The alerts that the end of a run raises."""

from jobnet.engine.memory.state import State
from jobnet.engine.records import SUCCEEDED, QueueKey, Run, RunState
from jobnet.timing.instants import Instant, format_time


def run_ended(state: State, run: Run, marked: bool) -> None:
    """An operator who marks a run knows its new state, but those who heard of the failure still hear of its end."""
    plan = state.plan(run)
    if not plan.notify_to:
        return
    if run.state == RunState.ERROR and not marked and run.jobs and run.failed_job:
        job = run.jobs[run.failed_job]
        detail = f"Job {job.name} ended {job.phase}. {job.summary or ''}".strip()
        state.alert(run, run.state, detail, job.failed_attempt)
    elif not marked:
        state.alert(run, run.state, f"Reason: {run.reason}. {run.detail}" if run.reason else run.detail)
    if "recovered" not in plan.notify_when:
        return
    failed = run.state == RunState.ERROR or (run.state == RunState.MISSED and "missed" in plan.notify_when)
    if not failed and run.state not in SUCCEEDED:
        return
    key, failing = run.queue_key, state.changes.failing
    since = _failing_since(state, key)
    if since is None and run.lock and not failed:
        # A failure from before the jobnet had a lock counts for every value.
        since = _failing_since(state, key := (*run.jobnet_key, ""))
    if since is not None and run.scheduled_at < since and (failed or not _makes_good(state, run, since)):
        return  # A backfill or rerun of an earlier day says nothing of the one that failed.
    if failed:
        failing[key] = run.scheduled_at
    elif since is not None:
        failing[key] = None
        state.alert(run, "recovered", f"Its last failure was the run of {format_time(since, plan.zone)}.")


def _failing_since(state: State, key: QueueKey) -> Instant | None:
    return state.changes.failing[key] if key in state.changes.failing else state.facts.failing(key)


def _makes_good(state: State, run: Run, failed_at: Instant) -> bool:
    """Where a date runs once, the run that failed is never rerun after another's success."""
    definition = state.facts.definition(run.version)
    return definition.business_dates != "any" and definition.business_date(failed_at).isoformat() == run.business_date
