"""The console's lists of runs. Each reads a bounded stretch of one index, and few jobs of a run."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, and_, case, false, func, or_, select, text, tuple_

from jobnet.engine.records import JobRun, Run
from jobnet.store import rows, tables
from jobnet.store.runs import ALSO_LISTED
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
    """`state` may also be `late`, or `failing` for live runs with a failed or unknown job. `until` is exclusive."""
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
    if state in ALSO_LISTED:
        # One query for both would sort all their runs.
        queries = [query.where(_runs.state == state), query.where(ALSO_LISTED[state])]
    elif state == "failing":
        queries = [query.where(text(tables.IS_FAILING))]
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
    """By run, the job that its failure is blamed on, or else the first to come to such a phase on its own account."""
    if not ids:
        return {}
    blamed = dict(connection.execute(select(_runs.id, _runs.failed_job).where(_runs.id.in_(ids))).all())
    named = [(run_id, rows.short_key(name)) for run_id, name in blamed.items() if name and "error" in phases]
    others = set(ids).difference(run_id for run_id, _ in named)
    query = select(_jobs.run_id, _jobs.name, _jobs.phase, _jobs.record)
    found = [*connection.execute(query.where(_jobs.run_id.in_(others), _jobs.phase.in_(phases)))]
    found += connection.execute(
        query.where(or_(false(), *(and_(_jobs.run_id == a, _jobs.name == b) for a, b in named)))
    )
    jobs = [(run_id, rows.job_of(*row)) for run_id, *row in found]
    # A job that includes others only takes their state, and ends no earlier.
    jobs.sort(key=lambda each: (each[1].inherited, each[1].failed_at, -each[1].name.count("/"), each[1].name))
    return dict(reversed(jobs))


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
