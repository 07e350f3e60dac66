"""Reading runs and their output."""

import time
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from jobnet import limits
from jobnet.client.arguments import Element, Key, Limit, Name, When, Words
from jobnet.client.operation import Caller, Steps, on_client, operation
from jobnet.client.operations.run_commands import LiveReason
from jobnet.definitions.params import Params
from jobnet.errors import StillRunning
from jobnet.views import Run, RunInFull, join_runs

RunState = Literal["waiting", "running", "held", "cancelled", "error", "warning", "finished", "skipped", "missed"]
ITEMS = 10_000
Items = Annotated[int, Field(ge=0, le=limits.ITEMS)]
Place = Annotated[str, Field(pattern=r"^[0-9]{1,19}(\.[0-9]{1,18}){1,200}$")]
"""Where a page of a run ended, as the `Link` header gives it."""


@dataclass
class Output:
    job: str
    attempt: int
    state: str
    text: str
    size: int
    """Bytes, before anything was cut."""


@operation("GET", "runs", "viewer", paged=("before", "id"))
def runs(
    jobnet: Name | None = None,
    *,
    tag: Name | None = None,
    state: RunState | None = None,
    reason: LiveReason | None = None,
    limit: Limit = 50,
    before: Name | None = None,
    since: When | None = None,
    until: When | None = None,
    late: bool = False,
    params: Params | None = None,
    business_date: Words | date | None = None,
    parent: Name | None = None,
    error: Words | None = None,
) -> list[Run]:
    """Newest first, by scheduled time. For the next page, pass the last run's id as `before`.

    `params` are compared as text. `parent` is the id of the run whose children these are.
    `tag` selects the jobnets that have it now, or had it when they were deleted.
    `error` selects failed runs by a part of what a failed job said: its detail, or the end of its output.
    """


def _join_outputs(whole: list[Output], page: list[Output]) -> list[Output]:
    """The pages of a run begin again if it is rerun between two of them."""
    return list({(each.job, each.attempt): each for each in whole + page}.values())


@operation("GET", "runs/{run_id}", "viewer", linked=True, join=join_runs)
def show(
    run_id: Name,
    *,
    items: Items = ITEMS,
    job: Words | None = None,
    item: Element | None = None,
    after: Place | None = None,
) -> RunInFull:
    """One run, with every attempt and every command given to it.

    Of each `for_each` job it has `items` items, the failed ones first, and the item that `job` lies in.
    With `item`, it has only the items of that element, which is compared as text.
    Only the link to a further page gives `after`.
    """


@operation("GET", "jobnets/{jobnet}/run", "viewer", linked=True, join=join_runs, finds_by_key=True)
def show_by_key(
    jobnet: Name,
    *,
    key: Key | None = None,
    debounce: Key | None = None,
    items: Items = ITEMS,
    item: Element | None = None,
) -> RunInFull:
    """As `show`, for the run that `submit` made with that `key` or `debounce`.

    With `debounce` that is the run which a new submission would replace, or else the latest.
    """


@on_client
def wait(client: Caller, run_id: str, timeout: float | None = None) -> Steps[RunInFull]:
    """The run once it has ended. Raises `StillRunning`, a `TimeoutError`, after `timeout` seconds."""
    began, pause = time.monotonic(), 0.005
    while True:
        run: RunInFull = show.perform(client, run_id, items=0)
        if run.ended_at is not None and all(command.done for command in run.commands):
            return show.perform(client, run_id) if any(job.items for job in run.jobs.values()) else run
        if timeout is not None and time.monotonic() - began >= timeout:
            raise StillRunning(f"Run {run_id} is still {run.state} after {timeout:g} s. {run.detail or ''}".strip())
        yield pause
        pause = min(pause * 1.5, 0.25)


@operation("GET", "runs/{run_id}/logs", "viewer", linked=True, join=_join_outputs)
def logs(
    run_id: Name,
    job: Words | None = None,
    *,
    items: Items = ITEMS,
    item: Element | None = None,
    after: Place | None = None,
) -> list[Output]:
    """The output of each attempt, of one job or all. That of a running one is about half a second behind.

    Of each `for_each` job it has `items` items, the failed ones first. With `item`, it has only the items of that
    element. Only the link to a further page gives `after`.
    """
