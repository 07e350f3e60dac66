"""Changing one business date ahead of time."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from jobnet.client.arguments import Key, Name, When, Words
from jobnet.client.operation import operation
from jobnet.views import Deadline

Day = Words | date
Jobs = Words | Annotated[list[Words], Field(max_length=1000)]
Ids = Jobs


@dataclass
class OneChange:
    """One thing that one person has changed about a date."""

    id: str | None
    """What `change` takes to clear it alone. A dry run has none for what it would add."""
    effect: str
    """`skip`, `move`, `hold` or `bypass`."""
    job: str | None
    to: datetime | None
    who: str
    given_at: datetime
    comment: str | None


@dataclass
class BrokenDeadlines:
    """The deadlines that a forecast meets as things stand, and not after a change."""

    detail: str
    broken: list[Deadline] = field(default_factory=list)
    """The first hundred, as they would be after the change."""
    guesses: list[str] = field(default_factory=list)
    known: bool = True
    """False if no forecast could be made."""


@dataclass
class MoveOutcome:
    former: datetime | None
    """Where the firing stood until this move. Runs that events make have no such time."""
    to: datetime
    seconds: int | None
    """How much later it is, or if negative how much earlier."""
    lifts_skip: bool
    """The firing was skipped, and now runs after all."""
    deadlines: BrokenDeadlines
    detail: str
    """All this in words."""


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
    """This and the next two are of its latest change."""
    given_at: datetime | None = None
    comment: str | None = None
    changes: list[OneChange] = field(default_factory=list)
    """Oldest first."""
    outcome: MoveOutcome | None = field(default=None, compare=False)
    """Only in the answer to the move that it tells of."""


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
    change: Ids | None = None,
    trigger: Name | None = None,
    at: When | None = None,
    run: Name | None = None,
    comment: Words | None = None,
    key: Key | None = None,
    dry_run: bool = False,
) -> list[Override]:
    """Change the runs of one business date, or hold or bypass jobs of one live `run`. Returns the date's overrides.

    With a run-time schedule as `trigger`, those of the other schedules are left out.

    `move` and `at` are a time of the business day, up to 47:59, or an instant. With `change`, `clear` removes only the
    changes that have those ids. What is already so is left as it is, under the name of whoever did it first.

    With `tag`, it skips or clears the date for all the jobnets that have it, or for none. It leaves out those that have
    nothing to skip or clear.
    """


@operation("GET", "overrides", "viewer")
def overrides(
    jobnet: Name | None = None, *, tag: Name | None = None, since: Day | None = None, until: Day | None = None
) -> list[Override]:
    """By business date, from `since` through `until`. By default, from the date before today's on."""
