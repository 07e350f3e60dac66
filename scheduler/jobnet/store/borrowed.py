"""A caller's own connection, on which a submission or command commits or rolls back with the caller's work.

It may have any driver, so only plain statements go over it.
"""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, event, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session, scoped_session

from jobnet.errors import BadInput
from jobnet.store import bulk, rows
from jobnet.store.database import Database, on_callers_connection
from jobnet.store.submissions import Destination

T = TypeVar("T")
ROWS_IN_AN_INSERT = 500
_ACTIONS = "jobnet: after commit"

# A restored copy has the same tables and ids, so the server and the table's own identity are compared.
_IDENTITY = {
    "postgresql": select(
        text(
            "concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database(), "
            "to_regclass('jobnet_cluster')::oid)"
        )
    ),
    "sqlite": select(text("file FROM pragma_database_list WHERE name = 'main'")),
}


class Borrowed(Destination):
    """Failures are the caller's driver's own, as its code expects of its transaction."""

    dialect: str

    def together(self) -> AbstractContextManager[None]:
        """The caller's transaction sees to it."""
        return nullcontext()

    def require_same(self, database: Database, own: Connection) -> None:
        same = self.dialect == own.dialect.name
        if same:
            theirs, ours = self.fetch(_IDENTITY[self.dialect])[0][0], own.execute(_IDENTITY[self.dialect]).scalar_one()
            same = theirs == ours if database.postgresql else bool(theirs) and os.path.samefile(theirs, ours)
        if not same:
            raise BadInput(
                f"connection: it is not to jobnet's own database, {database.where}, so the two cannot commit together. "
                "Submit once yours has committed, as jobnet.django.submit_on_commit does."
            )

    def add(self, table: Table, values: list[rows.Values]) -> None:
        insert = postgresql.insert(table) if self.dialect == "postgresql" else sqlite.insert(table)
        for chunk in bulk.chunks(values, ROWS_IN_AN_INSERT):
            self.fetch(insert.values(chunk).on_conflict_do_nothing())


class _SQLAlchemy(Borrowed):
    def __init__(self, given: Connection | Session) -> None:
        self._given = given
        with on_callers_connection():
            self._connection = given.connection() if isinstance(given, Session) else given
        self.dialect = self._connection.dialect.name

    def fetch(self, query: Any) -> Sequence[Sequence[Any]]:
        with on_callers_connection():
            result = self._connection.execute(query)
            return result.all() if result.returns_rows else []

    def after_commit(self, what: str, action: Callable[[], None]) -> None:
        # A connection has no such event, so what it has stored waits for the leader's next look.
        if isinstance(session := self._given, Session):
            if not event.contains(session, "after_commit", _committed):
                event.listen(session, "after_commit", _committed)
            session.info.setdefault(_ACTIONS, {})[what] = action


def _committed(session: Session) -> None:
    if not session.in_nested_transaction():
        for action in session.info.pop(_ACTIONS, {}).values():
            action()


class _AsyncSQLAlchemy(Borrowed):
    """Used from a client's thread, while its connection belongs to the event loop."""

    def __init__(self, given: Any, loop: asyncio.AbstractEventLoop) -> None:
        self._given, self._loop = given, loop
        self._inner = self._on_loop(given.run_sync(_SQLAlchemy))
        self.dialect = self._inner.dialect

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def fetch(self, query: Any) -> Sequence[Sequence[Any]]:
        return list(self._on_loop(self._given.run_sync(lambda _: self._inner.fetch(query))))

    def after_commit(self, what: str, action: Callable[[], None]) -> None:
        def off_the_loop() -> None:
            self._loop.run_in_executor(None, action)

        self._inner.after_commit(what, off_the_loop)


class _Django(Borrowed):
    def __init__(self, given: Any) -> None:
        self._given, self.dialect = given, given.vendor

    def fetch(self, query: Any) -> Sequence[Sequence[Any]]:
        # Django takes `%s` on every database.
        dialect = (postgresql.psycopg2 if self.dialect == "postgresql" else sqlite).dialect(paramstyle="format")
        compiled = query.compile(dialect=dialect, compile_kwargs={"render_postcompile": True})
        values = compiled.params
        with self._given.cursor() as cursor:
            cursor.execute(compiled.string, [values[name] for name in compiled.positiontup])
            return cursor.fetchall() if cursor.description else []

    def after_commit(self, what: str, action: Callable[[], None]) -> None:
        if self._given.in_atomic_block or self._given.get_autocommit():
            self._given.on_commit(action)

    def together(self) -> AbstractContextManager[None]:
        from django.db import transaction

        atomic: AbstractContextManager[None] = transaction.atomic(self._given.alias)
        return atomic


def borrow(given: object, loop: asyncio.AbstractEventLoop | None) -> Borrowed:
    """`loop` is that of an async client."""
    if isinstance(given, scoped_session):
        given = None if loop else given()
    if isinstance(given, Connection | Session):
        return _SQLAlchemy(given)
    if loop and hasattr(given, "run_sync"):
        return _AsyncSQLAlchemy(given, loop)
    if not loop and hasattr(given, "vendor") and hasattr(given, "on_commit"):
        return _Django(given)
    if loop:
        # What belongs to a thread would be another connection in the client's, outside the caller's transaction.
        raise BadInput(
            "connection: AsyncClient takes a SQLAlchemy AsyncConnection or AsyncSession. "
            "With Django's, use Client in the synchronous function that holds the transaction."
        )
    raise BadInput("connection: it must be a SQLAlchemy Connection or Session, or a Django connection.")
