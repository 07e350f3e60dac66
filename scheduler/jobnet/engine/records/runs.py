"""A run, with its jobs and their attempts."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from jobnet.definitions.compiled import Condition, Definition, Hold, Job, Plan, Trigger
from jobnet.definitions.compiler import compile_schedule
from jobnet.definitions.params import Params
from jobnet.engine.records.people import Involved, Vote, in_full, joined
from jobnet.engine.records.states import (
    ENDED_JOB,
    FAILED,
    JOB_MOVES,
    JOB_SUCCEEDED,
    RUN_MOVES,
    SHOWN_AS,
    URGENT_FIRST,
    IllegalMove,
    Origin,
    Phase,
    Reason,
    RunState,
)
from jobnet.timing.instants import Duration, Instant

JobnetKey = tuple[str, str]
"""Tenant and name."""
QueueKey = tuple[str, str, str]
"""Tenant, jobnet, and the value of its `lock` or nothing."""


class Blocker(NamedTuple):
    """What is in a run's way."""

    reason: Reason
    detail: str


NOT_LOOKED_AT = Blocker(Reason.SCHEDULER_DOWN, "No scheduler has looked at it yet.")


class Attempt(Struct, gc=False):
    id: str
    node: str | None
    """None for `include`, `submit` and `wait_for` jobs, which no worker executes."""
    sent_at: Instant
    started_at: Instant | None = None
    ended_at: Instant | None = None
    state: Phase | None = None
    exit_code: int | None = None
    detail: str | None = None
    incarnation: str = ""
    life: str = ""
    """The Redis life in which it was first offered."""
    lease: Duration = 0
    ahead: bool = False
    """It is of an item, and was sent to a node that was full."""
    secret: str = ""
    """With `api`, the secret part of its token, until it ends."""
    loaded: bool = False
    """Its job's own code has begun. This is known only of a job with `uses`."""


class Item(NamedTuple):
    """Which item a job is, or lies within."""

    fan_out: str
    """The `for_each` job."""
    number: int
    expansion: int
    element: Any = None
    """Only on the item's own job."""


@dataclass(slots=True)
class Expansion:
    """What a `for_each` job has become, in counts, so that nothing has to read its items to know."""

    number: int
    """That of the attempt which made it. An item's record with another is left from an earlier expansion."""
    width: int
    next: int = 0
    """The item to open next, or for a rerun to look at."""
    revisits: bool = False
    """Whether the items from there on may have records."""
    counts: dict[str, int] = field(default_factory=dict)
    """The items that have been opened, by phase."""
    queued: int = 0
    unknown: int = 0
    """These two count jobs at any depth."""
    declined: bool = False
    failure: str | None = None
    """The first."""
    failed_at: Instant | None = None
    failed_attempt: str | None = None
    child: str | None = None
    """The run that decides it: that of its first failure, or else of the last item to end."""
    too_large: bool = False
    """Its items' outputs are, for the jobs that follow."""
    largest: int = 0
    """The most bytes of outputs that an item has had, which bounds how many items are read at once."""

    def made(self, job: "JobRun") -> bool:
        return job.item is not None and job.item.expansion == self.number

    def count(self, phase: Phase, step: int) -> None:
        if left := self.counts.pop(phase, 0) + step:
            self.counts[phase] = left

    @property
    def open(self) -> int:
        return sum(count for phase, count in self.counts.items() if phase not in ENDED_JOB)

    @property
    def unopened(self) -> int:
        return self.width - sum(self.counts.values())

    @property
    def failed(self) -> bool:
        return any(phase in self.counts for phase in FAILED)


class Redo(NamedTuple):
    """How a rerun was asked for, as far as that bears on the child runs of a job."""

    again: bool = False
    anew: bool = False
    """A child that has ended is replaced by a new one."""
    version: str | None = None
    """`latest` or `same`, for a child whose jobnet has changed."""
    unattended: bool = False
    """A firing has asked, and no person."""


_NO_OUTPUTS: Params = {}
"""Shared, since most jobs have none. A job's outputs are replaced, never changed."""


