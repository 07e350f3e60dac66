"""What each group of the identity provider may do in each tenant."""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, select

from jobnet.store import bulk, tables

_grants = tables.grants.c
_GRANTS = select(_grants.tenant, _grants.name, _grants.role, _grants.tags)


class StoredGrant(NamedTuple):
    tenant: str
    group: str
    role: Literal["viewer", "operator", "admin"]
    tags: list[str] | None


def _grant_of(row: Any) -> StoredGrant:
    return StoredGrant(row.tenant, row.name, row.role, json.loads(row.tags) if row.tags else None)


def put(connection: Connection, grant: StoredGrant) -> None:
    tags = None if grant.tags is None else json.dumps(grant.tags)
    row = {"tenant": grant.tenant, "name": grant.group, "role": grant.role, "tags": tags}
    bulk.write(connection, (tables.grants, "put", [row]))


def of_tenant(connection: Connection, tenant: str) -> list[StoredGrant]:
    return list(map(_grant_of, connection.execute(_GRANTS.where(_grants.tenant == tenant).order_by(_grants.name))))


def of_groups(connection: Connection, groups: Iterable[str], tenant: str | None = None) -> list[StoredGrant]:
    """Returns the grants that these groups have in one tenant or in all, by tenant and then by group."""
    query = _GRANTS.where(_grants.tenant == tenant) if tenant else _GRANTS
    found = (row for some in bulk.chunks(groups) for row in connection.execute(query.where(_grants.name.in_(some))))
    return sorted(map(_grant_of, found), key=lambda grant: (grant.tenant, grant.group))


def delete(connection: Connection, tenant: str, group: str) -> bool:
    """Returns whether there was such a grant."""
    statement = tables.grants.delete().where(_grants.tenant == tenant, _grants.name == group)
    return bool(connection.execute(statement).rowcount)
