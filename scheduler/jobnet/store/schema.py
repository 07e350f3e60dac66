"""Creating and upgrading the tables."""

import os
from pathlib import Path

from sqlalchemy import Connection

from jobnet.errors import JobnetError
from jobnet.store.database import Database

REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006", "0007", "0008")
"""Oldest first. Listed here so that a command which finds the schema current need not load Alembic."""
VERSION_TABLE = "jobnet_schema"
_MIGRATION_LOCK = 0x6A6F626E6574


class SchemaTooNew(JobnetError):
    """A later release has migrated the database."""


def prepare(database: Database, upgrade: bool = False) -> None:
    """Create the tables if there are none. Only a scheduler upgrades, so a newer client cannot strand a cluster."""
    with database.read() as connection:
        if _is_current(database, connection, upgrade):
            return

    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        if database.postgresql:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        # Whoever held the lock may have been a newer jobnet.
        if _is_current(database, connection, upgrade):
            return
        if _revision(database, connection):
            _depose_leader(database, connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")


def is_empty(database: Database) -> bool:
    """Whether `prepare` has yet to create the tables. Asking makes no SQLite file."""
    if not database.postgresql and not database.where.startswith("file:"):
        file = Path(database.where)
        if os.path.isdir(file.parent) and not os.path.exists(file):
            return True
    with database.read() as connection:
        return _revision(database, connection) is None


def require_current(database: Database, connection: Connection) -> None:
    _is_current(database, connection, upgrade=False)


def _depose_leader(database: Database, connection: Connection) -> None:
    """An older scheduler may be leading. Wait out its pass, and have its next one fail before it writes anything."""
    if database.postgresql:
        # With only the row's lock, that next pass would get a share of the table and deadlock with a change to it.
        connection.exec_driver_sql("LOCK TABLE jobnet_cluster")
    connection.exec_driver_sql("UPDATE jobnet_cluster SET epoch = epoch + 1, leader = NULL")


def _is_current(database: Database, connection: Connection, upgrade: bool) -> bool:
    """Raises if it is not, and is not this process's to change."""
    found = _revision(database, connection)
    if found is not None and found not in REVISIONS:
        raise SchemaTooNew(
            f"The database at {database.where} is newer than this jobnet (schema {found}); upgrade jobnet."
        )
    if found not in (None, REVISIONS[-1]) and not upgrade:
        raise JobnetError(
            f"The database at {database.where} is older than this jobnet; start a scheduler to upgrade it."
        )
    return found == REVISIONS[-1]


def _revision(database: Database, connection: Connection) -> str | None:
    exists = (
        f"SELECT 1 FROM pg_class WHERE relname = '{VERSION_TABLE}' AND pg_table_is_visible(oid)"
        if database.postgresql
        else f"SELECT name FROM sqlite_master WHERE name = '{VERSION_TABLE}'"
    )
    if not connection.exec_driver_sql(exists).scalar():
        return None
    revision: str | None = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    return revision
