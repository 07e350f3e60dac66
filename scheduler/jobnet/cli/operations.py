"""Operators' commands on a run or a jobnet."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jobnet.cli.many_runs import (
    AnyRun,
    LiveReason,
    LiveState,
    OfJobnet,
    Since,
    Until,
    print_picked,
    print_restarted,
    refuse_filters,
)
from jobnet.cli.options import Comment, DryRun, Json, OfDebounce, OfKey, Params, RunId, Tenant, Wait, connect, pairs
from jobnet.cli.printing import clock, complain, print_json, say
from jobnet.cli.submissions import Again, wait_and_print
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.views import RunInFull

app = typer.Typer()

Job = Annotated[str, typer.Argument(metavar="JOB")]


def _report(run: "RunInFull", json: bool, done: str) -> None:
    pending = not all(command.done for command in run.commands)
    if pending:
        complain("No scheduler has answered. The command is stored, and acts when one does.")
    if json:
        print_json(run)
    elif not pending:
        doubt = " It is in doubt, so no job starts until `jobnet continue`." * (
            run.reason == "in_doubt" and not run.ended_at
        )
        say(f"{done} Run {run.id} is {run.state}.{doubt}{f' {run.detail}' * (run.reason == 'not_due')}")


def _report_decision(run: "RunInFull", name: str, json: bool, done: str) -> None:
    job = run.jobs.get(name)
    _report(
        run, json, f"Your word on {name} is counted, and more must agree. {job.detail}" if job and job.votes else done
    )


@app.command()
def cancel(
    run_id: AnyRun = None,
    jobnet: OfJobnet = None,
    key: OfKey = None,
    debounce: OfDebounce = None,
    state: LiveState = None,
    reason: LiveReason = None,
    since: Since = None,
    until: Until = None,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Stop a run, or all that match the filters. Each ends once its processes are gone."""
    if key is not None or debounce is not None:
        if not jobnet or any((run_id, state, reason, since, until, dry_run)):
            raise BadInput("--key and --debounce go with --jobnet alone. To see the run first, give them to `show`.")
        run = connect(tenant).cancel_by_key(jobnet, key=key, debounce=debounce, comment=comment)
    elif run_id is None:
        runs = connect(tenant).cancel_many(
            jobnet, state=state, reason=reason, since=since, until=until, dry_run=dry_run, comment=comment
        )
        print_picked(runs, "Would cancel" if dry_run else "Cancelled", dry_run, json)
        return
    else:
        refuse_filters(jobnet, state, reason, since, until, dry_run)
        run = connect(tenant, run_id).cancel(run_id, comment=comment)
    _report(run, json, "Cancelled." if run.ended_at else "Its jobs are being stopped.")


@app.command()
def suspend(run_id: RunId, tenant: Tenant = None, comment: Comment = None, json: Json = False) -> None:
    """Let a run's running jobs end, and start no more."""
    _report(connect(tenant, run_id).suspend(run_id, comment=comment), json, "Suspended: no more of its jobs start.")


