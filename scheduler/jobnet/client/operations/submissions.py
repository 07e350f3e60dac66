"""Starting work. Each is committed before it returns, or with the caller's `connection`, even with no scheduler up."""

from datetime import date
from typing import Annotated

from pydantic import Field

from jobnet import limits
from jobnet.client.arguments import InProcess, Key, Limit, Name, Priority, Span, When, Words
from jobnet.client.operation import operation
from jobnet.definitions.params import Params
from jobnet.views import Run


@operation("POST", "jobnets/{jobnet}/runs", "operator", by_jobs=True, changes="named")
def submit(
    jobnet: Name,
    params: Params | None = None,
    *,
    key: Key | None = None,
    business_date: Words | date | None = None,
    delay: Span | None = None,
    at: When | None = None,
    debounce: Key | None = None,
    again: bool = False,
    priority: Priority | None = None,
    comment: Words | None = None,
    connection: InProcess[object] = None,
) -> Run:
    """Run a jobnet once, as soon as it can. The same `key` gives the same run, and is refused with other parameters.

    It waits out `delay`, or until `at`. With `debounce`, it replaces the jobnet's earlier run with that value,
    if that has not started. `again` runs a business date that is done. `priority` stands in for the jobnet's.
    """


@operation("POST", "jobnets/{jobnet}/batches", "operator", by_jobs=True, linked=True, large=True, changes="named")
def submit_many(
    jobnet: Name,
    params: Annotated[list[Params], Field(max_length=limits.RUNS_AT_ONCE)],
    *,
    key: Key | None = None,
    business_date: Words | date | None = None,
    delay: Span | None = None,
    at: When | None = None,
    again: bool = False,
    priority: Priority | None = None,
    comment: Words | None = None,
    connection: InProcess[object] = None,
) -> list[Run]:
    """One run for each mapping, in one transaction. The same `key` gives the same runs, position by position."""


@operation("GET", "jobnets/{jobnet}/batches", "viewer", linked=True)
def batch(
    jobnet: Name, key: Key, count: Limit, *, start: Annotated[int, Field(ge=0, le=limits.RUNS_AT_ONCE)] = 0
) -> list[Run]:
    """The runs that `submit_many` made under `key`, as they stand: of its first `count`, those from `start` on."""


@operation("POST", "signals/{name}", "operator", by_jobs=True, changes="signalled")
def signal(
    name: Name,
    params: Params | None = None,
    *,
    business_date: Words | date | None = None,
    run: Name | None = None,
    key: Key | None = None,
    comment: Words | None = None,
    connection: InProcess[object] = None,
) -> None:
    """Send an event to the triggers and `wait_for` jobs that await it. With the same `key` it is sent once.

    With `run`, it goes to that run alone.
    """
