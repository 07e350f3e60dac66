"""Reading runs and their output."""

from contextlib import suppress
from typing import cast

from redis import RedisError

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context, item_readers
from jobnet.client.implementations.audit import record_of
from jobnet.client.operations.runs import Output, RunState
from jobnet.engine.graph.graph import Graph
from jobnet.run_views import started_attempts
from jobnet.timing.instants import UTC, parse_time, parse_zone
from jobnet.views import Run, RunInFull

RUN_ACTIONS = ("cancel", "suspend", "continue", "rerun", "release", "mark", "waive", "done", "override_job")


def runs(
    context: Context,
    jobnet: str | None,
    *,
    state: RunState | None,
    limit: int,
    before: str | None,
    since: When | None,
    until: When | None,
    late: bool,
) -> list[Run]:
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


def show(context: Context, run_id: str, *, items: int, job: str | None) -> RunInFull:
    with context.database.read() as connection:
        run = context.run(connection, run_id, jobs=False)
        view = cast(RunInFull, context.views(connection, [run], True, items, job or "")[0])
        given = store.commands.given_to(connection, context.tenant, [run_id], RUN_ACTIONS)
    view.commands = [record_of(command, parse_zone(view.timezone)) for command in given]
    return view


def logs(context: Context, run_id: str, job: str | None, *, items: int) -> list[Output]:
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
    """The tenant that a run belongs to. Only a client that may see all tenants is told."""
    if context.confined or not run_id.isalnum():
        return None
    with context.database.read() as connection:
        return store.runs.tenant_of(connection, run_id)
