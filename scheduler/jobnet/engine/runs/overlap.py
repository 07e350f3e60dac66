"""What a jobnet's overlap policy, and a trigger's `coalesce`, do with a new firing."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain

from jobnet import limits
from jobnet.definitions.compiled import Trigger
from jobnet.engine.dates import once
from jobnet.engine.memory.run_queues import RunQueue
from jobnet.engine.memory.state import State
from jobnet.engine.records import Blocker, Reason, Run, RunState
from jobnet.engine.runs import dates, doubt, expiry, lifecycle, overriding, repeats, start_deadlines, waiting, windows
from jobnet.timing.instants import Instant

SEARCHED_IN_A_ROW = 200
SUPERSEDED_AT_ONCE = 20


def enter(state: State, run: Run, trigger: Trigger, came_at: Instant | None = None) -> bool:
    """Returns False, and does nothing, for a firing whose deadline has passed. `came_at` is that of its file."""
    run.lock = run.lock_in(state.facts.definition(run.version))
    if overriding.apply(state, run):
        return True
    if doubt.covers(state, run, came_at):
        doubt.enter(state, run)
        return True
    if once.is_guarded(run, state.facts.definition(run.version)):
        _miss_the_overdue(state, state.queue_of(run))
    if run.start_deadline is not None and (windows.caught(state, run, trigger) or dates.awaited_date(state, run)):
        start_deadlines.lift(run)
    if repeats.skip(state, run):
        return True
    if start_deadlines.has_passed(run, state.now):
        return False
    _apply_policy(state, run, trigger)
    return True


def _firings(state: State, queue: RunQueue) -> Collection[Run]:
    """Returns the waiting firings for a search, which the budget counts."""
    state.looked_at += len(queue.firings) // SEARCHED_IN_A_ROW
    return queue.firings.values()


def _miss_the_overdue(state: State, queue: RunQueue) -> None:
    """Miss them before the step ends, or such a firing would take its date from the next and then not run it."""
    for run in [each for each in _firings(state, queue) if start_deadlines.has_passed(each, state.now + 1)]:
        is_over = start_deadlines.has_passed(run, state.now) or not waiting.may_start(state, queue, run)
        if is_over and not dates.awaited_date(state, run):
            expiry.miss(state, run)


def _staying(state: State, queue: RunQueue) -> Iterator[Run]:
    """A firing whose deadline is this instant either starts now or is missed, so it is in no newer one's way."""
    return (each for each in queue.firings.values() if not start_deadlines.has_passed(each, state.now + 1))


def _apply_policy(state: State, run: Run, trigger: Trigger) -> None:
    queue = state.queue_of(run)
    policy = state.plan(run).overlap
    if trigger.coalesce:
        older = [each for each in _firings(state, queue) if each.trigger == run.trigger]
        _supersede(state, queue, older, Blocker(Reason.COALESCED, f"The newer firing {run.id} took its place."))
    in_the_way = None
    if policy == "skip":
        in_the_way = next((each for each in chain(queue.active, _staying(state, queue)) if each.is_firing), None)
        state.looked_at += len(queue.waiting) // SEARCHED_IN_A_ROW
        if queue.active or any(not each.is_firing and not each.gives_way for each in queue.waiting):
            start_deadlines.lift(run)
    elif policy == "hold_one":
        in_the_way = _held_one(state, queue, run)
    elif policy == "replace":
        _replace(state, queue, run)
    if in_the_way:
        doing = "was waiting" if in_the_way.state == RunState.WAITING else "was still active"
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.OVERLAP, f"Run {in_the_way.id} {doing}.")
    elif len(queue.firings) >= limits.RUNS_AT_ONCE:
        detail = f"{limits.RUNS_AT_ONCE:,} firings of {run.jobnet} were waiting, which is the limit."
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.OVERLAP, detail)
    else:
        waiting.join(state, run)
        state.save(run)


def _held_one(state: State, queue: RunQueue, run: Run) -> Run | None:
    """A firing of the same instant that finds the lock free is about to start, and does not count as waiting."""
    firings = list(_staying(state, queue))
    if len(firings) == 1 and not queue.active and firings[0].scheduled_at == run.scheduled_at:
        return None
    return firings[-1] if firings else None


def recheck(state: State, holds_off: Callable[[str], bool] | None) -> None:
    """Apply the policy to this step's firings once more, now that it is known which before them have started."""
    for run in state.arrived:
        queue = state.run_queues.by_key.get(run.queue_key)
        if not queue or run.id not in queue.firings or (holds_off and holds_off(run.tenant)):
            continue
        policy = state.plan(run).overlap
        if policy == "skip" and (started := next((each for each in queue.active if each.is_firing), None)):
            lifecycle.drop(state, run, RunState.SKIPPED, Reason.OVERLAP, f"Run {started.id} was still active.")
        elif policy == "hold_one":
            first = next(_staying(state, queue), run)
            if first is not run and first.scheduled_at == run.scheduled_at:
                lifecycle.drop(state, run, RunState.SKIPPED, Reason.OVERLAP, f"Run {first.id} was waiting.")


def _replace(state: State, queue: RunQueue, run: Run) -> None:
    detail = f"Run {run.id} replaced it."
    for older in [each for each in queue.active if each.is_firing and not each.cancelling]:
        lifecycle.cancel(state, older, detail)
    _supersede(state, queue, list(_firings(state, queue)), Blocker(Reason.OVERLAP, detail))


def _supersede(state: State, queue: RunQueue, firings: list[Run], why: Blocker) -> None:
    """There are many only after an edit. Those await their turn to end, and are in no firing's way meanwhile."""
    for run in firings[:SUPERSEDED_AT_ONCE]:
        end_superseded(state, (run, why))
    for run in firings[SUPERSEDED_AT_ONCE:]:
        del queue.firings[run.id]
        state.superseded.of(run.tenant).append((run, why))


def end_superseded(state: State, superseded: tuple[Run, Blocker]) -> None:
    run, why = superseded
    if not (run.is_queued and run.is_firing):
        return
    if why.reason == Reason.OVERLAP and start_deadlines.has_passed(run, state.now + 1):
        expiry.miss(state, run)
    else:
        lifecycle.drop(state, run, RunState.SKIPPED, *why)
