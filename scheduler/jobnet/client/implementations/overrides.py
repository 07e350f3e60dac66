"""Changing one business date ahead of time."""

from collections.abc import Iterable
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.approvals import definitions_of
from jobnet.client.implementations.date_changes import DateChange, change_tagged, store_changes
from jobnet.client.implementations.move_answers import forecast_move, outcome_of_move
from jobnet.client.implementations.run_commands import answer_to, give
from jobnet.client.implementations.tags import selected
from jobnet.client.operations.overrides import Day, Ids, Jobs, OneChange, Override
from jobnet.engine.graph.hold_checks import check_bypass
from jobnet.engine.records import Phase, Run
from jobnet.engine.records import overrides as records
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.planning.override_edits import Request
from jobnet.store.bulk import chunks
from jobnet.timing.instants import bare_date, local_date, parse_bound, parse_date, to_datetime, to_instant
from jobnet.views import moment


def override(
    context: Context,
    jobnet: str | None,
    date: Day | None,
    *,
    tag: str | None,
    skip: bool,
    move: When | None,
    hold: Jobs | None,
    bypass: Jobs | None,
    clear: bool,
    change: Ids | None,
    trigger: str | None,
    at: When | None,
    run: str | None,
    comment: str | None,
    key: str | None,
    dry_run: bool,
) -> list[Override]:
    held, bypassed, ids = ([each] if isinstance(each, str) else each or [] for each in (hold, bypass, change))
    at, move = (None if each is None else str(each) for each in (at, move))
    request = Request(context.who, comment, trigger, at, skip, move, held, bypassed, clear, context.involved, ids)
    request.check()
    if change is not None and not ids:
        raise BadInput("The list of changes to clear is empty. To clear them all, leave it out.")
    if tag:
        if jobnet or run or trigger or at or ids or date is None or not (skip or clear):
            raise BadInput("--tag goes with a business --date, and with only --skip or --clear.")
        return _answer(context, *change_tagged(context, tag, parse_date(str(date)), request, key, dry_run), dry_run)
    if run:
        if date or trigger or at or skip or move or ids or dry_run:
            raise BadInput("--run goes only with --hold, --bypass or --clear. To stop a run, cancel it.")
        return _override_run(context, jobnet, run, request, key)
    if jobnet is None or date is None:
        raise BadInput("Name a jobnet and a business --date, or a --run.")
    return _override_date(context, jobnet, parse_date(str(date)), request, key, dry_run)


def overrides(
    context: Context, jobnet: str | None, *, tag: str | None, since: Day | None, until: Day | None
) -> list[Override]:
    with context.database.read() as connection:
        names = selected(context, connection, jobnet, tag)
        zone = context.zone_of(connection, names[0]) if names else context.usual_zone(connection)
        now = context.database.now(connection)

        def day_of(given: Day, ahead: bool) -> str:
            text = str(given)
            return (bare_date(text) or local_date(parse_bound(text, zone, now, ahead=ahead), zone)).isoformat()

        first = day_of(since or "1d", ahead=False) if since or not until else None
        last = day_of(until, ahead=True) if until else None
        parts: Iterable[list[str] | None] = chunks(names) if names else [None]
        found = [
            each for some in parts for each in store.overrides.between(connection, context.tenant, some, first, last)
        ]
        return _views(context, connection, found, {})


def _override_date(
    context: Context, jobnet: str, day: date, request: Request, key: str | None, dry_run: bool
) -> list[Override]:
    def worked_out(connection: store.Connection, holds_leader: bool) -> DateChange:
        definition = context.head(connection, jobnet).definition
        check_bypass(definition, request.bypass, definitions_of(context, connection))
        # Once the leader is held no firing is made and no run starts, and its next pass obeys the command first.
        now = context.hold_leader(connection, jobnet) if holds_leader else context.database.now(connection)
        change = DateChange(context, connection, jobnet, definition, day, request, now, key)
        change.work_out()
        return change

    deadlines, commands = None, []
    if dry_run or request.move is not None:
        with context.database.snapshot() as connection:
            change = worked_out(connection, holds_leader=False)
            deadlines = forecast_move(context, connection, change)
    if not dry_run:
        with context.database.write() as connection:
            store.tenants.lock(connection, context.tenant)
            change = worked_out(connection, holds_leader=True)
            commands = store_changes(context, connection, [change], change.edit.now)
    views = _answer(context, [change], commands, dry_run)
    if shift := change.edit.shift:
        which = shift.override.trigger, shift.override.at
        moved = next(each for each in views if (each.trigger, each.at and to_instant(each.at)) == which)
        moved.outcome = outcome_of_move(change.edit, shift, deadlines)
    return views


