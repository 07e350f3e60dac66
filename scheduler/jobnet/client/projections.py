"""Stored cursors, with all that their projections need."""

from __future__ import annotations

from collections.abc import Sequence

from jobnet import store
from jobnet.client.context import Context
from jobnet.engine.records import Cursor
from jobnet.engine.triggers.projection import Projection
from jobnet.store.bulk import chunks
from jobnet.timing.instants import Instant


def project(
    context: Context, connection: store.Connection, cursors: Sequence[Cursor], now: Instant
) -> list[Projection]:
    """A cursor whose definition is broken, or lacks its trigger, is left out."""
    projections = []
    for some in chunks(cursors):
        context.catalog.prefetch(connection, (cursor.version for cursor in some))
        for cursor in some:
            definition = context.definition(connection, cursor.version)
            if definition and (trigger := definition.triggers.get(cursor.key)):
                projections.append(Projection(trigger, cursor, now))
    add_successes(context, connection, [each for each in projections if each.trigger.kind == "since_success"], now)
    return projections


def add_successes(context: Context, connection: store.Connection, counting: list[Projection], now: Instant) -> None:
    jobnets = {each.cursor.jobnet for each in counting}
    successes = store.firings.last_successes(connection, context.tenant, jobnets)
    live = store.firings.latest_live(connection, context.tenant, jobnets, now)
    for each in counting:
        each.success, each.live = successes.get(each.cursor.jobnet), live.get(each.cursor.jobnet)
