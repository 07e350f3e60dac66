"""Commands on definitions."""

import os
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet import limits
from jobnet.cli.options import AnyJobnet, Comment, DryRun, Jobnet, Json, Tenant, connect
from jobnet.cli.printing import complain, print_json, progress, say, table
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.client.operations.definitions import Change
    from jobnet.definitions.reader import Source

app = typer.Typer()

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="YAML or JSON; - is standard input.")]
CHANGES_LISTED = 200


def sources(files: list[str]) -> "list[Source]":
    from jobnet.definitions.reader import Text

    try:
        return [
            Text(sys.stdin.buffer.read(limits.FILE_BYTES + 1).decode("utf-8-sig"), "<stdin>") if each == "-" else each
            for each in files
        ]
    except UnicodeDecodeError:
        raise BadInput("Standard input is not UTF-8 text.") from None


def default_tenant(tenant: str | None) -> str:
    return tenant or os.environ.get("JOBNET_TENANT") or "default"


@app.command()
def check(files: Files, tenant: Tenant = None, json: Json = False) -> None:
    """Check definition files. Needs no server."""
    from jobnet.definitions.reader import read

    with progress("Reading") as show:
        bundle = read(
            sources(files), tenant=default_tenant(tenant), progress=lambda done: show(f"Reading: {done:,} jobnets")
        )
    if json:
        print_json([{"tenant": owner, "jobnet": name} for owner, name in bundle.jobnets])
    else:
        say(f"No mistakes in {len(bundle.jobnets):,} jobnet{'s' * (len(bundle.jobnets) != 1)}.")


@app.command()
def apply(
    files: Files,
    dry_run: DryRun = False,
    prune: Annotated[bool, typer.Option("--prune", help="Delete the other jobnets of the files' tenants.")] = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Store definitions, all or nothing."""
    changes = apply_files(connect(tenant), files, dry_run, prune, comment)
    if json:
        print_json(changes)
    else:
        print_changes(changes, dry_run)


def apply_files(
    client: "Client", files: list[str], dry_run: bool = False, prune: bool = False, comment: str | None = None
) -> "list[Change]":
    with progress("Reading") as show:

        def tell(doing: str, done: int, total: int | None) -> None:
            show(f"{doing}: {done:,}{f' of {total:,}' if total else ''} jobnets")

        changes = client.apply(sources(files), dry_run=dry_run, prune=prune, comment=comment, progress=tell)
    for sentence in [f"{each.jobnet}: {broken}" for each in changes for broken in each.broken][:CHANGES_LISTED]:
        complain(sentence)
    return changes


def print_changes(changes: "list[Change]", dry_run: bool = False) -> None:
    listed = changes if len(changes) <= CHANGES_LISTED else [each for each in changes if each.change != "unchanged"]
    if listed:
        table(
            ("tenant", "jobnet", "change", "version", "next firing"),
            [(each.tenant, each.jobnet, each.change, each.version, each.next_at) for each in listed[:CHANGES_LISTED]],
        )
    counts = ", ".join(f"{count:,} {change}" for change, count in Counter(each.change for each in changes).items())
    say(f"{counts or 'No jobnets'}.{' This was a dry run: nothing is stored.' if dry_run else ''}")


def mention_other_tenants(client: "Client") -> None:
    if others := [each.name for each in client.tenants() if each.name != client.tenant]:
        complain(f"For another tenant's, use --tenant or JOBNET_TENANT: {', '.join(others[:10])}.")


@app.command("list")
def list_(tenant: Tenant = None, json: Json = False) -> None:
    """List jobnets with their triggers and next firings."""
    client = connect(tenant)
    jobnets = page = client.list(limit=5000)
    while len(page) == 5000:
        page = client.list(limit=5000, after=page[-1].name)
        jobnets += page
    if json:
        print_json(jobnets)
    elif not jobnets:
        say(f"Tenant {client.tenant} has no jobnets. Store some with `jobnet apply FILE`.")
        mention_other_tenants(client)
    else:
        rows = []
        for each in jobnets:
            first = each.name, len(each.jobs), each.last_state
            for trigger in each.triggers:
                coming = "broken" if trigger.error else "paused" if trigger.paused else trigger.next_at
                rows.append((*first, trigger.name, coming, trigger.error or trigger.description))
                first = ("", None, None)  # type: ignore[assignment]
            if not each.triggers:
                rows.append((*first, "", None, "when it is submitted"))
        table(("jobnet", "jobs", "last run", "trigger", "next firing", "fires"), rows)


@app.command()
def export(jobnet: AnyJobnet = None, tenant: Tenant = None, json: Json = False) -> None:
    """Print stored definitions as a file that `apply` takes."""
    from jobnet.definitions.export import dump_yaml

    document = connect(tenant).export(jobnet)
    if json:
        print_json(document)
    else:
        print(dump_yaml([document]), end="")


@app.command()
def delete(jobnet: Jobnet, tenant: Tenant = None, comment: Comment = None) -> None:
    """Remove a jobnet's definition. Its history stays."""
    connect(tenant).delete(jobnet, comment=comment)
    say(f"Deleted {jobnet}. Its history stays, and its waiting and active runs go on.")


@app.command()
def schema() -> None:
    """Print the JSON Schema of definition files, for editors."""
    import json

    from jobnet.definitions.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
