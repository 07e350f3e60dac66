"""Commands on the history of a definition."""

from typing import Annotated

import typer

from jobnet.cli.changes import print_changes, print_differences, warn_about
from jobnet.cli.options import Comment, DryRun, Force, Jobnet, Json, Tenant, connect
from jobnet.cli.printing import print_json, say, table

app = typer.Typer()


@app.command()
def history(jobnet: Jobnet, tenant: Tenant = None, json: Json = False) -> None:
    """List the versions of a jobnet's definition, newest first."""
    versions = connect(tenant).history(jobnet)
    if json:
        print_json(versions)
        return
    table(("version", "applied", "by", "comment"), [(v.version, v.applied_at, v.who, v.comment) for v in versions])
    if not versions[0].current:
        say(f"{jobnet} is deleted. `jobnet rollback {jobnet} --to {versions[0].version}` brings it back.")


@app.command()
def diff(
    jobnet: Jobnet,
    from_version: Annotated[int | None, typer.Option("--from", metavar="N", help="Default: the one before.")] = None,
    to: Annotated[int | None, typer.Option(metavar="N", help="Default: the last.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Show the keys that differ between two versions of a jobnet."""
    found = connect(tenant).diff(jobnet, from_version=from_version, to=to)
    if json:
        print_json(found)
    elif found:
        print_differences(found)
    else:
        say("They do not differ.")


@app.command()
def rollback(
    jobnet: Jobnet,
    to: Annotated[int, typer.Option(metavar="N", help="A version that `history` lists.")],
    dry_run: DryRun = False,
    force: Force = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Apply a former version of a jobnet again, as a new version."""
    changes = connect(tenant).rollback(jobnet, to, dry_run=dry_run, force=force, comment=comment)
    warn_about(changes)
    if json:
        print_json(changes)
    elif all(each.change == "unchanged" for each in changes):
        say(f"Nothing is changed: the current version of {jobnet} is the same as version {to}.")
    else:
        print_changes(changes, dry_run)
