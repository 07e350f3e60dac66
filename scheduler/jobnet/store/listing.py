"""The console's lists of runs. Each reads a bounded stretch of one index, and at most one job of a run."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, case, func, select, tuple_

from jobnet.engine.records import JobRun, Run
from jobnet.store import rows, tables
from jobnet.timing.instants import Duration, Instant

_runs, _jobs, _jobnets = tables.runs.c, tables.jobs.c, tables.jobnets.c


class Brief(NamedTuple):
    id: str
    jobnet: str
    node: str | None
    state: str
    scheduled_at: Instant
    started_at: Instant | None
    ended_at: Instant | None


class Described(NamedTuple):
    run: Run
    current_version: int | None
    """That of its jobnet, unless it is deleted."""
    blocked_by: str | None


class Trouble(NamedTuple):
    name: str
    error: int
    missed: int
    held: int


def newest(
    connection: Connection,
    tenant: str,
    limit: int,
    *,
    jobnet: str | None = None,
    state: str | None = None,
    before: Run | None = None,
    since: Instant | None = None,
    until: Instant | None = None,
) -> list[Brief]:
    """`state` may also be `late`, and `until` is exclusive."""
    query = select(*(_runs[name] for name in Brief._fields)).where(_runs.tenant == tenant)
    if jobnet:
        query = query.where(_runs.jobnet == jobnet)
    if before:
        query = query.where(tuple_(_runs.scheduled_at, _runs.id) < (before.scheduled_at, before.id))
    if since is not None:
        query = query.where(_runs.scheduled_at >= since)
    if until is not None:
        query = query.where(_runs.scheduled_at < until)
    query = query.order_by(_runs.scheduled_at.desc(), _runs.id.desc()).limit(limit)
    if state == "waiting":
        # One query for two states would sort all their runs.
        queries = [query.where(_runs.state == each) for each in ("new", state)]
    elif state:
        queries = [query.where(_runs.late.is_not(None) if state == "late" else _runs.state == state)]
    else:
        queries = [query]
    found = [Brief(*row) for each in queries for row in connection.execute(each)]
    return sorted(found, key=lambda run: (run.scheduled_at, run.id), reverse=True)[:limit]


def described(connection: Connection, ids: list[str]) -> dict[str, Described]:
    blockers = tables.blockers.c
    current = select(_jobnets.version).where(
        _jobnets.tenant == _runs.tenant, _jobnets.name == _runs.jobnet, ~_jobnets.deleted
    )
    blocker = select(blockers.detail).where(
        blockers.tenant == _runs.tenant, blockers.jobnet == _runs.jobnet, blockers.lock == func.coalesce(_runs.lock, "")
    )
    query = rows.RUNS.add_columns(current.scalar_subquery(), blocker.scalar_subquery()).where(_runs.id.in_(ids))
    return {row.id: Described(rows.run_of(row[:-2]), *row[-2:]) for row in connection.execute(query)}


def culprits(connection: Connection, ids: list[str], phases: tuple[str, ...]) -> dict[str, JobRun]:
    """By run, one job that is in such a phase on its own account."""
    if not ids:
        return {}
    own = _jobs.run_id.in_(ids), _jobs.phase.in_(phases), ~_jobs.record.contains('"inherited":true')
    # The longest name first, since a job that includes others only takes their state.
    rank = func.row_number().over(partition_by=_jobs.run_id, order_by=(func.length(_jobs.name).desc(), _jobs.name))
    ranked = select(tables.jobs, rank.label("rank")).where(*own).subquery()
    found = connection.execute(select(ranked).where(ranked.c.rank == 1))
    return {row.run_id: rows.job_of(row.name, row.phase, row.record) for row in found}


def output_tails(connection: Connection, attempts: dict[str, str], characters: int) -> dict[str, str]:
    """`attempts` has one for each run, and so has the result."""
    outputs = tables.outputs.c
    length = func.length(outputs.text)
    tail = func.substr(outputs.text, case((length > characters, length - characters), else_=1))
    query = select(outputs.run_id, tail).where(outputs.run_id.in_(attempts), outputs.attempt.in_(attempts.values()))
    return dict(connection.execute(query).all())


def counts_by_step(
    connection: Connection, tenant: str, jobnet: str, begins: Instant, ends: Instant, step: Duration, limit: int
) -> list[tuple[Instant, str, int, int]]:
    """Of the period's last `limit` runs: a step's start, a state, how many runs, and for how many firings."""
    query = select((_runs.scheduled_at // step).label("step"), _runs.state, _runs.stands_for)
    query = query.where(_runs.tenant == tenant, _runs.jobnet == jobnet, _runs.scheduled_at.between(begins, ends - 1))
    last = query.order_by(_runs.scheduled_at.desc()).limit(limit).subquery().c
    counts = select(last.step, last.state, func.count(), func.sum(last.stands_for)).group_by(last.step, last.state)
    return [(number * step, state, runs, int(firings)) for number, state, runs, firings in connection.execute(counts)]


def tenants_in_trouble(connection: Connection, since: Instant, after: str, limit: int) -> list[Trouble]:
    """A page of tenants, with how many of their runs are held, or were due since then and failed or missed."""
    name = tables.tenants.c.name

    def count(state: str, earliest: Instant) -> Any:
        mine = _runs.state == state, _runs.tenant == name, _runs.scheduled_at >= earliest
        return select(func.count()).where(*mine).scalar_subquery().label(state)

    query = select(name, count("error", since), count("missed", since), count("held", 0))
    return [Trouble(*row) for row in connection.execute(query.where(name > after).order_by(name).limit(limit))]
