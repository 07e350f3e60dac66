"""Reading runs and their output."""

from collections.abc import Iterator

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.run_pages import Entry, Key, Keys, page_of
from jobnet.client.implementations.run_reader import RunReader
from jobnet.client.limits import Rest
from jobnet.client.operations.run_commands import LiveReason
from jobnet.client.operations.runs import Output, RunState
from jobnet.engine import records
from jobnet.timing.instants import UTC
from jobnet.views import JobInFull, Record, Run, RunInFull


def runs(
    context: Context,
    jobnet: str | None,
    *,
    state: RunState | None,
    reason: LiveReason | None,
    limit: int,
    before: str | None,
    since: When | None,
    until: When | None,
    late: bool,
) -> list[Run]:
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else UTC
        first = context.run(connection, before, jobs=False) if before else None
        begins, ends = context.past_period(connection, zone, since, until)

        def read(last: records.Run | None, count: int) -> list[records.Run]:
            return store.runs.page(
                connection,
                context.tenant,
                jobnet,
                count,
                state=state,
                reason=reason,
                before=last or first,
                since=begins,
                until=ends,
                late=late,
            )

        steps = context.page.steps(read, limit)
        return context.page.fill(view for some in steps for view in context.views(connection, some))


def show(context: Context, run_id: str, *, items: int, job: str | None, after: str | None) -> RunInFull:
    with context.database.read() as connection:
        reader = RunReader(context, connection, run_id)
        names, view = reader.choose_all(items, job), reader.head()

        def entries(keys: Keys, edge: Key) -> Iterator[Entry[Record | tuple[str, JobInFull]]]:
            # The commands come first, so that they are as old as the run's own fields.
            if edge < (1,):
                yield from (((0, each.id), each) for each in reader.commands(edge[-1] if edge else 0))
            following = [name for name, key in keys.items() if key > edge]
            yield from ((keys[name], (name, each)) for name, each in reader.jobs_in_full(following))

        parts, place = page_of(context.page, reader, names, after, entries, beside=view)
    view.commands = [part for part in parts if isinstance(part, Record)]
    view.jobs = dict(part for part in parts if isinstance(part, tuple))
    if place:
        context.page.rest = Rest("show", {"run_id": run_id, "items": items, "job": job, "after": place})
    return view


def logs(context: Context, run_id: str, job: str | None, *, items: int, after: str | None) -> list[Output]:
    with context.database.read() as connection:
        reader = RunReader(context, connection, run_id)

        def entries(keys: Keys, edge: Key) -> Iterator[Entry[Output]]:
            # The 0 puts a job's own attempts before those of its items.
            attempts = reader.attempts(name for name, key in keys.items() if key >= edge[:-2])
            following = (each for each in attempts if (*keys[each.job], 0, each.number) > edge)
            return (((*keys[each.job], 0, each.attempt), each) for each in reader.outputs(following))

        outputs, place = page_of(context.page, reader, reader.choose_within(job, items), after, entries)
    if place:
        context.page.rest = Rest("logs", {"run_id": run_id, "job": job, "items": items, "after": place})
    return outputs


def tenant_of(context: Context, run_id: str) -> str | None:
    """The tenant that a run belongs to. Only a client that may see all tenants is told."""
    if context.confined or not run_id.isalnum():
        return None
    with context.database.read() as connection:
        return store.runs.tenant_of(connection, run_id)
