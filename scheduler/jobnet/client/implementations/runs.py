"""Reading runs and their output."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from jobnet import store
from jobnet.client.arguments import Element, When
from jobnet.client.context import Context
from jobnet.client.implementations.keyed_runs import submitted_with
from jobnet.client.implementations.run_pages import Entry, Key, Keys, page_of
from jobnet.client.implementations.run_reader import RunReader
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.implementations.tags import selected
from jobnet.client.limits import Rest
from jobnet.client.operations.run_commands import LiveReason
from jobnet.client.operations.runs import Output, RunState
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params, texts_of
from jobnet.engine import records
from jobnet.store.listing import Filter
from jobnet.timing.instants import UTC, parse_date
from jobnet.views import JobInFull, Record, Run, RunInFull


def runs(
    context: Context,
    jobnet: str | None,
    *,
    tag: str | None,
    state: RunState | None,
    reason: LiveReason | None,
    limit: int,
    before: str | None,
    since: When | None,
    until: When | None,
    late: bool,
    params: Params | None,
    business_date: str | date | None,
    parent: str | None,
    error: str | None,
) -> list[Run]:
    values = texts_of(check_params(params or {}))
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else UTC
        first = context.run(connection, before, jobs=False) if before else None
        if parent:
            context.run(connection, parent, jobs=False)  # It refuses one that is unknown.
        where = Filter(
            context.tenant,
            selected(context, connection, jobnet, tag, even_deleted=True),
            [state] if state else (),
            *context.past_period(connection, zone, since, until),
            business_date=None if business_date is None else parse_date(str(business_date)).isoformat(),
            live=False if state == "error" else None,
            start=(first.scheduled_at, first.id) if first else None,
            late=late,
            reason=reason,
            parent=parent,
        )
        search = RunSearch(context, connection)

        def read(last: records.Run | None, count: int) -> list[records.Run]:
            rest = where._replace(start=(last.scheduled_at, last.id)) if last else where
            return list(islice(search.runs(rest, values, count, error or ""), count))

        steps = context.page.steps(read, limit)
        return context.page.fill(view for some in steps for view in context.views(connection, some))


def show_by_key(
    context: Context, jobnet: str, *, key: str | None, debounce: str | None, items: int, item: Element | None
) -> RunInFull:
    with context.database.read() as connection:
        run = submitted_with(context, connection, jobnet, key, debounce, or_latest=True)[0]
    return show(context, run.id, items=items, job=None, item=item, after=None)


def show(
    context: Context, run_id: str, *, items: int, job: str | None, item: Element | None, after: str | None
) -> RunInFull:
    with context.database.read() as connection:
        reader = RunReader(context, connection, run_id)
        names, view = reader.choose_all(items, job, item), reader.head()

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
        context.page.rest = Rest("show", {"run_id": run_id, "items": items, "job": job, "item": item, "after": place})
    return view


def logs(
    context: Context, run_id: str, job: str | None, *, items: int, item: Element | None, after: str | None
) -> list[Output]:
    with context.database.read() as connection:
        reader = RunReader(context, connection, run_id)

        def entries(keys: Keys, edge: Key) -> Iterator[Entry[Output]]:
            # The 0 puts a job's own attempts before those of its items.
            attempts = reader.attempts(name for name, key in keys.items() if key >= edge[:-2])
            following = (each for each in attempts if (*keys[each.job], 0, each.number) > edge)
            return (((*keys[each.job], 0, each.attempt), each) for each in reader.outputs(following))

        outputs, place = page_of(context.page, reader, reader.choose_within(job, items, item), after, entries)
    if place:
        context.page.rest = Rest("logs", {"run_id": run_id, "job": job, "items": items, "item": item, "after": place})
    return outputs


def tenant_of(context: Context, run_id: str) -> str | None:
    """The tenant that a run belongs to. Only a client that may see all tenants is told."""
    if context.confined or not run_id.isalnum():
        return None
    with context.database.read() as connection:
        return store.runs.tenant_of(connection, run_id)
