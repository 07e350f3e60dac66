"""Overrides and maintenance windows, for clients and as the engine's facts."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Result, Select, select

from jobnet.engine.overrides import Effect, Identity, Override, Window
from jobnet.engine.records import JobnetKey, Run
from jobnet.store import bulk, rows, tables
from jobnet.timing.instants import Instant

_overrides, _windows, _runs = tables.overrides.c, tables.windows.c, tables.runs.c
_COLUMNS = ("id", "tenant", "jobnet", "business_date", "due_at")
_RECORD = [each.name for each in fields(Override) if each.name not in _COLUMNS]
_OVERRIDES = select(tables.overrides).order_by(_overrides.business_date, _overrides.id)
_WINDOWS = select(*(_windows[each.name] for each in fields(Window))).order_by(_windows.begins, _windows.id)


def row_of(override: Override) -> rows.Values:
    record = rows.to_json({name: getattr(override, name) for name in _RECORD})
    return {name: getattr(override, name) for name in _COLUMNS} | {"record": record}


def _override_of(row: Any) -> Override:
    override = Override(**{name: getattr(row, name) for name in _COLUMNS}, **json.loads(row.record))
    override.effect, override.firings = Effect(override.effect), tuple(map(Identity._make, override.firings))
    return override


def between(
    connection: Connection,
    tenant: str,
    jobnets: Collection[str] | None,
    first: str | None = None,
    last: str | None = None,
) -> list[Override]:
    """By date, and then oldest first. Without `last`, earlier ones that the engine has yet to act on come too."""
    query = _OVERRIDES.where(_overrides.tenant == tenant)
    if jobnets is not None:
        query = query.where(_overrides.jobnet.in_(jobnets))
    if last is not None:
        query = query.where(_overrides.business_date >= (first or ""), _overrides.business_date <= last)
    elif first is not None:
        query = query.where((_overrides.business_date >= first) | _overrides.due_at.is_not(None))
    return list(map(_override_of, connection.execute(query)))


def pending(connection: Connection, tenant: str) -> list[Override]:
    query = _OVERRIDES.where(_overrides.due_at.is_not(None), _overrides.tenant == tenant)
    return list(map(_override_of, connection.execute(query)))


def put(connection: Connection, overrides: Iterable[Override], removed: Iterable[Override] = ()) -> None:
    """The caller holds the leader."""
    gone = [{"id": each.id} for each in removed]
    bulk.write(connection, (tables.overrides, "put", list(map(row_of, overrides))), (tables.overrides, "delete", gone))


def runs_on(connection: Connection, tenant: str, jobnet: str, day: str) -> list[Run]:
    """Oldest first, without their jobs."""
    query = rows.RUNS.where(_runs.tenant == tenant, _runs.jobnet == jobnet, _runs.business_date == day)
    return [rows.run_of(row) for row in connection.execute(query.order_by(_runs.scheduled_at))]


def windows(
    connection: Connection, tenant: str | None, jobnets: Collection[str] | None = None, after: Instant | None = None
) -> list[Window]:
    """Those of these jobnets and of their whole tenant that last beyond `after`, as they begin."""
    query = _WINDOWS if tenant is None else _WINDOWS.where(_windows.tenant == tenant)
    if jobnets is not None:
        query = query.where(_windows.jobnet.is_(None) | _windows.jobnet.in_(jobnets))
    if after is not None:
        query = query.where(_windows.ends.is_(None) | (_windows.ends > after))
    return [Window(*row) for row in connection.execute(query)]


def put_windows(connection: Connection, changed: Iterable[Window], removed: Iterable[Window] = ()) -> None:
    """The caller holds the leader."""
    values = [{each.name: getattr(window, each.name) for each in fields(Window)} for window in changed]
    gone = [{"id": each.id} for each in removed]
    bulk.write(connection, (tables.windows, "put", values), (tables.windows, "delete", gone))


class SqlOverrides:
    """Each is read when it is first asked for, and kept until a client changes something. Few dates have any."""

    def __init__(self, execute: Callable[[Select[*tuple[Any, ...]]], Result[*tuple[Any, ...]]]) -> None:
        self._execute = execute
        self._known: dict[str, Override] = {}
        self._by_date: dict[str, dict[JobnetKey, list[Override]]] = {}
        self._windows: dict[tuple[str, str | None], list[Window]] | None = None
        due = select(tables.overrides).where(_overrides.due_at.is_not(None))
        self._due = deque(self._read(due.order_by(_overrides.due_at, _overrides.id)))

    def _read(self, query: Select[*tuple[Any, ...]]) -> list[Override]:
        return [self._known.setdefault(row.id, _override_of(row)) for row in self._execute(query)]

    def on(self, jobnet: JobnetKey, day: str) -> Sequence[Override]:
        if day not in self._by_date:
            found = defaultdict(list)
            for each in self._read(_OVERRIDES.where(_overrides.business_date == day)):
                found[each.jobnet_key].append(each)
            self._by_date[day] = found
        return self._by_date[day].get(jobnet, ())

    def due(self) -> deque[Override]:
        return self._due

    def windows(self, jobnet: JobnetKey) -> Sequence[Window]:
        if self._windows is None:
            found = defaultdict(list)
            for row in self._execute(_WINDOWS):
                found[row.tenant, row.jobnet].append(Window(*row))
            self._windows = found
        return (*self._windows.get((jobnet[0], None), ()), *self._windows.get(jobnet, ())) if self._windows else ()
