"""Commands on definitions."""

import os
import sys
import time
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet import limits
from jobnet.cli import pauses
from jobnet.cli.changes import CHANGES_LISTED, print_changes, warn_about
from jobnet.cli.options import AnyJobnet, Comment, DryRun, Force, Jobnet, Json, Tag, Tenant, connect
from jobnet.cli.printing import complain, print_json, progress, say, table
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.client.operations.changes import Change
    from jobnet.definitions.reader import Bundle, Source

app = typer.Typer()

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="YAML, JSON or Python; - is standard input.")]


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
def check(
    files: Files,
    imports: Annotated[bool, typer.Option("--import", help="Also import each job's function or task.")] = False,
    celery_app: Annotated[str | None, typer.Option("--app", "-A", help="Your Celery app, for its tasks.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Check definition files. Needs no server."""
    from jobnet.definitions.python.modules import load_app_before
    from jobnet.definitions.reader import read

    load_app_before(files, celery_app)
    with progress("Reading") as show:
        bundle = read(
            sources(files), tenant=default_tenant(tenant), progress=lambda done: show(f"Reading: {done:,} jobnets")
        )
    if imports:
        from jobnet.definitions.python.import_check import missing_imports

        if missing := missing_imports(bundle, celery_app):
            raise BadInput("\n".join(missing))
    for line in bundle.calendar_files:
        (complain if json else say)(line)
    for doubts in bundle.doubts.values():
        complain("\n".join(doubts))
    _name_past_times(bundle)
    if json:
        print_json([{"tenant": owner, "jobnet": name} for owner, name in bundle.jobnets])
    else:
        say(f"No mistakes in {len(bundle.jobnets):,} jobnet{'s' * (len(bundle.jobnets) != 1)}.")


def _name_past_times(bundle: "Bundle") -> None:
    from jobnet.definitions.compiler import compile_body
    from jobnet.definitions.includes import variants
    from jobnet.planning.cursor_edits import past_times

    now = time.time_ns() // 1000
    notes = (
        f"{name}: {note}"
        for (_, name), body in bundle.jobnets.items()
        if any("at" in trigger for _, keys in variants(body) for trigger in keys.get("triggers", {}).values())
        for key, trigger in compile_body(body).triggers.items()
        if (note := past_times(key, trigger, now))
    )
    for note in islice(notes, CHANGES_LISTED):
        complain(note)


@app.command()
def apply(
    files: Files,
    dry_run: DryRun = False,
    prune: Annotated[bool, typer.Option("--prune", help="Delete the other jobnets of the files' tenants.")] = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Let their calendars, or a resource's `per`, change other jobnets.")
    ] = False,
    force: Force = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Store definitions, all or nothing."""
    changes = apply_files(connect(tenant), files, dry_run, prune, comment, shared, force, complain if json else say)
    if json:
        print_json(changes)
    else:
        print_changes(changes, dry_run)


def apply_files(
    client: "Client",
    files: list[str],
    dry_run: bool = False,
    prune: bool = False,
    comment: str | None = None,
    shared: bool = False,
    force: bool = False,
    report: Callable[[str], None] = say,
) -> "list[Change]":
    lines: list[str] = []
    with progress("Reading") as show:

        def tell(doing: str, done: int, total: int | None) -> None:
            show(f"{doing}: {done:,}{f' of {total:,}' if total else ''} jobnets")

        changes = client.apply(
            sources(files),
            dry_run=dry_run,
            prune=prune,
            shared=shared,
            force=force,
            comment=comment,
            progress=tell,
            on_calendar_file=lines.append,
        )
    for line in lines:
        report(line)
    warn_about(changes)
    return changes


def mention_other_tenants(client: "Client") -> None:
    if others := [each.name for each in client.tenants() if each.name != client.tenant]:
        complain(f"For another tenant's, use --tenant or JOBNET_TENANT: {', '.join(others[:10])}.")


@app.command("list")
def list_(tag: Tag = None, tenant: Tenant = None, json: Json = False) -> None:
    """List jobnets with their triggers and next firings."""
    client = connect(tenant)
    jobnets = page = client.list(tag=tag, limit=5000)
    while len(page) == 5000:
        page = client.list(tag=tag, limit=5000, after=page[-1].name)
        jobnets += page
    if json:
        print_json(jobnets)
    elif not jobnets:
        say(f"Tenant {client.tenant} has no jobnets. Store some with `jobnet apply FILE`.")
        mention_other_tenants(client)
    else:
        rows, has_tags = [], any(each.tags for each in jobnets)
        for each in jobnets:
            first: tuple[object, ...] = each.name, *[", ".join(each.tags)] * has_tags, len(each.jobs), each.last_state
            for trigger in each.triggers:
                coming = "broken" if trigger.error else "paused" if trigger.paused else trigger.next_at
                rows.append((*first, trigger.name, coming, trigger.error or trigger.description))
                first = ("", *[""] * has_tags, None, None)
            if more := each.schedules - sum(trigger.schedule for trigger in each.triggers):
                rows.append((*first, "...", None, f"{more:,} more in `jobnet schedule list {each.name}`"))
            if not each.triggers:
                rows.append((*first, "", None, "when it is submitted"))
        table(("jobnet", *["tags"] * has_tags, "jobs", "last run", "trigger", "next firing", "fires"), rows)
        told = (
            pauses.about(f"Tenant {client.tenant}" if pause.scope == "tenant" else each.name, pause)
            for each in jobnets
            for pause in each.pauses
        )
        for sentence in dict.fromkeys(told):
            say(sentence)


@app.command()
def export(
    jobnet: AnyJobnet = None,
    version: Annotated[int | None, typer.Option(metavar="N", help="One that `history` lists.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Print stored definitions as a file that `apply` takes."""
    from jobnet.definitions.export import dump_yaml

    document = connect(tenant).export(jobnet, version=version)
    if json:
        print_json(document)
    else:
        print(dump_yaml([document]), end="")


@app.command()
def calendars(tenant: Tenant = None, json: Json = False) -> None:
    """List a tenant's calendars, with the jobnets that follow each."""
    found = connect(tenant).calendars()
    if json:
        print_json(found)
    elif found:
        rows = [
            (each.name, len(each.jobnets), ", ".join(each.jobnets[:8]) + ", ..." * (len(each.jobnets) > 8))
            for each in found
        ]
        table(("calendar", "jobnets", "followed by"), rows)
    else:
        say("There are no calendars.")


@app.command()
def delete(
    jobnet: Jobnet, dry_run: DryRun = False, force: Force = False, tenant: Tenant = None, comment: Comment = None
) -> None:
    """Remove a jobnet's definition. Its history stays."""
    change = connect(tenant).delete(jobnet, dry_run=dry_run, force=force, comment=comment)
    warn_about([change])
    say(f"{'Would delete' if dry_run else 'Deleted'} {jobnet}. Its history stays, and its other live runs go on.")


@app.command()
def schema() -> None:
    """Print the JSON Schema of definition files, for editors."""
    import json

    from jobnet.definitions.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
