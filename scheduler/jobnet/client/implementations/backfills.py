"""Runs for the firings of a past period."""

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.projections import project
from jobnet.client.operations.backfills import Backfill, LeftOut
from jobnet.definitions.compiled import Definition
from jobnet.engine import records
from jobnet.engine.records import Origin
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import BadInput, Refused
from jobnet.planning.backfill import (
    Cause,
    PastFiring,
    find_causes,
    firings_between,
    leave_out_by_date,
    pruned_runs,
    runs_to_come,
)
from jobnet.timing.instants import Instant, bare_date, parse_bound, to_datetime

SCHEDULES = 500


def backfill(
    context: Context,
    jobnet: str,
    start: When,
    until: When,
    *,
    trigger: str | None,
    again: bool,
    max_parallel: int,
    dry_run: bool,
    comment: str | None,
) -> Backfill:
    tenant, ids = context.tenant, context.backend.ids
    with context.database.write() as connection:
        # So no apply, resume or other backfill comes between the look at the runs and the new ones.
        store.tenants.lock(connection, tenant)
        head = context.head(connection, jobnet)
        begins, ends = (_instant(str(each), head.definition, head.now) for each in (start, until))
        if ends <= begins:
            raise BadInput("The period must end after it begins.")
        timed = _timed(context, connection, jobnet, trigger, head.now)
        schedules = {each.cursor.key: each.cursor.schedule for each in timed if not each.cursor.retired}
        firings = _firings(context, connection, timed, jobnet, head.definition, trigger, begins, ends)
        backfill_id = ids.run(head.now)
        runs = [
            records.Run(
                ids.run(head.now),
                tenant,
                jobnet,
                head.version,
                each.at,
                each.business_date.isoformat(),
                trigger=each.trigger,
                key=each.run_key,
                schedule=schedules.get(each.key),
                origin=Origin.BACKFILL,
                who=context.who,
                involved=context.involved,
                again=again,
                backfill=backfill_id,
                max_parallel=max_parallel,
            )
            for each in firings
            if again or not each.cause
        ]
        zones = {each.cursor.key: each.trigger.schedule.zone for each in timed}
        left_out = [
            LeftOut(each.trigger, to_datetime(each.at, zones[each.key]), each.business_date, each.cause.value, each.run)
            for each in firings
            if each.cause and not again
        ]
        beside = Backfill([], len(left_out), left_out)
        views = context.limits.whole(context.new_views(head, runs), "Nothing is stored. Take a shorter period.", beside)
        if not dry_run:
            unhandled = {each.run_key for each in firings if each.cause == Cause.NOT_HANDLED}
            store.runs.add(connection, [run for run in runs if run.key not in unhandled], head.filed_as)
            if again and unhandled:
                # Its next pass then finds these keys taken.
                store.edits.hold_leader(context.database, connection)
                store.runs.add(connection, [run for run in runs if run.key in unhandled], head.filed_as)
            options = {"start": str(start), "until": str(until), "again": again or None}
            context.record(connection, "backfill", jobnet, comment, head.now, **options, runs=len(runs))
    context.backend.wake("submissions")
    return Backfill(views, sum(each.run is not None for each in left_out), left_out)


def _instant(text: str, definition: Definition, now: Instant) -> Instant:
    day = bare_date(text)
    return definition.own.day.start_of(day) if day else parse_bound(text, definition.own.zone, now)


def _timed(
    context: Context, connection: store.Connection, jobnet: str, trigger: str | None, now: Instant
) -> list[Projection]:
    """The projections of a jobnet's triggers that fire at set times.

    Read them before the runs: a firing that a cursor has passed then has its run among those that are read.
    """
    tenant = context.tenant
    names = (
        [trigger] if trigger else [each.key for each in store.schedules.page(connection, tenant, jobnet, SCHEDULES + 1)]
    )
    if len(names) > SCHEDULES:
        raise BadInput(f"{jobnet} has more than {SCHEDULES} run-time schedules.", advice="Name one with --trigger.")
    cursors = store.cursors.with_retired(connection, tenant, jobnet)
    cursors += store.schedules.named(connection, tenant, jobnet, names)
    return [each for each in project(context, connection, cursors, now, past=True) if each.trigger.on_the_clock]


def _firings(
    context: Context,
    connection: store.Connection,
    timed: list[Projection],
    jobnet: str,
    definition: Definition,
    trigger: str | None,
    begins: Instant,
    ends: Instant,
) -> list[PastFiring]:
    live = [each for each in timed if not each.cursor.retired]
    chosen = [each for each in live if trigger in (None, each.trigger.name)]
    if not chosen:
        raise Refused(f"{jobnet} has no trigger{f' {trigger}' if trigger else ''} that fires at set times.")
    firings = firings_between(chosen, begins, ends)
    if dates := [each.business_date for each in firings]:
        key, schedules = (context.tenant, jobnet), [each.cursor.key for each in timed if each.cursor.schedule]
        runs = store.firings.past_runs(connection, *key, begins, ends, (min(dates), max(dates)), schedules)
        by_key = {each.cursor.key: each for each in live}
        locks = {name: definition.lock_of_trigger(each.trigger) or "" for name, each in by_key.items()}
        ledger, stored = store.dates.ledger(connection), {run.id for run in runs}
        ledger.read((*key, locks[each.key], str(each.business_date)) for each in firings)
        runs += (run for day in set(dates) for run in pruned_runs(ledger.on(key, str(day)), stored, schedules))
        made = {run.identity for run in runs}
        to_come = runs_to_come(each for each in timed if each.cursor.retired)
        runs += [run for run in to_come if run.identity not in made]
        find_causes(firings, live, runs)
        pruned = store.firings.pruned_history(connection, *key)
        for each in (each for each in firings if not each.cause):
            record = ledger.on((*key, locks[each.key]), str(each.business_date))
            leave_out_by_date(each, by_key[each.key], definition, record, pruned)
    return firings
