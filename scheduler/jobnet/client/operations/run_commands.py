"""Commands to one run. Each is stored, and carried out by the scheduler in its next pass."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from jobnet import store
from jobnet.client.arguments import Key, Name, When, Words
from jobnet.client.operation import operation
from jobnet.client.operations.runs import show
from jobnet.client.summaries import summary_of
from jobnet.errors import BadInput, Refused
from jobnet.timing.instants import UTC, parse_time, to_datetime
from jobnet.views import RunInFull

if TYPE_CHECKING:
    from jobnet.client.context import Context
    from jobnet.engine import records

    Planned = Callable[[store.Connection, records.Run], dict[str, Any]]
    """Gives the options that depend on the run as it stands, or refuses."""


ANSWER_SECONDS = 10
ITEMS_IN_AN_ANSWER = 20
RUNS_CANCELLED_AT_ONCE = 900
NAMED_RUNS = 500
RunIds = Annotated[list[Name], Field(min_length=1, max_length=NAMED_RUNS)]


@dataclass
class Cancelled:
    id: str
    jobnet: str
    scheduled_at: datetime
    was: str
    """Its state when it was picked."""
    done: bool
    """False until a scheduler has taken the command."""


@dataclass
class Restarted:
    id: str
    refusal: str | None
    done: bool
    """False until a scheduler has taken the command."""


@operation("POST", "runs/{run_id}/cancel", "operator")
def cancel(context: Context, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
    """Stop its jobs. The run ends once their processes are gone."""
    return give(context, run_id, "cancel", comment, key)


@operation("POST", "cancel", "operator")
def cancel_many(
    context: Context,
    jobnet: Name | None = None,
    *,
    state: Literal["waiting", "running", "held"] | None = None,
    since: When | None = None,
    until: When | None = None,
    among: RunIds | None = None,
    dry_run: bool = False,
    comment: Words | None = None,
) -> list[Cancelled]:
    """Cancel the live runs that `runs` lists for these filters, but for those that are being stopped already.

    With `among`, only the runs with those ids.
    """
    if not (jobnet or state or since or until or among):
        raise BadInput("Name a run, or choose runs with --jobnet, --state, --since or --until.")
    tenant, database = context.tenant, context.database
    with database.read() as connection:
        zone = context.zone_of(connection, jobnet) if jobnet else UTC
        begins, ends = (parse_time(str(each), zone) if each else None for each in (since, until))
        asked = store.commands.pending(connection, tenant, "cancel")
        found = store.runs.cancellable(connection, tenant, jobnet, state, begins, ends, among)
        picked = [run for run in found if run.id not in asked]
        if not dry_run:
            ids, picked = [run.id for run in picked], []
            # Newest first, so that no cancellation frees the way for a run that is yet to get its own.
            for first in range(0, len(ids), RUNS_CANCELLED_AT_ONCE):
                with database.write() as writing:
                    # With the leader held, one that has started meanwhile is no longer `waiting`.
                    now, among = database.hold_leader(writing), ids[first : first + RUNS_CANCELLED_AT_ONCE]
                    some = store.runs.cancellable(writing, tenant, jobnet, state, begins, ends, among)
                    command = store.commands.new(tenant, "cancel", "", now, context.who, comment, {})
                    store.commands.add_for_runs(writing, command, [run.id for run in some])
                picked += some
                context.backend.wake("commands")
            mine, deadline = (
                {run.id for run in picked},
                time.monotonic() + ANSWER_SECONDS * context.has_leader(connection),
            )
            while (
                asked := mine & store.commands.pending(connection, tenant, "cancel")
            ) and time.monotonic() < deadline:
                time.sleep(0.05)
    return [
        Cancelled(
            run.id,
            run.jobnet,
            to_datetime(run.scheduled_at, zone),
            "waiting" if run.state == "new" else run.state,
            not dry_run and run.id not in asked,
        )
        for run in picked
    ]


@operation("POST", "runs/{run_id}/suspend", "operator")
def suspend(context: Context, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
    """Let its running jobs end, and start no more."""
    return give(context, run_id, "suspend", comment, key)


@operation("POST", "runs/{run_id}/continue", "operator")
def continue_(context: Context, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
    """Undo `suspend`."""
    return give(context, run_id, "continue", comment, key)


@operation("POST", "runs/{run_id}/release", "operator")
def release(
    context: Context,
    run_id: Name,
    job: Words,
    action: Literal["activate", "error", "pass", "bypass"] = "activate",
    *,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Decide on a held job: `activate` approves, `error` declines, `pass` leaves it out.

    `bypass` leaves it out too, but its followers go on as after `finished`.
    """
    return give(context, run_id, "release", comment, key, {"job": job, "action": action})


