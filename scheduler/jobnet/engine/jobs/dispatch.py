"""Queued jobs go to a node with a job slot, once they can have all the resources that they use."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from jobnet.definitions.compiled import ANY_NODE, Job
from jobnet.engine.jobs import resources, slots
from jobnet.engine.jobs.phases import set_phase
from jobnet.engine.memory.active import Active, Needs
from jobnet.engine.memory.capacity import Node, best
from jobnet.engine.memory.lines import note_served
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


def line_up(state: State, active: Active, job: JobRun, has_turn: bool = False) -> None:
    spec = active.plan.jobs[job.name]
    # A suspended run's job keeps no token from others. It asks when it is sent.
    if not spec.uses or active.run.suspended or resources.let_through(state, active, job, has_turn):
        state.job_queues.put(active, job, _needs(active, spec))


def open_gates(state: State) -> None:
    """Queue the jobs that their gates now let through, each gate in turn."""
    gates, limit = state.gates, state.budget.limit(open_gates)
    gates.collect(state.now)
    while gates.stirred and state.budget.rows() < limit:
        for key in list(islice(gates.stirred, limit - state.budget.rows())):
            if state.budget.rows() >= limit:
                break  # Each run that rests has cost a query.
            del gates.stirred[key]
            if place := gates.next_to_ask(key):
                state.subject = state.runs[place.run]
                active = state.active[place.run]
                job = active.jobs[place.name]
                note_served(active.fan_out_of(job), state.now)
                resources.leave(state, active, job)
                line_up(state, active, job, has_turn=True)
                state.unsettled[active.run.id] = active
            limit -= 1
    state.subject = None
    state.budget.stop(open_gates, limit)


@lru_cache(maxsize=1024)
def _waits_for(agent: str | None, queueless: bool, uses: tuple[str, ...]) -> str:
    slot = "a node" if queueless else f"a job slot on {'any node' if agent == ANY_NODE else agent or 'its host'}"
    return f"Waits for {' and '.join((slot, *uses))}."


def requeue(state: State, active: Active) -> None:
    """Put the run's queued jobs where they now belong, each keeping its turn."""
    for name in list(active.queued):
        spec = active.plan.jobs[name]
        state.job_queues.put(active, active.jobs[name], _needs(active, spec))
        if spec.uses and active.run.suspended:
            state.gates.give_back(active.jobs[name])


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
            active, job = first.active, first.active.jobs[first.name]
            state.subject = active.run
            if active.run.parent and state.children.pass_down(active.run):
                pass
            # Its tokens may have lapsed, or an edit may have changed its resources.
            elif not needs.uses or resources.let_through(state, active, job, has_turn=True):
                send(state, active, job, node, needs)
            else:
                jobs.remove(active, job)
                state.unsettled[active.run.id] = active
            if needs in jobs.lengths:
                fresh[needs] = None
            limit -= 1
    state.budget.stop(dispatch, limit)
    state.subject = outer


def has_resources(state: State, needs: Needs) -> bool:
    return state.capacity.has_resources(needs.tenant, needs.uses)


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
    if job.item:
        note_served(active.fan_out_of(job), state.now)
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
