"""A jobnet as the engine reads it: defaults applied, includes unfolded, times and durations in microseconds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from jobnet.definitions import dated_globs, locks
from jobnet.definitions.expects import Expects, typed
from jobnet.definitions.params import Params
from jobnet.timing.calendars import Calendar
from jobnet.timing.instants import SECOND, Duration, Instant
from jobnet.timing.periods import BusinessDay, Period
from jobnet.timing.schedule import Schedule
from jobnet_worker.work import Work

Action = Literal["activate", "error", "pass", "wait"]
Overlap = Literal["wait", "skip", "hold_one", "allow", "replace"]
JobKind = Literal["run", "call", "task", "http", "include", "submit", "wait_for"]
TriggerKind = Literal[
    "cron", "quartz", "nth_business_day", "datetime", "business_day", "at", "every", "since_success", "events"
]

DEFAULT_SETTLE = 10 * SECOND
Watch = tuple[str, Duration]
"""What a node looks for: a glob, and how long its files must settle."""

ANY_NODE = "*"
"""As a job's agent."""
EACH = "*"
"""In a job's name, it stands for the number of any item."""


@dataclass(frozen=True, slots=True)
class Condition:
    """An event that a trigger or a `wait_for` job awaits."""

    kind: Literal["signal", "file", "jobnet"]
    subject: str
    """The signal's name, the glob or the jobnet's name."""
    agent: str | None = None
    settle: Duration = field(default=DEFAULT_SETTLE, kw_only=True)
    """How long a file must have been unchanged."""
    if_due: bool = False
    within: Duration | None = None
    match: tuple[str, ...] = ()
    """The parameters whose values a signal must share with the job."""
    job: str | None = None
    """The one job of that jobnet which is awaited."""
    existing: bool = True
    """Whether a file counts that was there before the wait began, or before the trigger was first applied."""

    def __str__(self) -> str:
        return f"job {self.subject}/{self.job}" if self.job else f"{self.kind} {self.subject}"

    @property
    def watch(self) -> Watch:
        return dated_globs.for_any_date(self.subject), self.settle

    def on(self, business_date: str) -> "Condition":
        """What a `wait_for` job of that date awaits."""
        if self.kind != "file":
            return self
        return replace(self, subject=dated_globs.filled(self.subject, date.fromisoformat(business_date)))


class Hold(NamedTuple):
    """Whose approval a job needs."""

    by: str | None = None
    """A group. With none, that of any operator will do."""
    members: int = 1


@dataclass(frozen=True, slots=True)
class FanOut:
    source: str | list[Any]
    """The list, or the parameter that holds it."""
    item: str
    max_parallel: int | None
    jobs: tuple["Job", ...]
    """Those of one item, in the order of the flow: `load/*`, then any that it includes."""


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    """An included job is named `including-job/its-own-name`."""
    kind: JobKind
    pattern: str
    """Its name, with `*` for each number of an item."""
    rank: int
    """Its position as written; included jobs follow the job that includes them."""
    after: tuple[str, ...]
    """Its predecessors, whose states decide what it does."""
    waits_for: tuple[str, ...]
    """Its predecessors, and the jobs that recover them."""
    followers: tuple[str, ...]
    """The jobs that wait for it."""
    parent: str | None
    """The `include` or `for_each` job that holds it. `after` and `followers` only ever name jobs of the same parent."""
    children: tuple[str, ...]
    when: dict[str, Action]
    """The action for each of finished, warning, error, unknown and passed, and for any exit code that has its own."""
    only_on: tuple[Schedule, ...]
    """If there are any, it runs only on the business dates for which one of them would fire."""
    always: bool
    spared: bool
    """A first cancel leaves it alone, since it or a job that holds it has `always`."""
    recovers: str | None
    recovers_when: Action
    """The action once the job that it recovers has failed, unless the exit code picks one."""
    recovered_by: tuple[str, ...]
    fan_out: FanOut | None
    params: Params
    """Its own, under those that an included jobnet declares."""
    expects: Expects
    """That of its own jobnet, and of those that include that."""
    work: Work | None
    """What a worker executes. An `include`, `submit` or `wait_for` job has none."""
    awaits: tuple[Condition, ...]
    """The events of a `wait_for` job, of which the first to come ends it."""
    submits: str | None
    """The jobnet of its child run."""
    priority: int | None
    """That of its child run."""
    agent: str | None
    uses: tuple[str, ...]
    queueless: bool
    timeout: Duration | None
    idle_timeout: Duration | None
    grace: Duration
    api: bool
    retries: int
    retry_delay: Duration
    backoff: float
    max_retry_delay: Duration | None
    retry_on: frozenset[int] | None
    """The only exit codes that are retried."""
    idempotent: bool
    hold: Hold | None
    offset: Duration
    delay: Duration
    restart: bool
    reschedule: bool


