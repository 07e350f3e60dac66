"""Evidence that each job which was due has run."""

from dataclasses import dataclass, field
from datetime import date, datetime

from jobnet.client.arguments import Name, Words
from jobnet.client.operation import operation

LONGEST_DAYS = 3660


@dataclass
class Decision:
    """What somebody has said about a run or its business date."""

    at: datetime
    who: str | None
    """None if only the record of the date tells of it, and the audit does not."""
    subject: str | None
    """The identity provider's, for one who had signed in. It tells namesakes apart."""
    action: str
    summary: str
    comment: str | None = None
    done: bool = True
    """False until a scheduler has taken it."""


@dataclass
class Row:
    """A run, a firing that has none, or else what was decided about a business date that has neither."""

    business_date: date
    jobnet: str
    timezone: str
    state: str
    """A run's state, or else `no_run`, `to_come`, `overdue` or `pruned`."""
    reason: str | None = None
    detail: str | None = None
    trigger: str | None = None
    origin: str | None = None
    """`firing`, `submission` or `backfill`."""
    lock: str | None = None
    run: str | None = None
    parent: str | None = None
    version: int | None = None
    scheduled_at: datetime | None = None
    moved_from: datetime | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    submitted_by: str | None = None
    submitter_subject: str | None = None
    rerun: bool = False
    """The run was rerun: by those in `reruns`, by a later firing, or with its parent."""
    reruns: list[Decision] = field(default_factory=list)
    approvals: list[Decision] = field(default_factory=list)
    overrides: list[Decision] = field(default_factory=list)
    waivers: list[Decision] = field(default_factory=list)
    """Each `waive` and `done`."""
    deadline: str | None = None
    """That of the business date: `met`, `missed`, or `open` until it is judged."""
    deadline_at: datetime | None = None
    pruned: list[str] = field(default_factory=list)
    """`runs` if the date may have lost some of its runs, and `audit` if it may have lost some decisions."""


@dataclass
class Report:
    tenant: str
    start: date
    until: date
    jobnet: str | None
    tag: str | None
    made_at: datetime
    notes: list[str]
    """What the reader must know about the whole period, such as that it is pruned."""
    rows: list[Row]


def _with_more_rows(whole: Report, page: Report) -> Report:
    whole.rows += page.rows
    return whole


@operation("GET", "report", "viewer", linked=True, join=_with_more_rows)
def report(
    jobnet: Name | None = None,
    *,
    start: Words | date,
    until: Words | date,
    tag: Name | None = None,
    after: Words | None = None,
) -> Report:
    """A row for each firing that was due and each other run, by business date, jobnet and time.

    `start` and `until` are business dates, and both are included. Only the link to a further page gives `after`.
    """
