"""The lists that the console and the API page. Each reads a bounded stretch of one index, and few jobs of a run."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Select,
    Table,
    and_,
    bindparam,
    case,
    false,
    func,
    or_,
    select,
    text,
    tuple_,
    union_all,
)

from jobnet.engine.records import LIVE, JobRun, Origin, Run, RunState
from jobnet.store import filing, rows, tables
from jobnet.store.bulk import chunks
from jobnet.store.jobnets import StoredVersion
from jobnet.store.runs import ALSO_LISTED, UNINDEXED_TENANT, weight_of
from jobnet.timing.instants import Instant

FEW_JOBNETS = 12
_runs, _jobnets = tables.runs.c, tables.jobnets.c
_CONDITIONS: dict[str, tuple[Any, ...]] = {
    "failing": (text(tables.IS_FAILING),),
    "error": (_runs.state == "error", text(tables.IS_FAILING)),
    "delayed": (text(tables.DELAYED),),
    "succeeded": (text("state IN ('finished', 'warning')"),),
    "late": (_runs.late.is_not(None),),
    **{state: (_runs.state == state, also) for state, also in ALSO_LISTED.items()},
}
"""Each has a query of its own, since one for several would sort all their runs."""

Position = tuple[Instant, str]
"""A run's scheduled time and id, by which lists are ordered."""


class Filter(NamedTuple):
    tenant: str
    jobnets: Collection[str] | None = None
    states: Collection[str] = ()
    """Also `succeeded`, `late`, `delayed`, and `failing` for live runs with a failed job, which `error` takes in."""
    since: Instant | None = None
    until: Instant | None = None
    """Exclusive."""
    business_date: str | None = None
    live: bool | None = None
    oldest_first: bool = False
    start: Position | None = None
    """In that order, the list begins after `start` and ends with `stop`."""
    stop: Position | None = None
    late: bool = False
    reason: str | None = None
    """Only live runs are listed for one."""
    parent: str | None = None
    lock: str | None = None
    ids: Collection[str] | None = None
    hides_delayed_after: Instant | None = None
    """In place of `states`, it takes in all runs but those that still wait for a later time than this."""


class Brief(NamedTuple):
    id: str
    jobnet: str
    node: str | None
    state: str
    scheduled_at: Instant
    started_at: Instant | None
    ended_at: Instant | None
    business_date: str
    params: str | None
    """As stored."""
    trigger: str | None
    reason: str | None
    detail: str | None
    waited_for: str | None
    late: str | None
    origin: str
    rerun: bool
    has_held: bool | None
    failed_job: str | None

    @property
    def position(self) -> Position:
        return self.scheduled_at, self.id


class Described(NamedTuple):
    run: Run
    current_version: int | None
    """That of its jobnet, unless it is deleted."""
    blocked_by: str | None


class Span(NamedTuple):
    """The first and last scheduled times among some runs of one version."""

    jobnet: str
    version: int
    first: Instant
    last: Instant


class Trouble(NamedTuple):
    name: str
    error: int
    missed: int
    held: int


def _is_among(column: Any, names: list[str]) -> Any:
    """A long list is written into the statement, since both databases limit the number of bound values."""
    return column.in_(bindparam(None, names, expanding=True, literal_execute=len(names) > FEW_JOBNETS))


