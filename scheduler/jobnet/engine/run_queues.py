"""Each jobnet's live runs: the order of the waiting ones, the lock, and which of them lack only a slot."""

import heapq
from bisect import bisect_left, insort
from dataclasses import dataclass, field
from typing import NamedTuple

from jobnet.engine.active import Active
from jobnet.engine.capacity import Hosts
from jobnet.engine.records import Blocker, JobnetKey, Run
from jobnet.engine.states import Origin, Reason
from jobnet.timing.instants import Instant

NOT_LOOKED_AT = Blocker(Reason.SCHEDULER_DOWN, "No scheduler has looked at it yet.")


class Terms(NamedTuple):
    """What admission needs of a waiting run's definition, kept so that many waiting jobnets need none loaded."""

    run: str
    locked: bool
    max_runs: int | None
    priority: int
    agent: str | None


@dataclass(slots=True, eq=False)
class RunQueue:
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
    blocker: Blocker | None = None

    @property
    def in_use(self) -> bool:
        return bool(self.waiting or self.excluded or self.active)


class Candidate(NamedTuple):
    """A run that lacks only a slot. Among a tenant's, the lowest goes first."""

    gives_way: bool
    is_new: bool
    """Runs that gave back their slot go before new ones."""
    rank: int
    at: Instant
    jobnet: str
    run: str


def _start_order(run: Run) -> tuple[Instant, str, str]:
    return run.scheduled_at, (run.trigger or "") if run.origin == Origin.FIRING else "", run.id


class RunQueues:
    def __init__(self) -> None:
        self.by_key: dict[JobnetKey, RunQueue] = {}
        self.touched: dict[JobnetKey, RunQueue] = {}
        """Those to look at again before the step ends."""
        self.stale: dict[JobnetKey, RunQueue] = {}
        """Those whose stored reason may be out of date. A few are looked at in each step."""
        self.ready: dict[Hosts, list[tuple[Candidate, JobnetKey]]] = {}
        self.returning: dict[Hosts, dict[str, Active]] = {}

    def touch(self, key: JobnetKey) -> RunQueue:
        queue = self.by_key.get(key)
        if queue is None:
            queue = self.by_key[key] = RunQueue(key)
        self.touched[key] = queue
        return queue

    def has_runs(self, jobnet: JobnetKey) -> bool:
        """Whether any is waiting or active."""
        return jobnet in self.by_key and self.by_key[jobnet].in_use

    def add(self, run: Run) -> None:
        queue = self.touch(run.jobnet_key)
        if run.is_firing:
            queue.firings[run.id] = run
        if run.reason == Reason.EXCLUDED:
            queue.excluded += 1
        else:
            insort(queue.waiting, run, key=_start_order)

    def remove(self, run: Run) -> RunQueue:
        queue = self.touch(run.jobnet_key)
        queue.firings.pop(run.id, None)
        if run.reason == Reason.EXCLUDED:
            queue.excluded -= 1
        elif queue.waiting[0] is run:
            del queue.waiting[0]
        else:
            del queue.waiting[bisect_left(queue.waiting, _start_order(run), key=_start_order)]
        if queue.ready and queue.ready[1] == run.id:
            queue.ready = None
        queue.terms = None
        return queue

    def activate(self, run: Run, locked: bool) -> None:
        queue = self.touch(run.jobnet_key)
        queue.active[run.id] = run
        if locked:
            queue.holder = run.id

    def deactivate(self, run: Run) -> bool:
        """Returns whether that frees the lock."""
        queue = self.touch(run.jobnet_key)
        del queue.active[run.id]
        if queue.holder != run.id:
            return False
        queue.holder = None
        return True

    def offer(self, queue: RunQueue, hosts: Hosts, priority: int) -> None:
        """Its first run lacks only a slot."""
        run = queue.waiting[0]
        if queue.ready != (hosts, run.id):
            queue.ready = hosts, run.id
            candidate = Candidate(False, True, -priority, run.scheduled_at, run.jobnet, run.id)
            heapq.heappush(self.ready.setdefault(hosts, []), (candidate, queue.key))

    def set_returning(self, active: Active, returning: bool) -> None:
        run = active.run
        if returning and not active.returning:
            active.returning = Hosts(run.tenant, active.plan.agent, run.node, active.pinned)
            self.returning.setdefault(active.returning, {})[run.id] = active
        elif active.returning and not returning:
            del self.returning[active.returning][run.id]
            if not self.returning[active.returning]:
                del self.returning[active.returning]
            active.returning = None

    def first_returning(self, hosts: Hosts) -> Candidate | None:
        if runs := self.returning.get(hosts):
            active = next(iter(runs.values()))
            return Candidate(False, False, 0, active.tick, "", active.run.id)
        return None

    def first(self, hosts: Hosts) -> Candidate | None:
        if hosts in self.returning:
            return self.first_returning(hosts)
        entries = self.ready.get(hosts)
        while entries:
            candidate, key = entries[0]
            if (queue := self.by_key.get(key)) and queue.ready == (hosts, candidate.run):
                return candidate
            heapq.heappop(entries)
        self.ready.pop(hosts, None)
        return None
