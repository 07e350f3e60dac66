"""Connections and transactions, alike on SQLite and PostgreSQL."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, exc, literal, literal_column, select

from jobnet.errors import Unreachable
from jobnet.store import direct, drivers
from jobnet.timing.instants import Instant

_CALLERS = "_of_the_callers_connection"
_POSTGRESQL_NOW = literal_column("(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", BigInteger)


@contextmanager
def on_callers_connection() -> Iterator[None]:
    """Failures in here stay the driver's own, which the caller's code may need to see, as to retry its transaction."""
    try:
        yield
    except exc.DBAPIError as error:
        setattr(error, _CALLERS, True)
        raise


def system_clock() -> Instant:
    return time.time_ns() // 1000


class Database:
    def __init__(self, url: str, clock: Callable[[], Instant] = system_clock) -> None:
        """`clock` serves SQLite; PostgreSQL has its own."""
        self.engine, self.where = drivers.open_engine(url)
        self.postgresql = self.engine.dialect.name == "postgresql"
        self.clock = clock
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
            if isinstance(error, exc.IntegrityError | exc.DataError) or hasattr(error, _CALLERS):
                raise
            raise self.unreachable(error) from None

    def unreachable(self, error: exc.DBAPIError) -> Unreachable:
        cause = str(error.orig).strip().partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        return Unreachable(f"Cannot use the database at {self.where}: {cause.rstrip('.')}.")

    def begin(self, connection: Connection, *first: direct.Statement) -> list[list[tuple[Any, ...]]]:
        """Start a transaction. Returns the rows of its `first` statements, which share the round trip."""
        if not connection.in_transaction():
            connection.begin()  # It sends nothing, but `commit` does nothing without it.
        opening = connection.info.get("begin") or [direct.Statement("BEGIN" if self.postgresql else "BEGIN IMMEDIATE")]
        return direct.run(connection, *opening, *first)[len(opening) :]

    def dedicate(self, connection: Connection, settings: Mapping[str, str]) -> None:
        """Give PostgreSQL these settings for all later transactions of a connection, which leaves the pool for good."""
        if not self.postgresql:
            return
        connection.detach()
        if connection.info["pooled"]:
            # The session is shared with the pooler's other clients, so only a transaction is ours to change.
            local = (f"SET LOCAL {name} = '{value}'" for name, value in settings.items())
            connection.info["begin"] = list(map(direct.Statement, ("BEGIN", *local)))
        else:
            connection.exec_driver_sql("; ".join(f"SET {name} = '{value}'" for name, value in settings.items()))
            driver: Any = connection.connection.dbapi_connection
            driver.prepare_threshold, connection.info["dedicated"] = 2, True

    def roll_back(self, connection: Connection) -> None:
        """For a dedicated connection. psycopg's own way would also drop the statements that `direct` has prepared."""
        if self.postgresql and not connection.invalidated:
            with suppress(exc.DBAPIError):
                direct.run(connection, direct.Statement("ROLLBACK"))
        connection.rollback()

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

    def close(self) -> None:
        self.engine.dispose(close=self._pid == os.getpid())  # After a fork, the connections are still the parent's.