def _queries(connection: Connection, where: Filter, query: Select[*tuple[Any, ...]]) -> list[Select[*tuple[Any, ...]]]:
    tenant = _runs.tenant if where.ids is None else UNINDEXED_TENANT
    query, position = query.where(tenant == where.tenant), tuple_(_runs.scheduled_at, _runs.id)
    if where.jobnets is not None:
        filed = partial(filing.Filing(connection).of, where.tenant)
        query = query.where(_is_among(_runs.jobnet, list(map(filed, where.jobnets))))
    if where.ids is not None:
        query = query.where(_is_among(_runs.id, list(where.ids)))
    if where.business_date:
        query = query.where(_runs.business_date == where.business_date)
        if where.jobnets is None:
            # The index of dates begins with the jobnet.
            query = query.where(_runs.jobnet.in_(select(filing.FILED_AS).where(_jobnets.tenant == where.tenant)))
    if where.start:
        query = query.where(position > where.start if where.oldest_first else position < where.start)
    if where.stop:
        query = query.where(position <= where.stop if where.oldest_first else position >= where.stop)
    if where.since is not None:
        query = query.where(_runs.scheduled_at >= where.since)
    if where.until is not None:
        query = query.where(_runs.scheduled_at < where.until)
    if where.late:
        query = query.where(*_CONDITIONS["late"])
    if where.reason:
        # Few runs are live, and the index of states finds those.
        query = query.where(_runs.reason == where.reason, _runs.state.in_(("new", *LIVE)))
    if where.parent:
        query = query.where(_runs.parent == where.parent)
    if where.lock:
        query = query.where(_runs.lock == where.lock)
    if where.live is not None:
        query = query.where(_runs.ended_at.is_(None) if where.live else _runs.ended_at.is_not(None))
    conditions = [each for state in where.states for each in _CONDITIONS.get(state, (_runs.state == state,))]
    if (now := where.hides_delayed_after) is not None:
        # The index of states finds the few others among a million delayed runs.
        others = ((_runs.state == state) & (_runs.scheduled_at > now) for state in RunState if state != RunState.NEW)
        conditions = [_runs.scheduled_at <= now, *others]
    return [query.where(each) for each in conditions] or [query]


def _ordered(query: Select[*tuple[Any, ...]], where: Filter, sort: bool = False) -> Select[*tuple[Any, ...]]:
    # A date's runs lie together in time, which no planner knows: it would walk all later runs, in order, to find them.
    order = _runs.scheduled_at + 0 if sort or where.business_date else _runs.scheduled_at, _runs.id
    return query.order_by(*(order if where.oldest_first else (column.desc() for column in order)))


def _apart(where: Filter) -> list[Filter]:
    """The runs of a few jobnets may all be old. Read apart, each jobnet's come in order from its own index."""
    few = where.jobnets if where.jobnets and len(where.jobnets) <= FEW_JOBNETS and not where.states else ()
    return [where._replace(jobnets=[name]) for name in few] or [where]


def briefs(connection: Connection, where: Filter, limit: int) -> list[Brief]:
    query = _ordered(select(*filing.columns(Brief._fields)), where).limit(limit)
    rows_found = (
        row for part in _apart(where) for each in _queries(connection, part, query) for row in connection.execute(each)
    )
    found = {row[0]: Brief(*row) for row in rows_found}
    return sorted(found.values(), key=lambda run: run.position, reverse=not where.oldest_first)[:limit]


def positions(connection: Connection, where: Filter, limit: int, *either: Any, sort: bool = False) -> list[Position]:
    """Of the first runs that meet any of these conditions, or with none of all.

    With `sort`, they are found by the conditions' own indexes and then sorted, and not by a walk through time.
    """
    query = _ordered(select(_runs.scheduled_at, _runs.id), where, sort).limit(limit)
    parts = [each for part in _apart(where) for each in _queries(connection, part, query)]
    parts = [each.where(condition) for each in parts for condition in either] or parts
    # In one statement, no run can move from one part to another unseen.
    found = connection.execute(union_all(*(select(each.subquery()) for each in parts))) if parts else ()
    return sorted({(at, run) for at, run in found}, reverse=not where.oldest_first)[:limit]


def horizon(connection: Connection, where: Filter, count: int) -> Position | None:
    """The first run beyond about so many. None if there are no more."""
    query = _ordered(select(_runs.scheduled_at, _runs.id), where).offset(count).limit(1)
    found = [(at, run) for each in _queries(connection, where, query) for at, run in connection.execute(each)]
    return (min if where.oldest_first else max)(found, default=None)


