"""Reading the children of a run."""

from collections import Counter

from sqlalchemy import Connection, case, func, select

from jobnet.engine.records import Run
from jobnet.store import filing, rows, tables
from jobnet.timing.instants import Instant

_runs = tables.runs.c


def counts(connection: Connection, parent: str) -> Counter[str]:
    """By state."""
    query = select(_runs.state, func.count()).where(_runs.parent == parent).group_by(_runs.state)
    found = Counter[str]()
    for state, count in connection.execute(query):
        found["waiting" if state == "new" else state] += count
    return found


def unsuccessful(connection: Connection, parent: str, limit: int) -> list[Run]:
    """Those that need a person come first, and then the oldest."""
    needs_a_person = _runs.failed_job.is_not(None) | _runs.state.not_in(("waiting", "running")) | _runs.has_held
    query = rows.RUNS.where(_runs.parent == parent, _runs.state.not_in(("finished", "warning")))
    query = query.where(_runs.settled.is_(None)).order_by(case((needs_a_person, 0), else_=1), _runs.id)
    return rows.runs(connection, query.limit(limit))


def failed(connection: Connection, parent: str, jobnet: str) -> list[Run]:
    """Those of that jobnet that a rerun of the parent would rerun, oldest first."""
    query = rows.RUNS.where(_runs.parent == parent, _runs.ended_at.is_not(None), _runs.settled.is_(None))
    query = query.where(filing.JOBNET.in_([jobnet]), _runs.state.not_in(("finished", "warning")))
    return rows.runs(connection, query.order_by(_runs.scheduled_at, _runs.id))


def latest_beside(connection: Connection, child: Run) -> dict[str, Instant]:
    """By lock value, when the last live or successful run of its jobnet was due, if after it and of another parent."""
    lock = func.coalesce(_runs.lock, "")
    query = select(lock, func.max(_runs.scheduled_at)).where(
        filing.runs_of(child.tenant, child.jobnet),
        _runs.scheduled_at > child.scheduled_at,
        _runs.state.in_(("finished", "warning")) | _runs.ended_at.is_(None),
        _runs.parent.is_distinct_from(child.parent),
    )
    return dict(connection.execute(query.group_by(_runs.lock)).all())
