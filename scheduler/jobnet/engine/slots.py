"""Runs and jobs take their slots, and give them back."""

from jobnet.engine.active import Active
from jobnet.engine.capacity import Node
from jobnet.engine.messages import Dispatch
from jobnet.engine.records import JobRun
from jobnet.engine.state import State


def host(state: State, active: Active, node: Node) -> None:
    run = active.run
    active.host = node
    state.capacity.count_run(node, run.tenant, +1)
    if not run.hosted:
        run.node, run.hosted = node.spec.name, True
        state.save(run)


def unhost(state: State, active: Active) -> None:
    node, active.host = active.host, None
    if node:
        state.capacity.count_run(node, active.run.tenant, -1)
        active.run.hosted = False
        state.save(active.run)
        state.freed = True


def take_job_slot(state: State, active: Active, job: JobRun) -> Dispatch:
    attempt = job.attempts[-1]
    dispatch = state.attempts[attempt.id] = Dispatch(active.run, job, attempt)
    state.capacity.count_job(attempt.node, active.run.tenant, active.plan.jobs[job.name], +1)
    return dispatch


def free_job_slot(state: State, active: Active, job: JobRun) -> None:
    attempt = job.attempts[-1]
    del state.attempts[attempt.id]
    state.changes.closed.append(attempt.id)
    state.capacity.count_job(attempt.node, active.run.tenant, active.plan.jobs[job.name], -1)
