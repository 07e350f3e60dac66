"""Stored cursors, with all that their projections need."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.compiled import Definition
from jobnet.engine.records import Cursor, Override, Window
from jobnet.engine.timetable.projection import Projection
from jobnet.store.bulk import chunks
from jobnet.timing.instants import DAY, UTC, Instant, local_date


def first_date(now: Instant) -> str:
    """The earliest business date that may still have a firing to come, in any zone, unless one is moved."""
    return local_date(now - 3 * DAY, UTC).isoformat()


def project(
    context: Context,
    connection: store.Connection,
    cursors: Sequence[Cursor],
    now: Instant,
    *,
    overridden: bool = True,
    past: bool = False,
) -> list[Projection]:
    """The projection of each cursor, but for one whose definition is broken or lacks its trigger.

    With `past`, the projections also know the overrides and windows of earlier dates.
    """
    pairs = []
    for some in chunks(cursors):
        context.catalog.prefetch(connection, (cursor.version for cursor in some))
        pairs += [(cursor, context.definition(connection, cursor.version)) for cursor in some]
    return project_under(context, connection, pairs, now, overridden=overridden, past=past)


def project_under(
    context: Context,
    connection: store.Connection,
    pairs: Iterable[tuple[Cursor, Definition | None]],
    now: Instant,
    *,
    overridden: bool = True,
    past: bool = False,
) -> list[Projection]:
    """The projection of each cursor under the definition that it is paired with, which need not be stored."""
    projections = []
    for cursor, definition in pairs:
        if definition:
            with suppress(LookupError, ValueError):
                trigger = cursor.trigger_in(definition)
                projections.append(Projection(trigger, cursor, now, lock=definition.lock_of_trigger(trigger)))
    add_successes(context, connection, [each for each in projections if each.trigger.kind == "since_success"], now)
    if overridden:
        add_overrides(context, connection, projections, None if past else now)
    return projections


def add_overrides(
    context: Context, connection: store.Connection, projections: Sequence[Projection], since: Instant | None
) -> None:
    """Gives each projection its overrides and maintenance windows. Without `since`, it gets the past ones too."""
    overrides: dict[str, dict[str, list[Override]]] = defaultdict(dict)
    windows: dict[str | None, dict[str, Window]] = defaultdict(dict)
    first = None if since is None else first_date(since)
    for names in chunks({each.cursor.jobnet for each in projections}):
        for override in store.overrides.between(connection, context.tenant, names, first):
            overrides[override.jobnet].setdefault(override.business_date, []).append(override)
        for window in store.overrides.windows(connection, context.tenant, names, since and since - 3 * DAY):
            windows[window.jobnet][window.id] = window
    for each in projections:
        each.overrides = overrides[each.cursor.jobnet]
        each.windows = [*windows[None].values(), *windows[each.cursor.jobnet].values()]


def add_successes(context: Context, connection: store.Connection, counting: list[Projection], now: Instant) -> None:
    by_lock = defaultdict(list)
    for each in counting:
        by_lock[each.lock].append(each)
    for lock, some in by_lock.items():
        jobnets = {each.cursor.jobnet for each in some}
        successes = store.firings.last_successes(connection, context.tenant, jobnets, lock)
        live = store.firings.latest_live(connection, context.tenant, jobnets, lock, now)
        for each in some:
            each.success, each.live = successes.get(each.cursor.jobnet), live.get(each.cursor.jobnet)