@dataclass(slots=True, eq=False)
class JobRun:
    """A job within one run."""

    name: str
    phase: Phase = Phase.IDLE
    at: Instant = 0
    """When it was queued, when its wait is over, or when it ended."""
    attempts: tuple[Attempt, ...] = ()
    """The latest few."""
    earlier: int = 0
    """How many came before those, and are stored apart."""
    outputs: Params = field(default_factory=lambda: _NO_OUTPUTS)
    detail: str | None = None
    failures: int = 0
    """Retries used since it was last activated."""
    inherited: bool = False
    """It ended by another job's doing, without running."""
    forced: bool = False
    """A rerun activates it whatever its predecessors' states."""
    spent: bool = False
    """It has `reschedule: false` and belonged to an earlier run."""
    retry_state: dict[str, Any] | None = None
    """What a Celery task's `self.retry()` hands to its next attempt."""
    tried: bool = False
    """An attempt has ended since it was last activated."""
    bypassed: bool = False
    """It is `passed`, and counts as `finished`."""
    left_out: bool = False
    """Its `only_on` keeps it from running."""
    worked: bool = False
    """It had succeeded before a rerun, a job of one of its items has, or it has made a child run."""
    item: Item | None = None
    expansion: Expansion | None = None
    match: tuple[str, ...] = ()
    """The values that its signals must have."""
    met_by: int | None = None
    """The position of the event that ended its wait, if it had several."""
    files_since: Instant = 0
    """When its wait for a file with `existing: false` began. A retry does not move it."""
    old_files: str = ""
    """Digests of files from before then, so that no `chmod` passes for an arrival."""
    child: str | None = None
    """The run that a `submit` job goes by: its own child, or the run that had taken that child's date."""
    owns_child: bool = False
    suspends: bool = False
    """Its child is suspended because its own run is."""
    redo: Redo | None = None
    asks: tuple[Hold, ...] = ()
    """The approvals that it must get beyond its own `hold`, in place of other jobs."""
    votes: tuple[Vote, ...] = ()
    """Those that are not yet enough for a decision."""
    by_hand: bool = False
    """Its state, or that of one of its items, is the doing of an operator who needed no group's approval for that."""
    approved_in: int = 0
    rerun_in: int = 0
    lapsed_in: int = 0
    """These three are values of its run's `steered`. An approval counts only if it is later than each rerun of a job
    before it, and than its own lapse, which is when work that it had allowed was to be repeated."""

    @property
    def has_worked(self) -> bool:
        """Whether it has done anything that must not be repeated by accident. To wait is no such work."""
        is_executed = not self.attempts or self.attempts[-1].node is not None
        return self.worked or (self.phase in JOB_SUCCEEDED and is_executed)

    @property
    def is_item(self) -> bool:
        return self.item is not None and self.name == f"{self.item.fan_out}/{self.item.number}"

    @property
    def ended_by_attempt(self) -> bool:
        """Rather than by another job's doing, or an operator's."""
        return self.tried and self.attempts[-1].state == self.phase

    @property
    def exit_code(self) -> int | None:
        return self.attempts[-1].exit_code if self.ended_by_attempt else None

    @property
    def failed_at(self) -> Instant:
        first_item = self.expansion.failed_at if self.expansion else None
        return first_item or max(self.at, (self.attempts[-1].ended_at or 0) if self.attempts else 0)

    @property
    def failed_attempt(self) -> str | None:
        """The id of the attempt whose output tells why it failed, which may be that of one of its items."""
        if self.expansion and self.expansion.failed:
            return self.expansion.failed_attempt
        return self.attempts[-1].id if self.attempts and not self.inherited else None

    @property
    def deciding_child(self) -> str | None:
        return self.expansion.child if self.expansion else self.child

    @property
    def items(self) -> dict[str, int] | None:
        """By the states that users see, the most urgent first."""
        if self.expansion is None:
            return None
        counts = dict.fromkeys(URGENT_FIRST, 0)
        counts["cancelled" if self.phase in ENDED_JOB else "pending"] = self.expansion.unopened
        for phase, count in self.expansion.counts.items():
            counts[SHOWN_AS.get(Phase(phase)) or str(phase)] += count
        return {state: count for state, count in counts.items() if count}

    @property
    def summary(self) -> str | None:
        """Its detail, and how its items stand."""
        if self.votes:
            said = ", ".join(f"{each.name} ({each.choice})" for each in self.votes)
            return f"{self.detail or ''} So far: {said}.".lstrip()
        if self.expansion is None:
            return self.detail
        width, counts = self.expansion.width, ", ".join(f"{n:,} {state}" for state, n in (self.items or {}).items())
        told = f"{width:,} item{'s' * (width != 1)}: {counts}." if width else "Its list is empty."
        return " ".join(filter(None, (self.detail, told, self.expansion.failure if self.expansion.failed else None)))

    @property
    def state(self) -> str:
        return SHOWN_AS.get(self.phase) or str(self.phase)

    def events_in(self, spec: Job) -> tuple[Condition, ...]:
        """Returns the event that ended its wait, or else all that it has."""
        return spec.awaits if self.met_by is None or self.phase != Phase.FINISHED else spec.awaits[self.met_by :][:1]

    def move(self, phase: Phase, detail: str | None = None) -> None:
        if phase != self.phase and phase not in JOB_MOVES[self.phase]:
            raise IllegalMove(f"job {self.name} cannot go from {self.phase} to {phase}")
        self.phase, self.detail = phase, detail


