"""Changing one business date ahead of time."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from jobnet import store
from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation
from jobnet.client.operations.run_commands import answer_to, give
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.timing.instants import DAY, local_date, parse_date
from jobnet.views import moment

if TYPE_CHECKING:
    from collections.abc import Iterable

    from jobnet.client.context import Context
    from jobnet.engine.operators import overrides as records
    from jobnet.engine.operators.override_edits import Request

RUNS_READ_WHOLE = 100
Day = Words | date
Jobs = Words | Annotated[list[Words], Field(max_length=1000)]


@dataclass
class Override:
    jobnet: str
    business_date: date
    trigger: str | None = None
    at: datetime | None = None
    """With `trigger`, what narrows it to some of the date's firings."""
    run: str | None = None
    """Only in the answer to an override of one run."""
    skip: bool = False
    move: datetime | None = None
    moved_from: datetime | None = None
    hold: list[str] = field(default_factory=list)
    bypass: list[str] = field(default_factory=list)
    who: str | None = None
    """This and the rest are of its latest change."""
    given_at: datetime | None = None
    comment: str | None = None


@operation("POST", "overrides", "operator")
def override(
    context: Context,
    jobnet: Name | None = None,
    date: Day | None = None,
    *,
    skip: bool = False,
    move: When | None = None,
    hold: Jobs | None = None,
    bypass: Jobs | None = None,
    clear: bool = False,
    trigger: Name | None = None,
    at: When | None = None,
    run: Name | None = None,
    comment: Words | None = None,
) -> list[Override]:
    """Change the runs of one business date, or hold or bypass jobs of one live `run`. Returns the date's overrides.

    `move` and `at` are a time of the business day, up to 47:59, or an instant.
    """
    from jobnet.engine.operators.override_edits import Request

    held, bypassed = ([each] if isinstance(each, str) else each or [] for each in (hold, bypass))
    at, move = (None if each is None else str(each) for each in (at, move))
    request = Request(context.who, comment, trigger, at, skip, move, held, bypassed, clear)
    request.check()
    if run:
        if date or trigger or at or skip or move:
            raise BadInput("--run goes only with --hold, --bypass or --clear. To stop a run, cancel it.")
        return _override_run(context, jobnet, run, request)
    if jobnet is None or date is None:
        raise BadInput("Name a jobnet and a business --date, or a --run.")
    return _override_date(context, jobnet, parse_date(str(date)), request)


@operation("GET", "overrides", "viewer")
def overrides(
    context: Context, jobnet: Name | None = None, *, since: Day | None = None, until: Day | None = None
) -> list[Override]:
    """By business date, from `since` through `until`. By default, from the date before today's on."""
    first, last = (parse_date(str(each)).isoformat() if each else None for each in (since, until))
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else context.usual_zone(connection)
        if not first and not last:
            first = local_date(context.database.now(connection) - DAY, zone).isoformat()
        found = store.overrides.between(connection, context.tenant, [jobnet] if jobnet else None, first, last)
        return _views(context, connection, found)


def _override_date(context: Context, jobnet: str, day: date, request: Request) -> list[Override]:
    from jobnet.client.projections import project
    from jobnet.engine.operators.override_edits import DateEdit

    tenant, text, ids = context.tenant, day.isoformat(), context.backend.ids
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        definition = context.head(connection, jobnet).definition
        # From here on no firing is made and no run starts, and the leader's next pass obeys the command first.
        now = context.database.hold_leader(connection)
        stored = store.overrides.between(connection, tenant, [jobnet], text, text)
        named = {request.trigger, *(each.firings[-1].key for each in stored if each.firings)}
        cursors = store.cursors.with_retired(connection, tenant, jobnet)
        cursors += store.schedules.named(connection, tenant, jobnet, [each for each in named if each])
        runs = store.overrides.runs_on(connection, tenant, jobnet, text, request.trigger)
        edit = DateEdit(
            (tenant, jobnet),
            day,
            definition,
            project(context, connection, cursors, now, overridden=False),
            runs,
            stored,
            now,
            lambda: ids.run(now),
            store.firings.pruned_until(connection, tenant, jobnet),
            store.schedules.exist(connection, tenant, jobnet),
        )
        if request.hold or request.bypass:
            store.jobs.with_jobs(connection, [run for run in runs if run.ended_at is None][:RUNS_READ_WHOLE])
        edit.carry_out(request)
        store.overrides.put(connection, edit.overrides, edit.removed)
        said = {name: value for name, value in vars(request).items() if value and name not in ("who", "comment")}
        options, key = said | edit.options, ids.attempt()
        command = store.commands.new(
            tenant, "override", jobnet, now, context.who, request.comment, options, key=key, business_date=text
        )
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
