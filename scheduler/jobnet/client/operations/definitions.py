"""Applying, exporting and deleting definitions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jobnet import store
from jobnet.client.arguments import Name, VersionNumber, Words
from jobnet.client.changes import Change
from jobnet.client.operation import on_client, operation
from jobnet.errors import BadInput, NotFound

if TYPE_CHECKING:
    from jobnet.client.clients import Client
    from jobnet.client.context import Context
    from jobnet.definitions.reader import Bundle, Source

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, and to how many jobnets of how many."""


@dataclass
class Calendar:
    name: str
    keys: dict[str, Any]
    jobnets: list[str]
    """Those that follow it."""


@on_client
def apply(
    client: Client,
    definitions: Source | Sequence[Source],
    *,
    dry_run: bool = False,
    prune: bool = False,
    shared: bool = False,
    comment: str | None = None,
    progress: Progress | None = None,
    on_calendar_file: Callable[[str], object] | None = None,
) -> list[Change]:
    """Store a path, a mapping, a `Jobnet` or a list of these, all or nothing.

    `prune` deletes their tenants' other jobnets. `on_calendar_file` is told in a line what each such file gave.
    `shared` lets a calendar that comes with jobnets move the firings of others that follow it.
    """
    sources = definitions if isinstance(definitions, Sequence) and not isinstance(definitions, str) else [definitions]
    tell = progress or (lambda *_: None)

    def ask(method: Any, tenant: str, **arguments: Any) -> Any:
        return method.perform(client.acting(tenant), **arguments)

    bundle = read_input(
        sources, client.tenant, ask if client.remote else asking(client.context), files=True, prune=prune, tell=tell
    )
    if on_calendar_file:
        for line in bundle.calendar_files:
            on_calendar_file(line)
    options: dict[str, Any] = {"dry_run": dry_run, "prune": prune, "shared": shared, "comment": comment}
    if client.remote:
        # Files are read on this side, so the server never opens one.
        return list(apply_documents.perform(client.acting(bundle.tenants[0]), bundle.documents(), **options))

    from jobnet.client.applying import Request, store_bundle

    apply_documents.check(options | {"documents": []})
    request = Request(**options, progress=lambda done: tell("Storing", done, max(done, len(bundle.jobnets))))
    return store_bundle(client.context, bundle, request)


@operation("POST", "apply", "admin", large=True)
def apply_documents(
    context: Context,
    documents: list[dict[str, Any]] | str,
    *,
    dry_run: bool = False,
    prune: bool = False,
    shared: bool = False,
    comment: Words | None = None,
) -> list[Change]:
    """Store definitions given as mappings, or as the text of a file. A calendar's `file` is refused."""
    from jobnet.client.applying import Request, store_bundle
    from jobnet.definitions.reader import Text

    sources: Sequence[Source] = [Text(documents)] if isinstance(documents, str) else documents
    bundle = read_input(sources, context.tenant, asking(context), files=False, prune=prune)
    return store_bundle(context, bundle, Request(dry_run, prune, shared, comment))


def asking(context: Context) -> Callable[..., Any]:
    return lambda method, tenant, **arguments: method(context.of_tenant(tenant), **arguments)


def read_input(
    sources: Sequence[Source],
    tenant: str,
    ask: Callable[..., Any],
    *,
    files: bool,
    prune: bool,
    tell: Progress = lambda *_: None,
) -> Bundle:
    """`ask` calls an operation for a tenant. With `prune`, no stored jobnet will be left to include or wait for."""
    from jobnet.definitions.reader import read

    def body(owner: str, jobnet: str) -> Any:
        try:
            return None if prune else ask(definition, owner, jobnet=jobnet)
        except NotFound:
            return None

    return read(
        sources,
        tenant=tenant,
        files=files,
        stored=body,
        stored_calendars=lambda owner: {
            each.name: {"name": each.name, **each.keys} for each in ask(calendars, owner, jobnets=False)
        },
        progress=lambda done: tell("Reading", done, None),
    )


@operation("GET", "jobnets/{jobnet}/definition", "viewer")
def definition(context: Context, jobnet: Name) -> dict[str, Any]:
    """A jobnet in its stored form: defaults merged, calendars and included jobnets inlined."""
    with context.database.read() as connection:
        return context.body(connection, jobnet)


@operation("GET", "calendars", "viewer")
def calendars(context: Context, *, jobnets: bool = True) -> list[Calendar]:
    """The tenant's calendars, by name. Without `jobnets`, those that follow each are not looked up."""
    from jobnet.definitions.named_calendars import without_name

    with context.database.read() as connection:
        stored = store.calendars.by_name(connection, context.tenant)
        users = store.calendars.users(connection, context.tenant) if jobnets else {}
    return [Calendar(name, without_name(keys), users.get(name, [])) for name, keys in stored.items()]


@operation("GET", "export", "viewer")
def export(context: Context, jobnet: Name | None = None, *, version: VersionNumber | None = None) -> dict[str, Any]:
    """A document that `apply` takes back unchanged: the whole tenant, or one jobnet with those that it includes.

    A former `version` comes with its calendars and included jobnets as they were then.
    """
    from jobnet.definitions.export import to_document

    if version and not jobnet:
        raise BadInput("A version is that of one jobnet; name it.")
    with context.database.snapshot() as connection:
        tenants = store.tenants.by_name(connection, context.tenant)
        if jobnet:
            body = context.body(connection, jobnet, version)
            bodies, declared = dict(sorted({jobnet: body, **body.get("included", {})}.items())), None
        else:
            bodies = store.jobnets.bodies(connection, context.tenant)
            declared = store.calendars.by_name(connection, context.tenant)
    return to_document(context.tenant, bodies, tenants[0].resources if tenants else None, declared)


@operation("DELETE", "jobnets/{jobnet}", "admin")
def delete(context: Context, jobnet: Name, *, comment: Words | None = None) -> None:
    """Remove a jobnet's definition. Its history stays, and its waiting and active runs go on."""
    from jobnet.client.applying import delete_jobnet

    delete_jobnet(context, jobnet, comment)
