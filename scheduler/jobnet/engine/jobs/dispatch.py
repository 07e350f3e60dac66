"""Queued jobs go to a node with a job slot, once they can have all the resources that they use."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from jobnet.definitions.compiled import ANY_NODE, Job
from jobnet.engine.jobs import slots
from jobnet.engine.jobs.phases import set_phase
from jobnet.engine.memory.active import Active, Needs
from jobnet.engine.memory.capacity import Node, best
from jobnet.engine.memory.state import State
from jobnet.engine.memory.turns import Turns
from jobnet.engine.records import Attempt, JobRun, NodeState, Phase
from jobnet.timing.instants import Instant

_SERVING = (NodeState.UP, NodeState.DRAINING)


def enqueue(state: State, active: Active, job: JobRun, at: Instant) -> None:
    spec, nodes = active.plan.jobs[job.name], state.capacity.nodes
    job.at = at
    detail = _waits_for(spec.agent, spec.queueless, spec.uses)
    if spec.agent not in (None, ANY_NODE) and not any(
        node.spec.serves(active.run.tenant, spec.agent) for node in nodes.values()
    ):
        detail = f"Waits for {spec.agent}: when it was queued, no node or group had that name."
    set_phase(state, active, job, Phase.QUEUED, detail)
    line_up(state, active, job)


def line_up(state: State, active: Active, job: JobRun) -> None:
    spec = active.plan.jobs[job.name]
    if not spec.uses or state.rates.let_through(active, job, state.now):
        state.job_queues.put(active, job, spec.rank, _needs(active, spec))


def open_gates(state: State) -> bool:
    """Queue the jobs that their rates now allow. Returns whether the budget cut that short."""
    count = 0
    for active, job in islice(state.rates.released(state.now), state.budget.size):
        spec, count = active.plan.jobs[job.name], count + 1
        state.job_queues.put(active, job, spec.rank, _needs(active, spec))
        state.unsettled[active.run.id] = active
    return count == state.budget.size


@lru_cache(maxsize=1024)
def _waits_for(agent: str | None, queueless: bool, uses: tuple[str, ...]) -> str:
    slot = "a node" if queueless else f"a job slot on {'any node' if agent == ANY_NODE else agent or 'its host'}"
    return f"Waits for {' and '.join((slot, *uses))}."


def requeue(state: State, active: Active) -> None:
    """Put the run's queued jobs where they now belong, each keeping its turn."""
    for name in list(active.queued):
        spec = active.plan.jobs[name]
        state.job_queues.put(active, active.jobs[name], spec.rank, _needs(active, spec))


def _needs(active: Active, spec: Job) -> Needs | None:
    run, host = active.run, active.host
    if host is None or run.suspended or run.stops(spec):
        return None
    if spec.agent:
        home = host.spec.name if host.spec.serves(run.tenant, spec.agent) else None
        return Needs(run.tenant, None, spec.agent, False, spec.uses, spec.queueless, home)
    agent = None if active.pinned else active.plan.agent
    return Needs(run.tenant, host.spec.name, agent, not active.pinned, spec.uses, spec.queueless)


def dispatch(state: State, queues: Iterable[Needs] = ()) -> None:
    """Start every job that can start, of these queues and of those that have got new jobs."""
    jobs, outer = state.job_queues, state.subject
    fresh = jobs.fresh
    if queues:
        fresh.update(dict.fromkeys(queues))
    if not fresh:
        return
    turns: Turns[Needs] | None = None
    limit = state.budget.limit(dispatch)
    while (fresh or turns) and state.budget.rows() < limit:
        needs: Needs | None
        if turns is None and len(fresh) <= 1:
            needs = fresh.popitem()[0] if fresh else None
        else:
            turns = turns or Turns(state.capacity.job_share, jobs.first)
            turns.add(fresh)
            fresh.clear()
            needs = turns.pop()
        if needs is None:
            break
        if (first := jobs.first(needs)) and (node := _node_for(state, needs)):
            name, active = first[-2:]
            state.subject = active.run
            send(state, active, active.jobs[name], node, needs)
            if needs in jobs.lengths:
                fresh[needs] = None
            limit -= 1
    state.budget.stop(dispatch, limit)
    state.subject = outer


def has_resources(state: State, needs: Needs) -> bool:
    tenant, uses = needs.tenant, needs.uses
    return state.capacity.has_resources(tenant, uses) and state.rates.allow(tenant, uses, state.now)


def _node_for(state: State, needs: Needs) -> Node | None:
    capacity = state.capacity
    if needs.uses and not has_resources(state, needs):
        return None
    if needs.host is None:
        others: Iterable[Node] = (
            node
            for name, node in capacity.nodes.items()
            if node.state == NodeState.UP or (node.state == NodeState.DRAINING and name == needs.home)
        )
    else:
        host = capacity.nodes[needs.host]
        if host.state in _SERVING and (needs.queueless or host.running < host.cap):
            return host
        others = capacity.roomy.values() if needs.movable else ()
    return best(
        node
        for node in others
        if (needs.queueless or node.running < node.cap) and node.spec.serves(needs.tenant, needs.agent)
    )


def send(state: State, active: Active, job: JobRun, node: Node, needs: Needs) -> None:
    state.job_queues.remove(active, job)
    if needs.host is not None and node is not active.host:
        slots.unhost(state, active)
        slots.host(state, active, node)
    if not active.pinned:
        active.pinned = True
        requeue(state, active)
    job.attempts += (Attempt(state.ids.attempt(), node.spec.name, state.now, incarnation=node.incarnation),)
    if active.plan.jobs[job.name].api:
        job.attempts[-1].secret = state.ids.attempt()
    set_phase(state, active, job, Phase.SENT, f"Sent to {node.spec.name}.")
    state.changes.dispatches.append(slots.take_job_slot(state, active, job))
