"""Commands to one run. Each is stored, and carried out by the scheduler in its next pass."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, cast

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.approvals import Agreement, approvals_of, voice_of
from jobnet.client.implementations.audit import record_of
from jobnet.client.implementations.child_reruns import ChildReruns
from jobnet.client.implementations.keyed_runs import submitted_with
from jobnet.client.implementations.many_reruns import Reruns
from jobnet.client.implementations.many_runs import Choice, give_to_many
from jobnet.client.implementations.runs import show
from jobnet.client.operations.run_commands import LiveReason, Picked, Restarted
from jobnet.client.summaries import summary_of
from jobnet.engine import records
from jobnet.engine.dates import once
from jobnet.engine.graph import votes
from jobnet.engine.graph.approvals import Approvals
from jobnet.engine.graph.checks import check, check_children_stay, graph_for
from jobnet.engine.graph.hold_checks import check_child_rerun, check_decision, check_rerun
from jobnet.engine.graph.rerun import plan_rerun
from jobnet.engine.messages import Cancel, Done, Mark, OverrideJob, Release, Rerun, Waive, action_of
from jobnet.engine.records import Voice
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.run_views import view_of
from jobnet.views import RunInFull

Planned = Callable[[store.Connection, records.Run], dict[str, Any]]
"""Gives the options that depend on the run as it stands, or refuses."""
ANSWER_SECONDS = 10
ITEMS_IN_AN_ANSWER = 20


def cancel(context: Context, run_id: str, *, comment: str | None, key: str | None, connection: object) -> RunInFull:
    if connection is None:
        return give(context, run_id, "cancel", comment, key)
    return _cancel_with_caller(context, run_id, comment, _stored_key(context, key), connection)


def cancel_by_key(
    context: Context, jobnet: str, *, key: str | None, debounce: str | None, comment: str | None, connection: object
) -> RunInFull:
    with context.database.read() as own:
        latest, *earlier = submitted_with(context, own, jobnet, key, debounce, connection)
    # Once the latest is cancelled it takes no other's place, so those would run after all.
    for run in reversed(earlier):
        with suppress(Refused):
            cancel(context, run.id, comment=comment, key=None, connection=connection)
    return cancel(context, latest.id, comment=comment, key=None, connection=connection)


def _cancel_with_caller(context: Context, run_id: str, comment: str | None, key: str, callers: object) -> RunInFull:
    """It only inserts the command, so the caller's transaction holds no lock on the run, and awaits no answer."""
    with context.database.read() as connection:
        destination, tenant = context.destination(connection, callers), context.tenant
        run = context.run_in(connection, destination, run_id)
        definition = context.catalog.get(connection, run.version)
        plan = run.plan_in(definition)
        if not destination.command_by_key(tenant, "cancel", run_id, key):
            if not store.commands.pending_for(connection, tenant, [run_id]):
                check(run, plan, Cancel(), partial(store.jobs.items, connection, run_id))
            now = context.database.now(connection)
            command = context.command("cancel", run_id, now, comment, {}, key=key, business_date=run.business_date)
            destination.add_command(command | {"jobnet": run.jobnet})
        stored = destination.command_by_key(tenant, "cancel", run_id, key)
    if stored and stored.error:
        raise Refused(stored.error)
    destination.after_commit("commands", lambda: context.backend.wake("commands"))
    try:
        view = _answer(context, run_id)
    except NotFound:  # It is not committed yet.
        view = cast(RunInFull, view_of(run, definition, None, full=True))
    if stored and all(each.id != stored.id for each in view.commands):
        view.commands.append(record_of(stored, plan.zone))
    return view


def _to_many(context: Context, action: str, choice: Choice, dry_run: bool, comment: str | None) -> list[Picked]:
    return give_to_many(context, action, choice, dry_run, comment, ANSWER_SECONDS)


def cancel_many(
    context: Context,
    jobnet: str | None,
    *,
    state: Literal["waiting", "running", "held"] | None,
    reason: LiveReason | None,
    since: When | None,
    until: When | None,
    among: list[str] | None,
    dry_run: bool,
    comment: str | None,
) -> list[Picked]:
    return _to_many(context, "cancel", Choice(jobnet, state, reason, since, until, among), dry_run, comment)


def continue_many(
    context: Context,
    jobnet: str | None,
    *,
    state: Literal["waiting", "running", "held"] | None,
    reason: LiveReason | None,
    since: When | None,
    until: When | None,
    among: list[str] | None,
    dry_run: bool,
    comment: str | None,
) -> list[Picked]:
    return _to_many(context, "continue", Choice(jobnet, state, reason, since, until, among), dry_run, comment)


