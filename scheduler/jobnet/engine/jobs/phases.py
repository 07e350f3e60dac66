"""The one place where a job changes phase, so that the counts which depend on it stay right."""

from collections.abc import Iterable

from jobnet.definitions.compiled import Job
from jobnet.engine.graph.graph import Graph
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import ENDED_JOB, FAILED, Attempt, JobRun, Phase, Run
from jobnet.timing.instants import Instant

MOST_QUEUED = 500
"""A `for_each` job opens no more items while it has this many jobs queued, and goes on at half as many."""
ATTEMPTS_IN_A_RECORD = 8


def set_phase(state: State, active: Active, job: JobRun, phase: Phase, detail: str | None = None) -> None:
    was = job.phase
    active.phases[was] -= 1
    active.phases[phase] += 1
    if (was in ENDED_JOB) != (phase in ENDED_JOB):
        _count_end(active, active.plan.jobs[job.name], +1 if phase in ENDED_JOB else -1)
    if phase in FAILED or was in FAILED or (active.run.failed_job and active.plan.jobs[job.name].recovers):
        active.blame_is_stale = True
    if phase == Phase.HELD and not (job.item and active.run.has_held):
        active.newly_held.append(job.name)
    move(state, active.run, active, job, phase, detail)
    state.unsettled[active.run.id] = active


def count(active: Active, specs: Iterable[Job]) -> None:
    """Take in jobs as they stand."""
    for spec in specs:
        job = active.jobs.get(spec.name)
        active.open += 1
        active.phases[job.phase if job else Phase.IDLE] += 1
        if job and job.phase in ENDED_JOB:
            _count_end(active, spec, +1)


def _count_end(active: Active, spec: Job, step: int) -> None:
    active.open -= step
    for name in spec.followers:
        if len(active.plan.jobs[name].waits_for) > 1:
            active.ended_before[name] = active.ended_before.get(name, 0) + step
    if spec.parent and active.plan.jobs[spec.parent].children:
        active.ended_within[spec.parent] = active.ended_within.get(spec.parent, 0) + step


def move(state: State, run: Run, graph: Graph, job: JobRun, phase: Phase, detail: str | None = None) -> None:
    """The part that is stored. It is enough for a run that is not active, or from one end to another."""
    was = job.phase
    job.move(phase, detail)
    state.save_job(run, job)
    if job.item is None or phase == was:
        return
    if job.is_item:
        expansion = graph.jobs[job.item.fan_out].expansion
        assert expansion
        expansion.count(was, -1)
        expansion.count(phase, +1)
    queued = (phase == Phase.QUEUED) - (was == Phase.QUEUED)
    count_within(state, run, graph, job, queued, (phase == Phase.UNKNOWN) - (was == Phase.UNKNOWN))


def count_within(state: State, run: Run, graph: Graph, job: JobRun, queued: int, unknown: int) -> None:
    for holder in graph.holders(job):
        assert holder.expansion
        holder.expansion.queued += queued
        holder.expansion.unknown += unknown
        holder.worked |= job.has_worked
        state.save_job(run, holder)
        if queued < 0 and isinstance(graph, Active):
            in_line = holder.expansion.queued - graph.progress_of(holder.name).set_apart
            if in_line == MOST_QUEUED // 2:
                state.give_turn(graph, holder.name)


def open_attempt(state: State, job: JobRun) -> None:
    """Of a job that no worker executes."""
    job.attempts += (Attempt(state.ids.attempt(), None, state.now, started_at=state.now),)


def close_attempt(job: JobRun, ended: Phase, at: Instant, detail: str | None = None) -> None:
    attempt = job.attempts[-1]
    attempt.state, attempt.ended_at, attempt.detail = ended, max(at, attempt.started_at or at), detail
    job.tried, attempt.secret = True, ""


def archive_attempts(state: State, run: Run, job: JobRun) -> None:
    """Each is stored once more, on its own, so that a retry does not rewrite all the earlier ones."""
    if len(job.attempts) >= ATTEMPTS_IN_A_RECORD:
        for attempt in job.attempts[:-1]:
            if attempt.started_at is not None:
                job.earlier += 1
                state.changes.attempts[run.id, job.name, job.earlier] = attempt
        job.attempts = job.attempts[-1:]
