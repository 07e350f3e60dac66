"""Commands to one run. Each is stored, and carried out by the scheduler in its next pass."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from jobnet.client.arguments import InProcess, Key, Name, When, Words
from jobnet.client.operation import operation
from jobnet.views import RunInFull, join_runs

NAMED_RUNS = 500
LiveReason = Literal["in_doubt", "not_due", "paused", "excluded"]
"""The reasons that a live run has of its own, and not from its queue."""
LeftOut = Literal["waived", "declined", "done", "made_good", "parent"]
RunIds = Annotated[list[Name], Field(min_length=1, max_length=NAMED_RUNS)]


@dataclass
class Picked:
    id: str
    jobnet: str
    scheduled_at: datetime
    was: str
    """Its state when it was picked."""
    done: bool
    """False until a scheduler has taken the command."""
    refusal: str | None = None
    """Why the scheduler did not carry it out, or why the caller may not change it."""


@dataclass
class Restarted:
    id: str
    refusal: str | None
    done: bool
    """False until a scheduler has taken the command."""
    jobnet: str | None = None
    scheduled_at: datetime | None = None
    was: str | None = None
    """Its state when it was picked. These three are null for an id that is of no run."""
    left_out: LeftOut | None = None
    """Why it needs no rerun, and was given none."""
    detail: str | None = None
    """The same, as a sentence."""


@operation("POST", "runs/{run_id}/cancel", "operator", by_jobs=True, linked=True, join=join_runs, changes="named")
def cancel(
    run_id: Name, *, comment: Words | None = None, key: Key | None = None, connection: InProcess[object] = None
) -> RunInFull:
    """Stop its jobs. The run ends once their processes are gone."""


@operation(
    "POST",
    "jobnets/{jobnet}/cancel",
    "operator",
    by_jobs=True,
    linked=True,
    join=join_runs,
    finds_by_key=True,
    changes="named",
)
def cancel_by_key(
    jobnet: Name,
    *,
    key: Key | None = None,
    debounce: Key | None = None,
    comment: Words | None = None,
    connection: InProcess[object] = None,
) -> RunInFull:
    """As `cancel`, for the run that `submit` made with that `key`, or that a new one with `debounce` would replace."""


@operation("POST", "cancel", "operator", by_jobs=True, changes="picked")
def cancel_many(
    jobnet: Name | None = None,
    *,
    state: Literal["waiting", "running", "held"] | None = None,
    reason: LiveReason | None = None,
    since: When | None = None,
    until: When | None = None,
    among: RunIds | None = None,
    dry_run: bool = False,
    comment: Words | None = None,
) -> list[Picked]:
    """Cancel the live runs that `runs` lists for these filters, but for those that are being stopped already.

    With `among`, only the runs with those ids.
    """


@operation("POST", "runs/{run_id}/suspend", "operator", linked=True, join=join_runs, changes="named")
def suspend(run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
    """Let its running jobs end, and start no more."""


@operation("POST", "runs/{run_id}/continue", "operator", linked=True, join=join_runs, changes="named")
def continue_(run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
    """Undo `suspend`, or go on with a run that is in doubt."""


@operation("POST", "continue", "operator", changes="picked")
def continue_many(
    jobnet: Name | None = None,
    *,
    state: Literal["waiting", "running", "held"] | None = None,
    reason: LiveReason | None = None,
    since: When | None = None,
    until: When | None = None,
    among: RunIds | None = None,
    dry_run: bool = False,
    comment: Words | None = None,
) -> list[Picked]:
    """Continue the runs that `cancel_many` would pick and that are suspended or in doubt."""


@operation("POST", "done", "operator", changes="picked")
def done_many(
    jobnet: Name | None = None,
    *,
    state: Literal["waiting", "running", "held"] | None = None,
    reason: LiveReason | None = None,
    since: When | None = None,
    until: When | None = None,
    among: RunIds | None = None,
    dry_run: bool = False,
    comment: Words | None = None,
) -> list[Picked]:
    """Record as done elsewhere the runs that `cancel_many` would pick and that are waiting or in doubt."""


@operation("POST", "runs/{run_id}/release", "operator", linked=True, join=join_runs, changes="named")
def release(
    run_id: Name,
    job: Words,
    action: Literal["activate", "error", "pass", "bypass"] = "activate",
    *,
    revision: Annotated[int, Field(ge=0, le=2**31 - 1)] | None = None,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Decide on a held job: `activate` approves, `error` declines, `pass` leaves it out.

    `bypass` leaves it out too, but its followers go on as after `finished`.
    With the `revision` that `show` gave, it is refused if the job, or one before it, has been rerun since.
    """


@operation("POST", "runs/{run_id}/mark", "operator", linked=True, join=join_runs, changes="named")
def mark(
    run_id: Name,
    job: Words,
    state: Literal["finished", "warning", "error", "passed"],
    *,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Settle a job by hand, such as an `unknown` one whose outcome you have found out."""


@operation("POST", "runs/{run_id}/rerun", "operator", linked=True, join=join_runs, changes="named")
def rerun(
    run_id: Name,
    *,
    from_job: Words | None = None,
    only: Words | None = None,
    all: bool = False,
    latest: bool = False,
    same_version: bool = False,
    again: bool = False,
    cascade: bool = False,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Start again the jobs that failed and all that follow them; or those from one job, one alone, or all.

    `again` does so although another run has its business date. With `cascade`, a run that had succeeded fires the
    triggers that follow its jobnet once more.
    """


@operation("POST", "rerun", "operator", changes="picked")
def rerun_many(
    runs: RunIds | None = None,
    *,
    jobnet: Name | None = None,
    state: Literal["error", "missed", "cancelled"] | None = None,
    since: When | None = None,
    until: When | None = None,
    among: RunIds | None = None,
    dry_run: bool = False,
    latest: bool = False,
    same_version: bool = False,
    comment: Words | None = None,
    key: Key | None = None,
) -> list[Restarted]:
    """A plain `rerun` of each of these runs, in that order. One that is refused does not stop the others.

    Filters pick the runs instead, oldest first, among those that ended in `state`, by default `error`. Of these it
    leaves out those that are waived, declined, done elsewhere or made good by a later success. `among` is a
    filter by id, and without `state` takes in all three states.
    Either way it leaves a child run to its parent, if that is rerun too.
    """


@operation("GET", "runs/{run_id}/rerun", "viewer")
def rerun_plan(
    run_id: Name,
    *,
    from_job: Words | None = None,
    only: Words | None = None,
    all: bool = False,
    latest: bool = False,
    same_version: bool = False,
    again: bool = False,
) -> list[str]:
    """The jobs that such a `rerun` would start again."""