@operation("POST", "runs/{run_id}/mark", "operator")
def mark(
    context: Context,
    run_id: Name,
    job: Words,
    state: Literal["finished", "warning", "error", "passed"],
    *,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Settle a job by hand, such as an `unknown` one whose outcome you have found out."""
    return give(context, run_id, "mark", comment, key, {"job": job, "state": state})


@operation("POST", "runs/{run_id}/rerun", "operator")
def rerun(
    context: Context,
    run_id: Name,
    *,
    from_job: Words | None = None,
    only: Words | None = None,
    all: bool = False,
    latest: bool = False,
    same_version: bool = False,
    again: bool = False,
    cascade: bool = False,
    comment: Words | None = None,
    key: Key | None = None,
) -> RunInFull:
    """Start again the jobs that failed and all that follow them; or those from one job, one alone, or all.

    `again` does so although another run has its business date. With `cascade`, a run that had succeeded fires the
    triggers that follow its jobnet once more.
    """
    options = {"from": from_job, "only": only, "all": all, "latest": latest, "again": again, "cascade": cascade}
    return give(context, run_id, "rerun", comment, key, options, partial(_version_for, context, options, same_version))


@operation("POST", "rerun", "operator")
def rerun_many(
    context: Context,
    runs: RunIds,
    *,
    latest: bool = False,
    same_version: bool = False,
    comment: Words | None = None,
    key: Key | None = None,
) -> list[Restarted]:
    """A plain `rerun` of each of these runs, in that order. One that is refused does not stop the others."""
    key, options = f"key:{key}" if key else context.backend.ids.attempt(), {"latest": latest}
    planned, answers = partial(_version_for, context, options, same_version), []
    with context.database.read() as connection:
        for run_id in dict.fromkeys(runs):
            try:
                _store(context, connection, run_id, "rerun", comment, key, options, planned)
            except BadInput as refusal:
                answers.append(Restarted(run_id, refusal.sentence, False))
            else:
                answers.append(Restarted(run_id, None, False))
        if given := [each for each in answers if not each.refusal]:
            answer_to(context, connection, "rerun", given[-1].id, key)
        for each in given:
            if stored := store.commands.by_key(connection, context.tenant, "rerun", each.id, key):
                each.refusal, each.done = stored.error, stored.done
    return answers


def _version_for(
    context: Context, options: dict[str, Any], same_version: bool, connection: store.Connection, run: records.Run
) -> dict[str, Any]:
    from jobnet.engine.business_dates import dates
    from jobnet.engine.operators import commands

    jobs = options.get("from"), options.get("only"), options.get("all", False)
    version = _plan_rerun(context, connection, run, *jobs, options["latest"], same_version)[0]
    if run.ended_at is not None:
        definition = context.catalog.get(connection, version)
        asked = commands.as_rerun(run, version, definition, options.get("again", False))
        dates.refuse_repeats(store.dates.SqlDates(connection.execute), definition, [asked])
    return {"version": version}


@operation("GET", "runs/{run_id}/rerun", "viewer")
def rerun_plan(
    context: Context,
    run_id: Name,
    *,
    from_job: Words | None = None,
    only: Words | None = None,
    all: bool = False,
    latest: bool = False,
    same_version: bool = False,
) -> list[str]:
    """The jobs that such a `rerun` would start again."""
    with context.database.read() as connection:
        run = context.run(connection, run_id)
        return _plan_rerun(context, connection, run, from_job, only, all, latest, same_version)[1]


def _plan_rerun(
    context: Context,
    connection: store.Connection,
    run: records.Run,
    from_job: str | None,
    only: str | None,
    everything: bool,
    latest: bool,
    same_version: bool,
) -> tuple[int, list[str]]:
    from jobnet.engine.jobs.rerun import plan_rerun
    from jobnet.engine.messages import Rerun
    from jobnet.engine.operators.commands import graph_for

    if bool(from_job) + bool(only) + everything > 1 or (latest and same_version):
        raise BadInput("Give at most one of --from, --only and --all, and one of --latest and --same-version.")
    newest = store.jobnets.version_of(connection, context.tenant, run.jobnet) or run.version
    if newest != run.version and not (latest or same_version):
        raise Refused(
            f"{run.jobnet} has changed since run {run.id} was made, so a version must be chosen.",
            advice="Use --latest or --same-version.",
        )
    version = newest if latest else run.version
    plan = run.plan_in(context.catalog.get(connection, version))
    graph = graph_for(run, plan, Rerun(from_job, only), partial(store.jobs.items, connection, run.id))
    rerun = plan_rerun(run, graph, from_job, only, everything)
    again = {*rerun.reset, *rerun.resumed}
    return version, [name for name in graph.in_order(plan.jobs) if name in again]


def give(
    context: Context,
    run_id: str,
    action: str,
    comment: str | None,
    key: str | None,
    options: dict[str, Any] | None = None,
    planned: Planned = lambda *_: {},
) -> RunInFull:
    """Waits for the scheduler's answer if one is up. Otherwise the run's `commands` show it as not yet done."""
    key = f"key:{key}" if key else context.backend.ids.attempt()
    with context.database.read() as connection:
        _store(context, connection, run_id, action, comment, key, options or {}, planned)
        stored = answer_to(context, connection, action, run_id, key)
    if stored and any((stored.options.get(name) or None) != (value or None) for name, value in (options or {}).items()):
        raise Refused(f"That key has been used for another {action} of run {run_id}.", advice="Use a new key.")
    if stored and stored.error:
        raise Refused(stored.error)
    return show(context, run_id, items=ITEMS_IN_AN_ANSWER)


def _store(
    context: Context,
    connection: store.Connection,
    run_id: str,
    action: str,
    comment: str | None,
    key: str,
    options: dict[str, Any],
    planned: Planned,
) -> None:
    from jobnet.engine.messages import action_of
    from jobnet.engine.operators import commands

    tenant, run = context.tenant, context.run(connection, run_id)
    if store.commands.by_key(connection, tenant, action, run_id, key):
        return
    given = options | planned(connection, run)
    if pending := store.commands.pending_for(connection, tenant, [run_id]):
        if action == "release":
            _require_undecided(given["job"], pending)
    else:
        plan = run.plan_in(context.catalog.get(connection, run.version))
        commands.check(run, plan, action_of(action, given), partial(store.jobs.items, connection, run.id))
    now = context.database.now(connection)
    command = store.commands.new(tenant, action, run_id, now, context.who, comment, given, key=key)
    context.database.begin(connection)
    store.commands.add_for_runs(connection, command, [run_id])
    connection.commit()
    context.backend.wake("commands")


def _require_undecided(job: str, pending: list[store.commands.StoredCommand]) -> None:
    """The first decision on a held job stands, unless a rerun comes after it."""
    for each in reversed(pending):
        if each.action == "rerun":
            return
        if each.action in ("release", "mark") and each.options.get("job") == job:
            said = f"{each.who} has already {summary_of(each.action, each.options)}"
            raise Refused(f"{said}. That decision stands, and waits for a scheduler to carry it out.")


def answer_to(
    context: Context, connection: store.Connection, action: str, subject: str, key: str
) -> store.commands.StoredCommand | None:
    """The command, once a scheduler has carried it out, or at once if none is up."""
    deadline = time.monotonic() + ANSWER_SECONDS * context.has_leader(connection)
    while (stored := store.commands.by_key(connection, context.tenant, action, subject, key)) and not stored.done:
        if time.monotonic() >= deadline:
            break
        time.sleep(0.01)
    return stored
