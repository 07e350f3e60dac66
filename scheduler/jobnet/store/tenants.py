"""Tenants, with their shares and resources."""

import json
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from jobnet.definitions.rates import Limit
from jobnet.store import bulk, tables

_tenants = tables.tenants.c


class StoredTenant(NamedTuple):
    name: str
    weight: float
    max_runs: int | None
    paused: bool
    resources: dict[str, Limit]


def _tenant_of(row: Any) -> StoredTenant:
    return StoredTenant(row.name, row.weight, row.max_runs, row.paused, json.loads(row.resources))


def by_name(connection: Connection, only: str | None = None) -> list[StoredTenant]:
    query = select(tables.tenants).order_by(_tenants.name)
    return [_tenant_of(row) for row in connection.execute(query.where(_tenants.name == only) if only else query)]


def lock(connection: Connection, name: str) -> StoredTenant | None:
    """Whoever changes a tenant's definitions or pauses takes this before any other lock."""
    row = connection.execute(select(tables.tenants).where(_tenants.name == name).with_for_update()).first()
    return _tenant_of(row) if row else None


def create_and_lock(connection: Connection, name: str) -> StoredTenant:
    """As `lock`. A tenant that exists is left as it is."""
    bulk.write(connection, (tables.tenants, "add", [{"name": name, "weight": 1.0, "resources": "{}", "paused": False}]))
    tenant = lock(connection, name)
    assert tenant is not None
    return tenant


def set_share(connection: Connection, name: str, weight: float, max_runs: int | None) -> None:
    bulk.write(connection, (tables.tenants, "update", [{"name": name, "weight": weight, "max_runs": max_runs}]))
