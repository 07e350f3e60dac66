"""Connections and transactions, alike on SQLite and PostgreSQL."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    create_engine,
    event,
    exc,
    literal,
    literal_column,
    make_url,
    select,
)

from jobnet.errors import BadInput, Unreachable
from jobnet.store import direct, tables
from jobnet.timing.instants import Instant

_POSTGRESQL_NOW = literal_column("(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", BigInteger)
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
    "client_encoding": "utf8",
    "application_name": "jobnet",
}
_PLAN_AFRESH = {"prepare_threshold": sys.maxsize}
"""Prepare only on request. A plan kept from when the tables were small can take minutes after a large `apply`."""


def system_clock() -> Instant:
    return time.time_ns() // 1000


class Database:
    def __init__(self, url: str, clock: Callable[[], Instant] = system_clock) -> None:
        """`clock` serves SQLite; PostgreSQL has its own."""
        try:
            parsed = make_url(url)
        except (exc.ArgumentError, ValueError):
            parsed = None
        backend = parsed and parsed.get_backend_name()
        if parsed is None or backend not in ("sqlite", "postgresql", "postgres") or "@" in (parsed.host or ""):
            raise BadInput(
                "JOBNET_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH, "
                "with special characters in the password percent-encoded."
            )
        self.postgresql = backend != "sqlite"
        self.clock = clock
        host = parsed.host or parsed.query.get("host", "")
        self.where = f"{host}:{parsed.port or 5432}/{parsed.database}" if self.postgresql else str(parsed.database)
        # Drivers are left in autocommit, so that a read costs one round trip and `begin` alone starts transactions.
        options: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True, "max_overflow": 40}
        if self.postgresql:
            parsed = parsed.set(drivername="postgresql+psycopg", query=_POSTGRESQL_DEFAULTS | dict(parsed.query))
            self.engine = create_engine(parsed, pool_pre_ping=True, connect_args=_PLAN_AFRESH, **options)
        else:
            if parsed.database in (None, "", ":memory:"):
                raise BadInput("JOBNET_DATABASE_URL must name a file: several processes share the database.")
            self.engine = create_engine(parsed, connect_args={"timeout": 60}, **options)
            event.listen(self.engine, "do_connect", _make_private_file)
            event.listen(self.engine, "connect", _use_wal)
        self._pid = os.getpid()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement is its own transaction. Failures become a sentence."""
        if self._pid != os.getpid():
            self.engine.dispose(close=False)
            self._pid = os.getpid()
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            if isinstance(error, exc.IntegrityError | exc.DataError):
                raise
            raise self.unreachable(error) from None

    def unreachable(self, error: exc.DBAPIError) -> Unreachable:
        cause = str(error.orig).strip().partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        return Unreachable(f"Cannot use the database at {self.where}: {cause.rstrip('.')}.")

    def begin(self, connection: Connection) -> None:
        if not connection.in_transaction():
            connection.begin()  # It sends nothing, but `commit` does nothing without it.
        direct.run(connection, "BEGIN" if self.postgresql else "BEGIN IMMEDIATE")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.read() as connection:
            self.begin(connection)
            yield connection
            connection.commit()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ" if self.postgresql else "BEGIN")
            yield connection

    def now_column(self) -> ColumnElement[int]:
        return _POSTGRESQL_NOW if self.postgresql else literal(self.clock(), BigInteger)

    def now(self, connection: Connection) -> Instant:
        return connection.execute(select(_POSTGRESQL_NOW)).scalar_one() if self.postgresql else self.clock()

    def hold_leader(self, connection: Connection) -> Instant:
        """Wait out the leader's pass, keep it from the next until this transaction ends, and have it reload then."""
        if self.postgresql:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '5s'")
        connection.execute(tables.cluster.update().values(revision=tables.cluster.c.revision + 1))
        return self.now(connection)

    def close(self) -> None:
        self.engine.dispose()


def _make_private_file(_dialect: Any, _record: Any, arguments: list[str], _options: Any) -> None:
    """SQLite would make it readable by everyone. Opening one that exists would drop this process's locks on it."""
    try:
        os.close(os.open(arguments[0], os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError:
        return


def _use_wal(connection: Any, _record: Any) -> None:
    import sqlite3

    # Changing the mode ignores the busy timeout, so processes that start together must try again.
    for tries_left in range(200, -1, -1):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or not tries_left:
                raise
            time.sleep(0.05)
        else:
            return
