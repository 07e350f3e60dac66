"""Going on after the database has gone back, or has been copied."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.arguments import Words
from jobnet.client.operation import operation


@dataclass
class LiveRun:
    tenant: str
    jobnet: str
    id: str
    state: str
    scheduled_at: datetime


@dataclass
class DueTrigger:
    tenant: str
    jobnet: str
    trigger: str
    since: datetime
    """Its first firing that the database has no run for."""
    firings: int
    """How many have fallen due, counted up to 1,000."""


@dataclass
class Recovery:
    standing_still: bool
    """As it is after the call. The other fields tell what was found before it."""
    cause: str | None
    """`gone_back`, `copy` or `recovered`."""
    finding: str
    last_pass_at: datetime | None
    """The last that the database has from before."""
    lost_until: datetime | None
    """The last pass that it is known to lack."""
    live_runs: int
    runs: list[LiveRun]
    """The first 200 of those, with any delayed runs that have fallen due."""
    due_triggers: int
    triggers: list[DueTrigger]
    """The first 200 of those."""
    running_jobs: dict[str, int]
    """By node."""
    notes: list[str]


@operation("POST", "recover", "cluster")
def recover(
    *, resume: bool = False, nothing_ran: bool = False, as_copy: bool = False, comment: Words | None = None
) -> Recovery:
    """Say why the cluster stands still and what is in doubt, for all tenants. With no argument it changes nothing.

    `resume` goes on: active jobs are `unknown`, and other work in doubt waits for `done`, `cancel` or `continue`. With
    `nothing_ran`, as after a planned move, it goes on as after an outage. `as_copy` makes a staging copy its own: it
    pauses every tenant, cancels live runs, and removes channels, tokens, sessions and grants.
    """