def done_many(
    context: Context,
    jobnet: str | None,
    *,
    state: Literal["waiting", "running", "held"] | None,
    reason: LiveReason | None,
    since: When | None,
    until: When | None,
    among: list[str] | None,
    dry_run: bool,
    comment: str | None,
) -> list[Picked]:
    return _to_many(context, "done", Choice(jobnet, state, reason, since, until, among), dry_run, comment)


def suspend(context: Context, run_id: str, *, comment: str | None, key: str | None) -> RunInFull:
    return give(context, run_id, "suspend", comment, key)


def continue_(context: Context, run_id: str, *, comment: str | None, key: str | None) -> RunInFull:
    return give(context, run_id, "continue", comment, key)


def release(
    context: Context,
    run_id: str,
    job: str,
    action: Literal["activate", "error", "pass", "bypass"],
    *,
    revision: int | None,
    comment: str | None,
    key: str | None,
) -> RunInFull:
    seen = {} if revision is None else {"revision": revision}
    return give(context, run_id, "release", comment, key, {"job": job, "action": action, **seen})


def mark(
    context: Context,
    run_id: str,
    job: str,
    state: Literal["finished", "warning", "error", "passed"],
    *,
    comment: str | None,
    key: str | None,
) -> RunInFull:
    return give(context, run_id, "mark", comment, key, {"job": job, "state": state})


def rerun(
    context: Context,
    run_id: str,
    *,
    from_job: str | None,
    only: str | None,
    all: bool,
    latest: bool,
    same_version: bool,
    again: bool,
    cascade: bool,
    comment: str | None,
    key: str | None,
) -> RunInFull:
    options = {"from": from_job, "only": only, "all": all, "latest": latest, "again": again, "cascade": cascade}
    options |= {"same_version": True} if same_version else {}
    return give(context, run_id, "rerun", comment, key, options, partial(_version_for, context, options, same_version))


def rerun_many(
    context: Context,
    runs: list[str] | None,
    *,
    jobnet: str | None,
    state: Literal["error", "missed", "cancelled"] | None,
    since: When | None,
    until: When | None,
    among: list[str] | None,
    dry_run: bool,
    latest: bool,
    same_version: bool,
    comment: str | None,
    key: str | None,
) -> list[Restarted]:
    if bool(runs) == any((jobnet, state, since, until, among)):
        raise BadInput("Name the runs, or else choose them with --jobnet, --state, --since or --until.")
    if latest and same_version:
        raise BadInput("Give at most one of --latest and --same-version.")
    key, options = _stored_key(context, key), {"latest": latest, "same_version": same_version}
    planned = partial(_version_for, context, options, same_version)
    with context.database.read() as connection:
        picked = Reruns(context, connection)
        picked.name(runs) if runs else picked.choose(jobnet, state, since, until, among)
        answers = picked.give(
            lambda run_id: _store(context, connection, run_id, "rerun", comment, key, options, planned, dry_run)
        )
        if given := [each for each in answers if not (dry_run or each.refusal or each.left_out)]:
            answer_to(context, connection, "rerun", given[-1].id, key)
        for each in given:
            if stored := store.commands.by_key(connection, context.tenant, "rerun", each.id, key):
                each.refusal, each.done = stored.error, stored.done
    return answers


def _version_for(
    context: Context, options: dict[str, Any], same_version: bool, connection: store.Connection, run: records.Run
) -> dict[str, Any]:
    jobs = options.get("from"), options.get("only"), options.get("all", False)
    again = options.get("again", False)
    version = _plan_rerun(context, connection, run, *jobs, options["latest"], same_version, again)[0]
    if run.ended_at is not None:
        definition = context.catalog.get(connection, version)
        asked = once.as_rerun(run, version, definition, again)
        once.refuse_repeats(
            store.dates.ledger(connection), definition, [asked], store.dates.unread(connection, [asked])
        )
    return {"version": version}


def rerun_plan(
    context: Context,
    run_id: str,
    *,
    from_job: str | None,
    only: str | None,
    all: bool,
    latest: bool,
    same_version: bool,
    again: bool,
) -> list[str]:
    with context.database.read() as connection:
        run = context.run(connection, run_id)
        return _plan_rerun(context, connection, run, from_job, only, all, latest, same_version, again)[1]


