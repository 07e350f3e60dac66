"""The commands that change one business date."""

from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import AnyJobnet, Comment, DryRun, Json, Key, Tag, Tenant, connect
from jobnet.cli.printing import clock, print_json, say, table
from jobnet.limits import RUNS_AT_ONCE
from jobnet.timing.phrases import counted

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.client.operations.overrides import OneChange, Override

app = typer.Typer()

NAMES_LISTED = 20


@app.command()
def override(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="The business date.")] = None,
    skip: Annotated[bool, typer.Option("--skip", help="Store its firing as skipped.")] = False,
    move: Annotated[
        str | None, typer.Option(metavar="TIME", help="To this time of the business day (up to 47:59), or instant.")
    ] = None,
    hold: Annotated[list[str] | None, typer.Option(metavar="JOB", help="Hold this job. May be repeated.")] = None,
    bypass: Annotated[
        list[str] | None, typer.Option(metavar="JOB", help="Go on without this job. May be repeated.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the date's overrides.")] = False,
    change: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="With --clear: only this change. May be repeated.")
    ] = None,
    trigger: Annotated[str | None, typer.Option(metavar="NAME", help="Only this trigger's firings.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Only the firing of this time.")] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="One live run, in place of a date.")] = None,
    tenant: Tenant = None,
    comment: Comment = None,
    key: Key = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Change the runs of one business date, with no edit of the definition."""
    client = connect(tenant, run)
    left = client.override(
        jobnet,
        date,
        tag=tag,
        skip=skip,
        move=move,
        hold=hold,
        bypass=bypass,
        clear=clear,
        change=change,
        trigger=trigger,
        at=at,
        run=run,
        comment=comment,
        key=key,
        dry_run=dry_run,
    )
    if json:
        print_json(left)
        return
    if dry_run or clear:
        say("This is a dry run, so nothing is changed. The date would have:" if dry_run else "Cleared.")
    if left or dry_run:
        _print(left)
    for outcome in (each.outcome for each in left if each.outcome):
        say(outcome.detail)
    if skip and jobnet and not dry_run:
        # After midnight it is easy to name the wrong date, so show the time that it took away.
        say("\n".join(client.why(jobnet, date, trigger=trigger).sentences))
    elif skip and tag and left and not dry_run:
        _tell_skipped(client, tag, left)


def _tell_skipped(client: "Client", tag: str, overrides: "list[Override]") -> None:
    skipped, day = {each.jobnet for each in overrides}, overrides[0].business_date
    jobnets = client.list(tag=tag, limit=RUNS_AT_ONCE)
    say(f"Skipped {day:%A} {day} for {counted(len(skipped), 'jobnet')}.")
    if others := [each.name for each in jobnets if each.name not in skipped]:
        say(f"Nothing to skip: {', '.join(others[:NAMES_LISTED])}{', ...' * (len(others) > NAMES_LISTED)}.")
    # After midnight it is easy to name the wrong date, so show one of the times that it took away.
    if timed := next((each.name for each in jobnets if each.name in skipped and each.next_at), None):
        say("\n".join([f"For example, {timed}:", *client.why(timed, day).sentences]))


@app.command()
def overrides(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first date, or how long ago. Default: yesterday.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last date, or how far ahead.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List the overrides of business dates."""
    found = connect(tenant).overrides(jobnet, tag=tag, since=since, until=until)
    if json:
        print_json(found)
    else:
        _print(found)


def _print(found: "list[Override]") -> None:
    rows = [(o.jobnet, o.business_date, o.run, o.trigger, o.at, *each) for o in found for each in _changes(o)]
    if rows:
        table(("jobnet", "date", "run", "trigger", "at", "change", "by", "when", "id", "comment"), rows)
    else:
        say("No overrides.")


def _changes(override: "Override") -> list[tuple[object, ...]]:
    if override.run:
        jobs = [f"hold {job}" for job in override.hold] + [f"bypass {job}" for job in override.bypass]
        return [(", ".join(jobs), None, None, None, None)]
    return [(_effect(each), each.who, each.given_at, each.id, each.comment) for each in override.changes]


def _effect(change: "OneChange") -> str:
    return f"move to {clock(change.to)}" if change.to else f"{change.effect} {change.job or ''}".strip()
