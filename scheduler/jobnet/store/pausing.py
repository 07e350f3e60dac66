"""Pausing and resuming the stored triggers of a tenant, a jobnet, or one trigger."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.cursors import Pause
from jobnet.planning import cursor_edits
from jobnet.store import bulk, commands, rows, tables
from jobnet.store.catalog import Catalog
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import Instant


def set_paused(
    connection: Connection,
    catalog: Catalog,
    now: Instant,
    paused: bool,
    tenant: str,
    jobnets: Collection[str] | None = None,
    keys: list[str] | None = None,
) -> None:
    """Without `jobnets` it is the whole tenant's pause. The caller holds the tenant's lock and the leader."""
    triggers = tables.triggers.c
    chosen, cause = [triggers.tenant == tenant], Pause.TENANT
    if jobnets is not None:
        chosen, cause = [*chosen, triggers.jobnet.in_(jobnets)], Pause.JOBNET
    if keys is not None:
        chosen, cause = [*chosen, triggers.key.in_(keys)], Pause.TRIGGER
    query = rows.TRIGGERS.where(*chosen, triggers.version.is_(None)).order_by(triggers.jobnet)
    if keys is None:
        # A window pauses run-time schedules, apart from those that were set during the pause.
        declared = triggers.schedule.is_(None)
        query = query.where(declared if paused else declared | (triggers.pauses.bitwise_and(cause.value) > 0))
    if paused:
        stop_retired(connection, now, *chosen)
    if cause is Pause.TENANT:
        bulk.write(connection, (tables.tenants, "update", [{"name": tenant, "paused": paused}]))
    elif cause is Pause.JOBNET:
        heads = [{"tenant": tenant, "name": name, "paused": paused} for name in jobnets or ()]
        bulk.write(connection, (tables.jobnets, "update", heads))
    for known in bulk.chunks(map(rows.trigger_of, connection.execute(query).all())):
        if not paused:
            catalog.prefetch(connection, (cursor.version for cursor in known))
        for cursor in known:
            with cursors.set_aside_on_error(cursor):
                if paused:
                    cursors.pause(cursor, cause, now)
                else:
                    cursors.resume(cursor, cursor.trigger_in(catalog.get(connection, cursor.version)), cause, now)
        bulk.write(connection, (tables.triggers, "update", [rows.trigger_row(cursor) for cursor in known]))


def plainly_paused(
    connection: Connection, tenant: str, jobnets: Collection[str] | None, keys: list[str] | None
) -> set[str]:
    """Returns the names of those that have a plain pause of just that scope: the tenant, jobnets, or their triggers."""
    triggers, heads, tenants = tables.triggers.c, tables.jobnets.c, tables.tenants.c
    if jobnets is None:
        query = select(tenants.name).where(tenants.name == tenant, tenants.paused)
    elif keys is None:
        query = select(heads.name).where(heads.tenant == tenant, heads.name.in_(jobnets), heads.paused)
    else:
        query = select(triggers.jobnet).where(triggers.tenant == tenant, triggers.jobnet.in_(jobnets))
        query = query.where(triggers.key.in_(keys), triggers.version.is_(None))
        query = query.where(triggers.pauses.bitwise_and(Pause.TRIGGER.value) > 0)
    return set(connection.execute(query).scalars())


def plain_records(
    connection: Connection, tenant: str, jobnets: Collection[str], triggers: Collection[str | None]
) -> defaultdict[tuple[str, str | None], list[StoredCommand]]:
    """Returns by jobnet and trigger the audit's records of pauses, oldest first. None stands for a whole jobnet.

    Each of a great many schedules may have its own, so those of other triggers are not read.
    """
    found: defaultdict[tuple[str, str | None], list[StoredCommand]] = defaultdict(list)
    options = tables.commands.c.options
    for some in bulk.chunks(triggers):
        wanted: ColumnElement[bool] = options.in_([rows.to_json({"trigger": each}) for each in some if each])
        if None in some:
            wanted |= ~options.contains('"trigger":"')
        for record in commands.given_to(connection, tenant, jobnets, ("pause", "resume"), wanted):
            found[record.subject, record.options.get("trigger")].append(record)
    return found


def with_schedules(connection: Connection, tenant: str, jobnets: Collection[str]) -> set[str]:
    """Returns those of the jobnets that have a run-time schedule. It is one look into an index for each."""
    triggers, heads = tables.triggers.c, tables.jobnets.c
    own = triggers.tenant == heads.tenant, triggers.jobnet == heads.name, triggers.schedule.is_not(None)
    first = select(triggers.id).where(*own).limit(1).scalar_subquery()
    query = select(heads.name).where(heads.tenant == tenant, heads.name.in_(jobnets), first.is_not(None))
    return set(connection.execute(query).scalars())


def paused_jobnets(connection: Connection, tenant: str, now: Instant, limit: int) -> list[str]:
    """By a plain pause of the whole jobnet, or by a window that is in force."""
    jobnets, windows = tables.jobnets.c, tables.windows.c
    in_force = select(windows.jobnet).where(
        windows.tenant == tenant, windows.begins <= now, windows.ends.is_(None) | (windows.ends > now)
    )
    query = select(jobnets.name).where(
        jobnets.tenant == tenant, ~jobnets.deleted, jobnets.paused | jobnets.name.in_(in_force)
    )
    return list(connection.execute(query.order_by(jobnets.name).limit(limit)).scalars())


def stop_retired(connection: Connection, now: Instant, *chosen: ColumnElement[bool]) -> None:
    query = rows.TRIGGERS.where(*chosen, tables.triggers.c.version.is_not(None))
    retired = rows.cursors(connection, query)
    for cursor in retired:
        cursor_edits.stop_retired(cursor, now)
    bulk.write(connection, (tables.triggers, "update", [rows.trigger_row(cursor) for cursor in retired]))
