"""Reading triggers' cursors for clients and forecasts. The leader's own queries are in `facts`."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, func, select

from jobnet.engine.records import Cursor
from jobnet.store import rows, tables
from jobnet.timing.instants import Instant

_triggers, _topics = tables.triggers.c, tables.subscriptions.c


def _fetch(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Cursor]:
    return [rows.trigger_of(row) for row in connection.execute(query)]


def _live(tenant: str) -> Select[*tuple[Any, ...]]:
    return rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.version.is_(None))


def live(connection: Connection, tenant: str, jobnets: Collection[str], limit: int | None = None) -> list[Cursor]:
    """Those of the jobnets' current definitions, by key."""
    return _fetch(connection, _live(tenant).where(_triggers.jobnet.in_(jobnets)).order_by(_triggers.key).limit(limit))


def with_retired(connection: Connection, tenant: str, jobnet: str) -> list[Cursor]:
    """Oldest first."""
    query = rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.jobnet == jobnet)
    return _fetch(connection, query.order_by(_triggers.since))


def soonest(connection: Connection, tenant: str, jobnet: str | None, limit: int | None) -> list[Cursor]:
    """Those that are live, not paused, and due at some time."""
    query = _live(tenant).where(_triggers.due_at.is_not(None), _triggers.pauses == 0)
    if jobnet:
        query = query.where(_triggers.jobnet == jobnet)
    return _fetch(connection, query.order_by(_triggers.due_at).limit(limit))


def that_may_fire(connection: Connection, until: Instant, limit: int) -> list[tuple[Cursor, list[str]]]:
    """Of all tenants, each with its topics: the first that are due before `until`, and all that await events."""
    topics = defaultdict(list)
    for trigger_id, topic in connection.execute(select(_topics.trigger_id, rows.TOPIC)):
        topics[trigger_id].append(topic)
    due = rows.TRIGGERS.where(_triggers.due_at < until).order_by(_triggers.due_at).limit(limit)
    listening = rows.TRIGGERS.where(_triggers.id.in_(select(_topics.trigger_id)))
    known = {cursor.id: cursor for query in (due, listening) for cursor in _fetch(connection, query)}
    return [(cursor, topics[cursor.id]) for cursor in known.values()]


def broken(connection: Connection, tenant: str | None, limit: int) -> list[Cursor]:
    query = rows.TRIGGERS.where(_triggers.error.is_not(None)).limit(limit)
    return _fetch(connection, query.where(_triggers.tenant == tenant) if tenant else query)


def count_broken(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_triggers.error.is_not(None))).scalar_one()
