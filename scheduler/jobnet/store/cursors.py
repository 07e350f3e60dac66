"""Reading triggers' cursors for clients and forecasts. The leader's own queries are in `facts`."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, func, select

from jobnet.engine.records import LIVE, Cursor
from jobnet.store import rows, tables
from jobnet.store.facts import MADE_AHEAD
from jobnet.timing.instants import Instant

_triggers, _topics = tables.triggers.c, tables.subscriptions.c
_DECLARED = _triggers.schedule.is_(None)


def _fetch(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Cursor]:
    return [rows.trigger_of(row) for row in connection.execute(query)]


def _live(tenant: str) -> Select[*tuple[Any, ...]]:
    return rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.version.is_(None))


def live(connection: Connection, tenant: str, jobnets: Collection[str], limit: int | None = None) -> list[Cursor]:
    """Those of the jobnets' current definitions, by key."""
    return _fetch(
        connection, _live(tenant).where(_triggers.jobnet.in_(jobnets), _DECLARED).order_by(_triggers.key).limit(limit)
    )


def named(connection: Connection, tenant: str, jobnet: str, key: str) -> Cursor | None:
    """That of a trigger or a run-time schedule."""
    return next(iter(_fetch(connection, _live(tenant).where(_triggers.jobnet == jobnet, _triggers.key == key))), None)


def with_retired(connection: Connection, tenant: str, jobnet: str) -> list[Cursor]:
    """Oldest first, without run-time schedules."""
    query = rows.TRIGGERS.where(_triggers.tenant == tenant, _triggers.jobnet == jobnet, _DECLARED)
    return _fetch(connection, query.order_by(_triggers.since))


def soonest(connection: Connection, tenant: str, limit: int) -> list[Cursor]:
    """The live ones that are due first, and those that may only be waiting for a run to start or end."""
    unpaused, runs = _live(tenant).where(_triggers.pauses == 0), tables.runs.c
    busy = select(runs.jobnet).where(runs.state.in_(LIVE), runs.tenant == tenant).limit(10 * limit)
    due = unpaused.where(_triggers.due_at.is_not(None)).order_by(_triggers.due_at)
    asleep = unpaused.where(_triggers.due_at.is_(None), _triggers.jobnet.in_(busy))
    return [cursor for query in (due, asleep) for cursor in _fetch(connection, query.limit(limit))]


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
    known = {cursor.id: cursor for query in (due, listening) for cursor in _fetch(connection, query)}
    return [(cursor, topics[cursor.id]) for cursor in known.values()]


def counts_that_may_fire(connection: Connection, until: Instant) -> Counter[str]:
    """By tenant, its triggers that are due before `until` or await events."""
    due = select(_triggers.tenant, func.count()).where(_triggers.due_at < until).group_by(_triggers.tenant)
    listening = select(_topics.tenant, func.count()).group_by(_topics.tenant)
    return Counter(dict(connection.execute(due).all())) + Counter(dict(connection.execute(listening).all()))


def made_ahead(connection: Connection, until: Instant) -> set[tuple[str, str, str]]:
    """The tenant, jobnet and key of the runs that firings due before `until` have already."""
    runs = tables.runs.c
    query = select(runs.tenant, runs.jobnet, runs.key).join_from(tables.triggers, tables.runs, MADE_AHEAD)
    return {(tenant, jobnet, key) for tenant, jobnet, key in connection.execute(query.where(_triggers.due_at < until))}


def broken(connection: Connection, tenant: str | None, limit: int) -> list[Cursor]:
    query = rows.TRIGGERS.where(_triggers.error.is_not(None)).limit(limit)
    return _fetch(connection, query.where(_triggers.tenant == tenant) if tenant else query)


def count_broken(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_triggers.error.is_not(None))).scalar_one()
