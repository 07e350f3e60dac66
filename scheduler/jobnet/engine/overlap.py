"""What a jobnet's overlap policy, and a trigger's `coalesce`, do with a new firing."""

from jobnet.definitions.compiled import Trigger
from jobnet.engine import admission, lifecycle, lines
from jobnet.engine.records import Run
from jobnet.engine.state import Line, State


def enter(state: State, run: Run, trigger: Trigger) -> None:
    line = state.line(run.jobnet_key)
    policy = state.plan(run).overlap
    if trigger.coalesce:
        for older in [each for each in line.firings.values() if each.trigger == run.trigger]:
            lifecycle.drop(state, older, "skipped", "coalesced", f"The newer firing {run.id} took its place.")
    in_the_way = None
    if policy == "skip":
        in_the_way = next((each for each in (*line.active.values(), *line.firings.values()) if each.is_firing), None)
        if line.active or line.waiting:
            run.deadline = None
    elif policy == "hold_one":
        in_the_way = _held_one(line, run)
    elif policy == "replace":
        _replace(state, line, run)
    if in_the_way:
        doing = "was waiting" if in_the_way.state == "waiting" else "was still active"
        lifecycle.drop(state, run, "skipped", "overlap", f"Run {in_the_way.id} {doing}.")
    else:
        lines.join(state, run)
        state.save(run)


def _held_one(line: Line, run: Run) -> Run | None:
    """A firing of the same instant that finds the lock free is about to start, and does not count as waiting."""
    waiting = list(line.firings.values())
    if len(waiting) == 1 and not line.active and waiting[0].scheduled_at == run.scheduled_at:
        return None
    return waiting[-1] if waiting else None


def hold_only_one(state: State) -> None:
    """If that firing did not start after all, the other is one too many."""
    for run in state.arrived:
        line = state.lines.get(run.jobnet_key)
        if line and len(line.firings) == 2 and run.id in line.firings and state.plan(run).overlap == "hold_one":
            first, second = line.firings.values()
            if run is second and first.scheduled_at == run.scheduled_at:
                lifecycle.drop(state, run, "skipped", "overlap", f"Run {first.id} was waiting.")


def _replace(state: State, line: Line, run: Run) -> None:
    detail = f"Run {run.id} replaced it."
    for older in [each for each in line.active.values() if each.is_firing and not each.cancelling]:
        lifecycle.cancel(state, older, detail)
    for older in list(line.firings.values()):
        if older.deadline is None or older.deadline > state.now:
            lifecycle.drop(state, older, "skipped", "overlap", detail)
        else:
            admission.miss(state, older, older.deadline)
