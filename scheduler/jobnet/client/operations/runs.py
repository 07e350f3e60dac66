"""Reading runs and their output."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, cast

from pydantic import Field

from jobnet import limits, store
from jobnet.client.arguments import Limit, Name, When, Words
from jobnet.client.operation import Steps, on_client, operation
from jobnet.client.operations.audit import record_of
from jobnet.errors import StillRunning
from jobnet.timing.instants import UTC, parse_time, parse_zone
from jobnet.views import Run, RunInFull

if TYPE_CHECKING:
    from jobnet.client.clients import Client
    from jobnet.client.context import Context


RunState = Literal["waiting", "running", "held", "cancelled", "error", "warning", "finished", "skipped", "missed"]
RUN_ACTIONS = ("cancel", "suspend", "continue", "rerun", "release", "mark", "waive", "override_job")
ITEMS = 10_000
Items = Annotated[int, Field(ge=0, le=limits.ITEMS)]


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
    context: Context,
    jobnet: Name | None = None,
    *,
    state: RunState | None = None,
    limit: Limit = 50,
    before: Name | None = None,
    since: When | None = None,
    until: When | None = None,
    late: bool = False,
) -> list[Run]:
    """Newest first, by scheduled time. For the next page, pass the last run's id as `before`."""
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else UTC
        found = store.runs.page(
            connection,
            context.tenant,
            jobnet,
            limit,
            state=state,
            before=context.run(connection, before, jobs=False) if before else None,
            since=parse_time(str(since), zone) if since else None,
            until=parse_time(str(until), zone) if until else None,
            late=late,
        )
        return context.views(connection, found)


@operation("GET", "runs/{run_id}", "viewer")
def show(context: Context, run_id: Name, *, items: Items = ITEMS, job: Words | None = None) -> RunInFull:
    """One run, with every attempt and every command given to it.

    Of each `for_each` job it has `items` items, the failed ones first, and the item that `job` lies in.
    """
    with context.database.read() as connection:
        run = context.run(connection, run_id, jobs=False)
        view = cast(RunInFull, context.views(connection, [run], True, items, job or "")[0])
        given = store.commands.given_to(connection, context.tenant, [run_id], RUN_ACTIONS)
    view.commands = [record_of(command, parse_zone(view.timezone)) for command in given]
    return view


@on_client
def wait(client: Client, run_id: str, timeout: float | None = None) -> Steps[RunInFull]:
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


@operation("GET", "runs/{run_id}/logs", "viewer")
def logs(context: Context, run_id: Name, job: Words | None = None, *, items: Items = ITEMS) -> list[Output]:
    """The output of each attempt, of one job or all. That of a running one is about half a second behind.

    Of each `for_each` job it has `items` items, the failed ones first.
    """
    from redis import RedisError

    from jobnet.client.context import item_readers
    from jobnet.engine.jobs.graph import Graph
    from jobnet.run_views import started_attempts

    with context.database.read() as connection:
        run = context.run(connection, run_id)
        plan = run.plan_in(context.catalog.get(connection, run.version))
        graph, (first, read) = Graph.of(run, plan), item_readers(connection, run)
        if job:
            graph.reach(job, read, run.id)
        chosen = [name for name in graph.plan.jobs if not job or f"{name}/".startswith(f"{job}/")]
        graph.add_items(map(graph.plan.jobs.__getitem__, chosen), first, read, items)
        jobs = [graph.jobs[name] for name in graph.in_order(chosen)]
        store.jobs.add_earlier_attempts(connection, run.id, jobs)
        attempts = [
            (each.name, number, attempt)
            for each in jobs
            for number, attempt in enumerate(started_attempts(each), 1)
            if attempt.node
        ]
        texts: dict[str, tuple[str, int]] = {}
        with suppress(RedisError):
            texts = {each.id: context.backend.redis.output(each.id) for _, _, each in attempts if each.state is None}
        texts |= store.runs.outputs(connection, run_id, (each.id for _, _, each in attempts))
    return [
        Output(name, number, each.state or "running", *texts.get(each.id, ("", 0))) for name, number, each in attempts
    ]


def tenant_of(context: Context, run_id: str) -> str | None:
    """For a client that may see all tenants."""
    if context.confined or not run_id.isalnum():
        return None
    with context.database.read() as connection:
        return store.runs.tenant_of(connection, run_id)
