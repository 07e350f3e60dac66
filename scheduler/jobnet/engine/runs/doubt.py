"""Work that may have been done in a time which the database has lost. It starts nothing until a person has spoken.

A waiting run stays out of its queue's order, and is in no other firing's way. An active one is suspended, and keeps
its lock.
"""

from jobnet import limits
from jobnet.engine.memory.state import State
from jobnet.engine.records import Ids, Reason, Run, RunState
from jobnet.engine.runs import lifecycle, start_deadlines, waiting
from jobnet.timing.instants import Instant

DETAIL = "The database has gone back, so this may have run already. Say `done`, `cancel` or `continue`."


def covers(state: State, run: Run, came_at: Instant | None = None) -> bool:
    """For a run that is about to join its queue. `came_at` is when the file came that has made it."""
    if (recovery := state.facts.recovery) is None or min(
        run.scheduled_at, came_at or run.scheduled_at
    ) > recovery.until:
        return False
    return run.is_firing or run.id < Ids.first_after(recovery.found_at)


def enter(state: State, run: Run) -> None:
    """In place of joining its queue as usual."""
    if run.is_firing and len(state.queue_of(run).in_doubt) >= limits.RUNS_AT_ONCE:
        detail = f"{limits.RUNS_AT_ONCE:,} runs of {run.jobnet} were in doubt, which is the limit."
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.IN_DOUBT, detail)
        return
    if lifecycle.tell_repeat_trigger(state, run, started=True):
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
    if run.is_queued:
        run.waited_for = Reason.IN_DOUBT
        waiting.join(state, run)
