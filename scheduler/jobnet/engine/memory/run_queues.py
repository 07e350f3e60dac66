"""Live runs, in a queue for each jobnet or lock value: their order, the lock, and which of them lack only a slot."""

import heapq
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from jobnet.engine.memory.active import Active, Progress
from jobnet.engine.memory.backlog import Backlog, Budget
from jobnet.engine.memory.capacity import Hosts, Share
from jobnet.engine.memory.lines import Line, note_served
from jobnet.engine.messages import Edited
from jobnet.engine.records import Blocker, JobnetKey, Origin, QueueKey, Reason, Run
from jobnet.timing.instants import Instant

K = TypeVar("K")
_NONE: dict[str, Run] = {}
"""Shared, since there may be a queue for every customer. It is replaced before a run is added."""


class Terms(NamedTuple):
    """What admission needs of a waiting run's definition, kept so that many waiting jobnets need none loaded."""

    run: str
    locked: bool
    max_runs: int | None
    priority: int
    agent: str | None
    lock_names: tuple[str, ...]
    slotless: bool
    previous: Blocker | None
    fan_out: Progress | None
    """That of the `for_each` job whose item has made it."""


@dataclass(slots=True, eq=False)
class RunQueue:
    key: QueueKey
    jobnet: "JobnetRuns"
    waiting: list[Run] = field(default_factory=list)
    """In start order, without those kept by `exclude`, by a maintenance window or by doubt."""
    excluded: int = 0
    in_doubt: dict[str, Run] = field(default_factory=lambda: _NONE)
    firings: dict[str, Run] = field(default_factory=lambda: _NONE)
    """The waiting runs that a trigger made, excluded or not."""
    active: tuple[Run, ...] | dict[Run, None] = ()
    """Oldest first. One alone is in a tuple, which is a quarter of the size."""
    holder: str | None = None
    ready: tuple[Hosts, str] | None = None
    """Its first waiting run, if that lacks only a slot."""
    terms: Terms | None = None
    """Of its first waiting run."""
    blocker: Blocker | None = None
    by_date: bool = False
    parked: "Candidate | None" = None
    """Its first waiting run, if only the jobnet's other runs are in its way."""
    is_stale: bool = False
    to_switch: deque[tuple[Run, Instant]] | None = None
    """The firings whose deadlines are yet to stop for a backfill, or to run on after it, each with since when."""

    priority: int = 0
    """Its jobnet's, as of when it last had no waiting run."""

    def order(self, run: Run) -> tuple[str | bool, int, Instant, str, str]:
        trigger = (run.trigger or "") if run.origin == Origin.FIRING else ""
        rank = -(self.priority if run.priority is None else run.priority)
        return run.business_date if self.by_date else run.gives_way, rank, run.scheduled_at, trigger, run.id

    @property
    def in_use(self) -> bool:
        return bool(self.waiting or self.excluded or self.active or self.in_doubt)


class Candidate(NamedTuple):
    """A run that lacks only a slot. Among a tenant's, the lowest goes first."""

    gives_way: bool
    is_new: bool
    """Runs that gave back their slot go before new ones."""
    rank: int
    at: Instant
    turn: int
    jobnet: str
    run: str
    key: QueueKey


@dataclass(slots=True, eq=False)
class JobnetRuns:
    """What a jobnet's queues share."""

    queues: dict[QueueKey, RunQueue] = field(default_factory=dict)
    active: dict[str, Run] = field(default_factory=dict)
    lock_names: dict[tuple[str, ...], int] = field(default_factory=dict)
    """How many locks are held under each `lock`. Those from before and after an edit would not keep each other out."""
    by_date: bool = False
    """Whether any of its queues is, or has been, in the order of business dates."""
    awaiting_dates: dict[QueueKey, RunQueue] = field(default_factory=dict)
    backfills: dict[str, int] = field(default_factory=dict)
    parked: list[Candidate] = field(default_factory=list)
    """Queues that only the jobnet's other runs hold back. One is woken at a time, however many there are."""
    paused: dict[str, Run] = field(default_factory=dict)
    """The firings that await the end of a maintenance window."""
    windows: list[tuple[object, ...]] = field(default_factory=list)
    """As they were when the first of those began to wait, or when all were last reviewed."""


def _count(counts: dict[K, int], key: K, step: int) -> None:
    if total := counts.get(key, 0) + step:
        counts[key] = total
    else:
        del counts[key]


