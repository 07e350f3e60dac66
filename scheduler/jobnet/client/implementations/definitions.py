"""Applying, exporting and deleting definitions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.applying import Request, delete_jobnet, store_bundle
from jobnet.client.operations.changes import Change
from jobnet.client.operations.definitions import Calendar, Progress, Stored, read_input
from jobnet.definitions.export import to_document
from jobnet.definitions.named_calendars import without_name
from jobnet.definitions.reader import Source, Text
from jobnet.errors import BadInput

ONE_AT_A_TIME = "Export one jobnet at a time, or use a client with the database."


def apply(
    context: Context,
    definitions: Source | Sequence[Source],
    *,
    dry_run: bool,
    prune: bool,
    shared: bool,
    force: bool,
    comment: str | None,
    progress: Progress | None,
    on_calendar_file: Callable[[str], object] | None,
) -> list[Change]:
    def tell(done: int) -> None:
        if progress:
            progress("Storing", done, max(done, len(bundle.jobnets)))

    with _for_applying(context, dry_run) as context:
        bundle = read_input(
            definitions,
            context.tenant,
            stored_in(context),
            files=True,
            prune=prune,
            progress=progress,
            on_calendar_file=on_calendar_file,
        )
        return store_bundle(context, bundle, Request(dry_run, prune, shared, force, comment, progress=tell))


def apply_documents(
    context: Context,
    documents: list[dict[str, Any]] | str,
    *,
    dry_run: bool,
    prune: bool,
    shared: bool,
    force: bool,
    comment: str | None,
) -> list[Change]:
    sources: Sequence[Source] = [Text(documents)] if isinstance(documents, str) else documents
    with _for_applying(context, dry_run) as context:
        bundle = read_input(sources, context.tenant, stored_in(context), files=False, prune=prune)
        return store_bundle(context, bundle, Request(dry_run, prune, shared, force, comment))


@contextmanager
def _for_applying(context: Context, dry_run: bool) -> Iterator[Context]:
    """A dry run must create no tables, not even by looking up a stored calendar."""
    with context.backend.for_a_dry_run() if dry_run else nullcontext(context.backend) as backend:
        yield replace(context, backend=backend)


def stored_in(context: Context) -> Stored:
    return Stored(
        lambda tenant, jobnet: definition(own := context.of_tenant(tenant), own.present_name(jobnet)),
        lambda tenant: calendars(context.of_tenant(tenant), jobnets=False),
    )


def definition(context: Context, jobnet: str) -> dict[str, Any]:
    with context.database.read() as connection:
        return context.body(connection, jobnet)


def calendars(context: Context, *, jobnets: bool) -> list[Calendar]:
    with context.database.read() as connection:
        stored = store.calendars.by_name(connection, context.tenant)
        users = store.calendars.users(connection, context.tenant) if jobnets else {}
    return [Calendar(name, without_name(keys), users.get(name, [])) for name, keys in stored.items()]


def export(context: Context, jobnet: str | None, *, version: int | None) -> dict[str, Any]:
    if version and not jobnet:
        raise BadInput("A version is that of one jobnet; name it.")
    with context.database.snapshot() as connection:
        tenants = store.tenants.by_name(connection, context.tenant)
        if jobnet:
            body = context.body(connection, jobnet, version)
            bodies, declared = dict(sorted({jobnet: body, **body.get("included", {})}.items())), None
        else:
            context.limits.check_bytes(store.listing.tenant_weight(connection, context.tenant), ONE_AT_A_TIME)
            bodies = store.jobnets.bodies(connection, context.tenant)
            declared = store.calendars.by_name(connection, context.tenant)
    return to_document(context.tenant, bodies, tenants[0].resources if tenants else None, declared)


def delete(context: Context, jobnet: str, *, dry_run: bool, force: bool, comment: str | None) -> Change:
    return delete_jobnet(context, jobnet, Request(dry_run=dry_run, force=force, comment=comment))