def in_order(connection: Connection, ids: list[str]) -> list[Run]:
    """The runs with these ids that are still stored."""
    queries = (rows.RUNS.where(_runs.id.in_(some)) for some in chunks(ids))
    found = {run.id: run for query in queries for run in rows.runs(connection, query)}
    return [found[each] for each in ids if each in found]


def submitted_by(connection: Connection, tenant: str, jobnet: str, who: str, made_after: str) -> Iterator[Run]:
    """Yields the runs that one person has submitted, the last first, whenever they are due. `made_after` is an id."""
    made = select(_runs.id).where(_runs.id > made_after, _runs.who == who, _runs.origin == Origin.SUBMISSION)
    made = made.where(UNINDEXED_TENANT.in_([tenant]), _runs.jobnet == filing.Filing(connection).of(tenant, jobnet))
    for some in chunks(connection.scalars(made.order_by(_runs.id.desc())).all()):
        yield from in_order(connection, some)


def described(connection: Connection, ids: list[str]) -> dict[str, Described]:
    blockers = tables.blockers.c
    current = select(_jobnets.version).where(
        _jobnets.tenant == _runs.tenant, _jobnets.name == filing.JOBNET, ~_jobnets.deleted
    )
    blocker = select(blockers.detail).where(
        blockers.tenant == _runs.tenant,
        blockers.jobnet == filing.JOBNET,
        blockers.lock == func.coalesce(_runs.lock, ""),
    )
    query = rows.RUNS.add_columns(current.scalar_subquery(), blocker.scalar_subquery()).where(_runs.id.in_(ids))
    return {row.id: Described(rows.run_of(row[:-2]), *row[-2:]) for row in connection.execute(query)}


def with_unknown_jobs(connection: Connection, ids: list[str]) -> set[str]:
    jobs = tables.jobs.c
    return set(connection.execute(select(jobs.run_id).where(jobs.run_id.in_(ids), jobs.phase == "unknown")).scalars())


def failures(connection: Connection, tenant: str) -> dict[str, Instant]:
    """Returns the id of every stored run that ended in `error`, newest first, with the time at which it ended."""
    query = select(_runs.id, _runs.ended_at).where(_runs.state == "error", _runs.tenant == tenant)
    return dict(connection.execute(query.order_by(_runs.scheduled_at.desc(), _runs.id.desc())).all())


def spans(connection: Connection, ids: Iterable[str]) -> list[Span]:
    """Returns spans that together cover these runs. A version may have several."""
    query = select(filing.JOBNET, _runs.version, func.min(_runs.scheduled_at), func.max(_runs.scheduled_at))
    query = query.group_by(_runs.tenant, _runs.jobnet, _runs.version)
    return [Span(*row) for some in chunks(ids) for row in connection.execute(query.where(_runs.id.in_(some)))]


def successes_like(connection: Connection, failures: Filter, since: Instant, by_date: bool) -> list[str]:
    """Returns the ids of the successes that are most likely to have made good the failures that a filter picks.

    For each version, it is the last that was made with the trigger, stored parameters and lock value of a failed run,
    and `by_date` with its business date. It reads the jobnets' runs from `since` on, once.
    """
    texts = (func.coalesce(_runs[name], "") for name in ("trigger", "params", "lock"))
    likeness = [_runs.jobnet, *texts, *[_runs.business_date] * by_date]
    successes = failures._replace(states=["succeeded"], since=since, until=None)
    (failed,) = _queries(connection, failures, select(*likeness).where(_runs.state == "error").correlate(None))
    (found,) = _queries(connection, successes, select(func.max(_runs.id)))
    kind = _runs.jobnet, _runs.trigger, _runs.params, _runs.lock, _runs.version, *[_runs.business_date] * by_date
    return list(connection.scalars(found.where(tuple_(*likeness).in_(failed)).group_by(*kind)))


