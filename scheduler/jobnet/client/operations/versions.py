"""The history of a jobnet's definition."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.arguments import Name, VersionNumber, Words
from jobnet.client.changes import Change
from jobnet.client.operation import operation
from jobnet.client.operations.definitions import asking, read_input
from jobnet.definitions.differences import Difference, differences
from jobnet.errors import BadInput, Refused
from jobnet.timing.instants import to_datetime

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class Version:
    version: int
    applied_at: datetime
    who: str
    comment: str | None
    current: bool
    """No version of a deleted jobnet is."""


@operation("GET", "jobnets/{jobnet}/history", "viewer")
def history(context: Context, jobnet: Name) -> list[Version]:
    """Every version of a jobnet, newest first. A deleted jobnet keeps them."""
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet)
        current = store.jobnets.version_of(connection, context.tenant, jobnet)
        stored = store.jobnets.versions(connection, context.tenant, jobnet)
    return [
        Version(each.number, to_datetime(each.applied_at, zone), each.who, each.comment, each.id == current)
        for each in reversed(stored)
    ]


@operation("GET", "jobnets/{jobnet}/diff", "viewer")
def diff(
    context: Context, jobnet: Name, *, from_version: VersionNumber | None = None, to: VersionNumber | None = None
) -> list[Difference]:
    """The keys that differ between two versions. By default `to` is the last, and the other is the one before it."""
    to = to or history(context, jobnet)[0].version
    earlier = from_version or to - 1
    with context.database.read() as connection:
        after = context.body(connection, jobnet, to)
        return list(differences(context.body(connection, jobnet, earlier) if earlier else {}, after))


@operation("POST", "jobnets/{jobnet}/rollback", "admin")
def rollback(
    context: Context, jobnet: Name, to: VersionNumber, *, dry_run: bool = False, comment: Words | None = None
) -> list[Change]:
    """Apply a former version again, as a new one. It follows today's calendars and included jobnets."""
    from jobnet.client.applying import Request, store_bundle
    from jobnet.definitions.export import to_document
    from jobnet.definitions.named_calendars import named_in

    tenant = context.tenant
    with context.database.read() as connection:
        body = context.body(connection, jobnet, to)
        stored = store.calendars.by_name(connection, tenant)
        (settings,) = store.tenants.by_name(connection, tenant)
    pruned = {each["name"]: each for each in named_in(body) if each["name"] not in stored}
    document = to_document(tenant, {jobnet: body}, settings.resources, pruned)
    try:
        bundle = read_input([document], tenant, asking(context), files=False, prune=False)
    except BadInput as error:
        raise Refused(f"Version {to} of {jobnet} cannot be applied today: {error}") from None
    request = Request(dry_run=dry_run, comment=comment, rolled_back_to=to)
    return store_bundle(context, replace(bundle, resources={tenant: {}}), request)
