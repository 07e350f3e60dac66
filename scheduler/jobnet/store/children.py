"""Reading the children of a run."""

from collections import Counter

from sqlalchemy import Connection, case, func, select

from jobnet.engine.records import Run
from jobnet.store import rows, tables

_runs = tables.runs.c


def counts(connection: Connection, parent: str) -> Counter[str]:
    """By state."""
    query = select(_runs.state, func.count()).where(_runs.parent == parent).group_by(_runs.state)
    return Counter(dict(connection.execute(query).all()))


def unsuccessful(connection: Connection, parent: str, limit: int) -> list[Run]:
    """Those that need a person come first, and then the oldest."""
    needs_a_person = _runs.failed_job.is_not(None) | _runs.state.not_in(("waiting", "running")) | _runs.has_held
    query = rows.RUNS.where(_runs.parent == parent, _runs.state.not_in(("finished", "warning")))
    query = query.where(_runs.settled.is_(None)).order_by(case((needs_a_person, 0), else_=1), _runs.id)
    return rows.runs(connection, query.limit(limit))