def culprits(connection: Connection, runs: Collection[Run], most: int) -> dict[str, list[JobRun]]:
    """By run, so many of the jobs that are held, or that failed on their own account. The one to blame comes first."""
    failed = {run.id: run.failed_job for run in runs if run.failed_job or run.state == "error"}
    held = [run.id for run in runs if run.ended_at is None and (run.has_held or run.state == "held")]
    jobs, found = tables.jobs.c, dict[str, dict[str, JobRun]]()

    def read(table: Table, condition: Any) -> None:
        urgency = case((table.c.phase == "unknown", 0), else_=1)
        rank = func.row_number().over(partition_by=table.c.run_id, order_by=(urgency, table.c.name)).label("rank")
        some = select(table.c.run_id, table.c.name, table.c.phase, table.c.record, rank).where(condition).subquery()
        for run_id, *row, _ in connection.execute(select(some).where(some.c.rank <= most)):
            job = rows.job_of(*row)
            found.setdefault(run_id, {})[job.name] = job

    if named := [and_(jobs.run_id == run, jobs.name == rows.short_key(job)) for run, job in failed.items() if job]:
        read(tables.jobs, or_(false(), *named))
    if failed:
        own = ~jobs.record.contains('"inherited":true')
        read(tables.jobs, jobs.run_id.in_(failed) & jobs.phase.in_(("error", "unknown")) & own)
    for table in (tables.jobs, tables.items) if held else ():
        read(table, table.c.run_id.in_(held) & (table.c.phase == "held"))

    def in_order(run_id: str) -> list[JobRun]:
        # A job that includes others only takes their state.
        holders = {name.rpartition("/")[0] for name, job in found[run_id].items() if job.phase != "held"}
        own = (job for name, job in found[run_id].items() if name not in holders)
        return sorted(own, key=lambda job: (job.name != failed.get(run_id), job.phase == "held", job.failed_at))

    return {run_id: in_order(run_id) for run_id in found}


def history(connection: Connection, tenant: str, jobnet: str, limit: int, before: int | None) -> list[StoredVersion]:
    """A page of a jobnet's versions, newest first."""
    stored = tables.versions.c
    query = select(*(stored[name] for name in StoredVersion._fields))
    query = query.where(stored.tenant == tenant, stored.jobnet == jobnet, *[stored.number < before] if before else ())
    return [StoredVersion(*row) for row in connection.execute(query.order_by(stored.number.desc()).limit(limit))]


def body_weights(connection: Connection, versions: Collection[int]) -> dict[int, int]:
    """By version, the length of its stored definition."""
    stored = tables.versions.c
    return dict(
        connection.execute(select(stored.id, weight_of(connection, stored.body)).where(stored.id.in_(versions))).all()
    )


def tenant_weight(connection: Connection, tenant: str) -> int:
    """The length of the stored definitions of all of a tenant's jobnets."""
    stored = tables.versions.c
    query = select(func.sum(weight_of(connection, stored.body))).join_from(
        tables.jobnets, tables.versions, _jobnets.version == stored.id
    )
    return int(connection.execute(query.where(_jobnets.tenant == tenant, ~_jobnets.deleted)).scalar() or 0)


def tenants_in_trouble(connection: Connection, since: Instant, after: str, limit: int) -> list[Trouble]:
    """A page of tenants, with how many of their runs are live and in trouble, or were due since then and are."""
    name = tables.tenants.c.name

    def count(*conditions: Any) -> Any:
        return select(func.count()).where(_runs.tenant == name, *conditions).scalar_subquery()

    error, missed = (count(_runs.state == state, _runs.scheduled_at >= since) for state in ("error", "missed"))
    held = count(_runs.state == "held") + count(text(tables.HAS_HELD))
    query = select(name, error + count(text(tables.IS_FAILING)), missed, held)
    return [Trouble(*row) for row in connection.execute(query.where(name > after).order_by(name).limit(limit))]