def _candidate(queue: RunQueue, terms: Terms) -> Candidate:
    run, key = queue.waiting[0], queue.key
    return Candidate(run.gives_way, True, -terms.priority, run.scheduled_at, 0, run.jobnet, run.id, key)


class RunQueues:
    def __init__(self, budget: Budget) -> None:
        self.by_key: dict[QueueKey, RunQueue] = {}
        self.by_jobnet: dict[JobnetKey, JobnetRuns] = {}
        self.touched: dict[QueueKey, RunQueue] = {}
        """Those to look at again before the step ends."""
        self.stale: Backlog[RunQueue] = Backlog(budget)
        """Those whose stored reason may be out of date. A few are looked at in each step."""
        self.switching: Backlog[RunQueue] = Backlog(budget)
        """Those that have deadlines to switch."""
        self.standing_still: dict[QueueKey, RunQueue] = {}
        """Those whose deadlines wait for a backfill."""
        self.ready: dict[Hosts, Line[Candidate]] = {}
        self.returning: dict[Hosts, dict[str, Active]] = {}
        self.last_slotless: dict[str, int] = {}

    def slotless_share(self, tenant: str) -> Share:
        return 0, self.last_slotless.get(tenant, 0), tenant

    def touch(self, key: QueueKey) -> RunQueue:
        queue = self.by_key.get(key)
        if queue is None:
            jobnet = self.by_jobnet.get(key[:2]) or self.by_jobnet.setdefault(key[:2], JobnetRuns())
            queue = self.by_key[key] = jobnet.queues[key] = RunQueue(key, jobnet)
        self.touched[key] = queue
        return queue

    def discard(self, queue: RunQueue) -> None:
        del self.by_key[queue.key], queue.jobnet.queues[queue.key]
        if not queue.jobnet.queues:
            del self.by_jobnet[queue.key[:2]]

    def reconsider(self, key: QueueKey) -> None:
        """What the queue's first run needs may have changed."""
        self.touch(key).terms = None

    def mark_stale(self, queues: Iterable[RunQueue]) -> None:
        for queue in queues:
            if not queue.is_stale:
                queue.is_stale = True
                self.stale.of(queue.key[0]).append(queue)

    def of_edited(self, edited: Edited) -> dict[JobnetKey, JobnetRuns]:
        """Returns those of the jobnets that have runs."""
        keys = sorted(edited) if all(name for _, name in edited) else filter(edited.covers, self.by_jobnet)
        return {key: self.by_jobnet[key] for key in keys if key in self.by_jobnet}

    def reconsider_awaited_dates(self, jobnet: JobnetRuns) -> None:
        """An edit may have changed which dates are due."""
        for queue in jobnet.awaiting_dates.values():
            queue.terms = None
        self.mark_stale(jobnet.awaiting_dates.values())

    def reconsider_dates(self, key: QueueKey) -> None:
        """A date of that lock value has changed, or with no value a date of every queue of the jobnet."""
        if (jobnet := self.by_jobnet.get(key[:2])) is None or not jobnet.by_date:
            return
        queues = jobnet.queues
        for each in (key, (key[0], key[1], "")) if key[2] else queues:
            if (queue := queues.get(each)) and queue.by_date:
                queue.terms = None
                if key[2] or len(queues) == 1:
                    self.touched[each] = queue
                else:
                    self.mark_stale([queue])

    def has_runs(self, key: QueueKey) -> bool:
        """Whether any is waiting or active. With no lock value, of the whole jobnet."""
        if key[2]:
            return key in self.by_key and self.by_key[key].in_use
        jobnet = key[:2]
        return jobnet in self.by_jobnet and any(queue.in_use for queue in self.by_jobnet[jobnet].queues.values())

    def add(self, run: Run, by_date: bool, priority: int) -> None:
        """`priority` is that of its jobnet."""
        queue = self.touch(run.queue_key)
        if not queue.waiting:
            queue.priority = priority
            queue.by_date &= bool(queue.excluded or queue.in_doubt)
        if by_date and not queue.by_date:
            queue.by_date = queue.jobnet.by_date = True
            queue.waiting.sort(key=queue.order)
        if run.in_doubt:
            queue.in_doubt = queue.in_doubt or {}
            queue.in_doubt[run.id] = run
            return
        if run.is_firing:
            queue.firings = queue.firings or {}
            queue.firings[run.id] = run
        if run.reason == Reason.PAUSED:
            queue.jobnet.paused[run.id] = run
        if run.reason in (Reason.EXCLUDED, Reason.PAUSED):
            queue.excluded += 1
        elif not queue.waiting or queue.order(queue.waiting[-1]) < queue.order(run):
            queue.waiting.append(run)
        else:
            insort(queue.waiting, run, key=queue.order)

    def remove(self, run: Run) -> RunQueue:
        queue = self.touch(run.queue_key)
        if queue.in_doubt.pop(run.id, None):
            return queue
        queue.firings.pop(run.id, None)
        queue.jobnet.paused.pop(run.id, None)
        if run.reason in (Reason.EXCLUDED, Reason.PAUSED):
            queue.excluded -= 1
        elif queue.waiting[0] is run:
            del queue.waiting[0]
        else:
            del queue.waiting[bisect_left(queue.waiting, queue.order(run), key=queue.order)]
        if queue.ready and queue.ready[1] == run.id:
            queue.ready = None
        queue.terms = None
        return queue

    def activate(self, active: Active) -> None:
        run = active.run
        queue = self.touch(run.queue_key)
        queue.jobnet.active[run.id] = run
        if isinstance(queue.active, dict):
            queue.active[run] = None
        else:
            queue.active = dict.fromkeys((*queue.active, run)) if queue.active else (run,)
        if active.plan.locks:
            queue.holder = run.id
        self._count(queue, active, +1)

    def deactivate(self, active: Active) -> bool:
        """Returns whether that frees the lock."""
        run = active.run
        queue = self.touch(run.queue_key)
        del queue.jobnet.active[run.id]
        if isinstance(queue.active, dict):
            del queue.active[run]
        else:
            queue.active = ()
        self._count(queue, active, -1)
        if queue.holder != run.id:
            return False
        queue.holder = None
        return True

    def _count(self, queue: RunQueue, active: Active, step: int) -> None:
        if active.plan.locks:
            _count(queue.jobnet.lock_names, active.definition.lock, step)
        if active.run.backfill:
            _count(queue.jobnet.backfills, active.run.backfill, step)

    def offer(self, queue: RunQueue, hosts: Hosts, terms: Terms) -> None:
        """Its first run lacks only a slot."""
        run = queue.waiting[0]
        if queue.ready != (hosts, run.id):
            queue.ready = hosts, run.id
            line = self.ready.get(hosts) or self.ready.setdefault(hosts, Line())
            line.add(_candidate(queue, terms), terms.fan_out)

    def take(self, run: Run, now: Instant) -> RunQueue:
        """As `remove`, for a run that has had its turn."""
        if run.parent and (terms := self.by_key[run.queue_key].terms):
            note_served(terms.fan_out, now)
        return self.remove(run)

    def park(self, queue: RunQueue, terms: Terms) -> None:
        if queue.parked != (candidate := _candidate(queue, terms)):
            queue.parked = candidate
            heapq.heappush(queue.jobnet.parked, candidate)

    def unpark(self, jobnet: JobnetRuns) -> RunQueue | None:
        while jobnet.parked:
            candidate = heapq.heappop(jobnet.parked)
            if (queue := jobnet.queues.get(candidate.key)) and queue.parked == candidate:
                queue.parked = None
                return self.touch(queue.key)
        return None

    def set_returning(self, active: Active, returning: bool) -> None:
        run = active.run
        if returning and not active.returning:
            where = active.plan.agent, run.node, active.pinned
            active.returning = Hosts(run.tenant, *where, False, run.gives_way, active.priority)
            self.returning.setdefault(active.returning, {})[run.id] = active
        elif active.returning and not returning:
            del self.returning[active.returning][run.id]
            if not self.returning[active.returning]:
                del self.returning[active.returning]
            active.returning = None

    def first(self, hosts: Hosts) -> Candidate | None:
        def stands(candidate: Candidate) -> bool:
            queue = self.by_key.get(candidate.key)
            return queue is not None and queue.ready == (hosts, candidate.run)

        if hosts.returning is not None:
            for active in self.returning.get(hosts, {}).values():
                run = active.run
                return Candidate(hosts.gives_way, False, -hosts.returning, active.tick, 0, "", run.id, run.queue_key)
            return None
        found = self.ready[hosts].first(stands) if hosts in self.ready else None
        if found is None:
            self.ready.pop(hosts, None)
        return found
