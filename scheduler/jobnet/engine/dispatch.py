"""Queued jobs: first in, first out, to a node with a job slot and with all the resources that they use."""

import heapq
from collections.abc import Iterable

from jobnet.engine import placement
from jobnet.engine.phases import set_phase, take_slots
from jobnet.engine.records import Attempt, JobRun
from jobnet.engine.state import Active, Lane, Node, State
from jobnet.timing.instants import Instant


def enqueue(state: State, active: Active, job: JobRun, at: Instant) -> None:
    spec = active.plan.jobs[job.name]
    needs = [f"a job slot on {spec.agent or 'its host'}" if not spec.queueless else "a node", *spec.uses]
    job.at = at
    detail = f"Waits for {' and '.join(needs)}."
    if spec.agent and not any(node.spec.serves(active.run.tenant, spec.agent) for node in state.nodes.values()):
        detail = f"Waits for {spec.agent}: when it was queued, no node or group had that name."
    set_phase(state, active, job, "queued", detail)
    _join_lane(state, active, job)


def dequeue(state: State, active: Active, job: JobRun) -> None:
    _count_queued(state, active.queued.pop(job.name, None), -1)


def relane(state: State, active: Active) -> None:
    """Put the run's queued jobs where they now belong, each keeping its turn."""
    for name in list(active.queued):
        _join_lane(state, active, active.jobs[name])


def _join_lane(state: State, active: Active, job: JobRun) -> None:
    run, spec = active.run, active.plan.jobs[job.name]
    if active.host is None or run.suspended:
        lane = None
    elif spec.agent:
        home = active.host.spec.name if active.host.spec.serves(run.tenant, spec.agent) else None
        lane = Lane(run.tenant, None, spec.agent, False, spec.uses, spec.queueless, home)
    else:
        agent = None if active.pinned else active.plan.agent
        lane = Lane(run.tenant, active.host.spec.name, agent, not active.pinned, spec.uses, spec.queueless)
    former = active.queued.get(job.name)
    active.queued[job.name] = lane
    if lane == former:
        return
    _count_queued(state, former, -1)
    _count_queued(state, lane, +1)
    if lane:
        heapq.heappush(state.lanes.setdefault(lane, []), (job.at, active.tick, spec.rank, run.id, job.name))
        state.fresh_lanes.add(lane)


def _count_queued(state: State, lane: Lane | None, step: int) -> None:
    if lane and not lane.queueless and (node := state.nodes.get(lane.host or lane.agent or "")):
        node.queued += step
        state.to_rank.add(node)


def dispatch(state: State, lanes: Iterable[Lane]) -> None:
    """Start every job of these lanes that can start, oldest first."""
    state.fresh_lanes.update(lanes)
    turns: list[tuple[tuple[Instant, int, int, str, str], int, Lane]] = []
    while state.fresh_lanes or turns:
        while state.fresh_lanes:
            lane = state.fresh_lanes.pop()
            if _first(state, lane):
                heapq.heappush(turns, (state.lanes[lane][0], next(state.ticks), lane))
        if not turns:
            return
        entry, _, lane = heapq.heappop(turns)
        first = _first(state, lane)
        if first is None:
            continue
        if entry != state.lanes[lane][0]:
            state.fresh_lanes.add(lane)
        elif node := _node_for(state, lane):
            _send(state, *first, node, lane)
            state.fresh_lanes.add(lane)


def _first(state: State, lane: Lane) -> tuple[Active, JobRun] | None:
    entries = state.lanes.get(lane, [])
    while entries:
        at, _, _, run_id, name = entries[0]
        active = state.active.get(run_id)
        if active and active.queued.get(name) == lane and active.jobs[name].at == at:
            return active, active.jobs[name]
        heapq.heappop(entries)
    state.lanes.pop(lane, None)
    return None


def has_resources(state: State, lane: Lane) -> bool:
    limits = state.facts.tenant(lane.tenant).resources
    return all(state.resources[lane.tenant, name] < limits.get(name, 1) for name in lane.uses)


def _node_for(state: State, lane: Lane) -> Node | None:
    if lane.uses and not has_resources(state, lane):
        return None
    if lane.host is None:
        others: Iterable[Node] = (
            node
            for name, node in state.nodes.items()
            if node.state == "up" or (node.state == "draining" and name == lane.home)
        )
    else:
        host = state.nodes[lane.host]
        if host.state in ("up", "draining") and (lane.queueless or host.running < host.cap):
            return host
        others = state.roomy.values() if lane.movable else ()
    return placement.best(
        node
        for node in others
        if (lane.queueless or node.running < node.cap) and node.spec.serves(lane.tenant, lane.agent)
    )


def _send(state: State, active: Active, job: JobRun, node: Node, lane: Lane) -> None:
    dequeue(state, active, job)
    if lane.host is not None and node is not active.host:
        placement.unhost(state, active)
        placement.host(state, active, node)
    if not active.pinned:
        active.pinned = True
        relane(state, active)
    node.given = next(state.ticks)
    state.to_rank.add(node)
    job.attempts.append(Attempt(state.ids.attempt(), node.spec.name, state.now, incarnation=node.incarnation))
    set_phase(state, active, job, "sent", f"Sent to {node.spec.name}.")
    state.changes.dispatches.append(take_slots(state, active, job))
