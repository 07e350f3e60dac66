"""Run-time schedules: triggers that are in no definition, and whose cursors carry their keys.

One jobnet may have very many, so nothing here reads them all to change one.
"""

import json
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, LargeBinary, cast, exists, func, literal, select, tuple_

from jobnet.definitions.compiled import Definition
from jobnet.engine.records import Cursor, FormerSchedule, JobnetKey
from jobnet.engine.records.people import Involved, joined
from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.cursors import Pause
from jobnet.planning import cursor_edits
from jobnet.store import bulk, rows, tables, trigger_events
from jobnet.store.jobnets import folded
from jobnet.timing.instants import Instant

_triggers = tables.triggers.c
_ANY = _triggers.schedule.is_not(None)
_LIVE = _ANY & _triggers.version.is_(None)


def _of(tenant: str, jobnet: Any) -> ColumnElement[bool]:
    mine: ColumnElement[bool] = (_triggers.tenant == tenant) & (_triggers.jobnet == jobnet)
    return mine


def page(
    connection: Connection,
    tenant: str,
    jobnet: str,
    limit: int,
    after: str | None = None,
    name: str | None = None,
    containing: str | None = None,
) -> list[Cursor]:
    """By name."""
    chosen = [_of(tenant, jobnet), _LIVE, _triggers.key > (after or "")]
    if name:
        chosen.append(_triggers.key == name)
    if containing:
        chosen.append(_triggers.key.in_(_names_containing(connection, chosen, containing, limit)))
    return rows.cursors(connection, rows.TRIGGERS.where(*chosen).order_by(_triggers.key).limit(limit))


def _names_containing(connection: Connection, chosen: list[ColumnElement[bool]], part: str, limit: int) -> list[str]:
    """Returns the first ones, whatever their case or width. The database can rule out only names in ASCII."""
    wanted, key = folded(part), _triggers.key
    may_match = func.lower(key).contains(wanted, autoescape=True) | (
        func.length(cast(key, LargeBinary)) > func.length(key)
    )
    with connection.execute(select(key).where(may_match, *chosen).order_by(key)) as found:
        return list(islice((name for name in found.scalars() if wanted in folded(name)), limit))


def named(connection: Connection, tenant: str, jobnet: str, names: Collection[str]) -> list[Cursor]:
    """With retired ones, oldest first."""
    found = (
        rows.cursors(connection, rows.TRIGGERS.where(_of(tenant, jobnet), _triggers.key.in_(names))) if names else []
    )
    return sorted((each for each in found if each.schedule), key=lambda each: each.since)


def soonest(connection: Connection, tenant: str, jobnet: str, limit: int) -> list[Cursor]:
    """Those that are due first, and those that may only be waiting for a run to start or end."""
    mine = rows.TRIGGERS.where(_of(tenant, jobnet), _LIVE)
    due = mine.where(_triggers.due_at.is_not(None)).order_by(_triggers.due_at)
    asleep = mine.where(_triggers.due_at.is_(None), _triggers.pauses == 0)
    return [cursor for query in (due, asleep) for cursor in rows.cursors(connection, query.limit(limit))]


def counts(connection: Connection, tenant: str, jobnets: Collection[str]) -> dict[str, int]:
    """Of the jobnets that have any."""
    query = select(_triggers.jobnet, func.count()).where(_triggers.tenant == tenant, _triggers.jobnet.in_(jobnets))
    return dict(connection.execute(query.where(_LIVE).group_by(_triggers.jobnet)).all())


def all_keys(connection: Connection, tenant: str, jobnet: str) -> Iterator[dict[str, Any]]:
    """Yields the keys of each of the jobnet's schedules."""
    found = connection.execute(select(_triggers.schedule).where(_of(tenant, jobnet), _LIVE)).scalars()
    return map(json.loads, found)


def exist(connection: Connection, tenant: str, jobnet: str | None = None) -> bool:
    mine = _of(tenant, jobnet) if jobnet else _triggers.tenant == tenant
    return bool(connection.execute(select(exists().where(mine, _ANY))).scalar())


def clash(connection: Connection, tenant: str, names: Iterable[tuple[str, str]]) -> tuple[str, str] | None:
    """One of these jobnets and trigger names that a schedule has."""
    for chunk in bulk.chunks(names, 400):
        query = select(_triggers.jobnet, _triggers.key).where(_triggers.tenant == tenant, _LIVE)
        query = query.where(_triggers.jobnet.in_({each[0] for each in chunk}))
        query = query.where(_triggers.key.in_({each[1] for each in chunk}))
        if found := connection.execute(query.where(tuple_(_triggers.jobnet, _triggers.key).in_(chunk))).first():
            return found[0], found[1]
    return None


