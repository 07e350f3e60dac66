"""Reading triggers' cursors for clients and forecasts. The queries that only the leader makes are in `facts`."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, Text, cast, func, literal, select

from jobnet.engine.records import LIVE, Cursor
from jobnet.store import filing, rows, tables
from jobnet.timing.instants import Instant

_triggers, _runs, _topics = tables.triggers.c, tables.runs.c, tables.subscriptions.c
_FIRINGS_OF_TRIGGER = literal("firing:") + _triggers.key
MADE_AHEAD = (
    (_runs.tenant == _triggers.tenant)
    & (_runs.jobnet == filing.filed(_triggers.tenant, _triggers.jobnet))
    & (_runs.key >= _FIRINGS_OF_TRIGGER + ":" + cast(_triggers.next_at, Text))
    & (_runs.key < _FIRINGS_OF_TRIGGER + ";")
)
"""A run whose key may be that of a firing which its trigger has yet to make. See `projection.run_key`."""
_DECLARED = _triggers.schedule.is_(None)


def _live(tenant: str) -> Select[*tuple[Any, ...]]:
    return rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.version.is_(None))


def live(connection: Connection, tenant: str, jobnets: Collection[str], limit: int | None = None) -> list[Cursor]:
    """Those of the jobnets' current definitions, by key."""
    return rows.cursors(
        connection, _live(tenant).where(_triggers.jobnet.in_(jobnets), _DECLARED).order_by(_triggers.key).limit(limit)
    )


def named(connection: Connection, tenant: str, jobnet: str, key: str) -> Cursor | None:
    """That of a trigger or a run-time schedule."""
    return next(
        iter(rows.cursors(connection, _live(tenant).where(_triggers.jobnet == jobnet, _triggers.key == key))), None
    )


def with_retired(connection: Connection, tenant: str, jobnet: str) -> list[Cursor]:
    """Oldest first, without run-time schedules."""
    query = rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.jobnet == jobnet, _DECLARED)
    return rows.cursors(connection, query.order_by(_triggers.since))


def retired(connection: Connection, tenant: str, jobnet: str, key: str) -> list[Cursor]:
    """Those of a trigger or a run-time schedule that have firings left to make."""
    mine = _triggers.tenant == tenant, _triggers.jobnet == jobnet, _triggers.key == key
    return rows.cursors(connection, rows.TRIGGERS.where(*mine, _triggers.version.is_not(None)))


def soonest(connection: Connection, tenant: str, limit: int) -> list[Cursor]:
    """The live ones that are due first, and those that may only be waiting for a run to start or end."""
    unpaused = _live(tenant).where(_triggers.pauses == 0)
    busy = select(filing.JOBNET).where(_runs.state.in_(LIVE), _runs.tenant == tenant).limit(10 * limit)
    due = unpaused.where(_triggers.due_at.is_not(None)).order_by(_triggers.due_at)
    asleep = unpaused.where(_triggers.due_at.is_(None), _triggers.jobnet.in_(busy))
    return [cursor for query in (due, asleep) for cursor in rows.cursors(connection, query.limit(limit))]


def unpaired_topics(connection: Connection, tenant: str, jobnet: str) -> set[tuple[int, str]]:
    """Each trigger's id with a topic of which it holds an event."""
    held = tables.unpaired_events.c
    mine = select(_triggers.id).where(_triggers.tenant == tenant, _triggers.jobnet == jobnet)
    query = select(held.trigger_id, held.topic).where(held.trigger_id.in_(mine)).distinct()
    return {(trigger_id, topic) for trigger_id, topic in connection.execute(query)}


def that_may_fire(
    connection: Connection, until: Instant, limit: int, without: Collection[str]
) -> list[tuple[Cursor, list[str]]]:
    """Each with its topics: the first that are due before `until`, and all that await events."""
    topics = defaultdict(list)
    for trigger_id, topic in connection.execute(select(_topics.trigger_id, rows.TOPIC)):
        topics[trigger_id].append(topic)
    taking_part = rows.TRIGGERS.where(_triggers.tenant.not_in(without))
    due = taking_part.where(_triggers.due_at < until).order_by(_triggers.due_at).limit(limit)
    listening = taking_part.where(_triggers.id.in_(select(_topics.trigger_id)))
    known = {cursor.id: cursor for query in (due, listening) for cursor in rows.cursors(connection, query)}
    return [(cursor, topics[cursor.id]) for cursor in known.values()]


def counts_that_may_fire(connection: Connection, until: Instant) -> Counter[str]:
    """By tenant, its triggers that are due before `until` or await events."""
    due = select(_triggers.tenant, func.count()).where(_triggers.due_at < until).group_by(_triggers.tenant)
    listening = select(_topics.tenant, func.count()).group_by(_topics.tenant)
    return Counter(dict(connection.execute(due).all())) + Counter(dict(connection.execute(listening).all()))


def made_ahead(connection: Connection, until: Instant) -> set[tuple[str, str, str]]:
    """The tenant, jobnet and key of the runs that firings due before `until` have already."""
    query = select(_triggers.tenant, _triggers.jobnet, _runs.key).join_from(tables.triggers, tables.runs, MADE_AHEAD)
    return {(tenant, jobnet, key) for tenant, jobnet, key in connection.execute(query.where(_triggers.due_at < until))}


def broken(connection: Connection, tenant: str | None, limit: int) -> list[Cursor]:
    query = rows.TRIGGERS.where(_triggers.error.is_not(None)).limit(limit)
    return rows.cursors(connection, query.where(_triggers.tenant == tenant) if tenant else query)


def count_broken(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_triggers.error.is_not(None))).scalar_one()
