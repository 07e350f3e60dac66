"""Stored jobnets and their triggers: what there is, and what comes next."""

from collections import defaultdict
from datetime import datetime

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations import pause_views
from jobnet.client.implementations.next_firings import next_firings
from jobnet.client.implementations.projections import project
from jobnet.client.implementations.tags import tagged
from jobnet.client.operations.jobnets import JobnetSummary, TriggerSummary, Upcoming
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.params import text_of, texts_of
from jobnet.engine.records import Cursor
from jobnet.engine.submissions import declared_params
from jobnet.engine.timetable.cursors import Pause as Cause
from jobnet.engine.timetable.projection import Projection
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import UTC, Instant
from jobnet.views import moment

SCHEDULES_LISTED = 10


def list_(
    context: Context, *, containing: str | None, tag: str | None, after: str | None, limit: int
) -> list[JobnetSummary]:
    with context.database.read() as connection:
        now = context.database.now(connection)
        heads = store.jobnets.page(connection, context.tenant, limit, now, containing=containing, tag=tag, after=after)
        if tag and not heads:
            tagged(context, connection, tag)  # It refuses one that is unknown.
        groups = context.by_definitions(connection, heads, lambda head: head.version)
        return context.page.fill(summary for some in groups for summary in _summaries(context, connection, some))


def jobnet(context: Context, jobnet: str) -> JobnetSummary:
    with context.database.read() as connection:
        if heads := store.jobnets.page(connection, context.tenant, 1, context.database.now(connection), name=jobnet):
            return _summaries(context, connection, heads)[0]
        raise context.no_jobnet(connection, jobnet)


def next_(context: Context, jobnet: str | None, *, count: int, skipped: bool) -> list[Upcoming]:
    with context.database.read() as connection:
        return next_firings(context, connection, jobnet, count, skipped)


def _summaries(
    context: Context, connection: store.Connection, heads: list[store.jobnets.Listed]
) -> list[JobnetSummary]:
    now, known = context.database.now(connection), defaultdict(list)
    cursors = store.cursors.live(connection, context.tenant, [head.name for head in heads])
    schedules = store.schedules.counts(connection, context.tenant, [head.name for head in heads])
    for name in schedules:
        some = store.schedules.soonest(connection, context.tenant, name, SCHEDULES_LISTED)
        some += store.schedules.page(connection, context.tenant, name, SCHEDULES_LISTED)
        cursors += list({each.id: each for each in some}.values())[:SCHEDULES_LISTED]
    for cursor in cursors:
        known[cursor.jobnet].append(cursor)
    projections = {each.cursor.id: each for each in project(context, connection, cursors, now)}
    context.catalog.prefetch(connection, (head.version for head in heads))
    summaries, pauses = [], _pauses(context, connection, heads, known, now)
    for head in heads:
        definition = context.definition(connection, head.version)
        plan = definition.plan_at(now) if definition else None
        triggers = [summarise(cursor, projections.get(cursor.id)) for cursor in known[head.name]]
        expects = definition.expects if definition else {}
        summaries.append(
            JobnetSummary(
                context.tenant,
                head.name,
                definition.description if definition else "Its stored definition is broken; apply it again.",
                head.number,
                (plan.zone if plan else UTC).key,
                plan.overlap if plan else "wait",
                any(each.in_force and each.scope == "jobnet" for each in pauses[head.name]),
                texts_of(definition.typed(declared_params(definition, now))) if definition else {},
                [*plan.jobs] if plan else [],
                triggers,
                min((each.next_at for each in triggers if each.next_at), key=datetime.timestamp, default=None),
                head.last_run,
                "waiting" if head.last_state == "new" else head.last_state,
                pauses[head.name],
                schedules.get(head.name, 0),
                {
                    name: kind if isinstance(kind, str) else list(map(text_of, kind))
                    for name, (kind, _) in expects.items()
                },
                [name for name in expects if plan and name not in plan.params],
                (head.tags or "").split(),
            )
        )
    return summaries


def _pauses(
    context: Context,
    connection: store.Connection,
    heads: list[store.jobnets.Listed],
    known: dict[str, list[Cursor]],
    now: Instant,
) -> dict[str, list[Pause]]:
    tenant, windows, commands = context.tenant, defaultdict(list), defaultdict(list)
    for window in store.overrides.windows(connection, tenant, [head.name for head in heads], now):
        windows[window.jobnet].append(window)
    is_paused = any(each.paused for each in store.tenants.by_name(connection, tenant))
    of_tenant = pause_views.of_tenant(context, connection, is_paused, windows[None], now)
    triggers = {
        name: {each.key.rpartition("/")[2] for each in cursors if each.pauses & Cause.TRIGGER}
        for name, cursors in known.items()
    }
    paused = [head.name for head in heads if head.paused or triggers.get(head.name)]
    for command in store.commands.given_to(connection, tenant, paused, ("pause", "resume")) if paused else ():
        commands[command.subject, command.options.get("trigger")].append(command)
    found = {}
    for head in heads:
        name, plain = head.name, triggers.get(head.name, set())
        found[name] = [*of_tenant]
        if head.paused or plain or windows[name]:
            definition = context.definition(connection, head.version)
            for trigger in (None, *sorted(plain | {each.trigger for each in windows[name] if each.trigger})):
                found[name] += pause_views.of_scope(
                    "trigger" if trigger else "jobnet",
                    trigger,
                    trigger in plain if trigger else head.paused,
                    commands[name, trigger],
                    [each for each in windows[name] if each.trigger == trigger],
                    now,
                    definition.own.zone if definition else UTC,
                )
    return found


def summarise(cursor: Cursor, projection: Projection | None) -> TriggerSummary:
    if projection is None:
        return TriggerSummary(cursor.key, "", None, False, cursor.error or "it is not in the jobnet's definition")
    schedule, first, error = projection.trigger.schedule, None, cursor.error
    try:
        first = next(projection.ahead(), None)
    except CalendarExhausted as ran_out:
        error = str(ran_out)
    next_at = moment(first.at, schedule.zone) if first and not cursor.pauses else None
    return TriggerSummary(cursor.key, schedule.describe(), next_at, projection.is_paused, error, bool(cursor.schedule))
