"""`schedule` and `unschedule` on a caller's connection, from its commit until they are carried out.

To change a cursor takes the tenant's lock and holds the leader, which no caller's transaction may do. So that only
inserts a row here.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from jobnet.store import tables
from jobnet.store.submissions import Destination

_requests = tables.schedule_requests.c


class Request(NamedTuple):
    id: int
    filed_as: str
    name: str
    keys: str | None
    """JSON, or None to remove the schedule."""
    who: str
    comment: str | None


def add(
    destination: Destination,
    schedule: tuple[str, str, str],
    keys: Mapping[str, Any] | None,
    who: str,
    comment: str | None,
) -> None:
    """`schedule` is the tenant, the name that the jobnet is filed under, and the schedule's own."""
    row = dict(zip(("tenant", "filed_as", "name"), schedule, strict=True))
    text = None if keys is None else json.dumps(keys, default=str)
    destination.add(tables.schedule_requests, [row | {"keys": text, "who": who, "comment": comment}])


def last_sets(destination: Destination, schedule: tuple[str, str, str]) -> bool | None:
    """Whether the last request about that schedule sets it, or None if there is none."""
    tenant, filed_as, name = schedule
    query = select(_requests["keys"].is_not(None)).filter_by(tenant=tenant, filed_as=filed_as, name=name)
    return next((bool(row[0]) for row in destination.fetch(query.order_by(_requests.id.desc()).limit(1))), None)


def first(connection: Connection, tenant: str) -> Request | None:
    query = select(*(_requests[name] for name in Request._fields)).where(_requests.tenant == tenant)
    return next(map(Request._make, connection.execute(query.order_by(_requests.id).limit(1))), None)


def remove(connection: Connection, request: Request) -> None:
    connection.execute(tables.schedule_requests.delete().where(_requests.id == request.id))


def tenants(connection: Connection) -> list[str]:
    """Those that have any."""
    return list(connection.execute(select(_requests.tenant).distinct()).scalars())
