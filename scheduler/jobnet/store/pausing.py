"""Pausing and resuming the stored triggers of a tenant, a jobnet, or one trigger."""

from sqlalchemy import Connection

from jobnet.engine.triggers import cursors
from jobnet.engine.triggers.cursors import Pause
from jobnet.store import bulk, rows, tables
from jobnet.store.catalog import Catalog
from jobnet.timing.instants import Instant


def set_paused(
    connection: Connection,
    catalog: Catalog,
    now: Instant,
    paused: bool,
    tenant: str,
    jobnet: str | None = None,
    keys: list[str] | None = None,
) -> None:
    """The caller holds the tenant's lock and the leader."""
    triggers = tables.triggers.c
    query = rows.TRIGGERS.where(triggers.tenant == tenant, triggers.version.is_(None)).order_by(triggers.jobnet)
    cause = Pause.TENANT
    if jobnet is not None:
        query, cause = query.where(triggers.jobnet == jobnet), Pause.JOBNET
    if keys is not None:
        query, cause = query.where(triggers.key.in_(keys)), Pause.TRIGGER
    if cause is Pause.TENANT:
        bulk.write(connection, (tables.tenants, "update", [{"name": tenant, "paused": paused}]))
    elif cause is Pause.JOBNET:
        bulk.write(connection, (tables.jobnets, "update", [{"tenant": tenant, "name": jobnet, "paused": paused}]))
    for known in bulk.chunks(map(rows.trigger_of, connection.execute(query).all())):
        if not paused:
            catalog.prefetch(connection, (cursor.version for cursor in known))
        for cursor in known:
            with cursors.set_aside_on_error(cursor):
                if paused:
                    cursors.pause(cursor, cause, now)
                else:
                    cursors.resume(cursor, catalog.get(connection, cursor.version).triggers[cursor.key], cause, now)
        bulk.write(connection, (tables.triggers, "update", [rows.trigger_row(cursor) for cursor in known]))
