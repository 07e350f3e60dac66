"""Stored jobnets and their triggers: what there is, and what comes next."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from jobnet.client.arguments import Limit, Name, Words
from jobnet.client.operation import operation
from jobnet.client.operations.pauses import Pause


@dataclass
class TriggerSummary:
    name: str
    description: str
    next_at: datetime | None
    paused: bool
    error: str | None
    schedule: bool = False
    """It is a run-time schedule."""


@dataclass
class JobnetSummary:
    tenant: str
    name: str
    description: str
    version: int
    timezone: str
    overlap: str
    paused: bool
    params: dict[str, str]
    """The parameters that a submission may set."""
    jobs: list[str]
    triggers: list[TriggerSummary]
    next_at: datetime | None
    last_run: str | None
    last_state: str | None
    pauses: list[Pause] = field(default_factory=list)
    """The pauses in force or to come: its tenant's, its own and its triggers'."""
    schedules: int = 0
    """How many run-time schedules it has. `triggers` ends with the few that are due first."""
    expects: dict[str, str | list[str]] = field(default_factory=dict)
    """For some of its parameters, the type or the choices."""
    required: list[str] = field(default_factory=list)
    """The parameters that a submission must set."""
    tags: list[str] = field(default_factory=list)


@dataclass
class Upcoming:
    jobnet: str
    trigger: str
    at: datetime
    business_date: date
    calendar_runs_out: date | None = None
    """On a trigger's last firing, if it is the last only because its calendar does not know this day."""
    moved_from: datetime | None = None
    skipped: bool = False
    hold: list[str] = field(default_factory=list)
    bypass: list[str] = field(default_factory=list)
    waived: bool = False
    """Its business date is waived, which stops no firing."""
    done: bool = False
    """Its business date is recorded as done elsewhere."""


@operation("GET", "jobnets", "viewer", paged=("after", "name"))
def list_(
    *, containing: Words | None = None, tag: Name | None = None, after: Name | None = None, limit: Limit = 1000
) -> list[JobnetSummary]:
    """By name. For the next page, pass the last name as `after`."""


@operation("GET", "jobnets/{jobnet}", "viewer")
def jobnet(jobnet: Name) -> JobnetSummary:
    """One entry of `list`."""


@operation("GET", "next", "viewer")
def next_(
    jobnet: Name | None = None, *, count: Annotated[int, Field(ge=1, le=10_000)] = 10, skipped: bool = False
) -> list[Upcoming]:
    """The next firings by the clock alone. `forecast` takes overlap and capacity into account too.

    With `skipped`, each skip among them is listed too, by the first firing that it takes away. Those do not count.
    """
