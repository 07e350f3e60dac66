"""Changing one business date ahead of time."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation

Day = Words | date
Jobs = Words | Annotated[list[Words], Field(max_length=1000)]


@dataclass
class Override:
    jobnet: str
    business_date: date
    trigger: str | None = None
    at: datetime | None = None
    """With `trigger`, what narrows it to some of the date's firings."""
    run: str | None = None
    """Only in the answer to an override of one run."""
    skip: bool = False
    move: datetime | None = None
    moved_from: datetime | None = None
    hold: list[str] = field(default_factory=list)
    bypass: list[str] = field(default_factory=list)
    who: str | None = None
    """This and the rest are of its latest change."""
    given_at: datetime | None = None
    comment: str | None = None


@operation("POST", "overrides", "operator", changes="named")
def override(
    jobnet: Name | None = None,
    date: Day | None = None,
    *,
    tag: Name | None = None,
    skip: bool = False,
    move: When | None = None,
    hold: Jobs | None = None,
    bypass: Jobs | None = None,
    clear: bool = False,
    trigger: Name | None = None,
    at: When | None = None,
    run: Name | None = None,
    comment: Words | None = None,
) -> list[Override]:
    """Change the runs of one business date, or hold or bypass jobs of one live `run`. Returns the date's overrides.

    With a run-time schedule as `trigger`, those of the other schedules are left out.

    `move` and `at` are a time of the business day, up to 47:59, or an instant.

    With `tag`, it skips or clears the date for all the jobnets that have it, or for none. It leaves out those that have
    nothing to skip or clear.
    """


@operation("GET", "overrides", "viewer")
def overrides(
    jobnet: Name | None = None, *, tag: Name | None = None, since: Day | None = None, until: Day | None = None
) -> list[Override]:
    """By business date, from `since` through `until`. By default, from the date before today's on."""
