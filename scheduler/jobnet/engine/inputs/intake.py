"""What becomes of a submission or backfill when a scheduler first sees it, and of any run whose delay is over."""

from jobnet.engine.inputs import firing
from jobnet.engine.memory.state import State
from jobnet.engine.records import Reason, Run, RunState
from jobnet.engine.runs import lifecycle, overriding, repeats, waiting


def take(state: State, runs: list[Run]) -> None:
    state.facts.prefetch(run.version for run in runs)
    latest: dict[tuple[str, str, str], Run] = {}
    for run in lifecycle.readable(state, runs):
        if state.changes.runs.get(run.id, run).state != RunState.NEW:
            continue  # It was debounced as it fell due.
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
            waiting.join(state, run)
        state.save(run)


def _debounce(state: State, run: Run, just_before: Run | None) -> None:
    assert run.debounce is not None
    for stored in [just_before] if just_before else state.facts.debounced(run.jobnet_key, run.debounce):
        earlier = state.current(stored)
        unread = earlier.state == RunState.NEW and earlier.not_before is None
        if not (unread or earlier.rerun) and earlier.started_at is None and earlier.ended_at is None:
            lifecycle.drop(
                state, earlier, RunState.SKIPPED, Reason.COALESCED, f"The newer run {run.id} took its place."
            )
