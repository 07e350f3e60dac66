"""Changing one business date ahead of time."""

from collections.abc import Iterable
from dataclasses import astuple
from datetime import date

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.projections import project
from jobnet.client.implementations.run_commands import answer_to, give
from jobnet.client.operations.overrides import Day, Jobs, Override
from jobnet.engine.records import overrides as records
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.planning.override_edits import DateEdit, Request
from jobnet.timing.instants import bare_date, local_date, parse_bound, parse_date
from jobnet.views import moment

RUNS_READ_WHOLE = 100
_OF_THE_CALLER = ("who", "involved", "comment")


def override(
    context: Context,
    jobnet: str | None,
    date: Day | None,
    *,
    skip: bool,
    move: When | None,
    hold: Jobs | None,
    bypass: Jobs | None,
    clear: bool,
    trigger: str | None,
    at: When | None,
    run: str | None,
    comment: str | None,
) -> list[Override]:
    held, bypassed = ([each] if isinstance(each, str) else each or [] for each in (hold, bypass))
    at, move = (None if each is None else str(each) for each in (at, move))
    request = Request(context.who, comment, trigger, at, skip, move, held, bypassed, clear, context.involved)
    request.check()
    if run:
        if date or trigger or at or skip or move:
            raise BadInput("--run goes only with --hold, --bypass or --clear. To stop a run, cancel it.")
        return _override_run(context, jobnet, run, request)
    if jobnet is None or date is None:
        raise BadInput("Name a jobnet and a business --date, or a --run.")
    return _override_date(context, jobnet, parse_date(str(date)), request)


def overrides(context: Context, jobnet: str | None, *, since: Day | None, until: Day | None) -> list[Override]:
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else context.usual_zone(connection)
        now = context.database.now(connection)

        def day_of(given: Day, ahead: bool) -> str:
            text = str(given)
            return (bare_date(text) or local_date(parse_bound(text, zone, now, ahead=ahead), zone)).isoformat()

        first = day_of(since or "1d", ahead=False) if since or not until else None
        last = day_of(until, ahead=True) if until else None
        found = store.overrides.between(connection, context.tenant, [jobnet] if jobnet else None, first, last)
        return _views(context, connection, found)


def _override_date(context: Context, jobnet: str, day: date, request: Request) -> list[Override]:
    tenant, text, ids = context.tenant, day.isoformat(), context.backend.ids
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        definition = context.head(connection, jobnet).definition
        # From here on no firing is made and no run starts, and the leader's next pass obeys the command first.
        now = context.hold_leader(connection, jobnet)
        cursors = store.cursors.with_retired(connection, tenant, jobnet)
        declared = {each.key.rpartition("/")[2] for each in cursors}
        if request.trigger and request.trigger not in declared:
            # Each of a great many schedules may have its own, and the leader waits meanwhile.
            stored = store.overrides.of_triggers(connection, (tenant, jobnet), text, {request.trigger, *declared})
        else:
            stored = store.overrides.between(connection, tenant, [jobnet], text, text)
        before = {each.id: astuple(each) for each in stored}
        named = {request.trigger, *(each.firings[-1].key for each in stored if each.firings)}
        cursors += store.schedules.named(connection, tenant, jobnet, [each for each in named if each])
        runs = store.overrides.runs_on(connection, tenant, jobnet, text, request.trigger)
        record, pruned = (
            store.dates.ledger(connection).on((tenant, jobnet), text),
            store.firings.pruned_history(connection, tenant, jobnet),
        )
        had_runs = pruned.hides_runs(record, definition.day_on(day).start_of(day)) or any(
            not each.by_schedule or request.trigger in (None, each.trigger) for each in record.runs
        )
        edit = DateEdit(
            (tenant, jobnet),
            day,
            definition,
            project(context, connection, cursors, now, overridden=False),
            runs,
            stored,
            now,
            lambda: ids.run(now),
            had_runs,
            store.schedules.exist(connection, tenant, jobnet),
        )
        if request.hold or request.bypass:
            store.jobs.with_jobs(
                connection, [run for run in runs if run.ended_at is None][:RUNS_READ_WHOLE], outputs=False
            )
        edit.carry_out(request)
        changed = [each for each in edit.overrides if before.get(each.id) != astuple(each)]
        store.overrides.put(connection, changed, edit.removed)
        said = {name: value for name, value in vars(request).items() if value and name not in _OF_THE_CALLER}
        options, key = said | edit.options, ids.attempt()
        command = context.command("override", jobnet, now, request.comment, options, key=key, business_date=text)
        store.commands.add(connection, command)
    context.backend.wake("commands")
    with context.database.read() as connection:
        if "runs" in options:
            answer_to(context, connection, "override", jobnet, key)
        return _views(context, connection, edit.overrides)


def _override_run(context: Context, jobnet: str | None, run_id: str, request: Request) -> list[Override]:
    with context.database.read() as connection:
        run = context.run(connection, run_id, jobs=False)
        jobs = run.plan_in(context.catalog.get(connection, run.version)).jobs
    if jobnet not in (None, run.jobnet):
        raise Refused(f"Run {run_id} is of {run.jobnet}, not of {jobnet}.")
    marks = run.overrides or {}
    if request.clear and not marks:
        raise NotFound(f"Run {run_id} has no job that an override holds or bypasses.")
    asked: dict[str, str | None] = dict.fromkeys(marks) if request.clear else {}
    asked |= dict.fromkeys(request.hold, "hold") | dict.fromkeys(request.bypass, "bypass")
    # A misspelt name is refused before the others are changed.
    for job in sorted(asked, key=lambda name: name in jobs):
        give(context, run_id, "override_job", request.comment, None, {"job": job, "action": asked[job]})
    view = Override(run.jobnet, date.fromisoformat(run.business_date), run=run_id, who=context.who)
    view.comment = request.comment
    view.hold, view.bypass = ([job for job, each in (marks | asked).items() if each == it] for it in ("hold", "bypass"))
    return [view] if view.hold or view.bypass else []


def _views(context: Context, connection: store.Connection, found: Iterable[records.Override]) -> list[Override]:
    views: dict[tuple[str, str, str | None, int | None], Override] = {}
    zones = {}
    for each in found:
        if each.cleared:
            continue
        if each.jobnet not in zones:
            zones[each.jobnet] = context.zone_of(connection, each.jobnet)
        zone = zones[each.jobnet]
        fresh = Override(each.jobnet, date.fromisoformat(each.business_date), each.trigger, moment(each.at, zone))
        view = views.setdefault((each.business_date, each.jobnet, each.trigger, each.at), fresh)
        view.who, view.given_at, view.comment = each.who, moment(each.given_at, zone), each.comment or view.comment
        if each.job:
            (view.hold if each.effect == "hold" else view.bypass).append(each.job)
        elif each.to is not None:
            view.move, view.moved_from = (
                moment(each.to, zone),
                moment(each.firings[-1].at if each.firings else None, zone),
            )
        else:
            view.skip = True
    return sorted(views.values(), key=lambda each: (each.business_date, each.jobnet))
