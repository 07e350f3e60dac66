"""Starting work. Each of these is committed before it returns, whether or not a scheduler is up."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from jobnet import limits, store
from jobnet.client.arguments import Key, Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params
from jobnet.timing.instants import parse_date
from jobnet.views import Run

if TYPE_CHECKING:
    from jobnet.client.context import Context


@operation("POST", "jobnets/{jobnet}/runs", "operator")
def submit(
    context: Context,
    jobnet: Name,
    params: Params | None = None,
    *,
    key: Key | None = None,
    business_date: Words | date | None = None,
    comment: Words | None = None,
) -> Run:
    """Run a jobnet once, as soon as it can. The same `key` gives the same run."""
    keys = [f"key:{key}"] if key else None
    return _submit(context, jobnet, [params or {}], keys, _day(business_date), comment)[0]


@operation("POST", "jobnets/{jobnet}/batches", "operator", large=True)
def submit_many(
    context: Context,
    jobnet: Name,
    params: Annotated[list[Params], Field(max_length=limits.RUNS_AT_ONCE)],
    *,
    key: Key | None = None,
    business_date: Words | date | None = None,
    comment: Words | None = None,
) -> list[Run]:
    """One run for each mapping, in one transaction. The same `key` gives the same runs, position by position."""
    keys = [f"batch:{number}:{key}" for number in range(len(params))] if key else None
    return _submit(context, jobnet, params, keys, _day(business_date), comment)


def _submit(
    context: Context,
    jobnet: str,
    params: list[Params],
    keys: list[str] | None,
    business_date: str | None,
    comment: str | None,
) -> list[Run]:
    from jobnet.engine.submissions import new_submission

    name, database, ids = (context.tenant, jobnet), context.database, context.backend.ids
    with database.read() as connection:
        head = context.head(connection, jobnet)
        context.limits.check_answer(len(params), len(params) * len(head.definition.plan_at(head.now).jobs))
        runs = [
            new_submission(ids, name, head.version, head.definition, head.now, check_params(each), business_date)
            for each in params
        ]
        for run, key in zip(runs, keys or (), strict=False):
            run.key = key
        for run in runs:
            run.who = context.who
        if len(runs) > 1 or comment:
            database.begin(connection)
        store.runs.add(connection, runs)
        if comment:
            context.record(connection, "submit", jobnet, comment, head.now, runs=len(runs))
        connection.commit()
        context.backend.wake("submissions")
        if keys is None:
            return context.new_views(head, runs)
        return context.views(connection, store.runs.by_keys(connection, context.tenant, jobnet, keys))


@operation("POST", "signals/{name}", "operator")
def signal(
    context: Context,
    name: Name,
    params: Params | None = None,
    *,
    business_date: Words | date | None = None,
    key: Key | None = None,
    comment: Words | None = None,
) -> None:
    """Send an event to the triggers and `wait_for` jobs that await it. With the same `key` it is sent once."""
    day = _day(business_date)
    options = {"params": check_params(params or {}), "business_date": day}
    with context.database.read() as connection:
        now = context.database.now(connection)
        store.commands.add(
            connection, context.tenant, "signal", name, now, context.who, comment, options, key=key, business_date=day
        )
    context.backend.wake("commands")


def _day(given: Words | date | None) -> str | None:
    return None if given is None else parse_date(str(given)).isoformat()
