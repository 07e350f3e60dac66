"""What clients have changed of all that the leader caches, so that it reads nothing else again."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple

from sqlalchemy import Connection

from jobnet.store import bulk, direct, tables
from jobnet.store.database import Database
from jobnet.timing.instants import Instant

_edits = tables.edits.c
_TAKE = tables.edits.delete().returning(_edits.what, _edits.tenant, _edits.subject)


class What(StrEnum):
    JOBNET = auto()
    """Its triggers or pauses. With no subject, the tenant's settings and any of its jobnets."""
    OVERRIDE = auto()
    WINDOWS = auto()
    NODES = auto()
    NAMES = auto()


class Edit(NamedTuple):
    what: str
    tenant: str = ""
    subject: str = ""


def of_jobnet(tenant: str, jobnet: str | None = None) -> Edit:
    return Edit(What.JOBNET, tenant, jobnet or "")


def hold_leader(database: Database, connection: Connection, *edits: Edit) -> Instant:
    """Wait out the leader's pass, and keep it from the next until this transaction ends. Returns the time."""
    if database.postgresql:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '5s'")
    connection.execute(tables.cluster.update().values(revision=tables.cluster.c.revision + 1))
    add(connection, edits)
    return database.now(connection)


def add(connection: Connection, edits: Iterable[Edit]) -> None:
    """The transaction must hold the leader before it ends, since only a new revision has the leader look here."""
    bulk.write(connection, (tables.edits, "insert", [each._asdict() for each in edits]))


def take(connection: Connection) -> set[Edit]:
    return set(map(Edit._make, direct.fetch(connection, _TAKE)))
