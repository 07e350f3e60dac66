"""Applying, exporting and deleting definitions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from jobnet.client.arguments import Name, VersionNumber, Words
from jobnet.client.operation import Caller, on_client, operation
from jobnet.client.operations.changes import Change
from jobnet.errors import NotFound

if TYPE_CHECKING:
    from jobnet.definitions.reader import Bundle, Source

Progress = Callable[[str, int, int | None], None]
"""A callback that is told what is being done, and to how many jobnets of how many."""


@dataclass
class Calendar:
    name: str
    keys: dict[str, Any]
    jobnets: list[str]
    """The jobnets that follow it."""


@on_client
def apply(
    client: Caller,
    definitions: Source | Sequence[Source],
    *,
    dry_run: bool = False,
    prune: bool = False,
    shared: bool = False,
    force: bool = False,
    comment: str | None = None,
    progress: Progress | None = None,
    on_calendar_file: Callable[[str], object] | None = None,
) -> list[Change]:
    """Store a path, a mapping, a `Jobnet` or a list of these, all or nothing.

    `prune` deletes their tenants' other jobnets. `on_calendar_file` is told in a line what each such file gave.
    `shared` lets a calendar that comes with jobnets move the firings of others that follow it, and a resource's `per`
    change for others that use it. `force` goes on where schedules, delayed runs, children yet to be made or the
    record of dates would be lost.
    """
    options: dict[str, Any] = {"dry_run": dry_run, "prune": prune, "shared": shared, "force": force, "comment": comment}
    if not client.remote:
        apply_documents.check(options | {"documents": []})
        local = {"definitions": definitions, "progress": progress, "on_calendar_file": on_calendar_file}
        return client.carry_out(apply, options | local)
    # Files are read on this side, so the server never opens one.
    stored = Stored(
        lambda tenant, jobnet: definition.perform(client.acting(tenant), jobnet),
        lambda tenant: calendars.perform(client.acting(tenant), jobnets=False),
    )
    bundle = read_input(
        definitions,
        client.tenant,
        stored,
        files=True,
        prune=prune,
        progress=progress,
        on_calendar_file=on_calendar_file,
    )
    return list(apply_documents.perform(client.acting(bundle.tenants[0]), bundle.documents(), **options))


@operation("POST", "apply", "admin", large=True)
def apply_documents(
    documents: list[dict[str, Any]] | str,
    *,
    dry_run: bool = False,
    prune: bool = False,
    shared: bool = False,
    force: bool = False,
    comment: Words | None = None,
) -> list[Change]:
    """Store definitions given as mappings, or as the text of a file. A calendar's `file` is refused."""


class Stored(NamedTuple):
    """How the reader of an input looks up a tenant's stored jobnet, and its stored calendars."""

    definition: Callable[[str, str], dict[str, Any]]
    calendars: Callable[[str], list[Calendar]]


def read_input(
    definitions: Source | Sequence[Source],
    tenant: str,
    stored: Stored,
    *,
    files: bool,
    prune: bool,
    progress: Progress | None = None,
    on_calendar_file: Callable[[str], object] | None = None,
) -> Bundle:
    """Reads and checks what is to be applied. With `prune`, no stored jobnet will be left to include or wait for."""
    from jobnet.definitions.reader import read  # It is slow to load, and most clients apply nothing.

    def body(owner: str, jobnet: str) -> Any:
        try:
            return None if prune else stored.definition(owner, jobnet)
        except NotFound:
            return None

    bundle = read(
        definitions if isinstance(definitions, Sequence) and not isinstance(definitions, str) else [definitions],
        tenant=tenant,
        files=files,
        stored=body,
        stored_calendars=lambda owner: {
            each.name: {"name": each.name, **each.keys} for each in stored.calendars(owner)
        },
        progress=lambda done: progress("Reading", done, None) if progress else None,
    )
    if on_calendar_file:
        for line in bundle.calendar_files:
            on_calendar_file(line)
    return bundle


@operation("GET", "jobnets/{jobnet}/definition", "viewer")
def definition(jobnet: Name) -> dict[str, Any]:
    """A jobnet in its stored form: defaults merged, calendars and included jobnets inlined."""


@operation("GET", "calendars", "viewer")
def calendars(*, jobnets: bool = True) -> list[Calendar]:
    """The tenant's calendars, by name. Without `jobnets`, those that follow each are not looked up."""


@operation("GET", "export", "viewer")
def export(jobnet: Name | None = None, *, version: VersionNumber | None = None) -> dict[str, Any]:
    """A document that `apply` takes back unchanged: the whole tenant, or one jobnet with those that it includes.

    A former `version` comes with its calendars and included jobnets as they were then.
    """


@operation("DELETE", "jobnets/{jobnet}", "admin")
def delete(jobnet: Name, *, dry_run: bool = False, force: bool = False, comment: Words | None = None) -> Change:
    """Remove a jobnet's definition. Its history stays, and its waiting and active runs go on.

    It is refused for a jobnet that has schedules or delayed runs. `force` deletes the ones and cancels the others.
    """
