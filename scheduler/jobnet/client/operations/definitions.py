"""Applying, exporting and deleting definitions."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.operation import on_client, operation
from jobnet.errors import NotFound
from jobnet.timing.instants import UTC
from jobnet.views import moment

if TYPE_CHECKING:
    from jobnet.client.clients import Client
    from jobnet.client.context import Context
    from jobnet.definitions.reader import Bundle, Source


Progress = Callable[[str, int, int | None], None]
"""Told what is being done, and to how many jobnets of how many."""
CHANGES_RECORDED = 100


@dataclass
class Change:
    tenant: str
    jobnet: str
    change: str
    """`created`, `updated`, `unchanged` or `deleted`."""
    version: int
    next_at: datetime | None
    broken: list[str]
    """Its triggers that cannot fire, such as one whose calendar has run out of years."""


@on_client
def apply(
    client: Client,
    definitions: Source | Sequence[Source],
    *,
    dry_run: bool = False,
    prune: bool = False,
    comment: str | None = None,
    progress: Progress | None = None,
) -> list[Change]:
    """Store a path, a mapping or a list of these, all or nothing. `prune` deletes their tenants' other jobnets."""
    from jobnet.definitions.reader import read

    def stored(tenant: str, jobnet: str) -> dict[str, Any] | None:
        if not client.remote:
            return _stored_body(client.context, tenant, jobnet)
        try:
            body: dict[str, Any] = definition.perform(client.acting(tenant), jobnet)
        except NotFound:
            return None
        return body

    sources = definitions if isinstance(definitions, Sequence) and not isinstance(definitions, str) else [definitions]
    tell = progress or (lambda *_: None)
    bundle = read(sources, tenant=client.tenant, stored=stored, progress=lambda done: tell("Reading", done, None))
    if not client.remote:
        return _store(client.context, bundle, dry_run, prune, comment, tell)
    # Files are read on this side, so the server never opens one.
    changes: list[Change] = apply_documents.perform(
        client.acting(bundle.tenants[0]), bundle.documents(), dry_run=dry_run, prune=prune, comment=comment
    )
    return changes


@operation("POST", "apply", "admin", large=True)
def apply_documents(
    context: Context,
    documents: list[dict[str, Any]] | str,
    *,
    dry_run: bool = False,
    prune: bool = False,
    comment: Words | None = None,
) -> list[Change]:
    """Store definitions given as mappings, or as the text of a file. A calendar's `file` is refused."""
    from jobnet.definitions.reader import Text, read

    sources: Sequence[Source] = [Text(documents)] if isinstance(documents, str) else documents
    bundle = read(sources, tenant=context.tenant, files=False, stored=partial(_stored_body, context))
    return _store(context, bundle, dry_run, prune, comment, lambda *_: None)


def _stored_body(context: Context, tenant: str, jobnet: str) -> dict[str, Any] | None:
    context.require_access(tenant)
    with context.database.read() as connection:
        return store.jobnets.body(connection, tenant, jobnet)


def _store(
    context: Context, bundle: Bundle, dry_run: bool, prune: bool, comment: str | None, tell: Progress
) -> list[Change]:
    from jobnet.definitions.loading import without_collection

    bodies: dict[str, dict[str, dict[str, Any]]] = {tenant: {} for tenant in sorted(bundle.tenants)}
    for (tenant, name), body in bundle.jobnets.items():
        bodies[tenant][name] = body
    for tenant in bodies:
        context.require_access(tenant)
    with without_collection(), context.database.write() as connection:
        for tenant in bodies:
            store.tenants.create_and_lock(connection, tenant)
        applying = store.applying.Applying(context.database, connection, context.who, secrets.SystemRandom())
        for tenant, own in bodies.items():
            told, record = len(applying.results), context.of_tenant(tenant).record
            applying.store(
                tenant,
                own,
                bundle.resources[tenant],
                prune=prune,
                progress=lambda done: tell("Storing", done, len(bundle.jobnets)),
            )
            changed = [each for each in applying.results[told:] if each.change != "unchanged"]
            for each in changed:
                if each.change == "deleted" or len(changed) <= CHANGES_RECORDED:
                    action = "delete" if each.change == "deleted" else "apply"
                    record(connection, action, each.name, comment, applying.now, number=each.number)
            if len(changed) > CHANGES_RECORDED:
                record(connection, "apply", tenant, comment, applying.now, jobnets=len(changed))
        if dry_run:
            connection.rollback()
        else:
            applying.finish()
    context.backend.wake("commands")
    return [
        Change(each.tenant, each.name, each.change, each.number, moment(each.next_at, each.zone or UTC), [*each.broken])
        for each in applying.results
    ]


@operation("GET", "jobnets/{jobnet}/definition", "viewer")
def definition(context: Context, jobnet: Name) -> dict[str, Any]:
    """A jobnet in its stored form: defaults merged, calendars and included jobnets inlined."""
    with context.database.read() as connection:
        body = store.jobnets.body(connection, context.tenant, jobnet)
        if body is None:
            raise context.no_jobnet(connection, jobnet)
        return body


@operation("GET", "export", "viewer")
def export(context: Context, jobnet: Name | None = None) -> dict[str, Any]:
    """A document that `apply` takes back unchanged: the whole tenant, or one jobnet with those that it includes."""
    from jobnet.definitions.export import to_document

    only = [jobnet, *definition(context, jobnet).get("included", ())] if jobnet else None
    with context.database.read() as connection:
        bodies = store.jobnets.bodies(connection, context.tenant, only)
        tenants = store.tenants.by_name(connection, context.tenant)
    return to_document(context.tenant, bodies, tenants[0].resources if tenants else None)


@operation("DELETE", "jobnets/{jobnet}", "admin")
def delete(context: Context, jobnet: Name, *, comment: Words | None = None) -> None:
    """Remove a jobnet's definition. Its history stays, and its waiting and active runs go on."""
    with context.database.write() as connection:
        store.tenants.lock(connection, context.tenant)
        if store.jobnets.version_of(connection, context.tenant, jobnet) is None:
            raise context.no_jobnet(connection, jobnet)
        applying = store.applying.Applying(context.database, connection, context.who, secrets.SystemRandom())
        applying.store(context.tenant, {}, {}, delete=[jobnet])
        context.record(connection, "delete", jobnet, comment, applying.now)
        applying.finish()
    context.backend.wake("commands")
