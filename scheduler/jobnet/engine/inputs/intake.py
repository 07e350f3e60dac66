"""What becomes of a submission or backfill when a scheduler first sees it, and of any run whose delay is over."""

from functools import partial

from jobnet.engine.inputs import firing
from jobnet.engine.memory.backlog import Backlog
from jobnet.engine.memory.state import State
from jobnet.engine.records import Reason, Run, RunState
from jobnet.engine.runs import doubt, lifecycle, overriding, repeats, waiting
from jobnet.timing.periods import DUSK


def take(state: State, runs: list[Run], may_leave: bool) -> int:
    """Returns how many it has left for the driver to read again, which it does only if it `may_leave` any."""
    state.facts.prefetch(run.version for run in runs)
    take_one, left = partial(_take, state, {}), 0
    # Each kind has a budget of its own, so that a flood of one holds up none of the other.
    for kind in ([run for run in runs if run.not_before is None], [run for run in runs if run.not_before is not None]):
        backlog = Backlog[Run](state.budget)
        for run in kind:
            backlog.of(run.tenant).append(run) if may_leave else take_one(run)
        backlog.work_off(take_one, tenants=sorted(backlog.by_tenant, key=state.taken_in.__getitem__))
        left += sum(map(len, backlog.by_tenant.values()))
    state.subject = None
    return left


def _take(state: State, latest: dict[tuple[str, str, str], Run], run: Run) -> None:
    # One that is no longer new was debounced as it fell due.
    if state.changes.runs.get(run.id, run).state != RunState.NEW or not lifecycle.is_readable(state, run):
        return
    state.taken_in[run.tenant] = next(state.ticks)
    if run.reason == Reason.NOT_DUE and run.scheduled_at <= state.now:
        _take_current_version(state, run)
    run.lock = run.lock_in(state.facts.definition(run.version))
    if run.debounce is not None and run.not_before is None:
        _debounce(state, run, latest.get(key := (run.tenant, run.jobnet, run.debounce)))
        latest[key] = run
    if run.reason == Reason.NOT_DUE and run.scheduled_at > state.now:
        # It goes back to the store, so that a million of these cost the leader nothing.
        run.not_before = run.scheduled_at
    elif run.is_firing:
        firing.enter_moved(state, run)
    elif not repeats.skip(state, run):
        overriding.apply(state, run)
        (doubt.enter if doubt.covers(state, run) else waiting.join)(state, run)
    state.save(run)


def _take_current_version(state: State, run: Run) -> None:
    """A delayed run keeps its own only if the present one has no jobs for it, or lacks the firing that it is."""
    current = next(state.timetable.versions(run.jobnet_key), None)
    if current is None or current.ends != DUSK or not run.plan_in(definition := current.definition).jobs:
        return
    if not run.is_firing or (run.trigger_in(definition) and run.lock_in(definition) == run.lock):
        run.version = current.id


def _debounce(state: State, run: Run, just_before: Run | None) -> None:
    assert run.debounce is not None
    for stored in [just_before] if just_before else state.facts.debounced(run.jobnet_key, run.debounce):
        earlier = state.current(stored)
        unread = earlier.state == RunState.NEW and earlier.not_before is None
        if not (unread or earlier.rerun) and earlier.started_at is None and earlier.ended_at is None:
            lifecycle.drop(
                state, earlier, RunState.SKIPPED, Reason.COALESCED, f"The newer run {run.id} took its place."
            )
