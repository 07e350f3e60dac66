"""Runs and jobs take their slots, and give them back."""

from jobnet.engine.memory.active import Active, is_single
from jobnet.engine.memory.capacity import Node
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Dispatch
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant


def host(state: State, active: Active, node: Node) -> None:
    run = active.run
    active.host = node
    if not is_single(active.plan):
        node.compound.add(run.id)
    state.capacity.count_run(node, run, +1)
    if not run.hosted:
        run.node, run.hosted = node.spec.name, True
        state.save(run)


def unhost(state: State, active: Active) -> None:
    node, active.host = active.host, None
    if node:
        node.compound.discard(active.run.id)
        state.capacity.count_run(node, active.run, -1)
        active.run.hosted = False
        state.save(active.run)
        state.freed = True
        if active.run.gives_way:
            state.run_queues.mark_stale(state.run_queues.standing_still.values())


def take_job_slot(state: State, active: Active, job: JobRun) -> Dispatch:
    attempt, spec = job.attempts[-1], active.plan.jobs[job.name]
    dispatch = state.attempts[attempt.id] = Dispatch(active.run, job, attempt, spec)
    state.capacity.count_job(attempt.node, active.run.tenant, spec, +1)
    if spec.uses and attempt.started_at is None:
        state.rates.sent(active.run.tenant, spec.uses, job)
    return dispatch


def free_job_slot(state: State, active: Active, job: JobRun) -> None:
    attempt = job.attempts[-1]
    del state.attempts[attempt.id]
    state.changes.closed.append(attempt.id)
    note_start(state, active, job, None)
    state.capacity.count_job(attempt.node, active.run.tenant, active.plan.jobs[job.name], -1)


def note_start(state: State, active: Active, job: JobRun, at: Instant | None) -> None:
    """Once its attempt has started, by that time at the latest; or with None, never will."""
    if uses := active.plan.jobs[job.name].uses:
        state.changes.rate_uses += state.rates.settle(active.run.tenant, uses, job.attempts[-1].id, at)
