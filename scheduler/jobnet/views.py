"""Runs as users get them: from `Client`, from `simulate`, and as JSON."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions import compiled
from jobnet.definitions.params import texts_of
from jobnet.engine import records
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


@dataclass
class JobInFull(Job):
    kind: str
    after: list[str]
    parent: str | None
    outputs: dict[str, str]
    history: list[Attempt]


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
    jobs: dict[str, Job]


@dataclass
class RunInFull(Run):
    jobs: dict[str, JobInFull]  # type: ignore[assignment]
    commands: list[Record] = field(default_factory=list)


@dataclass
class Peak:
    node: str
    jobnets: int
    jobnet_cap: int
    jobs: int
    job_cap: int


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


def moment(instant: Instant | None, zone: ZoneInfo = UTC) -> datetime | None:
    return None if instant is None else to_datetime(instant, zone)


def view_of(
    run: records.Run, definition: compiled.Definition | None, blocker: tuple[str, str] | None, full: bool = False
) -> Run:
    """`blocker` is what keeps a waiting run that has no reason of its own. A broken definition is passed as None."""
    plan = definition.plan_at(run.scheduled_at) if definition else None
    zone = plan.zone if plan else UTC
    waiting = run.state in ("new", "waiting")
    reason, detail = blocker if waiting and blocker and not run.reason else (run.reason, run.detail)
    known = run.jobs or {}
    jobs: dict[str, Any] = {}
    for name in plan.jobs if plan else known:
        job = known.get(name) or records.JobRun(name)
        jobs[name] = _job_in_full(job, plan.jobs[name] if plan else None, zone) if full else _job(job, zone)
    return (RunInFull if full else Run)(
        run.id,
        run.tenant,
        run.jobnet,
        run.trigger,
        "waiting" if waiting else run.state,
        reason,
        detail,
        to_datetime(run.scheduled_at, zone),
        date.fromisoformat(run.business_date),
        moment(run.started_at, zone),
        moment(run.ended_at, zone),
        run.node,
        texts_of(run.params_in(definition) if definition else run.params or {}),
        run.waited_for if run.started_at is not None else None,
        run.who,
        zone.key,
        plan.name if plan else None,
        run.late,
        run.suspended,
        run.stands_for,
        jobs,
    )


def started_attempts(job: records.JobRun) -> list[records.Attempt]:
    return [attempt for attempt in job.attempts if attempt.started_at is not None]


def _job(job: records.JobRun, zone: ZoneInfo) -> Job:
    started = started_attempts(job)
    if not started:
        return Job(job.state, None, None, None, None, 0, job.detail)
    last = started[-1]
    times = moment(last.started_at, zone), moment(last.ended_at, zone)
    return Job(job.state, last.node, *times, last.exit_code, len(started), job.detail)


def _job_in_full(job: records.JobRun, spec: compiled.Job | None, zone: ZoneInfo) -> JobInFull:
    history = [
        Attempt(
            each.state or "running",
            each.node,
            moment(each.started_at, zone),
            moment(each.ended_at, zone),
            each.exit_code,
            each.detail,
        )
        for each in started_attempts(job)
    ]
    return JobInFull(
        **vars(_job(job, zone)),
        kind=spec.kind if spec else "run",
        after=list(spec.after) if spec else [],
        parent=spec.parent if spec else None,
        outputs=texts_of(job.outputs),
        history=history,
    )


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, indent=indent)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else vars(value)
