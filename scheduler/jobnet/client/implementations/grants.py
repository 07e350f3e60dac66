"""What the groups of those who sign on may do."""

from collections.abc import Iterable

from jobnet import store
from jobnet.client.arguments import Role
from jobnet.client.context import Context
from jobnet.client.credentials import in_order
from jobnet.client.operations.grants import Grant
from jobnet.errors import NotFound


def grant_set(context: Context, group: str, role: Role, *, tag: list[str] | str | None, comment: str | None) -> Grant:
    grant = store.grants.StoredGrant(context.tenant, group, role, in_order(tag))
    with context.database.write() as connection:
        store.grants.put(connection, grant)
        now = context.database.now(connection)
        context.record(connection, "grant set", group, comment, now, role=role, tags=grant.tags)
    return Grant(*grant)


def grant_list(context: Context) -> list[Grant]:
    with context.database.read() as connection:
        return [Grant(*each) for each in store.grants.of_tenant(connection, context.tenant)]


def grant_delete(context: Context, group: str, *, comment: str | None) -> None:
    with context.database.write() as connection:
        if not store.grants.delete(connection, context.tenant, group):
            raise NotFound("That group has no grant in this tenant; `jobnet grant list` shows those that have.")
        context.record(connection, "grant delete", group, comment, context.database.now(connection))


def grants_of(context: Context, groups: Iterable[str], tenant: str | None = None) -> list[Grant]:
    """Returns the grants that these groups have now, in one tenant or in all."""
    with context.database.read() as connection:
        return [Grant(*each) for each in store.grants.of_groups(connection, groups, tenant)]
