"""What goes into one step of the engine, and what comes out."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from jobnet.definitions.compiled import DEFAULT_SETTLE, Job, Watch
from jobnet.definitions.params import Params
from jobnet.engine.records import (
    Attempt,
    Blocker,
    Cursor,
    DateRecord,
    DeadlineCursor,
    DeadlineRecord,
    HeldEvent,
    Involved,
    JobnetKey,
    JobOverride,
    JobRun,
    KnownFile,
    NodeSpec,
    NodeState,
    Override,
    Phase,
    QueueKey,
    Redo,
    Run,
    Voice,
)
from jobnet.timing.instants import UTC, Duration, Instant, parse_time

STEP_SIZE = 1000
"""How many rows each loop of a step may change, unless its driver asks for fewer."""
BYTES_IN_A_ROW = 2048
ROWS_IN_A_QUERY = 5
"""So many bytes of users' values cost a budget as much as a row does, and a query as much as so many rows."""


@dataclass(slots=True)
class NodeChanged:
    spec: NodeSpec
    state: NodeState
    incarnation: str = ""


@dataclass(slots=True)
class Started:
    attempt: str
    at: Instant


@dataclass(slots=True)
class Loaded:
    """The job's own code has begun, which may be long after its attempt started. A rate counts from here."""

    attempt: str
    at: Instant


@dataclass(slots=True)
class Ended:
    attempt: str
    state: str
    at: Instant
    started_at: Instant | None = None
    exit_code: int | None = None
    detail: str | None = None
    outputs: Params = field(default_factory=dict)
    retry_in: Duration | None = None
    """When a task is to come back, whatever the job's `retries`."""
    retry_state: dict[str, Any] | None = None
    may_retry: bool = True
    retry_after: Duration | None = None
    """The delay that the job asked for, in place of its `retry_delay`."""
    loaded_at: Instant | None = None
    """As in `Loaded`. Without it, a rate counts from the end."""


@dataclass(slots=True)
class Withdrawn:
    """The attempt has not started and never will."""

    attempt: str
    wait: Duration | None = None
    spacing: Duration = 0
    """If a task's rate limit is the cause: how long until its node allows a start, and the time between two."""


@dataclass(slots=True)
class FilesSeen:
    node: str
    glob: str
    files: list[tuple[str, str, Instant]]
    """Each settled file's path, its signature, and when it appeared."""
    settle: Duration = DEFAULT_SETTLE

    @property
    def watch(self) -> Watch:
        return self.glob, self.settle


AttemptReport = Started | Loaded | Ended | Withdrawn
Report = AttemptReport | FilesSeen


@dataclass(slots=True)
class Signal:
    params: Params
    business_date: str | None = None
    run: str | None = None
    """The one run that it is for."""


@dataclass(slots=True)
class Cancel:
    pass


@dataclass(slots=True)
class Suspend:
    suspended: bool = True
    """False for `continue`."""


@dataclass(slots=True)
class Release:
    job: str
    action: Literal["activate", "error", "pass", "bypass"] = "activate"
    revision: int | None = None
    """The run's `steered` when the one who decides looked at it."""


@dataclass(slots=True)
class OverrideJob:
    """For a job that has yet to start. None lifts an earlier one."""

    job: str
    action: JobOverride | None


@dataclass(slots=True)
class Mark:
    job: str
    state: Phase


@dataclass(slots=True)
class Rerun:
    start: str | None = None
    only: str | None = None
    everything: bool = False
    version: int | None = None
    again: bool = False
    cascade: bool = False
    version_of_children: str | None = None
    unattended: bool = False

    @property
    def redo(self) -> Redo:
        anew = self.again and bool(self.start or self.only or self.everything)
        return Redo(self.again, anew, self.version_of_children, self.unattended)


@dataclass(slots=True)
class Waive:
    business_date: str | None = None
    """With it the subject is a jobnet, and without it a run."""
    lock: str | None = None
    """None for every value."""


@dataclass(slots=True)
class Done:
    """The work of a run, or with `business_date` of a jobnet's date, was done elsewhere."""

    business_date: str | None = None
    lock: str | None = None
    at: Instant | None = None
    cascade: bool = False


@dataclass(slots=True)
class Revise:
    """A client has changed the overrides of a date of the jobnet that is the subject."""

    business_date: str
    runs: list[str]
    """The date's live runs."""
    unskipped: list[list[str]]
    """The id and lock value of each skip that is gone."""
    freed: list[str]
    """The jobs whose hold or bypass is gone."""


Action = Revise | Signal | Cancel | Suspend | Release | OverrideJob | Mark | Rerun | Waive | Done


def action_of(name: str, options: Mapping[str, Any]) -> Action:
    """From the form in which commands are stored, and shown by `audit`."""
    match name:
        case "signal":
            return Signal(dict(options["params"]), options["business_date"], options.get("run"))
        case "cancel":
            return Cancel()
        case "suspend" | "continue":
            return Suspend(name == "suspend")
        case "release":
            return Release(options["job"], options["action"], options.get("revision"))
        case "override_job":
            return OverrideJob(options["job"], options["action"])
        case "mark":
            return Mark(options["job"], Phase(options["state"]))
        case "rerun":
            everything, again, cascade = (bool(options.get(name)) for name in ("all", "again", "cascade"))
            chosen = "latest" if options.get("latest") else "same" if options.get("same_version") else None
            jobs = options.get("from"), options.get("only"), everything
            return Rerun(*jobs, options.get("version"), again, cascade, chosen)
        case "override":
            return Revise(options["date"], *(options.get(name, []) for name in ("runs", "unskipped", "freed")))
        case "waive":
            return Waive(options.get("date"), options.get("lock"))
        case "done":
            at = parse_time(options["at"], UTC) if options.get("at") else None
            return Done(options.get("date"), options.get("lock"), at, bool(options.get("cascade")))
    raise ValueError(f"this scheduler knows no command {name}")


