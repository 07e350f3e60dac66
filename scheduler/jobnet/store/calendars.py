"""A tenant's calendars, and which jobnets follow each. Those who write hold the tenant's lock."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, select

from jobnet.store import bulk, rows, tables

_calendars, _uses = tables.calendars.c, tables.calendar_uses.c


def by_name(connection: Connection, tenant: str) -> dict[str, dict[str, Any]]:
    query = select(_calendars.name, _calendars.body).where(_calendars.tenant == tenant).order_by(_calendars.name)
    return {name: json.loads(body) for name, body in connection.execute(query)}


def put(connection: Connection, tenant: str, calendars: Mapping[str, Mapping[str, Any]]) -> None:
    values = [{"tenant": tenant, "name": name, "body": rows.to_json(keys)} for name, keys in calendars.items()]
    bulk.write(connection, (tables.calendars, "put", values))


def delete(connection: Connection, tenant: str, names: Collection[str]) -> None:
    bulk.write(connection, (tables.calendars, "delete", [{"tenant": tenant, "name": name} for name in names]))


def users(connection: Connection, tenant: str) -> defaultdict[str, list[str]]:
    """By calendar, the jobnets that follow it."""
    found = defaultdict(list)
    query = select(_uses.calendar, _uses.jobnet).where(_uses.tenant == tenant).order_by(_uses.jobnet)
    for calendar, jobnet in connection.execute(query):
        found[calendar].append(jobnet)
    return found


def set_uses(connection: Connection, tenant: str, uses: Mapping[str, Collection[str]]) -> None:
    """Replace what these jobnets follow."""
    query, stored = select(_uses.jobnet, _uses.calendar).where(_uses.tenant == tenant), set[tuple[str, str]]()
    for some in bulk.chunks(uses):
        stored.update((jobnet, name) for jobnet, name in connection.execute(query.where(_uses.jobnet.in_(some))))
    wanted = {(jobnet, name) for jobnet, names in uses.items() for name in names}
    changes: dict[bulk.Mode, set[tuple[str, str]]] = {"insert": wanted - stored, "delete": stored - wanted}
    for mode, pairs in changes.items():
        values = [{"tenant": tenant, "jobnet": jobnet, "calendar": name} for jobnet, name in pairs]
        bulk.write(connection, (tables.calendar_uses, mode, values))
