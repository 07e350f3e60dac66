"""Runs as users get them: from `Client`, from `simulate`, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.timing.instants import UTC, Instant, to_datetime


@dataclass
class Attempt:
    state: str
    node: str | None
    started_at: datetime | None
    ended_at: datetime | None
    exit_code: int | None
    detail: str | None


@dataclass
class Job:
    state: str
    node: str | None
    started_at: datetime | None
    ended_at: datetime | None
    exit_code: int | None
    attempts: int
    detail: str | None
    items: dict[str, int] | None
    """For a `for_each` job that has expanded, how many of its items are in each state."""
    child: str | None
    """The run that a `submit` job goes by."""


@dataclass
class Progress:
    """What a running job last gave to `jobnet_worker.progress`."""

    done: int | float
    total: int | float | None = None

    def __str__(self) -> str:
        done, total = (
            f"{each:,}" if isinstance(each, int) else f"{each or 0:,.6g}" for each in (self.done, self.total)
        )
        return f"{done} of {total} ({100 * self.done // self.total:.0f}%)" if self.total else f"{done} done"


@dataclass
class Vote:
    who: str
    choice: str
    """`approve`, `pass` or `bypass`, or `mark` and a state."""


@dataclass
class JobInFull(Job):
    kind: str
    after: list[str]
    parent: str | None
    outputs: dict[str, str]
    history: list[Attempt]
    item: str | None
    """An item's element, once it has begun."""
    inherited: bool
    """It ended by another job's doing, without running."""
    superseded: bool
    """A rerun has set aside all its attempts, so they and their output do not explain its state."""
    progress: Progress | None = None
    votes: list[Vote] = field(default_factory=list)
    """Those of a group's members that are not yet enough for a decision."""
    last_line: str | None = None
    """What it printed last, if it has failed and `detail` does not say so."""


@dataclass
class Record:
    """Who did what."""

    at: datetime
    who: str
    action: str
    subject: str
    comment: str | None
    options: dict[str, Any]
    done: bool
    """False until a scheduler has taken it."""
    error: str | None
    id: int
    jobnet: str | None
    """For a command to a run, whose record outlives it: the run's jobnet."""
    business_date: date | None
    summary: str
    """The action and its options in words, such as "declined pay"."""


@dataclass
class Run:
    id: str
    tenant: str
    jobnet: str
    trigger: str | None
    state: str
    reason: str | None
    detail: str | None
    scheduled_at: datetime
    business_date: date
    started_at: datetime | None
    ended_at: datetime | None
    node: str | None
    params: dict[str, str]
    waited_for: str | None
    """The reason that it had until it started, if it had to wait."""
    submitted_by: str | None
    timezone: str
    plan: str | None
    late: str | None
    """The last `late` deadline that it passed: `start` or `end`."""
    suspended: bool
    count: int
    """How many firings it stands for: more than one only for the rest of a long outage."""
    moved_from: datetime | None
    """The time of its firing, if an operator has moved it."""
    jobs: dict[str, Job]
    origin: str = "submission"
    """Or `firing`, or `backfill`."""
    rerun: bool = False
    failed_job: str | None = None
    """Its first failure that stands, also while it goes on."""
    parent: str | None = None
    """The run whose `submit` job made it."""
    priority: int = 0
    forecast: bool = False
    """Its state and times are as a forecast says that they will end up."""


@dataclass
class RunInFull(Run):
    jobs: dict[str, JobInFull]  # type: ignore[assignment]
    commands: list[Record] = field(default_factory=list)
    revision: int = 0
    """It rises when operators decide on its jobs or rerun them. `release` takes it."""


def join_runs(whole: RunInFull, page: RunInFull) -> RunInFull:
    """Returns the run with a further page of its jobs and commands."""
    whole.jobs |= page.jobs
    whole.commands = list({each.id: each for each in whole.commands + page.commands}.values())
    return whole


@dataclass
class Peak:
    node: str
    jobnets: int
    jobnet_cap: int
    jobs: int
    job_cap: int


@dataclass
class Step:
    """A job or a wait on a deadline's path."""

    text: str
    jobnet: str | None = None
    job: str | None = None
    """None for a wait."""
    state: str | None = None
    begins: datetime | None = None
    ends: datetime | None = None
    run_id: str | None = None
    """None for a run that exists only in a forecast."""
    forecast: bool = False
    """It has not ended yet, so its state, its end and its length are forecast."""