@dataclass(slots=True)
class Command:
    id: int
    tenant: str
    subject: str
    """A run's id, or a signal's name."""
    at: Instant
    who: str
    action: Action
    voice: Voice = field(default_factory=Voice)


@dataclass(slots=True, eq=False)
class Event:
    tenant: str
    topic: str
    at: Instant
    params: Params = field(default_factory=dict)
    business_date: str | None = None
    cause: "Command | Run | None" = None
    """What is set aside if it fails before it is stored, since that would make it again."""
    fires: bool = True
    """Whether triggers get it too, and not only `wait_for` jobs."""
    involved: Involved | None = None
    """Those who have sent it, or had a hand in the run whose success it is."""
    id: str | None = None
    """Set once it is stored, which it is only if one step could not deliver it to all."""
    taken_at: Instant | None = None
    """When its delivery began."""
    offered_to: int = -1
    """The last trigger that has had it."""
    waiters: deque[tuple[str, str, int, str]] | None = None
    """The run, job and attempt of each that is yet to have it."""


class Edited(set[JobnetKey]):
    """The jobnets whose triggers, pauses or overrides a client has changed. With no name, any of the tenant's."""

    def covers(self, jobnet: JobnetKey) -> bool:
        return jobnet in self or (jobnet[0], "") in self


@dataclass(slots=True)
class Inputs:
    nodes: list[NodeChanged] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    submissions: list[Run] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    """Files and signals that a forecast expects."""
    unread: set[str] = field(default_factory=set)
    """Tenants that have more commands than were read."""
    edited: Edited = field(default_factory=Edited)
    is_inbox: bool = False
    """The driver reads again whichever submissions the step leaves."""


@dataclass(slots=True)
class Dispatch:
    run: Run
    job: JobRun
    attempt: Attempt
    spec: Job

    @property
    def ahead(self) -> bool:
        """Its order soon lapses, and is recalled rather than sent again."""
        return self.attempt.ahead or self.run.sent_ahead

    @property
    def stopped(self) -> bool:
        return self.run.stops(self.spec)


class AlertSubject(NamedTuple):
    """For an alert on a business date, which may have no run."""

    tenant: str
    jobnet: str
    id: str
    """Of a run to link to, or empty."""


@dataclass(slots=True)
class Alert:
    run: Run | AlertSubject
    what: str
    detail: str | None
    channels: tuple[str, ...]
    attempt: str | None = None
    lines: int | None = None
    """How many of that attempt's last lines of output go with it."""


class RateUse(NamedTuple):
    until: Instant
    attempt: str
    resource: str
    tenant: str
    value: str | None = None
    """That of the parameter which the rate is `per`."""


class KeptSignal(NamedTuple):
    """A signal that a job which has yet to wait may take."""

    id: int
    """That of its command."""
    at: Instant
    params: Params
    business_date: str | None
    involved: Involved | None = None


@dataclass(slots=True)
class Changes:
    """First what to store in one transaction, then the effects that follow its commit."""

    runs: dict[str, Run] = field(default_factory=dict)
    jobs: dict[tuple[str, str], JobRun] = field(default_factory=dict)
    attempts: dict[tuple[str, str, int], Attempt] = field(default_factory=dict)
    """By run, job and number: those that have left their job's record."""
    triggers: dict[int, Cursor] = field(default_factory=dict)
    unpaired: dict[tuple[int, int], HeldEvent | None] = field(default_factory=dict)
    """By trigger and number; None for one that has been paired."""
    known_files: dict[tuple[int, str], KnownFile | None] = field(default_factory=dict)
    """By trigger and digest; None for one that is forgotten."""
    commands: dict[int, str | None] = field(default_factory=dict)
    """Each command that was taken, with its refusal if any."""
    blockers: dict[QueueKey, Blocker | None] = field(default_factory=dict)
    """The reason and detail that all of a queue's waiting runs share, so that none is rewritten."""
    events: dict[str, Event | None] = field(default_factory=dict)
    """Those that are partly delivered, and None for each that is done with."""
    dates: list[DateRecord] = field(default_factory=list)
    deadlines: dict[tuple[str, str, str], DeadlineRecord] = field(default_factory=dict)
    """By tenant, jobnet and business date."""
    deadline_cursors: list[DeadlineCursor] = field(default_factory=list)
    overrides: dict[str, Override] = field(default_factory=dict)
    rate_uses: list[RateUse] = field(default_factory=list)
    signals: dict[str, list[tuple[Instant, KeptSignal]]] = field(default_factory=dict)
    """By each digest under which one is to be found, with the latest time at which a run that takes it was made."""
    signal_uses: set[tuple[int, str, str]] = field(default_factory=set)
    """The signal, tenant and jobnet of each that has ended a wait."""
    spent: set[tuple[str, str, str]] = field(default_factory=set)
    alerts: list[Alert] = field(default_factory=list)
    failing: dict[QueueKey, Instant | None] = field(default_factory=dict)
    started: list[Run] = field(default_factory=list)
    left_in_inbox: int = 0

    locks: dict[QueueKey, str | None] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)
    stops: list[Attempt] = field(default_factory=list)
    recalls: list[str] = field(default_factory=list)
    """Attempts that were sent ahead, and are wanted back."""
    closed: list[str] = field(default_factory=list)
    """Attempts that are over."""


Subject = Run | Cursor | Command | Event | Report


class Poisoned(Exception):
    """Work on this record raised halfway, so the engine's memory is no longer to be trusted."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(type(subject).__name__)
        self.subject = subject
