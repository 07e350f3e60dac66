"""Commands that read the history."""

from typing import Annotated, Literal

import typer

from jobnet.cli.definitions import mention_other_tenants
from jobnet.cli.many_runs import AnyRun, LiveReason, Since, Until
from jobnet.cli.options import AnyJobnet, BusinessDate, Json, OfDebounce, OfKey, Params, Tag, Tenant, connect, pairs
from jobnet.cli.printing import complain, print_json, say
from jobnet.cli.run_tables import Item, Items, how_many, print_records, print_run, print_runs
from jobnet.errors import BadInput

app = typer.Typer()

State = Literal["waiting", "running", "held", "cancelled", "error", "warning", "finished", "skipped", "missed"]


@app.command()
def runs(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False)] = None,
    reason: LiveReason = None,
    limit: Annotated[int | None, typer.Option(help="Default: 50, or 1,000 with --json.")] = None,
    before: Annotated[str | None, typer.Option(metavar="RUN", help="The page that follows this run.")] = None,
    since: Since = None,
    until: Until = None,
    late: Annotated[bool, typer.Option("--late", help="Only those that passed a `late` deadline.")] = False,
    params: Params = None,
    business_date: BusinessDate = None,
    parent: Annotated[str | None, typer.Option(metavar="RUN", help="Only the child runs of this run.")] = None,
    error: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only those with a failed job that said this.")
    ] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List runs, newest first."""
    client = connect(tenant, parent)
    most = (1000 if json else 50) if limit is None else limit
    found = client.runs(
        jobnet,
        tag=tag,
        state=state,
        reason=reason,
        limit=most,
        before=before,
        since=since,
        until=until,
        late=late,
        params=pairs(params),
        business_date=business_date,
        parent=parent,
        error=error,
    )
    if json:
        print_json(found)
    elif found:
        print_runs(found)
    else:
        say(f"Tenant {client.tenant} has no such runs.")
        mention_other_tenants(client)
    if limit is None and len(found) == most:
        complain(f"These are the newest {most}. For more, use --limit N or --before {found[-1].id}.")


@app.command()
def show(
    run_id: AnyRun = None,
    jobnet: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --key or --debounce, in place of a run.")
    ] = None,
    key: OfKey = None,
    debounce: OfDebounce = None,
    items: Items = None,
    item: Item = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Show a run, with its flow as a tree."""
    if run_id and (jobnet, key, debounce) == (None, None, None):
        run = connect(tenant, run_id).show(run_id, item=item, **how_many(items, json))
    elif jobnet and not run_id:
        run = connect(tenant).show_by_key(jobnet, key=key, debounce=debounce, item=item, **how_many(items, json))
    else:
        raise BadInput("Name a run, or else give --jobnet with --key or --debounce.")
    print_json(run) if json else print_run(run, all_items=item is None)


@app.command()
def audit(
    subject: Annotated[
        str | None, typer.Argument(help="A jobnet (with its runs), run, node, signal or calendar.")
    ] = None,
    limit: int = 50,
    before: Annotated[int | None, typer.Option(metavar="ID", help="The page that follows this record.")] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="In the zone of the jobnet or run, else UTC. 2h is two hours ago."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Exclusive.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List who did what, newest first."""
    records = connect(tenant, subject).audit(subject, limit=limit, before=before, since=since, until=until)
    if json:
        print_json(records)
    elif not records:
        say("Nothing is recorded.")
    else:
        print_records(records)
    if len(records) == limit:
        complain(f"These are the newest {limit}. For more, use --limit N or --before {records[-1].id}.")