@dataclass
class Awaited:
    """A file, signal or approval that a deadline still awaits."""

    kind: str
    name: str
    """The file's path, the signal's name, or the `jobnet/job` to approve."""
    jobnet: str
    run_id: str | None
    """Of the run that awaits it, if that is stored."""
    at: datetime | None
    """The latest time that meets the deadline, which is always forecast. None if there is none, or none was found."""
    too_late: bool
    """Even its coming now would not meet the deadline."""
    text: str


@dataclass
class Deadline:
    tenant: str
    jobnet: str
    business_date: date
    due_at: datetime
    state: str
    """`met`, `missed`, `on_track` or `at_risk`."""
    expected_at: datetime | None
    """When it succeeded or will. None if no success is in sight."""
    path: list[str]
    """The jobs, as `jobnet/job`, and the waits that decide it, first to last."""
    steps: list[Step]
    """The same, as data."""
    detail: str | None
    """For one that is at risk or missed, what keeps it from any success, or else the step that lost the most time."""
    run_id: str | None
    """Of the run that decides it, unless that exists only in a forecast."""
    guesses: list[str]
    """Those of the forecast on which its state depends."""
    forecast: bool = False
    """`expected_at` has not happened."""
    must_come_by: list[Awaited] = field(default_factory=list)


@dataclass
class Dependent:
    jobnet: str
    business_date: date
    scheduled_at: datetime
    run_id: str | None
    """None for a run that has yet to be made."""
    state: str
    """Its state now, or `to_come`, for which `scheduled_at` is forecast."""


@dataclass
class Impact:
    run_id: str
    jobnet: str
    business_date: date
    state: str
    runs: list[Dependent]
    deadlines: list[Deadline]
    """As things stand."""
    after_rerun: list[Deadline]
    """If it is rerun now. Empty for a run with nothing to rerun."""
    latest_rerun_at: datetime | None
    """That still meets each deadline which a rerun now would save. It is always forecast."""
    detail: str
    guesses: list[str]
    must_come_by: list[Awaited] = field(default_factory=list)
    """For a run that waits, what it awaits, each with the time that the tightest deadline sets."""


@dataclass
class Miss:
    tenant: str
    jobnet: str
    what: str
    """`firing` or `deadline`."""
    at: datetime


@dataclass
class Size:
    nodes: int | None
    """None if some misses remain however many there are."""
    nodes_for_the_rest: int
    """The fewest that miss nothing but those."""
    jobnets: int
    jobs: str
    unavoidable: list[Miss]
    with_one_fewer: list[Miss]
    notes: list[str]


@dataclass
class Outlook:
    """The result of a simulation or forecast."""

    begins: datetime
    until: datetime
    runs: list[Run]
    peaks: list[Peak]
    notes: list[str]
    cut_short: bool = False
    """It had made as many runs as it may before the end of the period that was asked for."""
    deadlines: list[Deadline] = field(default_factory=list)
    """Those that are due in the period."""
    guesses: list[str] = field(default_factory=list)
    """Each thing that a forecast had to guess."""
    late_reruns: list[str] = field(default_factory=list)
    """The ids of reruns that end after their `late.end`, for which no alert is sent."""
    stuck: dict[str, str] = field(default_factory=dict)
    """By the id of a run that is left waiting for a jobnet whose run has ended with no success, that jobnet."""


def moment(instant: Instant | None, zone: ZoneInfo = UTC) -> datetime | None:
    return None if instant is None else to_datetime(instant, zone)


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, indent=indent)


def json_bytes(value: object) -> bytes:
    """The value as the API sends it. A lone surrogate, quoted in a refusal, becomes its JSON escape."""
    return to_json(value).encode(errors="backslashreplace")


def json_pieces(value: Any) -> Iterator[bytes]:
    """The same bytes as `json_bytes` gives, an entry of a list at a time, so that a caller can stop at a bound."""
    if isinstance(value, list):
        yield b"["
        for number, entry in enumerate(value):
            yield b", " * bool(number) + json_bytes(entry)
        yield b"]"
    elif is_dataclass(value) and not isinstance(value, Run):
        yield b"{"
        for number, (name, part) in enumerate(vars(value).items()):
            yield b", " * bool(number) + json_bytes(name) + b": "
            yield from json_pieces(part)
        yield b"}"
    else:
        yield json_bytes(value)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else vars(value)
