"""The engine's memory, divided among the objects that own its parts. All of it can be rebuilt from what is stored."""

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import Any, TypeVar, TypeVarTuple

from jobnet.definitions.compiled import Job, Plan
from jobnet.definitions.params import size_of
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.facts import Facts
from jobnet.engine.graph.approvals import Approvals
from jobnet.engine.graph.graph import Graph
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.active_runs import ActiveRuns
from jobnet.engine.memory.backlog import Backlog, Budget, Timers
from jobnet.engine.memory.capacity import Capacity, Node
from jobnet.engine.memory.children import Children
from jobnet.engine.memory.gates import Gates
from jobnet.engine.memory.job_queues import JobQueues
from jobnet.engine.memory.matching import Matching
from jobnet.engine.memory.run_queues import RunQueue, RunQueues
from jobnet.engine.memory.task_turns import TaskTurns
from jobnet.engine.memory.waiters import Waiter, Waiters
from jobnet.engine.messages import (
    BYTES_IN_A_ROW,
    ROWS_IN_A_QUERY,
    Alert,
    AttemptReport,
    Changes,
    Command,
    Dispatch,
    Event,
    FilesSeen,
    Subject,
)
from jobnet.engine.records import Blocker, Cursor, Ids, Involved, JobnetKey, JobRun, Jobs, Run
from jobnet.engine.timetable.due import Timetable
from jobnet.timing.instants import Instant, local_date

A = TypeVarTuple("A")
R = TypeVar("R")

Suppose = Callable[[Run, Job, list[Any] | None], int | None]
"""For a driver that executes no job: the width to give a `for_each` job, unless the list that was found will do."""


@dataclass(slots=True, eq=False)
class Arrival:
    """A node's listing of files, on its way to those of one tenant who await them."""

    tenant: str
    seen: FilesSeen
    waiters: deque[Waiter]
    topics: deque[Iterator[bool]]
    """The turns that are left for the triggers of each."""


@dataclass(slots=True)
class Ahead:
    """What `send_ahead` keeps."""

    enabled: bool = False
    orders: dict[Node, dict[str, Dispatch]] = field(default_factory=dict)
    """The orders of runs that are not known to have started, oldest first."""
    items: dict[Node, dict[str, Dispatch]] = field(default_factory=dict)
    """The orders of items that are not known to have started, oldest first."""
    lowest_priority: dict[Node, dict[str, int]] = field(default_factory=dict)
    """By tenant, since the node last had none."""
    recalled: set[str] = field(default_factory=set)
    short: set[int] = field(default_factory=set)
    """The kinds of work whose latest job was short."""
    flowing: dict[Node, None] = field(default_factory=dict)
    """The nodes that have ended a short job in this step."""


