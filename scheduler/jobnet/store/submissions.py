"""Where a submission is written: on jobnet's own connection, or on one that `borrowed` has from the caller."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Table, literal, select

from jobnet.engine.records import Run
from jobnet.store import bulk, rows, runs, tables
from jobnet.store.database import Database


class Destination(ABC):
    @abstractmethod
    def fetch(self, query: Any) -> Sequence[Sequence[Any]]: ...

    @abstractmethod
    def add(self, table: Table, values: list[rows.Values]) -> None:
        """A row whose key is taken is left out."""

    @abstractmethod
    def together(self) -> AbstractContextManager[None]:
        """All or nothing."""

    @abstractmethod
    def after_commit(self, action: Callable[[], None]) -> None: ...

    def add_runs(self, new: list[Run], filed_as: str) -> None:
        self.add(tables.runs, [rows.values_of(rows.run_row(run, filed_as)) for run in new])

    def add_command(self, row: rows.Values) -> None:
        self.add(tables.commands, [row])

    def runs_by_key(self, tenant: str, jobnet: str, filed_as: str, keys: Sequence[str]) -> dict[str | None, Run]:
        """It reads no other table than that of runs, which is all that a caller's user needs a right to."""
        stored = tables.runs.c
        columns = (
            literal(jobnet) if each.name == "jobnet" else stored[each.name] for each in rows.RUNS.selected_columns
        )
        mine = select(*columns).where(stored.tenant == tenant, stored.jobnet == filed_as)
        found = (row for some in bulk.chunks(keys) for row in self.fetch(mine.where(stored.key.in_(some))))
        return {run.key: run for run in map(rows.run_of, found)}


class Own(Destination):
    def __init__(self, database: Database, connection: Connection) -> None:
        self._database, self._connection = database, connection

    def fetch(self, query: Any) -> Sequence[Sequence[Any]]:
        return self._connection.execute(query).all()

    def add(self, table: Table, values: list[rows.Values]) -> None:
        bulk.write(self._connection, (table, "add", values))

    def add_runs(self, new: list[Run], filed_as: str) -> None:
        runs.add(self._connection, new, filed_as)

    @contextmanager
    def together(self) -> Iterator[None]:
        self._database.begin(self._connection)
        yield
        self._connection.commit()

    def after_commit(self, action: Callable[[], None]) -> None:
        action()
