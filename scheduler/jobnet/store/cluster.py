"""The cluster's one row: which database this is, who leads, and what the leader has counted."""

import json
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, func, select

from jobnet.store import tables
from jobnet.store.database import Database
from jobnet.timing.instants import SECOND, Instant

LEADER_SILENCE = 5 * SECOND
FAILURES_IN_A_ROW = 3
_cluster = tables.cluster.c
_FAILURE = case((_cluster.failures >= FAILURES_IN_A_ROW, _cluster.failure))


class Leadership(NamedTuple):
    name: str | None
    seen_at: Instant | None
    now: Instant
    failure: str | None = None
    """Why passes keep failing, if they do."""

    @property
    def alive(self) -> bool:
        return self.name is not None and self.seen_at is not None and self.now - self.seen_at < LEADER_SILENCE


def leadership(database: Database, connection: Connection) -> Leadership:
    return Leadership(
        *connection.execute(select(_cluster.leader, _cluster.seen_at, database.now_column(), _FAILURE)).one()
    )


def is_led(database: Database, connection: Connection) -> bool:
    """It reads only columns that every release has."""
    return Leadership(*connection.execute(select(_cluster.leader, _cluster.seen_at, database.now_column())).one()).alive


def count_failure(connection: Connection, error: str) -> None:
    connection.execute(tables.cluster.update().values(failures=func.coalesce(_cluster.failures, 0) + 1, failure=error))


def database_id(connection: Connection) -> str:
    return str(connection.execute(select(_cluster.database_id)).scalar_one())


def stats(connection: Connection) -> dict[str, Any]:
    return dict(json.loads(connection.execute(select(_cluster.stats)).scalar_one()))


def unsent_alerts(connection: Connection, tenant: str | None = None) -> int:
    query = select(func.count()).select_from(tables.alerts)
    return connection.execute(query.where(tables.alerts.c.tenant == tenant) if tenant else query).scalar_one()
