"""Reading what became of a jobnet's firings."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

from sqlalchemy import Connection, func, select

from jobnet.engine.records import LIVE, SUCCEEDED, Run, Success
from jobnet.planning.backfill import PastRun, PrunedHistory
from jobnet.store import bulk, filing, rows, tables
from jobnet.timing.instants import DAY, Instant
from jobnet.timing.periods import DAWN

DATED_AHEAD = 62 * DAY
"""How long before its date a run may have been submitted and still be shown with it. It keeps old history unread."""
_runs, _jobnets = tables.runs.c, tables.jobnets.c
_NEWEST_FIRST = _runs.scheduled_at.desc(), _runs.id.desc()


def _dated(first: date, last: date) -> Any:
    return (_runs.business_date >= first.isoformat()) & (_runs.business_date <= last.isoformat())


def past_runs(
    connection: Connection,
    tenant: str,
    jobnet: str,
    begins: Instant,
    ends: Instant,
    dates: tuple[date, date] | None = None,
    schedules: Collection[str] = (),
) -> list[PastRun]:
    """Those that were scheduled in the period, or have a business date from the first to the last of `dates`.

    Of the runs that run-time schedules made, only those of `schedules`.
    """
    nominal = func.coalesce(_runs.moved_from, _runs.scheduled_at)
    counts = _runs.started_at.is_not(None) | _runs.ended_at.is_(None)
    query = select(_runs.id, filing.TRIGGER, nominal, _runs.business_date, _runs.key, counts)
    query = query.where(_runs.schedule.is_(None) | _runs.trigger.in_(schedules))
    wanted = _runs.scheduled_at.between(begins, ends - 1)
    found = connection.execute(
        query.where(filing.runs_of(tenant, jobnet), wanted | _dated(*dates) if dates else wanted)
    )
    return [PastRun(*row) for row in found]


def made_on(connection: Connection, tenant: str, jobnet: str, day: str) -> tuple[dict[str, set[Instant]], set[str]]:
    """Returns the nominal times of a business date's runs by trigger, and their ids."""
    query = select(_runs.id, filing.TRIGGER, func.coalesce(_runs.moved_from, _runs.scheduled_at))
    query = query.where(filing.runs_of(tenant, jobnet), _runs.business_date == day, _runs.trigger.is_not(None))
    times: dict[str, set[Instant]] = {}
    found = connection.execute(query).all()
    for _, trigger, at in found:
        times.setdefault(trigger, set()).add(at)
    return times, {run_id for run_id, _, _ in found}


def runs_of_date(
    connection: Connection,
    tenant: str,
    jobnet: str,
    day: date,
    begins: Instant,
    ends: Instant,
    limit: int,
    trigger: str | None = None,
) -> list[Run]:
    """Newest first: those of the business date, and the submissions that were made during it for another."""
    submitted = _runs.trigger.is_(None) & _runs.scheduled_at.between(begins, ends - 1)
    query = rows.RUNS.where(
        filing.runs_of(tenant, jobnet), _runs.scheduled_at >= begins - DATED_AHEAD, _dated(day, day) | submitted
    )
    query = query.where(filing.made_by(trigger)) if trigger else query
    return rows.runs(connection, query.order_by(*_NEWEST_FIRST).limit(limit))


def counts_by_date(
    connection: Connection, tenant: str, jobnet: str, first: date, last: date, begins: Instant, limit: int
) -> list[tuple[date, str, int, int]]:
    """Of the last `limit` runs of those business dates: a date, a state, how many runs, and for how many firings."""
    query = select(_runs.business_date, _runs.state, _runs.stands_for)
    query = query.where(filing.runs_of(tenant, jobnet), _runs.scheduled_at >= begins - DATED_AHEAD, _dated(first, last))
    some = query.order_by(_runs.scheduled_at.desc()).limit(limit).subquery().c
    counts = select(some.business_date, some.state, func.count(), func.sum(some.stands_for))
    found = connection.execute(counts.group_by(some.business_date, some.state))
    return [(date.fromisoformat(day), state, runs, int(firings)) for day, state, runs, firings in found]


def tallies(connection: Connection, tenant: str, jobnet: str, begins: Instant, ends: Instant) -> list[Run]:
    """The runs that stand for missed firings of the period."""
    query = rows.RUNS.where(filing.runs_of(tenant, jobnet), _runs.state == "missed", _runs.stands_for > 1)
    return rows.runs(connection, query.where(_runs.scheduled_at < ends, _runs.ended_at > begins))


def started_by(
    connection: Connection, tenant: str, jobnet: str, trigger: str, begins: Instant, ends: Instant
) -> tuple[int, Instant | None]:
    """How many runs that the trigger made in the period have started, and the time of the last."""
    query = select(func.count(), func.max(_runs.scheduled_at)).where(
        filing.runs_of(tenant, jobnet),
        _runs.scheduled_at.between(begins, ends - 1),
        filing.made_by(trigger),
        _runs.trigger_id.is_not(None),
        _runs.started_at.is_not(None),
    )
    count, last = connection.execute(query).one()
    return count, last


def last_successes(connection: Connection, tenant: str, jobnets: Iterable[str], lock: str | None) -> dict[str, Success]:
    return {run.jobnet: Success.of(run) for run in _latest(connection, tenant, jobnets, lock, SUCCEEDED)}


def latest_live(
    connection: Connection, tenant: str, jobnets: Iterable[str], lock: str | None, now: Instant
) -> dict[str, Success]:
    """Each jobnet's latest run that has yet to end, as the success that it will be if it starts by now."""
    found = _latest(connection, tenant, jobnets, lock, ("new", *LIVE), now)
    return {run.jobnet: Success.of(run, now) for run in found}


def _latest(
    connection: Connection,
    tenant: str,
    jobnets: Iterable[str],
    lock: str | None,
    states: Collection[str],
    by: Instant | None = None,
) -> Iterable[Run]:
    inner = tables.runs.alias("candidates").c
    latest = select(inner.id).where(inner.tenant == tenant, inner.jobnet == filing.FILED_AS, inner.state.in_(states))
    if lock:
        latest = latest.where(inner.lock == lock)
    if by is not None:
        latest = latest.where(inner.scheduled_at <= by)
    each = latest.order_by(inner.scheduled_at.desc(), inner.id.desc()).limit(1).scalar_subquery()
    for names in bulk.chunks(jobnets):
        ids = select(each).where(_jobnets.tenant == tenant, _jobnets.name.in_(names))
        yield from map(rows.run_of, connection.execute(rows.RUNS.where(_runs.id.in_(ids))))


def pruned_history(connection: Connection, tenant: str, jobnet: str) -> PrunedHistory:
    query = select(_jobnets.pruned_until, _jobnets.unrecorded_until)
    found = connection.execute(query.where(_jobnets.tenant == tenant, _jobnets.name == jobnet)).one()
    return PrunedHistory(*(DAWN if each is None else each for each in found))
