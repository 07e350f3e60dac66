"""Runs for the firings of a past period."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from jobnet import limits
from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation
from jobnet.views import Run


@dataclass
class LeftOut:
    trigger: str
    at: datetime
    business_date: date
    reason: str
    """`has_run`, `stand_in` (another run counts for it), `done`, `not_handled` (yet), `operator` or `pruned`."""
    run: str | None
    """The run that is the reason."""


@dataclass
class Backfill:
    runs: list[Run]
    covered: int
    """How many firings were left out because a run that has started or is waiting counts for them."""
    left_out: list[LeftOut] = field(default_factory=list)


@operation("POST", "jobnets/{jobnet}/backfill", "operator", changes="named")
def backfill(
    jobnet: Name,
    start: When,
    until: When,
    *,
    trigger: Name | None = None,
    again: bool = False,
    max_parallel: Annotated[int, Field(ge=1, le=limits.RUNS_AT_ONCE)] = 2,
    dry_run: bool = False,
    comment: Words | None = None,
) -> Backfill:
    """Submit a run for each past firing from `start` to before `until` that has had none; with `again`, for all.

    At most `max_parallel` of these runs are active at once.
    """
