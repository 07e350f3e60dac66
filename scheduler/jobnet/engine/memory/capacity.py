"""Nodes, what is in use on them, and the choice among them. No count of slots is kept anywhere else."""

from bisect import bisect_left, insort
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from jobnet.definitions.compiled import Job
from jobnet.engine.facts import Facts
from jobnet.engine.messages import NodeChanged
from jobnet.engine.records import NodeSpec, NodeState, Run, why_barred
from jobnet.timing.instants import Instant

NAMES_IN_A_DETAIL = 5

Rank = tuple[bool, int, float, int, str]
"""The lowest is chosen. It ends in the node's name."""
Share = tuple[float, int, str]
"""What a tenant uses for its weight, when it was last served, and its name. The lowest is served first."""


@dataclass(slots=True, eq=False)
class Node:
    spec: NodeSpec
    state: NodeState
    incarnation: str = ""
    cap: int = 0
    """The job cap at this time of day."""
    hosted: int = 0
    running: int = 0
    queued: int = 0
    most_hosted: int = 0
    """Also for an instant, as by a run that gives its slot back at once."""
    given: int = 0
    """The tick at which it was last given work."""
    rank: Rank | None = None
    compound: set[str] = field(default_factory=set)
    """The runs that it hosts and that are more than a single job."""
    ends: deque[Instant] = field(default_factory=deque)
    """Of its latest short jobs."""

    @property
    def lost(self) -> bool:
        return self.state in (NodeState.STOPPING, NodeState.UNFIT, NodeState.DOWN)


class Hosts(NamedTuple):
    """Where a run may be hosted. Runs that want a slot queue by this."""

    tenant: str
    agent: str | None
    node: str | None
    pinned: bool
    slotless: bool = False
    """Its first jobs all wait, so it starts with its lock alone."""
    gives_way: bool = False
    returning: int | None = None
    """For runs that gave back their slot, their priority."""


def best(nodes: Iterable[Node]) -> Node | None:
    return min(nodes, key=_preference, default=None)


def _preference(node: Node) -> Rank:
    usage = (node.queued + node.running) / node.cap if node.cap else inf
    return node.running >= node.cap, -node.spec.priority, usage, node.given, node.spec.name


