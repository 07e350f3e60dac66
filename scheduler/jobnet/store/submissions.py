"""Where a submission or command is written: on jobnet's own connection, or on one `borrowed` from the caller."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Select, Table, literal, select, text

from jobnet.engine.records import Run
from jobnet.store import bulk, commands, rows, runs, tables
from jobnet.store.database import Database

_runs = tables.runs.c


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
    def after_commit(self, what: str, action: Callable[[], None]) -> None:
        """Of a transaction's actions with the same `what`, one is enough."""

    def add_runs(self, new: list[Run], filed_as: str) -> None:
        self.add(tables.runs, [rows.values_of(rows.run_row(run, filed_as)) for run in new])

    def add_command(self, row: rows.Values) -> None:
        self.add(tables.commands, [row])

    def command_by_key(self, tenant: str, action: str, subject: str, key: str) -> commands.StoredCommand | None:
        return next(map(commands.command_of, self.fetch(commands.with_key(tenant, action, subject, key))), None)

    def _runs(self, tenant: str, jobnet: str | None, *conditions: Any) -> Select[*tuple[Any, ...]]:
        """It reads no other table than that of runs, which is all that a caller's user needs a right to."""
        columns = (
            literal(jobnet) if jobnet and each.name == "jobnet" else _runs[each.name]
            for each in rows.RUNS.selected_columns
        )
        return select(*columns).where(_runs.tenant == tenant, *conditions)

    def run(self, tenant: str, run_id: str) -> Run | None:
        """Its `jobnet` is the name that it is filed under."""
        return next(map(rows.run_of, self.fetch(self._runs(tenant, None, _runs.id == run_id))), None)

    def runs_by_key(self, tenant: str, jobnet: str, filed_as: str, keys: Sequence[str]) -> dict[str | None, Run]:
        mine = self._runs(tenant, jobnet, _runs.jobnet == filed_as)
        found = (row for some in bulk.chunks(keys) for row in self.fetch(mine.where(_runs.key.in_(some))))
        return {run.key: run for run in map(rows.run_of, found)}

    def debounced(self, tenant: str, jobnet: str, filed_as: str, value: str, latest: bool = False) -> list[Run]:
        """The runs that a submission with that value would replace, or else the `latest` one. The newest is first."""
        query = self._runs(tenant, jobnet, _runs.jobnet == filed_as, _runs.debounce == value).order_by(_runs.id.desc())
        query = query.limit(1) if latest else query.where(text(tables.DEBOUNCED), ~_runs.rerun)
        return list(map(rows.run_of, self.fetch(query)))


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

    def after_commit(self, what: str, action: Callable[[], None]) -> None:
        action()