class Jobs(dict[str, JobRun]):
    """A run's jobs by name. One that nothing has happened to takes no memory until it is asked for."""

    __slots__ = ()

    def __missing__(self, name: str) -> JobRun:
        job = self[name] = JobRun(name)
        return job


JobOverride = Literal["hold", "bypass"]


class Run(Struct, eq=False, omit_defaults=True, gc=False):
    id: str
    tenant: str
    jobnet: str
    version: int
    scheduled_at: Instant
    business_date: str
    params: Params | None = None
    """Only those of the submission or event."""
    trigger: str | None = None
    trigger_id: int | None = None
    key: str | None = None
    """Unique within the jobnet: it makes one run per firing or idempotency key."""
    origin: Origin = Origin.SUBMISSION
    state: RunState = RunState.NEW
    reason: Reason | None = None
    detail: str | None = None
    not_before: Instant | None = None
    """The end of the jitter of a firing that an event made, or of a submission's delay."""
    start_deadline: Instant | None = None
    """Only `runs/start_deadlines` sets it."""
    started_at: Instant | None = None
    ended_at: Instant | None = None
    node: str | None = None
    hosted: bool = False
    """Whether it holds a slot on that node."""
    rerun: bool = False
    suspended: bool = False
    cancelling: bool = False
    late: str | None = None
    """The last `late` deadline that it passed: `start` or `end`."""
    stands_for: int = 1
    waited_for: Reason | None = None
    """The reason that it had until it started."""
    who: str | None = None
    """Who submitted it."""
    traceparent: str | None = None
    lock: str | None = None
    """Its values of the parameters that the jobnet's `lock` names."""
    again: bool = False
    """It may run a business date that is done."""
    announced: bool = False
    """Its success has already fired the triggers that follow its jobnet."""
    backfill: str | None = None
    """Shared by the runs of one backfill, of which at most `max_parallel` are active."""
    max_parallel: int | None = None
    start_deadline_left: Duration | None = None
    """In place of `start_deadline`, while that stands still for a backfill."""
    debounce: str | None = None
    moved_from: Instant | None = None
    """The time of its firing, if an operator has moved it."""
    schedule: str | None = None
    """The keys of the run-time schedule that made it, as its cursor had them."""
    plan_by_time: bool = False
    """Release 0.1.0 made it, and chose its plan by its scheduled time alone."""
    cancelled_twice: bool = False
    overrides: dict[str, JobOverride] | None = None
    """By job, what becomes of it when it is activated."""
    has_held: bool = False
    """One of its jobs is held, whether or not others go on."""
    failed_job: str | None = None
    """Its first failure that stands, also while it goes on."""
    parent: str | None = None
    """The run whose `submit` job made it."""
    priority: int | None = None
    """In place of its jobnet's."""
    signalled: bool = False
    """A signal has been sent to it alone."""
    settled: Literal["waived", "done"] | None = None
    """What an operator has said of this child, so that a rerun of its parent leaves it alone."""
    involved: Involved | None = None
    """Those who have submitted, scheduled, signalled, rerun or overridden it, or a run that caused it."""
    steered: int | None = None
    """How often operators have rerun, marked, released or overridden its jobs. It dates approvals among those."""
    jobs: Jobs | None = None
    """None until it starts, which keeps a waiting run small."""

    @property
    def jobnet_key(self) -> JobnetKey:
        return self.tenant, self.jobnet

    @property
    def sent_ahead(self) -> bool:
        """Its order is with a full node. It is still waiting, but has its lock and counts against every limit."""
        return self.hosted and self.started_at is None

    @property
    def is_queued(self) -> bool:
        """Whether it waits in its run queue."""
        return self.state == RunState.WAITING and not self.hosted

    @property
    def is_unplaced(self) -> bool:
        """Whether it is in the inbox or in its run queue, and so on no node."""
        return self.state == RunState.NEW or self.is_queued

    @property
    def in_doubt(self) -> bool:
        """Whether it awaits a person's word, having perhaps run in a time that the database has lost."""
        return self.reason is not None and self.reason == Reason.IN_DOUBT and self.ended_at is None

    @property
    def is_firing(self) -> bool:
        """Whether overlap policies may skip, miss or replace it."""
        return self.origin == Origin.FIRING and not self.rerun

    @property
    def queue_key(self) -> QueueKey:
        return self.tenant, self.jobnet, self.lock or ""

    @property
    def gives_way(self) -> bool:
        return self.origin == Origin.BACKFILL and not self.rerun

    @property
    def nominal_at(self) -> Instant:
        """Its time before any move."""
        return self.scheduled_at if self.moved_from is None else self.moved_from

    def is_early(self, now: Instant) -> bool:
        """Whether it has never started, and its time is still to come."""
        return self.started_at is None and self.scheduled_at > now

    def lock_in(self, definition: Definition) -> str | None:
        return definition.lock_of(self.params_in(definition)) if definition.lock else None

    def move(self, state: RunState) -> None:
        if state != self.state and state not in RUN_MOVES[self.state]:
            raise IllegalMove(f"run {self.id} cannot go from {self.state} to {state}")
        self.state = state

    @property
    def people(self) -> Involved | None:
        """Those who are involved, in the form that is handed on to the runs that it causes."""
        return in_full(self.involved, self.who)

    def involve(self, others: Involved | None) -> None:
        if others:
            self.involved = joined(self.people, others)

    def steer(self) -> int:
        self.steered = (self.steered or 0) + 1
        return self.steered

    def stops(self, spec: Job) -> bool:
        """Whether a cancel has reached that job."""
        return self.cancelling and (self.cancelled_twice or not spec.spared)

    def priority_in(self, plan: Plan) -> int:
        return plan.priority if self.priority is None else self.priority

    def plan_in(self, definition: Definition) -> Plan:
        if not definition.plans:
            return definition.own
        return definition.plan_at(self.nominal_at, None if self.plan_by_time else self.business_date)

    def trigger_in(self, definition: Definition) -> Trigger | None:
        if self.trigger is None:
            return None
        if self.schedule:
            return compile_schedule(self.trigger, self.schedule, definition.own.day.starts)
        plan = self.plan_in(definition)
        return definition.triggers.get(f"{plan.name}/{self.trigger}") or definition.triggers.get(self.trigger)

    def params_in(self, definition: Definition) -> Params:
        trigger = self.trigger_in(definition)
        own = self.plan_in(definition).params
        return definition.typed({**own, **(trigger.params if trigger else {}), **(self.params or {})})


class Recovery(NamedTuple):
    """A person has had the cluster go on after its database went back."""

    found_at: Instant
    """When the loss was noticed. What clients have stored since is new."""
    until: Instant
    """When it went on. Whatever fell due by then is in doubt."""
    awaits_jobs: bool
    """No scheduler leads until the jobs that were running have ended."""


class Version(NamedTuple):
    id: int
    applied_at: Instant
    deleted_at: Instant | None = None


class Success(NamedTuple):
    """What a `since_success` trigger counts from."""

    scheduled_at: Instant
    started_at: Instant | None
    """None for a backfill, which counts by its scheduled time."""

    @classmethod
    def of(cls, run: Run, starts_at: Instant | None = None) -> "Success":
        """`starts_at` is for a run that has yet to start."""
        return cls(run.scheduled_at, None if run.origin == Origin.BACKFILL else run.started_at or starts_at)
