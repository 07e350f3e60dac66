"""Going on after the database has gone back, or has been copied."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice, takewhile
from operator import attrgetter

from redis import RedisError

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.pauses import pause_tenant_since
from jobnet.client.implementations.projections import project
from jobnet.client.operations.recovery import DueTrigger, LiveRun, Recovery
from jobnet.engine.records import Cursor
from jobnet.errors import BadInput, Refused
from jobnet.service import recovery
from jobnet.service.lookout import Lookout, own_nodes, running_jobs, stamps_in
from jobnet.store.standstill import Standstill
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import UTC, Instant, format_time, to_datetime
from jobnet.views import moment

LISTED = 200
FIRINGS_COUNTED = 1000
WHAT_IS_GONE = (
    "What was stored after that pass is gone: submissions with their keys, signals, and edits such as an apply, "
    "a pause, a revoked token or a deleted grant. A submission that is sent again runs again."
)
ALSO_IN_DOUBT = "Files and signals that have come since are in doubt too, once a scheduler has seen them."


def recover(context: Context, *, resume: bool, nothing_ran: bool, as_copy: bool, comment: str | None) -> Recovery:
    context.require_access(None)
    if (resume and as_copy) or (nothing_ran and not resume):
        raise BadInput("Give --resume, --resume --nothing-ran or --as-copy, or none of them.")
    if resume or as_copy:
        context.backend.upgrade_unless_led()
    database = context.database
    with database.read() as connection:
        found, running, is_redis_led = _look(context, connection)
        now, is_led = database.now(connection), not found and context.has_leader(connection)
        if not (found or resume or as_copy):
            awaited = store.standstill.awaited(connection)
            finding = awaited or "Nothing is found, so there is nothing to recover."
            return Recovery(False, None, finding, None, None, 0, [], 0, [], running if awaited else {}, [])
        if found and nothing_ran and found.lost_until:
            raise Refused(
                f"Something did happen: Redis or a worker has seen work up to {format_time(found.lost_until, UTC)}, "
                "which this database lacks.",
                advice="Use --resume alone. `jobnet continue --reason in_doubt` then runs all that is in doubt.",
            )
        if is_led:
            raise Refused("A scheduler is leading with this database, which therefore is no copy and has lost nothing.")
        if resume and is_redis_led:
            raise Refused(
                "A scheduler with another database is leading on this Redis, and the two would take turns.",
                advice="Stop that one if this database is to replace its own. For a staging copy, use --as-copy.",
            )
        # Some copies cannot be told from the original, so a person's word is enough.
        found = found or Standstill("copy", store.standstill.past(connection).stamp, now)
        report = _report(context, connection, found, running, now)
        if not (resume or as_copy):
            return report
        store.standstill.stand_still(connection, found)
        tenants = [context.of_tenant(each.name) for each in store.tenants.by_name(connection)]
    if as_copy:
        for each in tenants:
            pause_tenant_since(each, min(found.since, now), "This database is a copy.")
        recovery.make_a_copy(database, context.backend.ids, found, context.who)
    else:
        recovery.resume(database, context.backend.ids, found, nothing_ran)
    options = {"as_copy": as_copy or None, "nothing_ran": nothing_ran or None}
    with database.write() as connection:
        for each in tenants:
            each.record(connection, "recover", each.tenant, comment, now, **options)
    report.standing_still = False
    return report


def _look(context: Context, connection: store.Connection) -> tuple[Standstill | None, dict[str, int], bool]:
    """Returns what is found, the running jobs, and whether a scheduler holds the lease. Redis need not be up."""
    settings, database = context.backend.settings, context.database
    folders = own_nodes(settings)
    with suppress(RedisError):
        link = context.backend.witnesses
        seen = Lookout(database, link, settings.node_lease, time.monotonic, folders).look(connection)
        return seen.standstill, running_jobs(seen.beats, settings.node_lease), link.has_leader()
    return store.standstill.found(database, connection, stamps_in(folders)), {}, False


def _report(
    context: Context, connection: store.Connection, found: Standstill, running: dict[str, int], now: Instant
) -> Recovery:
    live_runs, runs = store.standstill.runs_in_doubt(connection, found.found_at, now, LISTED)
    due_triggers, cursors = store.standstill.triggers_in_doubt(connection, now, LISTED)
    triggers = [
        each
        for tenant, own in groupby(sorted(cursors, key=attrgetter("tenant")), attrgetter("tenant"))
        for each in _due(context.of_tenant(tenant), connection, list(own), now)
    ]
    views = [
        LiveRun(run.tenant, run.jobnet, run.id, run.state.replace("new", "waiting"), to_datetime(run.scheduled_at, UTC))
        for run in runs
    ]
    return Recovery(
        True,
        found.cause,
        found.finding,
        moment(found.since or None),
        moment(found.lost_until),
        live_runs,
        views,
        due_triggers,
        triggers,
        running,
        [WHAT_IS_GONE, ALSO_IN_DOUBT],
    )


def _due(context: Context, connection: store.Connection, cursors: list[Cursor], now: Instant) -> Iterator[DueTrigger]:
    for each in project(context, connection, cursors, now):
        times: list[Instant] = []
        with suppress(CalendarExhausted):
            times += islice(takewhile(now.__ge__, (firing.at for firing in each.ahead())), FIRINGS_COUNTED)
        if times:
            first = to_datetime(times[0], each.trigger.schedule.zone)
            yield DueTrigger(context.tenant, each.cursor.jobnet, each.trigger.name, first, len(times))
