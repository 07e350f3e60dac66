"""What the console's Map and Timeline read: a few runs of each jobnet on one date, and the runs around a period."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, case, func, select, text

from jobnet.engine.records import LIVE, Blocker, DeadlineRecord, JobRun, Phase, Reason, Run
from jobnet.store import filing, rows, tables
from jobnet.store.bulk import chunks
from jobnet.store.runs import UNINDEXED_TENANT
from jobnet.timing.instants import Instant

_runs, _jobs, _jobnets = tables.runs.c, tables.jobs.c, tables.jobnets.c
_UNDER_WAY = (Phase.LISTENING, Phase.HELD, Phase.QUEUED, Phase.SENT, Phase.RUNNING, Phase.NESTED)


def _of_jobnets(connection: Connection, tenant: str, jobnets: Collection[str]) -> Any:
    filed = filing.Filing(connection)
    return (_runs.tenant == tenant) & _runs.jobnet.in_([filed.of(tenant, name) for name in jobnets])


def versions(connection: Connection, tenant: str) -> dict[str, int]:
    """Returns the current version of each of a tenant's jobnets, in the order of their names."""
    query = select(_jobnets.name, _jobnets.version).where(_jobnets.tenant == tenant, ~_jobnets.deleted)
    return dict(connection.execute(query.order_by(_jobnets.name)).all())


def runs_on(connection: Connection, tenant: str, jobnets: Collection[str], day: str, most: int) -> dict[str, list[Run]]:
    """Returns each jobnet's latest runs of a business date, newest first, with at most so many in each state."""
    state = case((text(tables.IS_FAILING), "failing"), (text(tables.HAS_HELD), "held"), else_=_runs.state)
    rank = func.row_number().over(partition_by=(_runs.jobnet, state), order_by=_runs.scheduled_at.desc())
    ranked = select(_runs.id, rank.label("rank")).where(_of_jobnets(connection, tenant, jobnets))
    some = ranked.where(_runs.business_date == day).subquery()
    query = rows.RUNS.where(_runs.id.in_(select(some.c.id).where(some.c.rank <= most)))
    found = defaultdict(list)
    for run in sorted(rows.runs(connection, query), key=lambda run: (run.scheduled_at, run.id), reverse=True):
        found[run.jobnet].append(run)
    return found


def unfinished_on(connection: Connection, tenant: str, day: str, since: Instant) -> list[tuple[str, str, bool]]:
    """Returns the id and jobnet of a date's live and failed runs from `since` on, and whether each has failed."""
    query = select(_runs.id, filing.JOBNET, _runs.state == "error").where(_runs.state.in_((*LIVE, "error")))
    query = query.where(_runs.tenant == tenant, _runs.scheduled_at >= since, _runs.business_date + "" == day)
    return [(run, jobnet, bool(failed)) for run, jobnet, failed in connection.execute(query)]


def jobs_under_way(connection: Connection, runs: Collection[str]) -> dict[str, list[JobRun]]:
    """Returns, by run, the jobs that have been reached and have not ended, apart from those that await a time."""
    query, found = select(_jobs.run_id, _jobs.name, _jobs.phase, _jobs.record), defaultdict(list)
    for some in chunks(runs):
        for run, *row in connection.execute(query.where(_jobs.run_id.in_(some), _jobs.phase.in_(_UNDER_WAY))):
            found[run].append(rows.job_of(*row))
    return found


def missed_deadlines(connection: Connection, tenant: str, jobnets: Collection[str], day: str) -> list[DeadlineRecord]:
    own = tables.deadlines.c
    query = select(tables.deadlines).where(own.tenant == tenant, own.jobnet.in_(jobnets), own.business_date == day)
    return list(map(DeadlineRecord._make, connection.execute(query.where(own.missed))))


def blockers(connection: Connection, runs: Collection[str]) -> dict[str, Blocker]:
    """Returns what is in the way of the queue of each of these runs, if anything is."""
    own = tables.blockers.c
    same = (own.tenant == _runs.tenant) & (own.jobnet == filing.JOBNET) & (own.lock == func.coalesce(_runs.lock, ""))
    query = select(_runs.id, own.reason, own.detail).join_from(tables.runs, tables.blockers, same)
    found = (row for some in chunks(runs) for row in connection.execute(query.where(_runs.id.in_(some))))
    return {run: Blocker(Reason(reason), detail) for run, reason, detail in found}


def stored(connection: Connection, tenant: str, runs: Collection[str]) -> set[str]:
    """Returns those of these ids that a stored run has."""
    query = select(_runs.id).where(UNINDEXED_TENANT.in_([tenant]))
    return {run for some in chunks(runs) for run in connection.scalars(query.where(_runs.id.in_(some)))}


def reaching_into(
    connection: Connection, tenant: str, jobnets: Collection[str] | None, begins: Instant, ends: Instant, among: int
) -> list[str]:
    """Returns the ids of runs that were due outside a period, and that waited or ran within it, the nearest first.

    No index has the ends of runs, so it looks `among` so many runs on each side of the period.
    """
    few = jobnets is not None and len(jobnets) <= 500
    query = select(_runs.id, _runs.scheduled_at, _runs.started_at, _runs.ended_at).limit(among)
    query = query.where(_of_jobnets(connection, tenant, jobnets or ()) if few else _runs.tenant == tenant)
    before = query.where(_runs.scheduled_at < begins).order_by(_runs.scheduled_at.desc()).subquery()
    after = query.where(_runs.scheduled_at >= ends).order_by(_runs.scheduled_at).subquery()
    early = select(after.c.id).where(after.c.started_at < ends, after.c.ended_at >= begins)
    long = select(before.c.id).where(before.c.ended_at >= begins).order_by(before.c.scheduled_at.desc())
    return [*connection.scalars(early), *connection.scalars(long)]
