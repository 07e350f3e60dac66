"""The engine's facts, in memory."""

import heapq
import sys
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from operator import attrgetter, itemgetter

from jobnet.definitions.compiled import Definition
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.params import Params
from jobnet.definitions.reader import Bundle
from jobnet.engine.dates import deadlines
from jobnet.engine.facts import Facts
from jobnet.engine.graph.graph import Graph
from jobnet.engine.messages import Changes, Event, KeptSignal, RateUse
from jobnet.engine.records import (
    SUCCEEDED,
    Attempt,
    Blocker,
    Cursor,
    FormerSchedule,
    JobnetKey,
    JobRun,
    Jobs,
    KnownFiles,
    QueueKey,
    Run,
    Tenant,
    Unpaired,
    Version,
)
from jobnet.engine.timetable import cursors
from jobnet.errors import BadInput
from jobnet.simulation.memory_dates import MemoryDates
from jobnet.simulation.memory_deadlines import MemoryDeadlines
from jobnet.simulation.memory_overrides import MemoryOverrides
from jobnet.timing.instants import Instant


def _latest(runs: Iterable[Run | None]) -> Run | None:
    return max(filter(None, runs), key=attrgetter("scheduled_at", "id"), default=None)


class MemoryFacts:
    """Holds the very records that the engine changes. With `past`, what it lacks is read from there."""

    queries = 0

    def __init__(self, past: Facts | None = None) -> None:
        self._past = past
        self.recovery = past.recovery if past else None
        self.runs: dict[str, Run] = {}
        self.dates = MemoryDates(past.dates if past else None, self.runs)
        self.deadlines = MemoryDeadlines(past.deadlines if past else None)
        self.overrides = MemoryOverrides(past.overrides if past else None)
        self._named: dict[tuple[JobnetKey, str], int] = {}
        self._debounced: dict[tuple[str, str, str], dict[str, Run]] = defaultdict(dict)
        self.definitions: dict[int, Definition] = {}
        self._applied: dict[JobnetKey, Version] = {}
        self.heads: dict[JobnetKey, int] = {}
        self.tenants: dict[str, Tenant] = {}
        self.item_jobs: dict[tuple[str, str], JobRun] = {}
        self.attempts: dict[tuple[str, str, int], Attempt] = {}
        self.blockers: dict[QueueKey, Blocker | None] = {}
        self.cursors: dict[int, Cursor] = {}
        self.run_keys: set[tuple[str, str, str]] = set()
        self._due: list[tuple[Instant, str, str, str, int]] = []
        self._listeners: dict[tuple[str, str], list[Cursor]] = {}
        self.awaiting_events: dict[JobnetKey, set[int]] = defaultdict(set)
        """By jobnet, its triggers that await a file or a signal."""
        self._files: list[tuple[str, str, int]] = []
        self._successes: dict[QueueKey, set[str]] = defaultdict(set)
        self._taken_back: dict[QueueKey, set[str]] = defaultdict(set)
        self._last_success: dict[QueueKey, Run | None] = {}
        self._unpaired: dict[int, Unpaired] = defaultdict(Unpaired)
        self._known_files: dict[tuple[int, str], KnownFiles] = defaultdict(KnownFiles)
        self._signals: dict[tuple[str, str, str], KeptSignal] = {}
        self._kept: dict[str, dict[int, tuple[Instant, KeptSignal]]] = defaultdict(dict)
        self._signal_uses: dict[int, set[tuple[int, str, str]]] = defaultdict(set)
        self._children: dict[tuple[JobnetKey, str], str] = {}
        self._spent: dict[JobnetKey, set[str]] = defaultdict(set)

    def apply(self, bundle: Bundle, now: Instant) -> None:
        ids = count(1)
        self.tenants = {tenant: Tenant(resources=bundle.resources[tenant]) for tenant in bundle.tenants}
        for jobnet, body in bundle.jobnets.items():
            version = self.heads[jobnet] = next(ids)
            definition = self.definitions[version] = compile_body(body)
            self._applied[jobnet] = Version(version, now)
            if definition.has_deadline:
                self.deadlines.add_cursor(deadlines.cursor_for(jobnet, definition, version, now))
            for key, trigger in definition.triggers.items():
                cursor = cursors.new_cursor(jobnet, key, trigger, version, now, 0)
                cursor.id = next(ids)
                self.add_cursor(cursor, cursors.topics_of(jobnet[1], trigger))

    def add_cursor(self, cursor: Cursor, topics: Iterable[str]) -> None:
        self.cursors[cursor.id] = cursor
        if not cursor.retired:
            self._named[(cursor.tenant, cursor.jobnet), cursor.key] = cursor.id
        for topic in topics:
            listeners = self._listeners.setdefault((cursor.tenant, topic), [])
            insort(listeners, cursor, key=attrgetter("id"))
            if topic.startswith(("file:", "signal:")):
                self.awaiting_events[cursor.tenant, cursor.jobnet].add(cursor.id)
            if topic.startswith("file:") and len(listeners) == 1:
                self._files.append((cursor.tenant, topic, cursor.id))
        self.index(cursor)

    def index(self, cursor: Cursor) -> None:
        if cursor.due_at is not None:
            heapq.heappush(self._due, (cursor.due_at, cursor.tenant, cursor.jobnet, cursor.key, cursor.id))

    def note_signal(self, tenant: str, name: str, business_date: str, params: Params) -> None:
        self._signals[tenant, name, business_date] = KeptSignal(0, 0, params, business_date)

    def commit(self, changes: Changes) -> None:
        self.item_jobs.update((key, job) for key, job in changes.jobs.items() if job.item)
        self.attempts.update(changes.attempts)
        self.blockers.update(changes.blockers)
        self.dates.add(changes.dates, changes.runs.values())
        self.deadlines.commit(changes)
        for cursor in changes.triggers.values():
            self.cursors[cursor.id] = cursor
            self.index(cursor)
        for tenant, jobnet, job in changes.spent:
            self._spent[tenant, jobnet].add(job)
        for digest, kept in changes.signals.items():
            self._kept[digest].update((each[1].id, each) for each in kept)
        for use in changes.signal_uses:
            self._signal_uses[use[0]].add(use)
        for run in changes.runs.values():
            if run.parent and run.key:
                place = run.jobnet_key, run.key.removesuffix(run.id)
                self._children[place] = max(run.id, self._children.get(place, ""))
            if run.debounce is not None:
                self._debounced[run.tenant, run.jobnet, run.debounce][run.id] = run
            if run.key:
                self.run_keys.add((run.tenant, run.jobnet, run.key))
            for key in {run.queue_key, (*run.jobnet_key, "")} if run.started_at is not None else ():
                self._note_outcome(key, run)

    def _note_outcome(self, key: QueueKey, run: Run) -> None:
        if run.state in SUCCEEDED:
            self._successes[key].add(run.id)
            if key in self._last_success:
                self._last_success[key] = _latest([run, self._last_success[key]])
        elif run.rerun or run.announced:  # It may have succeeded before.
            self._successes[key].discard(run.id)
            self._taken_back[key].add(run.id)
            self._last_success.pop(key, None)

    def definition(self, version: int) -> Definition:
        if version not in self.definitions and self._past:
            self.definitions[version] = self._past.definition(version)
        return self.definitions[version]

    def current(self, jobnet: JobnetKey) -> Definition | None:
        """None if it is unknown or broken."""
        if jobnet not in self.heads and (head := next(self.versions(jobnet), None)):
            self.heads[jobnet] = head.id
        try:
            return self.definition(self.heads[jobnet]) if jobnet in self.heads else None
        except BadInput:
            return None

    def prefetch(self, versions: Iterable[int]) -> None:
        if self._past:
            self._past.prefetch(version for version in versions if version not in self.definitions)

    def versions(self, jobnet: JobnetKey) -> Iterator[Version]:
        if jobnet in self._applied:
            return iter([self._applied[jobnet]])
        return self._past.versions(jobnet) if self._past else iter(())

    def tenant(self, name: str) -> Tenant:
        return self.tenants.get(name) or (self._past.tenant(name) if self._past else Tenant())

    def due_triggers(self, now: Instant, limit: int) -> list[Cursor]:
        found: dict[int, Cursor] = {}
        while len(found) < limit and (due_at := self.next_due()) is not None and due_at <= now:
            cursor = self.cursors[heapq.heappop(self._due)[-1]]
            found[cursor.id] = cursor
        for cursor in found.values():
            self.index(cursor)
        return list(found.values())

    def next_due(self) -> Instant | None:
        while self._due and self.cursors[self._due[0][-1]].due_at != self._due[0][0]:
            heapq.heappop(self._due)
        return self._due[0][0] if self._due else None

    def trigger(self, trigger_id: int) -> Cursor | None:
        return self.cursors.get(trigger_id) or (self._past.trigger(trigger_id) if self._past else None)

    def cursor_of(self, jobnet: JobnetKey, key: str) -> Cursor | None:
        if (jobnet, key) in self._named:
            return self.cursors[self._named[jobnet, key]]
        return self._past.cursor_of(jobnet, key) if self._past else None

    def schedules(self, jobnet: JobnetKey, lock: str, limit: int) -> list[Cursor]:
        stored = self._past.schedules(jobnet, lock, limit) if self._past else []
        return [self.cursors.get(each.id, each) for each in stored]

    def former_schedules(self, jobnet: JobnetKey, lock: str, since: Instant, limit: int) -> list[FormerSchedule]:
        return self._past.former_schedules(jobnet, lock, since, limit) if self._past else []

    def is_made(self, cursor: Cursor, run_key: str) -> bool:
        return (cursor.tenant, cursor.jobnet, run_key) in self.run_keys

    def unpaired(self, trigger_id: int) -> Unpaired:
        return self._past.unpaired(trigger_id) if self._past else self._unpaired[trigger_id]

    def known_files(self, trigger_id: int, topic: str) -> KnownFiles:
        return self._past.known_files(trigger_id, topic) if self._past else self._known_files[trigger_id, topic]

    def has_listeners(self, tenant: str, topic: str) -> bool:
        return (tenant, topic) in self._listeners

    def listeners(self, tenant: str, topic: str, after: int, limit: int | None) -> list[Cursor]:
        listeners = self._listeners.get((tenant, topic), [])
        first = bisect_right(listeners, after, key=attrgetter("id"))
        return listeners[first : limit and first + limit]

    def pending_events(self) -> list[Event]:
        return self._past.pending_events() if self._past else []

    def file_topics(self) -> Collection[tuple[str, str, int]]:
        return self._files

    def jobs(self, run_id: str) -> Jobs:
        run = self.dates.run(run_id)
        return Jobs((name, job) for name, job in ((run and run.jobs) or Jobs()).items() if not job.item)

    def items(self, run_id: str, names: Sequence[str]) -> dict[str, JobRun]:
        found = {name: job for name in names if (job := self.item_jobs.get((run_id, name)))}
        if self._past and (missing := [name for name in names if name not in found]):
            found |= self._past.items(run_id, missing)
        return found

    def lineage(self, run: Run) -> Iterator[Run]:
        """Yields the run, its parent, and so on, as far as they take part."""
        found: Run | None = run
        while found:
            yield found
            found = self.runs.get(found.parent or "")

    def graph_of(self, run: Run) -> Graph:
        """With all its items, for a view."""
        plan = run.plan_in(self.definition(run.version))
        return Graph.with_items(run, plan, lambda holder, limit: (), partial(self.items, run.id), sys.maxsize)

    def last_success(self, key: QueueKey, but: Collection[str] = ()) -> Run | None:
        if but or key not in self._last_success:
            stored = self._past.last_success(key, {*but, *self._taken_back[key]}) if self._past else None
            found = _latest([stored, *map(self.runs.get, self._successes[key].difference(but))])
            return found if but else self._last_success.setdefault(key, found)
        return self._last_success[key]

    def debounced(self, jobnet: JobnetKey, value: str) -> list[Run]:
        stored = self._past.debounced(jobnet, value) if self._past else []
        found = {run.id: self.runs.get(run.id, run) for run in stored} | self._debounced.pop((*jobnet, value), {})
        waiting = {key: run for key, run in found.items() if run.started_at is None and run.ended_at is None}
        return list(self._debounced.setdefault((*jobnet, value), waiting).values())

    def rate_uses(self, now: Instant) -> list[RateUse]:
        return self._past.rate_uses(now) if self._past else []

    def dated_signal(self, tenant: str, name: str, business_date: str) -> KeptSignal | None:
        found = self._signals.get((tenant, name, business_date))
        return self._past.dated_signal(tenant, name, business_date) if found is None and self._past else found

    def signals(self, jobnet: JobnetKey, digests: Sequence[str], since: Instant) -> Iterator[KeptSignal]:
        rarest, *others = sorted((self._kept.get(each, {}) for each in digests), key=len)
        own = (each for number, each in rarest.items() if each[0] >= since and all(number in kept for kept in others))
        stored = self._past.signals(jobnet, digests, since) if self._past else ()
        found = chain(stored, (signal for _, signal in sorted(own, key=itemgetter(0))))
        return (each for each in found if (each.id, *jobnet) not in self._signal_uses.get(each.id, ()))

    def signal_uses(self, signal: int) -> Collection[tuple[int, str, str]]:
        return self._signal_uses.get(signal, set()).union(self._past.signal_uses(signal) if self._past else ())

    def child(self, jobnet: JobnetKey, key: str) -> Run | None:
        if (jobnet, key) in self._children:
            return self.runs[self._children[jobnet, key]]
        stored = self._past.child(jobnet, key) if self._past else None
        return stored and self.runs.get(stored.id, stored)

    def has_run_beside(self, jobnet: JobnetKey, lock: str | None, parent: str, since: Instant) -> bool:
        later = (run for run in self.runs.values() if run.jobnet_key == jobnet and run.scheduled_at >= since)
        return any(run.parent != parent and (not lock or run.lock == lock) for run in later) or bool(
            self._past and self._past.has_run_beside(jobnet, lock, parent, since)
        )

    def failing(self, key: QueueKey) -> Instant | None:
        return self._past.failing(key) if self._past else None

    def spent(self, jobnet: JobnetKey, jobs: Collection[str]) -> Collection[str]:
        return self._spent[jobnet].intersection(jobs).union(self._past.spent(jobnet, jobs) if self._past else ())