def _plan_rerun(
    context: Context,
    connection: store.Connection,
    run: records.Run,
    from_job: str | None,
    only: str | None,
    everything: bool,
    latest: bool,
    same_version: bool,
    again: bool,
) -> tuple[int, list[str]]:
    if bool(from_job) + bool(only) + everything > 1 or (latest and same_version):
        raise BadInput("Give at most one of --from, --only and --all, and one of --latest and --same-version.")
    newest = store.jobnets.version_of(connection, context.tenant, run.jobnet) or run.version
    if newest != run.version and run.is_early(context.database.now(connection)):
        if same_version:
            raise Refused(
                f"Run {run.id} is not yet due, and will take the version of {run.jobnet} that is current then."
            )
        latest = True
    if newest != run.version and not (latest or same_version):
        raise Refused(
            f"{run.jobnet} has changed since run {run.id} was made, so a version must be chosen.",
            advice="Use --latest or --same-version.",
        )
    version = newest if latest else run.version
    plan = run.plan_in(context.catalog.get(connection, version))
    choice = "latest" if latest else "same" if same_version else None
    asked = Rerun(from_job, only, everything, again=again, version_of_children=choice)
    if version != run.version and not again:
        check_children_stay(run, run.plan_in(context.catalog.get(connection, run.version)), plan)
    graph = graph_for(run, plan, asked, partial(store.jobs.items, connection, run.id))
    rerun = plan_rerun(run, graph, from_job, only, everything)
    check_rerun(approvals_of(context, connection, run, graph), rerun)
    if parent := run.parent and store.runs.get(connection, context.tenant, run.parent):
        check_child_rerun(run, parent.plan_in(context.catalog.get(connection, parent.version)))
    restarted = {*rerun.reset, *rerun.resumed}
    names = [name for name in graph.in_order(plan.jobs) if name in restarted]
    ChildReruns(context, connection, asked.redo).check(run, (graph.plan.jobs[name] for name in names))
    return version, names


def give(
    context: Context,
    run_id: str,
    action: str,
    comment: str | None,
    key: str | None,
    options: dict[str, Any] | None = None,
    planned: Planned = lambda *_: {},
) -> RunInFull:
    """Stores a command to a run, and waits for a scheduler's answer. If none is up, the run shows it as not done."""
    key = _stored_key(context, key)
    with context.database.read() as connection:
        _store(context, connection, run_id, action, comment, key, options or {}, planned)
        stored = answer_to(context, connection, action, run_id, key)
    if stored and any((stored.options.get(name) or None) != (value or None) for name, value in (options or {}).items()):
        raise Refused(f"That key has been used for another {action} of run {run_id}.", advice="Use a new key.")
    if stored and stored.error:
        raise Refused(stored.error)
    return _answer(context, run_id)


def _stored_key(context: Context, key: str | None) -> str:
    return f"key:{key}" if key else context.backend.ids.attempt()


def _answer(context: Context, run_id: str) -> RunInFull:
    return show(context, run_id, items=ITEMS_IN_AN_ANSWER, job=None, item=None, after=None)


def _store(
    context: Context,
    connection: store.Connection,
    run_id: str,
    action: str,
    comment: str | None,
    key: str,
    options: dict[str, Any],
    planned: Planned,
    dry_run: bool = False,
) -> None:
    tenant, run = context.tenant, context.run(connection, run_id)
    if store.commands.by_key(connection, tenant, action, run_id, key):
        return
    given = options | planned(connection, run)
    plan, asked = run.plan_in(context.catalog.get(connection, run.version)), action_of(action, given)
    read = partial(store.jobs.items, connection, run.id)
    if not (pending := store.commands.pending_for(connection, tenant, [run_id])):
        check(run, plan, asked, read)
    if isinstance(asked, Release | Mark | OverrideJob):
        # A pending rerun may be about to make the job that is named.
        with suppress(NotFound):
            approvals = approvals_of(context, connection, run, graph_for(run, plan, asked, read))
            _check_early(approvals, asked, voice_of(context), pending)
    elif isinstance(asked, Done | Waive):
        Agreement(context, connection, action, given, comment).require_for_run(run)
    if dry_run:
        return
    now = context.database.now(connection)
    command = context.command(action, run_id, now, comment, given, key=key)
    context.database.begin(connection)
    store.commands.add_for_runs(connection, command, [run_id])
    connection.commit()
    context.backend.wake("commands")


def _check_early(
    approvals: Approvals,
    asked: Release | Mark | OverrideJob,
    voice: Voice,
    pending: list[store.commands.StoredCommand],
) -> None:
    if not pending:
        check_decision(approvals, asked)
    if not votes.cast(approvals, asked, voice) and isinstance(asked, Release):
        _require_undecided(asked.job, pending)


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