def _answer(
    context: Context, changes: list[DateChange], commands: list[dict[str, Any]], dry_run: bool
) -> list[Override]:
    """Returns the date's overrides, once a scheduler has brought the live runs into line, if one is up."""
    if commands:
        context.backend.wake("commands")
    with context.database.read() as connection:
        reaching_runs = {each.edit.jobnet[1] for each in changes if "runs" in each.edit.options}
        if awaited := [each for each in commands if each["subject"] in reaching_runs]:
            answer_to(context, connection, "override", awaited[-1]["subject"], awaited[-1]["key"])
        zones = {each.edit.jobnet[1]: each.edit.definition.own.zone for each in changes}
        views = _views(context, connection, (one for each in changes for one in each.edit.overrides), zones)
    unstored = {one for each in changes for one in each.added} if dry_run else set()
    for each in (one for view in views for one in view.changes if one.id in unstored):
        each.id = None
    return views


def _override_run(
    context: Context, jobnet: str | None, run_id: str, request: Request, key: str | None
) -> list[Override]:
    with context.database.read() as connection:
        run = context.run(connection, run_id)
        pending = store.commands.pending_for(connection, context.tenant, [run_id])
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
        if _is_so_already(run, pending, job, asked[job]):
            continue
        options = {"job": job, "action": asked[job]}
        answer = give(context, run_id, "override_job", request.comment, key and f"{key}:{job}", options)
        is_answered = all(each.done for each in answer.commands)
        if asked[job] == "bypass" and is_answered and job in answer.jobs and answer.jobs[job].votes:
            raise Refused(f"Your word on {job} is counted, and more must agree. {answer.jobs[job].detail}")
    view = Override(run.jobnet, date.fromisoformat(run.business_date), run=run_id, who=context.who)
    view.comment = request.comment
    view.hold, view.bypass = ([job for job, each in (marks | asked).items() if each == it] for it in ("hold", "bypass"))
    return [view] if view.hold or view.bypass else []


def _is_so_already(run: Run, pending: list[store.commands.StoredCommand], job: str, action: str | None) -> bool:
    """Whether saying this of a job would only repeat what was said. To bypass one that is held may be a vote."""
    phase = run.jobs[job].phase if run.jobs and job in run.jobs else Phase.IDLE
    if run.ended_at is not None or not (phase == Phase.IDLE or (phase, action) == (Phase.HELD, "hold")):
        return False
    if pending:
        return (pending[-1].action, pending[-1].options) == ("override_job", {"job": job, "action": action})
    return (run.overrides or {}).get(job) == action


def _views(
    context: Context, connection: store.Connection, found: Iterable[records.Override], zones: dict[str, ZoneInfo]
) -> list[Override]:
    """Returns overrides as users get them. `zones` has those of the jobnets' zones that are known already."""
    views: dict[tuple[str, str, str | None, int | None], Override] = {}
    for each in found:
        if each.cleared:
            continue
        if each.jobnet not in zones:
            zones[each.jobnet] = context.zone_of(connection, each.jobnet)
        zone = zones[each.jobnet]
        fresh = Override(each.jobnet, date.fromisoformat(each.business_date), each.trigger, moment(each.at, zone))
        view = views.setdefault((each.business_date, each.jobnet, each.trigger, each.at), fresh)
        view.who, view.given_at, view.comment = each.who, to_datetime(each.given_at, zone), each.comment
        what = each.id, each.effect.value, each.job, moment(each.to, zone)
        view.changes.append(OneChange(*what, view.who, view.given_at, view.comment))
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
