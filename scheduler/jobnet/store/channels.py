"""The URLs that a tenant's alerts go to."""

from sqlalchemy import Connection, select

from jobnet.store import bulk, tables

_channels, _alerts = tables.channels.c, tables.alerts.c


def put(connection: Connection, tenant: str, name: str, url: str) -> None:
    bulk.write(connection, (tables.channels, "put", [{"tenant": tenant, "name": name, "url": url}]))


def urls(connection: Connection, tenant: str) -> dict[str, str]:
    query = select(_channels.name, _channels.url).where(_channels.tenant == tenant).order_by(_channels.name)
    return dict(connection.execute(query).all())


def delete(connection: Connection, tenant: str, name: str) -> bool:
    """With the alerts that wait for it. Returns whether there was either."""
    bound = connection.execute(tables.channels.delete().where(_channels.tenant == tenant, _channels.name == name))
    unsent = connection.execute(tables.alerts.delete().where(_alerts.tenant == tenant, _alerts.channel == name))
    return bool(bound.rowcount or unsent.rowcount)