class Capacity:
    def __init__(self, facts: Facts, ticks: Iterator[int]) -> None:
        self._facts, self._ticks = facts, ticks
        self.nodes: dict[str, Node] = {}
        self.roomy: dict[str, Node] = {}
        """The nodes that are up and have a free jobnet slot."""
        self.caps_change: Instant | None = None
        self.hosted: Counter[str] = Counter()
        self._backfills: Counter[tuple[Node, str]] = Counter()
        self._running: Counter[str] = Counter()
        self._last_run: dict[str, int] = {}
        self._last_job: dict[str, int] = {}
        self._resources: Counter[tuple[str, str]] = Counter()
        self._ranking: list[Rank] = []
        """The roomy nodes, best first, so that choosing a host does not look at every node."""
        self._to_rank: set[Node] = set()

    def change_node(self, change: NodeChanged) -> None:
        node = self.nodes.get(change.spec.name)
        if node is None:
            node = self.nodes[change.spec.name] = Node(change.spec, change.state)
        node.spec, node.state, node.incarnation = change.spec, change.state, change.incarnation
        self._note_room(node)

    def refresh_caps(self, now: Instant) -> None:
        changes = []
        for node in self.nodes.values():
            node.cap = node.spec.cap_at(now)
            changes.append(node.spec.jobs.next_change(now))
        self._to_rank.update(self.nodes.values())
        self.caps_change = min((at for at in changes if at is not None), default=None)

    def run_share(self, tenant: str) -> Share:
        return self.hosted[tenant] / self._facts.tenant(tenant).weight, self._last_run.get(tenant, 0), tenant

    def job_share(self, tenant: str) -> Share:
        return self._running[tenant] / self._facts.tenant(tenant).weight, self._last_job.get(tenant, 0), tenant

    def at_quota(self, tenant: str) -> bool:
        quota = self._facts.tenant(tenant).max_runs
        return quota is not None and self.hosted[tenant] >= quota

    def find_host(self, hosts: Hosts) -> Node | None:
        """A node with a jobnet slot for such a run. One that had a host goes back to it unless that is lost."""
        if self.at_quota(hosts.tenant):
            return None
        former = self.nodes.get(hosts.node) if hosts.node else None
        if former and not former.lost and former.spec.serves(hosts.tenant, None):
            if former.state != NodeState.SILENT and former.hosted < former.spec.jobnets:
                return former
            if hosts.pinned:
                return None
        self._rerank()
        for rank in self._ranking:
            if (node := self.roomy[rank[-1]]).spec.serves(hosts.tenant, hosts.agent):
                return node
        return None

    def _rerank(self) -> None:
        ranking = self._ranking
        for node in self._to_rank:
            if node.rank:
                del ranking[0 if ranking[0] is node.rank else bisect_left(ranking, node.rank)]
            node.rank = _preference(node) if self.roomy.get(node.spec.name) is node else None
            # The best node was given work, and is now the worst.
            if node.rank and ranking and ranking[-1] < node.rank:
                ranking.append(node.rank)
            elif node.rank:
                insort(ranking, node.rank)
        self._to_rank.clear()

    def count_run(self, node: Node, run: Run, step: int) -> None:
        """A run takes a jobnet slot (+1), or gives it back (-1)."""
        tenant = run.tenant
        if run.gives_way:
            self._backfills[node, tenant] += step
            self._backfills = +self._backfills
        node.hosted += step
        self.hosted[tenant] += step
        if step > 0:
            node.given = self._last_run[tenant] = next(self._ticks)
            node.most_hosted = max(node.most_hosted, node.hosted)
        self._note_room(node)

    def backfill_holds_a_slot(self, hosts: Hosts) -> bool:
        """One that such a run could otherwise have."""
        if self.at_quota(hosts.tenant):
            return any(tenant == hosts.tenant for _, tenant in self._backfills)
        return any(
            node.state == NodeState.UP and node.spec.serves(hosts.tenant, hosts.agent) for node, _ in self._backfills
        )

    def count_job(self, name: str | None, tenant: str, spec: Job, step: int) -> None:
        """A job takes its slot on that node and its resources (+1), or gives them back (-1)."""
        if node := self.nodes.get(name or ""):
            if step > 0:
                node.given = self._last_job[tenant] = next(self._ticks)
            if not spec.queueless:
                node.running += step
            self._to_rank.add(node)
        if not spec.queueless:
            self._running[tenant] += step
        for resource in spec.uses:
            self._resources[tenant, resource] += step

    def count_queued(self, name: str, step: int) -> None:
        if node := self.nodes.get(name):
            node.queued += step
            self._to_rank.add(node)

    def has_resources(self, tenant: str, uses: tuple[str, ...]) -> bool:
        """Those that are rates, or hold for each value, are left to the gates."""
        resources = ((name, self._facts.tenant(tenant).resource(name)) for name in uses)
        return all(each.period or each.per or self._resources[tenant, name] < each.most for name, each in resources)

    def _note_room(self, node: Node) -> None:
        self._to_rank.add(node)
        if node.state == NodeState.UP and node.hosted < node.spec.jobnets:
            self.roomy[node.spec.name] = node
        else:
            self.roomy.pop(node.spec.name, None)

    def free_slots(self, hosts: Hosts) -> int:
        serving = (node for node in self.roomy.values() if node.spec.serves(hosts.tenant, hosts.agent))
        return sum(node.spec.jobnets - node.hosted for node in serving)

    def why_no_slot(self, hosts: Hosts) -> str:
        if self.at_quota(hosts.tenant):
            return f"Tenant {hosts.tenant} is at its max_runs of {self._facts.tenant(hosts.tenant).max_runs}."
        if hosts.pinned:
            return f"Node {hosts.node}, which holds the work of the run to be rerun, has no free jobnet slot."
        serving = {name: node for name, node in self.nodes.items() if node.spec.serves(hosts.tenant, hosts.agent)}
        full = [
            f"{name} ({node.hosted} of {node.spec.jobnets})"
            for name, node in serving.items()
            if node.state == NodeState.UP
        ]
        if full:
            return f"Every node is full: {_some(full)}."
        if draining := [name for name, node in serving.items() if node.state == NodeState.DRAINING]:
            return f"Every node that may host it is drained: {_some(draining)}."
        if not serving and (barred := why_barred((node.spec for node in self.nodes.values()), hosts.tenant)):
            return barred
        return f"No node{f' of agent {hosts.agent}' if hosts.agent else ''} is up for tenant {hosts.tenant}."


def _some(names: list[str]) -> str:
    rest = len(names) - NAMES_IN_A_DETAIL
    return ", ".join(sorted(names)[:NAMES_IN_A_DETAIL]) + (f" and {rest} more" if rest > 0 else "")
