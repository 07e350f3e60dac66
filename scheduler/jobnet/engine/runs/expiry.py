"""A firing that has waited too long is missed."""

from functools import partial

from jobnet.engine.memory.backlog import Timer
from jobnet.engine.memory.state import State
from jobnet.engine.records import Blocker, Reason, Run, RunState
from jobnet.engine.runs import dates, lateness, lifecycle, start_deadlines, waiting
from jobnet.timing.instants import Instant, format_time


def watch_arrivals(state: State) -> None:
    """Set the deadlines of new runs. Most have started by now, and need none."""
    for run in state.arrived:
        if run.id in state.runs:
            lateness.watch(state, run)
            start_deadlines.watch(state, run)
    state.arrived.clear()


def pass_due(state: State, before: Instant) -> None:
    state.expiries.collect(before)
    if state.expiries.due.by_tenant:
        state.expiries.due.work_off(partial(_on_timer, state))
        state.subject = None


def _on_timer(state: State, timer: Timer) -> None:
    at, run_id, subject, _ = timer
    run = state.subject = state.runs.get(run_id)
    if run and subject == lateness.LATE:
        lateness.check(state, run)
    elif run and run.is_queued and run.start_deadline == at and not start_deadlines.stops_in_time(state, run):
        # Under `skip`, a firing waits with no limit for a rerun or submission that overtook it.
        overtaken = state.plan(run).overlap == "skip" and state.queue_of(run).active and not run.reason
        if overtaken or dates.awaited_date(state, run):
            start_deadlines.lift(run)
            state.save(run)
        else:
            miss(state, run)


def miss(state: State, run: Run) -> None:
    lifecycle.drop(state, run, RunState.MISSED, *_why_missed(state, run, run.start_deadline or state.now))


def _why_missed(state: State, run: Run, deadline: Instant) -> Blocker:
    if run.id in state.runs and deadline >= state.now - start_deadlines.WAKING_TAKES:
        if run.reason and run.detail:
            return Blocker(run.reason, run.detail)
        if found := waiting.blocker(state, state.queue_of(run), {}):
            return found
    zone = state.plan(run).zone
    by, looked = format_time(deadline, zone), format_time(state.now, zone)
    return Blocker(Reason.SCHEDULER_DOWN, f"It had to start by {by}, and no scheduler looked until {looked}.")
