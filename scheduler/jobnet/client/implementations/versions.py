"""The history of a jobnet's definition."""

from dataclasses import replace

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.applying import Request, store_bundle
from jobnet.client.implementations.definitions import stored_in
from jobnet.client.operations.changes import Change
from jobnet.client.operations.definitions import read_input
from jobnet.client.operations.versions import Version
from jobnet.definitions.differences import Difference, differences
from jobnet.definitions.export import to_document
from jobnet.definitions.named_calendars import named_in
from jobnet.definitions.renames import with_former_names_of
from jobnet.errors import BadInput, Refused
from jobnet.timing.instants import to_datetime

ALL_VERSIONS = 2**31 - 1


def history(context: Context, jobnet: str, *, limit: int | None, before: int | None) -> list[Version]:
    with context.database.read() as connection:
        zone = context.zone_of(connection, jobnet)
        current = store.jobnets.version_of(connection, context.tenant, jobnet)

        def read(last: store.jobnets.StoredVersion | None, count: int) -> list[store.jobnets.StoredVersion]:
            return store.listing.history(connection, context.tenant, jobnet, count, last.number if last else before)

        return context.page.fill(
            Version(each.number, to_datetime(each.applied_at, zone), each.who, each.comment, each.id == current)
            for some in context.page.steps(read, limit or ALL_VERSIONS)
            for each in some
        )


def diff(context: Context, jobnet: str, *, from_version: int | None, to: int | None) -> list[Difference]:
    to = to or history(context, jobnet, limit=1, before=None)[0].version
    earlier = from_version or to - 1
    with context.database.read() as connection:
        after = context.body(connection, jobnet, to)
        return list(differences(context.body(connection, jobnet, earlier) if earlier else {}, after))


def rollback(
    context: Context, jobnet: str, to: int, *, dry_run: bool, force: bool, comment: str | None
) -> list[Change]:
    tenant = context.tenant
    with context.database.read() as connection:
        body = context.body(connection, jobnet, to)
        body = with_former_names_of(store.jobnets.body(connection, tenant, jobnet) or {}, body)
        stored = store.calendars.by_name(connection, tenant)
        (settings,) = store.tenants.by_name(connection, tenant)
    pruned = {each["name"]: each for each in named_in(body) if each["name"] not in stored}
    document = to_document(tenant, {jobnet: body}, settings.resources, pruned)
    try:
        bundle = read_input([document], tenant, stored_in(context), files=False, prune=False)
    except BadInput as error:
        raise Refused(f"Version {to} of {jobnet} cannot be applied today: {error}") from None
    request = Request(dry_run=dry_run, force=force, comment=comment, rolled_back_to=to)
    return store_bundle(context, replace(bundle, resources={tenant: {}}), request)
