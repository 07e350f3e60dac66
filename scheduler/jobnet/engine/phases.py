"""The one place where a job's phase changes, so that the counts which depend on it stay right."""

from jobnet.engine.messages import Dispatch
from jobnet.engine.records import ENDED_JOB, JobRun
from jobnet.engine.state import Active, State


def set_phase(state: State, active: Active, job: JobRun, phase: str, detail: str | None = None) -> None:
    active.phases[job.phase] -= 1
    active.phases[phase] += 1
    active.open += (job.phase in ENDED_JOB) - (phase in ENDED_JOB)
    job.phase, job.detail = phase, detail
    state.changes.jobs[active.run.id, job.name] = job
    state.unsettled[active.run.id] = active


def take_slots(state: State, active: Active, job: JobRun) -> Dispatch:
    attempt = job.attempts[-1]
    dispatch = state.attempts[attempt.id] = Dispatch(active.run, job, attempt)
    _count(state, active, job, +1)
    return dispatch


def free_slots(state: State, active: Active, job: JobRun) -> None:
    attempt = job.attempts[-1]
    del state.attempts[attempt.id]
    state.changes.closed.append(attempt.id)
    _count(state, active, job, -1)


def _count(state: State, active: Active, job: JobRun, step: int) -> None:
    spec = active.plan.jobs[job.name]
    node = state.nodes.get(job.attempts[-1].node or "")
    if node and not spec.queueless:
        node.running += step
        state.to_rank.add(node)
    for resource in spec.uses:
        state.resources[active.run.tenant, resource] += step
