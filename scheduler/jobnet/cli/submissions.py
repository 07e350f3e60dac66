"""Commands that start work."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import BusinessDate, Comment, DryRun, Jobnet, Json, Key, Params, Tenant, Wait, connect, pairs
from jobnet.cli.printing import complain, print_json, say, table
from jobnet.cli.run_tables import other_date, print_run

if TYPE_CHECKING:
    from jobnet.client import Client

app = typer.Typer()

FIRINGS_LISTED = 200
LEFT_OUT = {
    "has_run": "it has a run",
    "stand_in": "another run of its date stands in",
    "not_handled": "the scheduler has yet to handle it",
    "pruned": "its history is pruned",
}

Timeout = Annotated[str | None, typer.Option("--timeout", metavar="DURATION", help="Wait, but exit 1 after this long.")]
Again = Annotated[bool, typer.Option("--again", help="Although that business date has been run.")]


def wait_and_print(client: "Client", run_id: str, json: bool, timeout: str | None = None) -> None:
    from jobnet.timing.instants import SECOND, parse_duration

    if not json:
        complain(f"Waiting for run {run_id}. Ctrl-C ends only the wait; `jobnet cancel {run_id}` stops the run.")
    run = client.wait(run_id, timeout=parse_duration(timeout) / SECOND if timeout else None)
    print_json(run) if json else print_run(run)
    if run.state not in ("finished", "warning"):
        raise typer.Exit(1)


@app.command()
def submit(
    jobnet: Jobnet,
    params: Params = None,
    key: Key = None,
    business_date: BusinessDate = None,
    delay: Annotated[str | None, typer.Option(metavar="DURATION", help="Run it after this long.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Run it then, in the jobnet's zone.")] = None,
    debounce: Annotated[
        str | None, typer.Option(metavar="VALUE", help="Skip the earlier run with this value, if it has not started.")
    ] = None,
    again: Again = False,
    priority: Annotated[int | None, typer.Option(help="In place of the jobnet's. The highest goes first.")] = None,
    wait: Wait = False,
    timeout: Timeout = None,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Run a jobnet once, as soon as it can. This is stored even while no scheduler is up."""
    from jobnet.timing.instants import parse_duration

    parse_duration(timeout or "0s")
    client = connect(tenant)
    run = client.submit(
        jobnet,
        pairs(params),
        key=key,
        business_date=business_date,
        delay=delay,
        at=at,
        debounce=debounce,
        again=again,
        priority=priority,
        comment=comment,
    )
    if run.reason == "scheduler_down" and run.state == "waiting":
        complain("No scheduler is up. The run is stored, and starts when one is.")
    if wait or timeout:
        wait_and_print(client, run.id, json, timeout)
    elif json:
        print_json(run)
    else:
        said = [f"Run {run.id} of {run.jobnet} is {'submitted' if run.state == 'waiting' else run.state}."]
        if business_date or other_date(run):
            said.append(f"Its business date is {run.business_date:%A %Y-%m-%d}.")
        if run.state == "waiting" and run.reason == "not_due":
            said.append(str(run.detail))
        say(" ".join(said))


@app.command()
def signal(
    name: str,
    params: Params = None,
    business_date: BusinessDate = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Send it to this run alone.")] = None,
    key: Key = None,
    tenant: Tenant = None,
    comment: Comment = None,
) -> None:
    """Send an event to the triggers and jobs that await it."""
    connect(tenant, run).signal(name, pairs(params), business_date=business_date, run=run, key=key, comment=comment)
    say(f"Signal {name} is stored.")


@app.command()
def backfill(
    jobnet: Jobnet,
    start: Annotated[
        str, typer.Option("--from", metavar="TIME", help="Inclusive, in the jobnet's zone. 3d is three days ago.")
    ],
    until: Annotated[str, typer.Option("--until", metavar="TIME", help="Exclusive. 0s is now.")],
    trigger: Annotated[str | None, typer.Option(help="Only this trigger's firings.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Also run the firings that it would leave out.")] = False,
    max_parallel: Annotated[int, typer.Option(help="How many of its runs may be active at once.")] = 2,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Submit a run for each past firing of a period that has not had one."""
    done = connect(tenant).backfill(
        jobnet, start, until, trigger=trigger, again=again, max_parallel=max_parallel, dry_run=dry_run, comment=comment
    )
    if json:
        print_json(done.runs)
    else:
        if done.runs:
            rows = [
                (None if dry_run else run.id, run.trigger, run.scheduled_at, run.business_date)
                for run in done.runs[:FIRINGS_LISTED]
            ]
            table(("run", "trigger", "scheduled", "business date"), rows)
        if done.left_out:
            left = [
                (each.at, each.trigger, each.business_date, LEFT_OUT[each.reason], each.run)
                for each in done.left_out[:FIRINGS_LISTED]
            ]
            table(("left out", "trigger", "business date", "why", "run"), left)
        say(f"{'Would submit' if dry_run else 'Submitted'} {len(done.runs):,} run{'s' * (len(done.runs) != 1)}.")
    if counts := Counter(each.reason for each in done.left_out):
        causes = ", ".join(f"{count:,} ({LEFT_OUT[reason]})" for reason, count in counts.items())
        (complain if json else say)(f"Firings left out: {causes}. `--again` runs those too.")