def put(
    connection: Connection,
    jobnet: JobnetKey,
    version: int,
    definition: Definition,
    name: str,
    keys: Mapping[str, Any],
    old: Cursor | None,
    pauses: int,
    now: Instant,
    involved: Involved | None,
) -> Cursor:
    """The caller holds the leader. As with any trigger, only a change of timing makes a new cursor."""
    cursor = cursor_edits.scheduled(jobnet, version, definition, name, rows.to_json(keys), old, pauses, now)
    cursor.involved = joined(old.involved if old else None, involved)
    if cursor is old:
        changed = {name: getattr(cursor, name) for name in ("id", "schedule", "lock", "involved")}
        bulk.write(connection, (tables.triggers, "update", [changed]))
        return cursor
    cursor.id, trigger = secrets.randbits(62), cursor.trigger_in(definition)
    if old:
        _remember(connection, [old], now)
        cursor_edits.retire(old, (cursor, trigger), now)
        trigger_events.hand_over(connection, old.id, cursor)
        _store_retired(connection, [old])
    topics = [rows.subscription_row(cursor, topic) for topic in cursors.topics_of(jobnet[1], trigger)]
    bulk.write(
        connection, (tables.triggers, "insert", [rows.trigger_row(cursor)]), (tables.subscriptions, "insert", topics)
    )
    return cursor


def follow_lock(connection: Connection, jobnet: JobnetKey, definition: Definition) -> None:
    """Store the lock value that each schedule has under an edited definition. The caller holds the leader."""
    found = connection.execute(select(_triggers.id, _triggers.schedule).where(_of(*jobnet), _LIVE)).all()
    params = ((cursor_id, definition.own.params | json.loads(keys).get("params", {})) for cursor_id, keys in found)
    for chunk in bulk.chunks({"id": cursor_id, "lock": definition.lock_of(each)} for cursor_id, each in params):
        bulk.write(connection, (tables.triggers, "update", chunk))


def remove(connection: Connection, removed: list[Cursor], now: Instant) -> None:
    """The caller holds the leader. Firings that were due before now are still made."""
    _remember(connection, removed, now)
    for cursor in removed:
        cursor_edits.stop_retired(cursor, now) if cursor.retired else cursor_edits.retire(cursor, None, now)
    _store_retired(connection, removed)


def _remember(connection: Connection, ending: list[Cursor], now: Instant) -> None:
    former = (
        FormerSchedule(each.id, each.tenant, each.jobnet, each.key, each.lock, each.schedule, each.since, now)
        for each in ending
        if each.schedule and not each.retired and (each.gaps or each.last_at is not None or (each.next_at or now) < now)
    )
    bulk.write(connection, (tables.former_schedules, "add", [each._asdict() for each in former]))


def _store_retired(connection: Connection, retired: list[Cursor]) -> None:
    for chunk in bulk.chunks(retired):
        ids = [each.id for each in chunk]
        gone = [{"id": each.id} for each in chunk if each.error or each.due_at is None]
        kept = [rows.trigger_row(each) for each in chunk if not each.error and each.due_at is not None]
        bulk.write(connection, (tables.triggers, "update", kept), (tables.triggers, "delete", gone))
        connection.execute(tables.subscriptions.delete().where(tables.subscriptions.c.trigger_id.in_(ids)))
        trigger_events.forget(connection, ids)


def remove_all(connection: Connection, tenant: str, jobnets: Collection[str], now: Instant) -> None:
    """As `remove`, for jobnets that are deleted."""
    mine = _triggers.tenant == tenant, _triggers.jobnet.in_(jobnets), _LIVE
    remove(connection, rows.cursors(connection, rows.TRIGGERS.where(*mine, _triggers.due_at < now)), now)
    # The rest may be very many, so they are remembered without being read.
    former = select(*(_triggers[name] for name in FormerSchedule._fields[:-1]), literal(now, BigInteger))
    former = former.where(*mine, _triggers.gaps.is_not(None) | _triggers.last_at.is_not(None))
    connection.execute(tables.former_schedules.insert().from_select(FormerSchedule._fields, former))
    for table in (tables.subscriptions, tables.unpaired_events, tables.known_files):
        connection.execute(table.delete().where(table.c.trigger_id.in_(select(_triggers.id).where(*mine))))
    connection.execute(tables.triggers.delete().where(*mine))


def following(connection: Connection, tenant: str, calendars: Collection[str]) -> list[Cursor]:
    """Those that name one of these calendars."""
    query = rows.TRIGGERS.where(_triggers.tenant == tenant, _LIVE, _triggers.schedule.contains('"calendar":'))
    found = rows.cursors(connection, query) if calendars else []
    return [each for each in found if keys_of(each).get("calendar", {}).get("name") in calendars]


def keys_of(cursor: Cursor) -> dict[str, Any]:
    return dict(json.loads(cursor.schedule or "{}"))


def pauses_of(connection: Connection, tenant: str, jobnet: str, now: Instant) -> int:
    """Those that a new schedule must carry itself, since no window stands for them."""
    jobnets, windows = tables.jobnets.c, tables.windows.c

    def uncovered(paused: Any, scope: ColumnElement[bool]) -> ColumnElement[bool]:
        lasting = windows.trigger.is_(None), windows.ends.is_(None), windows.begins <= now, ~windows.catch_up
        found: ColumnElement[bool] = paused & ~exists().where(windows.tenant == tenant, scope, *lasting)
        return found

    columns = (
        uncovered(jobnets.paused, windows.jobnet == jobnet),
        uncovered(tables.tenants.c.paused, windows.jobnet.is_(None)),
    )
    query = select(*columns).join_from(tables.jobnets, tables.tenants, jobnets.tenant == tables.tenants.c.name)
    own, tenants = connection.execute(query.where(jobnets.tenant == tenant, jobnets.name == jobnet)).one()
    return Pause.JOBNET.value * bool(own) | Pause.TENANT.value * bool(tenants)
