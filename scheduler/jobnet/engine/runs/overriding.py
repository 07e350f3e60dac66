"""What overrides do to runs.

A moved firing that has no run yet is made by its override, at the new time, and its cursor passes it by. One whose run
is already waiting goes back to the store as a delayed run.
"""

from collections.abc import Iterator

from jobnet.engine.jobs import flow, holds, phases
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Revise
from jobnet.engine.records import (
    Effect,
    Involved,
    JobnetKey,
    JobOverride,
    Override,
    Phase,
    Reason,
    Run,
    RunState,
    move_of,
    skip_of,
)
from jobnet.engine.records.people import in_full
from jobnet.engine.runs import dates, lifecycle, start_deadlines
from jobnet.timing.instants import Instant, format_time


def apply(state: State, run: Run) -> bool:
    """Bring a run into line with its date's overrides. Returns whether that has skipped or delayed it."""
    overrides = state.facts.overrides.on(run.jobnet_key, run.business_date).of(run.trigger)
    if not overrides and run.moved_from is None:
        return False
    for each in (each for each in overrides if each.selects(run.trigger, run.nominal_at)):
        if each.job or run.is_firing:
            run.involve(in_full(each.involved, each.who))
        if each.job:
            run.steered = run.steered or 1
            action: JobOverride = "hold" if each.effect == Effect.HOLD else "bypass"
            run.overrides = {**(run.overrides or {}), each.job: action}
    if not run.is_firing or not run.is_unplaced:
        return False
    if skip := skip_of(overrides, run.trigger, run.nominal_at):
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.OPERATOR, _by("Skipped", skip))
        return True
    move = move_of(overrides, run.trigger, run.nominal_at) or _delay_of(state, run)
    to = move.to if move and move.to is not None and not move.cleared else run.nominal_at
    if to == run.scheduled_at or run.in_doubt:
        return False
    _reschedule(state, run, to, move if to != run.nominal_at else None)
    return True


def _delay_of(state: State, run: Run) -> Override | None:
    """The move, if any, that holds back a run which an event made."""
    trigger = run.trigger_in(state.facts.definition(run.version))
    for each in reversed(state.facts.overrides.on(run.jobnet_key, run.business_date).of(run.trigger)):
        later = each.to is not None and each.to > run.nominal_at
        is_meant = not each.firings and each.selects(run.trigger, run.nominal_at)
        if later and is_meant and trigger and trigger.kind == "events":
            return each
    return None


def _by(done: str, override: Override) -> str:
    return f"{done} by {override.who}{f' ({override.comment})' if override.comment else ''}."


def _reschedule(state: State, run: Run, to: Instant, move: Override | None) -> None:
    if run.id in state.runs:
        state.run_queues.remove(run)
        del state.runs[run.id]
    if lifecycle.tell_repeat_trigger(state, run, started=True):
        run.trigger_id = None  # Its cursor has counted it, and does not wait for it.
    run.move(RunState.NEW)
    run.reason = run.detail = None
    start_deadlines.lift(run)
    dates.note(state, run, state.now)
    run.moved_from, run.scheduled_at = run.nominal_at if move else None, to
    run.reason, run.not_before = Reason.NOT_DUE, max(to, state.now)
    if move:
        run.detail = _by(f"Moved to {format_time(to, state.plan(run).zone)}", move)
    state.save(run)


def waive(state: State, skip: Override) -> None:
    """Once a skipped date's time has come, nothing waits for it, even if a pause has left it without a run."""
    dates.waive(state, (*skip.jobnet_key, skip.lock), skip.business_date, skip.given_at, skip)


def revise(
    state: State, jobnet: JobnetKey, asked: Revise, involved: Involved | None
) -> Iterator[tuple[Run, str, JobOverride]]:
    """Take some of the runs off the command. After a takeover it begins again, which changes no run twice.

    Yields each job that is newly held or bypassed, since it may have been activated and be waiting.
    """
    for skip, lock in asked.unskipped:
        dates.decide(state, (*jobnet, lock), asked.business_date, skip, None)
    some, asked.runs, asked.unskipped = asked.runs[: state.budget.size], asked.runs[state.budget.size :], []
    state.looked_at += len(some)
    for run in filter(None, map(state.find_run, some)):
        if run.ended_at is None:
            before = run.overrides or {}
            run.overrides = {job: each for job, each in before.items() if job not in asked.freed} or None
            if not apply(state, run) and run.is_queued:
                state.run_queues.reconsider(run.queue_key)
            if before != (run.overrides or {}):
                run.involve(involved)
            state.save(run)
            yield from ((run, job, each) for job, each in (run.overrides or {}).items() if before.get(job) != each)


def override_job(state: State, run: Run, name: str, override: JobOverride | None) -> None:
    """It acts when the job is activated, or at once if the job has been and is still waiting for something."""
    others = {job: each for job, each in (run.overrides or {}).items() if job != name}
    run.overrides = {**others, name: override} if override else others or None
    state.save(run)
    if run.is_queued:
        state.run_queues.reconsider(run.queue_key)
    active = state.active.get(run.id)
    job = active.jobs.get(name) if active and override else None
    if active and job and job.phase in (Phase.HELD, Phase.TIMED, Phase.LISTENING, Phase.QUEUED):
        if override == "bypass" and holds.may_be_bypassed(state, active, job):
            flow.interrupt(state, active, job, Phase.PASSED, holds.BYPASSED_BY_OVERRIDE)
            flow.release(state, active, job, override, holds.BYPASSED_BY_OVERRIDE)
        elif override == "hold" and job.phase != Phase.HELD:
            flow.interrupt(state, active, job, Phase.CANCELLED, holds.HELD_BY_OVERRIDE)
            job.tried, job.approved_in = False, 0
            phases.set_phase(state, active, job, Phase.HELD, holds.HELD_BY_OVERRIDE)