@dataclass(frozen=True, slots=True)
class Trigger:
    name: str
    kind: TriggerKind
    timing: str
    """A digest of the keys that say when it fires. A change makes it a retimed trigger."""
    schedule: Schedule
    params: Params
    start_within: Duration | Literal["next", "forever"] | None
    """As written; the engine knows the defaults."""
    coalesce: bool
    catch_up: bool
    jitter: Duration
    count: int | None
    conditions: tuple[Condition, ...]
    needs_all: bool
    was: str | None = None

    @property
    def on_the_clock(self) -> bool:
        """Whether its definition alone says when it fires."""
        return self.kind not in ("events", "since_success")


@dataclass(frozen=True, slots=True)
class Deadline:
    """By when each business date needs a success."""

    second: int
    """Since the date's midnight. It may pass 24:00."""
    calendar: Calendar | None
    """With one it applies to the open days, and without one to the dates that have a firing or a run."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The keys in force for a run: the jobnet's own, or those of one of its dated variants."""

    name: str | None
    period: Period
    day: BusinessDay
    zone: ZoneInfo
    overlap: Overlap
    max_runs: int | None
    priority: int
    agent: str | None
    params: Params
    late_start: Duration | None
    late_end: Duration | None
    deadline: Deadline | None
    notify_to: tuple[str, ...]
    notify_when: frozenset[str]
    notify_lines: int | None
    jobs: dict[str, Job]
    """As written."""
    order: tuple[str, ...]
    """Each job after those that it follows; an `include` job before its children, and they before its followers."""
    guards: tuple[str, ...]
    """The jobs that have a `hold`, or whose items or child runs may have one."""

    @property
    def locks(self) -> bool:
        """Whether an active run holds its lock."""
        return self.overlap != "allow"

    def every_job(self) -> Iterator[Job]:
        """Also those of an item of each fan-out, by their patterns."""
        return with_items(self.jobs.values())


def with_items(jobs: Iterable[Job]) -> Iterator[Job]:
    for job in jobs:
        yield job
        if job.fan_out:
            yield from with_items(job.fan_out.jobs)


@dataclass(frozen=True, slots=True)
class Definition:
    description: str
    own: Plan
    plans: tuple[Plan, ...]
    triggers: dict[str, Trigger]
    """By key: a trigger's name, or `plan/name` for one that belongs to a plan."""
    business_dates: Literal["any", "once", "in_order"] = "any"
    lock: tuple[str, ...] = ()
    """The parameters whose values each have a lock of their own."""
    was: str | None = None
    expects: Expects = field(default_factory=dict)

    @property
    def has_deadline(self) -> bool:
        return self.own.deadline is not None or any(plan.deadline for plan in self.plans)

    @property
    def parameters(self) -> set[str]:
        """The names that a submission may set at some time."""
        plans = self.own, *self.plans
        of_jobs = (each for plan in plans for job in plan.jobs.values() for each in (job.params, job.expects))
        return set().union(
            *(each.params for each in plans), *(each.params for each in self.triggers.values()), *of_jobs
        )

    def every_job(self) -> Iterator[Job]:
        """Yields those of all its plans."""
        return (job for plan in (self.own, *self.plans) for job in plan.every_job())

    def schedules(self) -> Iterator[Schedule]:
        """Yields those of its triggers, and those of its jobs' `only_on`."""
        yield from (trigger.schedule for trigger in self.triggers.values())
        yield from (each for job in self.every_job() for each in job.only_on)

    def typed(self, params: Params) -> Params:
        return typed(self.expects, params) if self.expects else params

    def lock_of(self, params: Params) -> str | None:
        return locks.value_of(self.lock, self.typed(params)) if self.lock else None

    def lock_of_trigger(self, trigger: Trigger) -> str | None:
        return self.lock_of(self.own.params | trigger.params)

    def plan_at(self, instant: Instant, business_date: str | None = None) -> Plan:
        """For work of that time and business date, which is by default the date of that time."""
        for plan in self.plans:
            day = date.fromisoformat(business_date) if business_date else plan.day.date_at(instant)
            if plan.period.holds(instant, day):
                return plan
        return self.own

    def business_date(self, instant: Instant) -> date:
        """Of a submission at that time."""
        return self.plan_at(instant).day.date_at(instant)

    def day_on(self, business_date: date) -> BusinessDay:
        """The zone and boundary in force on that date."""
        return self.plan_at(self.own.day.start_of(business_date), business_date.isoformat()).day
