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
    if spec.uses:
        state.gates.sent(job)
    return dispatch


def free_job_slot(state: State, active: Active, job: JobRun) -> None:
    attempt, spec = job.attempts[-1], active.plan.jobs[job.name]
    del state.attempts[attempt.id]
    state.changes.closed.append(attempt.id)
    state.capacity.count_job(attempt.node, active.run.tenant, spec, -1)
    if spec.uses:
        state.gates.give_back(job)


def note_loaded(state: State, sent: Dispatch, at: Instant) -> None:
    """Its own code has begun, by that time at the latest."""
    if sent.spec.uses and not sent.attempt.loaded:
        sent.attempt.loaded = True
        state.changes.rate_uses += state.gates.began(sent.job, at)
        state.save_job(sent.run, sent.job)