class State:
    def __init__(self, facts: Facts, ids: Ids, now: Instant, suppose: Suppose | None = None) -> None:
        self.suppose = suppose
        self.facts = facts
        self.ids = ids
        self.now = now
        self.changes = Changes()
        self.ledger = Ledger(facts.dates)
        self._timetable: Timetable | None = None
        self.ticks = count(1)
        self.subject: Subject | None = None
        """The record that is being worked on, and is set aside if that fails."""

        self.runs: dict[str, Run] = {}
        self.active = ActiveRuns()
        self.attempts: dict[str, Dispatch] = {}
        self.capacity = Capacity(facts, self.ticks)
        self.budget = Budget(self._rows)
        self.run_queues = RunQueues(self.budget)
        self.job_queues = JobQueues(self.capacity)
        self.gates = Gates(facts, now)
        self.waiters = Waiters()
        self.matching = Matching()
        self.children = Children(self.budget)
        self.task_turns = TaskTurns()
        self.ahead = Ahead()

        self.reports: Backlog[AttemptReport] = Backlog(self.budget)
        self.reported: set[tuple[str, type]] = set()
        """The attempt and kind of each of those. Workers repeat themselves, and copies would crowd out the results."""
        self.taken_in: dict[str, int] = defaultdict(int)
        """For each tenant, the tick at which a submission of its was last taken in."""
        self.arrivals: Backlog[Arrival] = Backlog(self.budget)
        self.commands: Backlog[Command] = Backlog(self.budget)
        self.events: Backlog[Event] = Backlog(self.budget)
        self.fan_outs: Backlog[Active] = Backlog(self.budget)
        self.superseded: Backlog[tuple[Run, Blocker]] = Backlog(self.budget)
        self.looked_at = 0
        """Work that stores no row of its own, such as reading items or carrying large values, in rows' worth."""
        self.timers = Timers(self.budget)
        """These are due before runs start: offsets, retries and exclusions."""
        self.expiries = Timers(self.budget)
        """These are due after runs start: start deadlines and `late` limits."""

        # Work that one rule leaves for another within a step.
        self.unsettled: dict[str, Active] = {}
        self.arrived: list[Run] = []
        self.successes: dict[JobnetKey, list[Run]] = {}
        self.given_up: dict[tuple[str, str], None] = {}
        """Each tenant and business date for which a jobnet is newly given up."""
        self.unstored: dict[Event, None] = {}
        """Events that have come, or got further, and are not yet delivered to all."""
        self.answers: dict[tuple[Any, ...], Any] = {}
        self.freed = False

    def _rows(self) -> int:
        changes = self.changes
        rows = len(changes.runs) + len(changes.jobs) + len(changes.triggers) + len(changes.known_files)
        rows += len(changes.signals)
        return rows + self.looked_at + ROWS_IN_A_QUERY * self.facts.queries

    def carry(self, value: Any) -> None:
        """Count a user's value that the step reads or stores."""
        if value and not isinstance(value, int):
            self.looked_at += size_of(value) // BYTES_IN_A_ROW

    def ask_once(self, ask: Callable[[*A], R], *arguments: *A) -> R:
        """Returns a fact that many may want in one step."""
        if (key := (ask, *arguments)) not in self.answers:
            self.answers[key] = ask(*arguments)
        answer: R = self.answers[key]
        return answer

    @property
    def timetable(self) -> Timetable:
        self._timetable = self._timetable or Timetable(self.facts, self.now, self.changes.triggers)
        return self._timetable

    def end_step(self) -> Changes:
        """Returns the step's changes, and forgets what held only within it."""
        changes, self.changes, self._timetable = self.changes, Changes(), None
        changes.dates = self.ledger.take_changes()
        self.children.end_step()
        self.successes.clear()
        self.answers.clear()
        self.budget.spent.clear()
        return changes

    def save(self, run: Run) -> None:
        if run.params and run.id not in self.changes.runs:
            self.carry(run.params)
        self.changes.runs[run.id] = run

    def involve(self, run: Run, people: Involved | None) -> None:
        before = run.involved
        run.involve(people)
        if run.involved != before:
            self.save(run)

    def approvals(self, run: Run, graph: Graph) -> Approvals:
        return Approvals(run, graph, lambda jobnet: self.timetable.definition((run.tenant, jobnet)))

    def save_job(self, run: Run, job: JobRun) -> None:
        if (job.outputs or job.item) and (run.id, job.name) not in self.changes.jobs:
            self.carry(job.outputs)
            self.carry(job.item and job.item.element)
        self.changes.jobs[run.id, job.name] = job

    def announce(self, event: Event) -> None:
        """In order of arrival, which after an outage is not the order in which they are read."""
        if event.topic in self.waiters.of_tenant(event.tenant) or (
            event.fires and self.facts.has_listeners(event.tenant, event.topic)
        ):
            insort(self.events.of(event.tenant), event, key=attrgetter("at"))
            self.unstored[event] = None

    def set_timer(self, at: Instant, run: Run, subject: str) -> None:
        self.timers.set(at, run.tenant, run.id, subject)

    def give_turn(self, active: Active, name: str | None = None) -> None:
        """To that `for_each` job, or only to the run's cancel."""
        if name:
            active.turns[name] = None
        if not active.has_backlog:
            active.has_backlog = True
            self.fan_outs.of(active.run.tenant).append(active)

    def read_items(self, run: Run, names: Sequence[str]) -> dict[str, JobRun]:
        """With this step's changes."""
        self.looked_at += len(names)
        held, changed = run.jobs or Jobs(), self.changes.jobs
        found = {name: job for name in names if (job := held.get(name) or changed.get((run.id, name))) and job.item}
        missing = [name for name in names if name not in found]
        found |= self.facts.items(run.id, missing) if missing else {}
        for job in found.values():
            self.carry(job.outputs)
        return found

    def may_lack_outputs(self, run: Run, spec: Job) -> bool:
        """A driver that executes no job knows no outputs, and so cannot tell that a parameter is missing."""
        return self.suppose is not None and bool(spec.after or spec.parent or run.parent)

    def plan(self, run: Run) -> Plan:
        return run.plan_in(self.facts.definition(run.version))

    def queue_of(self, run: Run) -> RunQueue:
        """Which is looked at again before the step ends."""
        return self.run_queues.touch(run.queue_key)

    def current(self, stored: Run) -> Run:
        """As this step has left it."""
        return self.runs.get(stored.id) or self.changes.runs.get(stored.id, stored)

    def find_run(self, run_id: str) -> Run | None:
        """With its jobs."""
        self.active.get(run_id)
        return self.runs.get(run_id) or self.changes.runs.get(run_id) or self.facts.dates.run(run_id)

    def listeners(self, tenant: str, topic: str, after: int = -1, limit: int | None = None) -> list[Cursor]:
        """By id, with this step's changes."""
        if not self.facts.has_listeners(tenant, topic):
            return []
        return [self.changes.triggers.get(each.id, each) for each in self.facts.listeners(tenant, topic, after, limit)]

    def alert(self, run: Run, what: str, detail: str | None, attempt: str | None = None) -> None:
        plan = self.plan(run)
        if plan.notify_to and what in plan.notify_when:
            if run.business_date != local_date(run.scheduled_at, plan.zone).isoformat():
                detail = f"Its business date is {run.business_date}. {detail or ''}".strip()
            if run.lock:
                detail = f"Its lock value is {run.lock}. {detail or ''}".strip()
            self.changes.alerts.append(Alert(run, what, detail, plan.notify_to, attempt, plan.notify_lines))