@app.command("continue")
def continue_(
    run_id: AnyRun = None,
    jobnet: OfJobnet = None,
    state: LiveState = None,
    reason: LiveReason = None,
    since: Since = None,
    until: Until = None,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Go on with a run that is suspended or in doubt, or with all such that match the filters."""
    if run_id is None:
        runs = connect(tenant).continue_many(
            jobnet, state=state, reason=reason, since=since, until=until, dry_run=dry_run, comment=comment
        )
        print_picked(runs, "Would continue" if dry_run else "Continued", dry_run, json)
        return
    refuse_filters(jobnet, state, reason, since, until, dry_run)
    _report(connect(tenant, run_id).continue_(run_id, comment=comment), json, "Continued.")


@app.command()
def rerun(
    run_id: AnyRun = None,
    jobnet: Annotated[str | None, typer.Option(metavar="NAME", help="Every failed run of this jobnet.")] = None,
    state: Annotated[
        Literal["error", "missed", "cancelled"] | None, typer.Option(case_sensitive=False, help="Default: error.")
    ] = None,
    since: Since = None,
    until: Until = None,
    from_job: Annotated[
        str | None, typer.Option("--from", metavar="JOB", help="This job and all that follow it.")
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="JOB", help="This job alone.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="From the start.")] = False,
    latest: Annotated[bool, typer.Option("--latest", help="Under the jobnet's current definition.")] = False,
    same_version: Annotated[bool, typer.Option("--same-version", help="Under the definition that it had.")] = False,
    again: Again = False,
    cascade: Annotated[bool, typer.Option("--cascade", help="Fire the jobnets that follow its success again.")] = False,
    dry_run: DryRun = False,
    wait: Wait = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Start again a run's failed jobs, and all that follow them.

    With filters, for each ended run that matches, unless it is waived, declined, done elsewhere or made good.
    """
    if run_id is None:
        if any((from_job, only, everything, again, cascade, wait)):
            raise BadInput("--from, --only, --all, --again, --cascade and --wait go with one run. Name it.")
        runs = connect(tenant).rerun_many(
            jobnet=jobnet,
            state=state,
            since=since,
            until=until,
            dry_run=dry_run,
            latest=latest,
            same_version=same_version,
            comment=comment,
        )
        print_restarted(runs, dry_run, json)
        return
    if any((jobnet, state, since, until)):
        raise BadInput("Give a run or filters, not both.")
    client = connect(tenant, run_id)
    jobs = client.rerun_plan(
        run_id, from_job=from_job, only=only, all=everything, latest=latest, same_version=same_version, again=again
    )
    if dry_run:
        run = client.show(run_id, items=0)
        is_early = not run.started_at and run.scheduled_at > datetime.now(UTC)
        when = f", once it is due at {clock(run.scheduled_at)}" * is_early
        print_json(jobs) if json else say(f"Would rerun {', '.join(jobs)}{when}.")
        return
    run = client.rerun(
        run_id,
        from_job=from_job,
        only=only,
        all=everything,
        latest=latest,
        same_version=same_version,
        again=again,
        cascade=cascade,
        comment=comment,
    )
    if wait:
        wait_and_print(client, run_id, json)
    else:
        _report(run, json, f"Rerunning {', '.join(jobs)}.")


@app.command()
def release(
    run_id: RunId,
    job: Job,
    action: Annotated[
        Literal["activate", "error", "pass", "bypass"],
        typer.Option(case_sensitive=False, help="Approve, decline, leave it out, or leave it out and go on."),
    ] = "activate",
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Decide on a held job."""
    from jobnet.client.summaries import summary_of

    done = summary_of("release", {"job": job, "action": action})
    _report_decision(connect(tenant, run_id).release(run_id, job, action, comment=comment), job, json, f"You {done}.")


@app.command()
def waive(
    subject: Annotated[str, typer.Argument(metavar="RUN|JOBNET")],
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="The jobnet's business date.")] = None,
    params: Params = None,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Give up a business date, so that later ones go on. With -p, for one value of the jobnet's lock."""
    client = connect(tenant, None if date else subject)
    answered = client.waive(subject, date=date, params=pairs(params), comment=comment)
    _report_date(answered, json, f"{_named(subject, date, params, 'business date')} is waived.")


@app.command()
def done(
    subject: Annotated[str | None, typer.Argument(metavar="[RUN|JOBNET]")] = None,
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="The jobnet's business date.")] = None,
    params: Params = None,
    at: Annotated[str | None, typer.Option("--at", metavar="TIME", help="When it was done. Default: now.")] = None,
    cascade: Annotated[bool, typer.Option("--cascade", help="Also fire the triggers that follow the jobnet.")] = False,
    jobnet: OfJobnet = None,
    state: LiveState = None,
    reason: LiveReason = None,
    since: Since = None,
    until: Until = None,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Record that a run's work, or a business date, was done elsewhere. With -p, for one value of the jobnet's lock.

    With filters, for each run that matches and is waiting or in doubt.
    """
    if subject is None:
        if date or params or at or cascade:
            raise BadInput("--date, -p, --at and --cascade go with one run or jobnet. Name it.")
        runs = connect(tenant).done_many(
            jobnet, state=state, reason=reason, since=since, until=until, dry_run=dry_run, comment=comment
        )
        print_picked(runs, "Would record as done" if dry_run else "Recorded as done", dry_run, json)
        return
    refuse_filters(jobnet, state, reason, since, until, dry_run)
    client = connect(tenant, None if date else subject)
    answered = client.done(subject, date=date, params=pairs(params), at=at, cascade=cascade, comment=comment)
    _report_date(answered, json, f"{_named(subject, date, params, 'work')} counts as done.")


def _named(subject: str, date: str | None, params: list[str] | None, of_a_run: str) -> str:
    if date is None:
        return f"The {of_a_run} of run {subject}"
    return f"{date} of {subject}" + (f" ({', '.join(params)})" if params else "")


def _report_date(answered: bool, json: bool, sentence: str) -> None:
    if json:
        print_json({"done": answered})
    elif answered:
        say(sentence)
    else:
        complain("No scheduler has answered. The command is stored, and acts when one does.")


@app.command()
def mark(
    run_id: RunId,
    job: Job,
    state: Annotated[Literal["finished", "warning", "error", "passed"], typer.Argument(case_sensitive=False)],
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Settle a job by hand, such as an unknown one."""
    run = connect(tenant, run_id).mark(run_id, job, state, comment=comment)
    _report_decision(run, job, json, f"Marked {job} {state}.")
