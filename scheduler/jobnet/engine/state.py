"""The engine's memory. All of it can be rebuilt from the stored runs."""

import heapq
from bisect import insort
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine.facts import Facts
from jobnet.engine.ids import Ids
from jobnet.engine.messages import Alert, Changes, Dispatch, Event
from jobnet.engine.records import Cursor, JobnetKey, JobRun, NodeSpec, NodeState, Run
from jobnet.timing.instants import Instant

Rank = tuple[bool, int, float, int, str]
"""The lowest is chosen. It ends in the node's name."""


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
    given: int = 0
    """The tick at which it was last given work."""
    rank: Rank | None = None
    """Its entry in the state's `ranking`."""

    @property
    def lost(self) -> bool:
        return self.state in ("stopping", "down")


class Lane(NamedTuple):
    """What a queued job needs. Jobs that need the same queue together, so a blocked one delays no other kind."""

    tenant: str
    host: str | None
    """None for a job that names an agent."""
    agent: str | None
    movable: bool
    uses: tuple[str, ...]
    queueless: bool
    home: str | None = None
    """The run's host, if that is one of the agent's nodes: it takes the job even while it drains."""


class Hosts(NamedTuple):
    """Where a run may be hosted. Runs that want a slot queue by this."""

    tenant: str
    agent: str | None
    node: str | None
    pinned: bool


@dataclass(slots=True, eq=False)
class Active:
    """What is derived for a run from its start to its end."""

    run: Run
    jobs: dict[str, JobRun]
    definition: Definition
    plan: Plan
    tick: int
    last_at: Instant
    host: Node | None = None
    """Set while it holds a slot."""
    pinned: bool = False
    returning: Hosts | None = None
    open: int = 0
    phases: Counter[str] = field(default_factory=Counter)
    awaited: dict[str, int] = field(default_factory=dict)
    """For each job, how many of its predecessors have yet to end."""
    unfinished: Counter[str] = field(default_factory=Counter)
    """For each `include` job, how many of its children have yet to end."""
    queued: dict[str, Lane | None] = field(default_factory=dict)
    handed: dict[str, dict[str, tuple[int, str]]] = field(default_factory=dict)
    """The outputs that each ended job hands on, with the order in which they were set."""


class Terms(NamedTuple):
    """What admission needs of a waiting run's definition, kept so that many waiting jobnets need none loaded."""

    run: str
    locked: bool
    max_runs: int | None
    priority: int
    agent: str | None


@dataclass(slots=True, eq=False)
class RunQueue:
    """A jobnet's live runs."""

    key: JobnetKey
    waiting: list[Run] = field(default_factory=list)
    """In start order, without those kept by `exclude`."""
    excluded: int = 0
    firings: dict[str, Run] = field(default_factory=dict)
    """The waiting runs that a trigger made, excluded or not."""
    active: dict[str, Run] = field(default_factory=dict)
    holder: str | None = None
    ready: tuple[Hosts, str] | None = None
    """Its first waiting run, if that lacks only a slot."""
    terms: Terms | None = None
    """Of its first waiting run."""
    blocker: tuple[str, str] | None = None


Timer = tuple[Instant, str, str]
"""When, a run's id, and a job's name or what to check. One that no longer applies is ignored when it comes up."""


class State:
    def __init__(self, facts: Facts, ids: Ids) -> None:
        self.facts = facts
        self.ids = ids
        self.now: Instant = 0
        self.changes = Changes()
        self.ticks = count(1)

        self.runs: dict[str, Run] = {}
        self.active: dict[str, Active] = {}
        self.run_queues: dict[JobnetKey, RunQueue] = {}
        self.attempts: dict[str, Dispatch] = {}
        self.nodes: dict[str, Node] = {}
        self.roomy: dict[str, Node] = {}
        self.ranking: list[Rank] = []
        """The roomy nodes, best first, so that choosing a host does not look at every node."""
        self.to_rank: set[Node] = set()
        """Whoever changes a node's room, cap, counts or `given` adds it here."""
        self.caps_change: Instant | None = None
        self.hosted: Counter[str] = Counter()
        self.served: dict[str, int] = {}
        self.resources: Counter[tuple[str, str]] = Counter()

        self.ready: dict[Hosts, list[tuple[int, Instant, str, str]]] = {}
        self.stale: dict[JobnetKey, RunQueue] = {}
        """Lines whose stored reason may be out of date. A few are looked at in each step."""
        self.returning: dict[Hosts, dict[str, Active]] = {}
        self.lanes: dict[Lane, list[tuple[Instant, int, int, str, str]]] = {}
        self.waits: dict[tuple[str, str], dict[tuple[str, str], Active]] = {}
        self.timers: list[Timer] = []
        """Due before runs start: offsets, retries and exclusions."""
        self.deadlines: list[Timer] = []
        """Due after runs start."""

        # Work that one rule leaves for another within a step.
        self.unsettled: dict[str, Active] = {}
        self.touched: dict[JobnetKey, RunQueue] = {}
        self.fresh_lanes: set[Lane] = set()
        self.arrived: list[Run] = []
        self.events: deque[Event] = deque()
        self.successes: list[Run] = []
        self.signals: list[Event] = []
        self.freed = False

    def save(self, run: Run) -> None:
        self.changes.runs[run.id] = run

    def announce(self, event: Event) -> None:
        """In order of arrival, which after an outage is not the order in which they are read."""
        insort(self.events, event, key=lambda each: each.at)

    def set_timer(self, at: Instant, run: Run, subject: str) -> None:
        heapq.heappush(self.timers, (at, run.id, subject))

    def plan(self, run: Run) -> Plan:
        return self.facts.definition(run.version).plan_at(run.scheduled_at)

    def queue(self, key: JobnetKey) -> RunQueue:
        """The jobnet's line, which is looked at again before the step ends."""
        queue = self.run_queues.get(key)
        if queue is None:
            queue = self.run_queues[key] = RunQueue(key)
        self.touched[key] = queue
        return queue

    def find_run(self, run_id: str) -> Run | None:
        return self.runs.get(run_id) or self.changes.runs.get(run_id) or self.facts.run(run_id)

    def listeners(self, tenant: str, topic: str) -> list[Cursor]:
        found = (self.changes.triggers.get(each.id, each) for each in self.facts.listeners(tenant, topic))
        return [each for each in found if not each.error]

    def alert(self, run: Run, what: str, detail: str | None) -> None:
        plan = self.plan(run)
        if plan.notify_to and what in plan.notify_when:
            self.changes.alerts.append(Alert(run, what, detail, plan.notify_to))
