"""Alerts that wait to be sent. A channel has one queue, and one more for each recipient that lags behind the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from jobnet.store import bulk, tables
from jobnet.store.database import Database
from jobnet.timing.instants import Duration

_alerts, _channels, _outputs = tables.alerts.c, tables.channels.c, tables.outputs.c


class Queue(NamedTuple):
    tenant: str
    channel: str
    recipient: str
    """Empty for the whole channel."""


@dataclass(frozen=True)
class Unsent:
    id: int
    tenant: str
    jobnet: str
    run_id: str
    what: str
    detail: str | None
    attempt: str | None
    lines: int | None


def _in(queue: Queue) -> list[ColumnElement[bool]]:
    return [_alerts[name] == value for name, value in queue._asdict().items()]


def queues(database: Database) -> dict[Queue, str | None]:
    """Each that is not empty, with its channel's URL if it has one."""
    bound = (_channels.tenant == _alerts.tenant) & (_channels.name == _alerts.channel)
    query = select(_alerts.tenant, _alerts.channel, _alerts.recipient, _channels.url)
    with database.read() as connection:
        found = connection.execute(query.outerjoin_from(tables.alerts, tables.channels, bound).distinct())
        return {Queue(tenant, channel, recipient): url for tenant, channel, recipient, url in found}


def oldest(database: Database, queue: Queue, limit: int) -> list[Unsent]:
    query = select(*(_alerts[each.name] for each in fields(Unsent))).where(*_in(queue)).order_by(_alerts.id)
    with database.read() as connection:
        return [Unsent(*row) for row in connection.execute(query.limit(limit))]


def output(database: Database, alert: Unsent) -> str:
    query = select(_outputs.text).where(_outputs.run_id == alert.run_id, _outputs.attempt == alert.attempt)
    with database.read() as connection:
        return connection.execute(query).scalar() or ""


def sent(database: Database, queue: Queue, alerts: Sequence[Unsent], except_to: Iterable[str]) -> None:
    """Take them off this queue, and put them on those of the recipients that did not get them."""
    with database.write() as connection:
        now = database.now(connection)
        copies = [
            {name: value for name, value in vars(alert).items() if name != "id"}
            | {"channel": queue.channel, "recipient": recipient, "at": now}
            for recipient in except_to
            for alert in alerts
        ]
        gone = [{"id": alert.id} for alert in alerts]
        bulk.write(connection, (tables.alerts, "insert", copies), (tables.alerts, "delete", gone))


def drop(database: Database, queue: Queue, older_than: Duration) -> int:
    with database.read() as connection:
        old = _alerts.at <= database.now(connection) - older_than
        return connection.execute(tables.alerts.delete().where(*_in(queue), old)).rowcount
