"""Nodes, their caps, and the choice among them."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from math import inf

from jobnet.engine.messages import NodeChanged
from jobnet.engine.state import Active, Hosts, Node, Rank, State

NAMES_IN_A_DETAIL = 5


def change_node(state: State, change: NodeChanged) -> None:
    node = state.nodes.get(change.spec.name)
    if node is None:
        node = state.nodes[change.spec.name] = Node(change.spec, change.state)
    node.spec, node.state, node.incarnation = change.spec, change.state, change.incarnation
    _note_room(state, node)


def refresh_caps(state: State) -> None:
    changes = []
    for node in state.nodes.values():
        node.cap = node.spec.cap_at(state.now)
        changes.append(node.spec.jobs.next_change(state.now))
    state.to_rank.update(state.nodes.values())
    state.caps_change = min((at for at in changes if at is not None), default=None)


def best(nodes: Iterable[Node]) -> Node | None:
    return min(nodes, key=_preference, default=None)


def _preference(node: Node) -> Rank:
    usage = (node.queued + node.running) / node.cap if node.cap else inf
    return node.running >= node.cap, -node.spec.priority, usage, node.given, node.spec.name


def at_quota(state: State, tenant: str) -> bool:
    quota = state.facts.tenant(tenant).max_runs
    return quota is not None and state.hosted[tenant] >= quota


def find_host(state: State, hosts: Hosts) -> Node | None:
    """A node with a jobnet slot for such a run. One that had a host goes back to it unless that is lost."""
    if at_quota(state, hosts.tenant):
        return None
    former = state.nodes.get(hosts.node) if hosts.node else None
    if former and not former.lost and former.spec.serves(hosts.tenant, None):
        if former.state != "silent" and former.hosted < former.spec.jobnets:
            return former
        if hosts.pinned:
            return None
    _rank_again(state)
    ranked = (state.roomy[rank[-1]] for rank in state.ranking)
    return next((node for node in ranked if node.spec.serves(hosts.tenant, hosts.agent)), None)


def _rank_again(state: State) -> None:
    for node in state.to_rank:
        if node.rank:
            del state.ranking[bisect_left(state.ranking, node.rank)]
        node.rank = _preference(node) if state.roomy.get(node.spec.name) is node else None
        if node.rank:
            insort(state.ranking, node.rank)
    state.to_rank.clear()


def host(state: State, active: Active, node: Node) -> None:
    run = active.run
    active.host = node
    node.hosted += 1
    node.given = state.served[run.tenant] = next(state.ticks)
    state.hosted[run.tenant] += 1
    _note_room(state, node)
    if not run.hosted:
        run.node, run.hosted = node.spec.name, True
        state.save(run)


def unhost(state: State, active: Active) -> None:
    node, active.host = active.host, None
    if node:
        node.hosted -= 1
        state.hosted[active.run.tenant] -= 1
        active.run.hosted = False
        state.save(active.run)
        state.freed = True
        _note_room(state, node)


def _note_room(state: State, node: Node) -> None:
    state.to_rank.add(node)
    if node.state == "up" and node.hosted < node.spec.jobnets:
        state.roomy[node.spec.name] = node
    else:
        state.roomy.pop(node.spec.name, None)


def why_no_slot(state: State, hosts: Hosts) -> str:
    if at_quota(state, hosts.tenant):
        return f"Tenant {hosts.tenant} is at its max_runs of {state.facts.tenant(hosts.tenant).max_runs}."
    if hosts.pinned:
        return f"Node {hosts.node}, which holds the work of the run to be rerun, has no free jobnet slot."
    full = sorted(
        f"{name} ({node.hosted} of {node.spec.jobnets})"
        for name, node in state.nodes.items()
        if node.state == "up" and node.spec.serves(hosts.tenant, hosts.agent)
    )
    if not full:
        return f"No node{f' of agent {hosts.agent}' if hosts.agent else ''} is up for tenant {hosts.tenant}."
    rest = len(full) - NAMES_IN_A_DETAIL
    return f"Every node is full: {', '.join(full[:NAMES_IN_A_DETAIL])}{f' and {rest} more' if rest > 0 else ''}."
